"""What the session's mode adds to `resume`."""

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.protocol_parts import Reader, Row, Section
from continuity_hooks.protocols.modes import USES_MODES, session_path
from continuity_hooks.protocols.modes.session import Session, mode_of, read_session


def mode_section(reader: Reader) -> Section | None:
    """Returns the mode's line of `resume`, or None if modes are not in use."""
    if reader.session is None and not reader.config[USES_MODES]:
        return None
    session = read_session(reader.session)
    if session.problem:
        path = session_path(reader.project.layout)
        raise CannotCheck(f"{path}:{session.line}: {session.problem}; there is no mode")
    return Section([Row("Mode", [_mode_line(session)])], mode_fields(session))


def mode_fields(session: Session) -> dict[str, object]:
    """Returns a session as the fields of its JSON object."""
    return {
        "mode": session.mode or None,
        "paused": mode_of(session.paused) or None,
        "feature": session.detail("feature") or None,
        "tracking_file": session.detail("tracking_file") or None,
        "started_at": session.detail("started_at") or None,
        "next": session.moves,
    }


def _mode_line(session: Session) -> str:
    parts = [session.mode or "none"]
    if session.paused and not session.mode:
        parts.append(f"{mode_of(session.paused)} is paused")
    for key in ("feature", "tracking_file"):
        if session.detail(key):
            parts.append(session.detail(key))
    return f"{', '.join(parts)}; next: {', '.join(session.moves)}"
