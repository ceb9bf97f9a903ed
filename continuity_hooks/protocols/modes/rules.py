"""Rules on session modes. All but the first need the worktree's session file."""

from collections.abc import Iterator

from continuity_hooks.base.patterns import PathSet, normalise
from continuity_hooks.base.wording import git_on_path, some
from continuity_hooks.core.change import Change, Rule
from continuity_hooks.core.model import WARNING, Finding
from continuity_hooks.protocols.modes import (
    DOC_PATTERNS,
    SESSION_FOLDER,
    TOOLING_PATTERNS,
    session_path,
)
from continuity_hooks.protocols.modes.session import Session, mode_of, read_session
from continuity_hooks.protocols.modes.transitions import (
    GUARDRAILS,
    IMPLEMENT,
    NEXT,
    as_commands,
    is_valid,
    route,
)


def session_state_committed(change: Change) -> Iterator[Finding]:
    """Anything under `.session-state/` is added.

    That state belongs to one worktree, and would put every other into its mode. This rule holds in every repository,
    whether or not it uses modes. Editing such a file that is tracked already only warns.
    """
    for path in change.paths:
        if path.startswith(f"{change.after.layout[SESSION_FOLDER]}/") and change.after.tree.is_file(
            path
        ):
            finding = Finding(
                path, None, "session state is never committed", git_on_path("rm --cached", path)
            )
            yield (
                finding._replace(severity=WARNING) if change.before.tree.is_file(path) else finding
            )


def invalid_transition(change: Change) -> Iterator[Finding]:
    """The handoff that led to the worktree's current mode is not in the table.

    `continuity mode NAME` never writes one, so the session file was edited. Any valid handoff, or `continuity mode
    done`, clears it.
    """
    session = read_session(change.standing.session)
    for origin, target in _invalid_steps(session):
        message = (
            f"{origin or 'no mode'} cannot hand off to {target}, only to {', '.join(NEXT[origin])}"
        )
        advice = as_commands(["done", *route("", session.mode)])
        yield Finding(session_path(change.config.layout), session.line, message, advice)


def code_outside_implement(change: Change) -> Iterator[Finding]:
    """Code is committed while the worktree is in a mode other than implement.

    Docs, bookkeeping and the session's tracking file are fine in any mode, and so is tooling in guardrails. `[modes]`
    in the config says which paths those are. With no mode, nothing is judged.
    """
    session, config = read_session(change.standing.session), change.config
    if session.mode in ("", IMPLEMENT):
        return
    tooling = config[TOOLING_PATTERNS] if session.mode == GUARDRAILS else ()
    fine = PathSet(
        [
            *config[DOC_PATTERNS],
            *tooling,
            *filter(None, [normalise(session.detail("tracking_file"))]),
        ]
    )
    if code := [
        path for path in change.paths if path not in fine and not change.is_bookkeeping(path)
    ]:
        message = (
            f"this worktree is in {session.mode} mode, and the commit holds code: {some(code)}"
        )
        advice = as_commands(route(session.mode, IMPLEMENT))
        yield Finding(code[0], None, message, advice)


def corrupt_session_state(change: Change) -> Iterator[Finding]:
    """The session file cannot be read, or belongs to another worktree.

    Work goes on with no mode. The next `continuity mode NAME` keeps the file aside and starts a new one.
    """
    session = read_session(change.standing.session)
    if session.problem:
        message = f"{session.problem}; work goes on with no mode"
        yield Finding(
            session_path(change.config.layout),
            session.line,
            message,
            "repair it, or: continuity mode NAME",
        )


def _invalid_steps(session: Session) -> list[tuple[str, str]]:
    if not session.mode:
        return []
    last = session.history[-1] if session.history else {}
    origin, successor = mode_of(last), mode_of(last, "handed_off_to")
    if successor in NEXT and successor:
        # The protocol's own example leaves a session out between the history and the current one.
        steps = [(origin, successor), (successor, session.mode)]
    else:
        steps = [] if is_valid("", session.mode) else [(origin, session.mode)]
    return [step for step in steps if not is_valid(*step)][:1]


RULES = (
    Rule("modes", of_change=(session_state_committed,)),
    Rule("modes", of_net_change=(invalid_transition,)),
    Rule("modes", of_change=(code_outside_implement,), level=WARNING),
    Rule("modes", of_net_change=(corrupt_session_state,), level=WARNING),
)
