"""Rules on session modes. All but the first need the worktree's session file."""

from collections.abc import Iterator
from functools import lru_cache

from continuity_hooks.base.patterns import PathSet, normalise
from continuity_hooks.base.wording import git_on_path, some
from continuity_hooks.core.change import Change, Rule
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import WARNING, Finding
from continuity_hooks.protocols.modes import (
    DOC_PATTERNS,
    SESSION_FOLDER,
    TOOLING_PATTERNS,
    needs_a_mode,
    session_path,
)
from continuity_hooks.protocols.modes.session import (
    GUARDRAILS,
    IMPLEMENT,
    NEXT,
    Session,
    as_commands,
    is_valid,
    mode_of,
    read_session,
    route,
)

# Three rules ask about the same file in turn.
_read_once = lru_cache(maxsize=1)(read_session)


def session_state_committed(change: Change) -> Iterator[Finding]:
    """A commit adds a file under `.session-state/`.

    That folder holds the mode of one worktree, such as plan or implement. Committing it would put
    every other worktree into that mode.

    This rule holds in every repository, whether or not it uses modes. Editing such a file that git
    tracks already only warns.
    """
    folder = f"{change.after.layout[SESSION_FOLDER]}/"
    for path in change.paths:
        if not path.startswith(folder) or not change.after.tree.is_file(path):
            continue
        advice = git_on_path("rm --cached", path)
        finding = Finding(path, None, "session state is never committed", advice)
        yield finding.as_warning() if change.before.tree.is_file(path) else finding


def invalid_transition(change: Change) -> Iterator[Finding]:
    """The worktree reached its current mode by a handoff that is not allowed.

    A handoff is a move from one mode to the next, and a table says which are allowed. `continuity
    mode NAME` never makes any other, so someone edited the session file. Any valid handoff clears
    the error, and so does `continuity mode done`.
    """
    session = _read_once(change.standing.session)
    for origin, target in _last_handoffs(session):
        if is_valid(origin, target):
            continue
        allowed = ", ".join(NEXT[origin])
        message = f"{origin or 'no mode'} cannot hand off to {target}, only to {allowed}"
        advice = as_commands(["done", *route("", session.mode)])
        yield Finding(session_path(change.config.layout), session.line, message, advice)
        return  # The one advice mends them all.


def code_outside_implement(change: Change) -> Iterator[Finding]:
    """Code is committed while the worktree is in a mode other than implement.

    Docs, the protocols' own files and the session's tracking file may be committed in any mode.
    Tooling may also be committed in the mode guardrails. `[modes]` in the config says which paths
    those are.

    In a worktree with no mode, only an agent is judged, and only if `modes.in_use` is set.
    """
    session = _read_once(change.standing.session)
    if session.mode == IMPLEMENT or session.problem or not (session.mode or needs_a_mode(change)):
        return
    allowed = _allowed_paths(session, change.config)
    code = [
        path for path in change.paths if path not in allowed and not change.is_bookkeeping(path)
    ]
    if code:
        mode = session.mode or "no"
        message = f"this worktree is in {mode} mode, and the commit holds code: {some(code)}"
        steps = [IMPLEMENT] if IMPLEMENT in session.moves else route(session.mode, IMPLEMENT)
        advice = as_commands(steps)
        yield Finding(code[0], None, message, advice)


def corrupt_session_state(change: Change) -> Iterator[Finding]:
    """The session file cannot be read, or belongs to another worktree.

    That file holds the worktree's mode, so work goes on as if there were no mode. The next
    `continuity mode NAME` sets the file aside and starts a new one.
    """
    session = _read_once(change.standing.session)
    if session.problem:
        message = f"{session.problem}; work goes on with no mode"
        advice = "repair it, or: continuity mode NAME"
        yield Finding(session_path(change.config.layout), session.line, message, advice)


def _allowed_paths(session: Session, config: Config) -> PathSet:
    patterns = list(config[DOC_PATTERNS])
    if session.mode == GUARDRAILS:
        patterns += config[TOOLING_PATTERNS]
    if tracking_file := normalise(session.detail("tracking_file")):
        patterns.append(tracking_file)
    return PathSet(patterns)


def _last_handoffs(session: Session) -> list[tuple[str, str]]:
    """Returns the handoffs that led to the current mode, each as its origin and its target."""
    if not session.mode:
        return []
    last = session.history[-1] if session.history else {}
    origin = mode_of(last)
    successor = mode_of(last, "handed_off_to")
    if successor and successor in NEXT:
        # The protocol's own example leaves a session out between the history and the current one.
        return [(origin, successor), (successor, session.mode)]
    if is_valid("", session.mode):  # It may have started afresh.
        return []
    return [(origin, session.mode)]


RULES = (
    Rule("modes", of_change=(session_state_committed,)),
    Rule("modes", of_net_change=(invalid_transition,)),
    Rule("modes", of_change=(code_outside_implement,), level=WARNING),
    Rule("modes", of_net_change=(corrupt_session_state,), level=WARNING),
)
