"""The session file of a worktree."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from continuity_hooks.base.wording import shorten
from continuity_hooks.core.change import LocalSession
from continuity_hooks.formats.json_object import parse_object, set_members
from continuity_hooks.protocols.modes.transitions import MODES, NEXT

CURRENT, HISTORY = "current_session", "history"
Entry = Mapping[str, Any]


class Session(NamedTuple):
    """With a `problem`, there is no mode and no history."""

    current: Mapping[str, Any] = {}
    history: tuple[Entry, ...] = ()
    problem: str = ""
    line: int = 1  # Of the problem, or of the current session.
    data: bytes = b"{}\n"

    @property
    def mode(self) -> str:
        return mode_of(self.current)

    @property
    def paused(self) -> Entry:
        return (
            self.history[-1]
            if not self.current and self.history and self.history[-1].get("paused")
            else {}
        )

    @property
    def moves(self) -> tuple[str, ...]:
        """After a pause, work may go on from the paused mode or start afresh."""
        paused = mode_of(self.paused)
        return (
            tuple(dict.fromkeys((paused, *NEXT[paused], *NEXT[""]))) if paused else NEXT[self.mode]
        )

    def detail(self, key: str) -> str:
        return str((self.current or self.paused).get(key) or "")


def mode_of(entry: Entry, key: str = "type") -> str:
    return str(entry.get(key) or "").strip().lower()


def read_session(local: LocalSession | None) -> Session:
    if local is None:
        return Session()
    document = parse_object(local.data)
    if document.problem:
        return Session(problem=document.problem, line=document.problem_line)
    current, history, worktree = (
        document.values.get(key) for key in (CURRENT, HISTORY, "worktree")
    )
    if history is not None and not (
        isinstance(history, list) and all(isinstance(e, dict) for e in history)
    ):
        return Session(
            problem=f"`{HISTORY}` is not a list of sessions", line=document.line_of(HISTORY)
        )
    if current is not None and not (isinstance(current, dict) and mode_of(current) in MODES):
        found = shorten(repr(current.get("type") if isinstance(current, dict) else current), 40)
        problem = f"the type of `{CURRENT}` is {found}, not one of {', '.join(MODES)}"
        return Session(problem=problem, line=document.line_of(CURRENT))
    if history and mode_of(history[-1]) not in MODES:
        return Session(
            problem=f"the last session of `{HISTORY}` has no known type",
            line=document.line_of(HISTORY),
        )
    if worktree and not local.is_here(str(worktree)):
        return Session(
            problem=f"it belongs to another worktree, {worktree}", line=document.line_of("worktree")
        )
    return Session(current or {}, tuple(history or ()), "", document.line_of(CURRENT), local.data)


def entered(session: Session, mode: str, details: Mapping[str, str], now: str) -> Session:
    """A handoff keeps the feature, and going on after a pause keeps the tracking file too."""
    given = {key: text for key, text in details.items() if text}
    if mode == session.mode:
        return session._replace(current={**session.current, **given})
    kept = ("feature", "tracking_file") if mode == mode_of(session.paused) else ("feature",)
    current = {
        "type": mode,
        **{key: session.detail(key) for key in kept if session.detail(key)},
        **given,
    }
    return ended(session, now, mode)._replace(current={**current, "started_at": now})


def ended(session: Session, now: str, successor: str = "", is_pause: bool = False) -> Session:
    if not session.current:
        return session
    entry = {**session.current, "ended_at": now, "output": session.detail("tracking_file") or None}
    entry |= {"handed_off_to": successor or None, **({"paused": True} if is_pause else {})}
    return session._replace(current={}, history=(*session.history, entry))


def without_pause(session: Session) -> Session:
    return session._replace(history=(*session.history[:-1], {**session.paused, "paused": False}))


def render(session: Session, branch: str, worktree: str) -> bytes:
    values = {
        CURRENT: session.current or None,
        HISTORY: list(session.history),
        "branch": branch,
        "worktree": worktree,
    }
    return set_members(session.data, values)
