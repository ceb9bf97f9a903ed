"""The modes, which may follow which, and the session file of a worktree."""

from collections.abc import Iterable, Mapping

from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.core.change import LocalSession
from continuity_hooks.formats.json_object import JsonObject, parse_object, set_members

VISION, GUARDRAILS, PLAN, IMPLEMENT = STAGES = ("vision", "guardrails", "plan", "implement")
BRAINSTORM, WHITEBOARD = "brainstorm", "whiteboard"
MODES = (*STAGES, BRAINSTORM, WHITEBOARD)
NEXT = {
    "": (VISION, GUARDRAILS, PLAN, BRAINSTORM, WHITEBOARD),
    VISION: (GUARDRAILS, WHITEBOARD, BRAINSTORM),
    GUARDRAILS: (PLAN, WHITEBOARD, BRAINSTORM, VISION),
    PLAN: (IMPLEMENT, WHITEBOARD, BRAINSTORM, VISION, GUARDRAILS),
    BRAINSTORM: (VISION, GUARDRAILS, PLAN, IMPLEMENT, WHITEBOARD),
    WHITEBOARD: (VISION, GUARDRAILS, PLAN, IMPLEMENT, BRAINSTORM),
    IMPLEMENT: (WHITEBOARD, BRAINSTORM, PLAN),
}
SKILLS = {**{mode: mode for mode in MODES}, BRAINSTORM: "brainstorming"}  # By mode.
CURRENT, HISTORY, WORKTREE = "current_session", "history", "worktree"
Entry = Mapping[str, Any]


def is_valid(origin: str, target: str) -> bool:
    """Tells whether one mode may hand off to another. Staying in a mode is always valid."""
    return target == origin or target in NEXT[origin]


def needs_reason(origin: str, target: str) -> bool:
    """Tells whether a handoff needs a reason, as only that from implement to plan does.

    That way back is for blockers only.
    """
    return (origin, target) == (IMPLEMENT, PLAN)


def route(origin: str, target: str) -> list[str]:
    """Returns the shortest list of handoffs from one mode to another.

    The whiteboard leads everywhere, so two steps always do.
    """
    if is_valid(origin, target):
        return [target]
    stopovers = [via for via in NEXT[origin] if not needs_reason(origin, via)]
    via = next(via for via in stopovers if target in NEXT[via])  # The table lists a stage first.
    return [via, target]


def as_commands(steps: Iterable[str]) -> str:
    """Returns the shell line that makes these handoffs in turn."""
    return " && ".join(f"continuity mode {step}" for step in steps)


class Session(NamedTuple):
    """A worktree's current mode and its history. With a `problem`, it has neither."""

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
        """Returns the last session if it was paused and none has begun since, or else {}."""
        if self.current or not self.history:
            return {}
        last = self.history[-1]
        return last if last.get("paused") else {}

    @property
    def moves(self) -> tuple[str, ...]:
        """Returns the modes that may come next.

        After a pause, work may go on from the paused mode or start afresh.
        """
        paused = mode_of(self.paused)
        if not paused:
            return NEXT[self.mode]
        return tuple(dict.fromkeys((paused, *NEXT[paused], *NEXT[""])))

    def detail(self, key: str) -> str:
        """Returns a value of the current or else the paused session, or "" if it has none."""
        entry = self.current or self.paused
        return str(entry.get(key) or "")


def mode_of(entry: Entry, key: str = "type") -> str:
    """Returns the mode that a session's entry gives under a key, in lower case, or ""."""
    return str(entry.get(key) or "").strip().lower()


def read_session(local: LocalSession | None) -> Session:
    """Returns the session in a worktree's file. An invalid file gives it a `problem`."""
    if local is None:
        return Session()
    document = parse_object(local.data)
    if document.problem:
        return Session(problem=document.problem, line=document.problem_line)
    if fault := _first_fault(document, local):
        key, problem = fault
        return Session(problem=problem, line=document.line_of(key))
    return Session(
        current=document.values.get(CURRENT) or {},
        history=tuple(document.values.get(HISTORY) or ()),
        line=document.line_of(CURRENT),
        data=local.data,
    )


def _first_fault(document: JsonObject, local: LocalSession) -> tuple[str, str] | None:
    """Returns the first key that is at fault and what is wrong with it, or None."""
    current = document.values.get(CURRENT)
    history = document.values.get(HISTORY)
    worktree = document.values.get(WORKTREE)
    if history is not None and not _is_list_of_entries(history):
        return HISTORY, f"`{HISTORY}` is not a list of sessions"
    if current is not None and not _has_known_mode(current):
        found = current.get("type") if isinstance(current, dict) else current
        shown = shorten(repr(found), 40)
        return CURRENT, f"the type of `{CURRENT}` is {shown}, not one of {', '.join(MODES)}"
    if history and not _has_known_mode(history[-1]):
        return HISTORY, f"the last session of `{HISTORY}` has no known type"
    if worktree and not local.is_here(str(worktree)):
        return WORKTREE, f"it belongs to another worktree, {worktree}"
    return None


def _is_list_of_entries(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


def _has_known_mode(value: object) -> bool:
    return isinstance(value, dict) and mode_of(value) in MODES


def entered(session: Session, mode: str, details: Mapping[str, str], now: str) -> Session:
    """Returns the session after a move to a mode.

    A handoff keeps the feature, and going on after a pause keeps the tracking file too.
    """
    given = {key: text for key, text in details.items() if text}
    if mode == session.mode:
        return session._replace(current={**session.current, **given})
    kept_keys = ["feature"]
    if mode == mode_of(session.paused):
        kept_keys.append("tracking_file")
    kept = {key: session.detail(key) for key in kept_keys if session.detail(key)}
    current = {"type": mode, **kept, **given, "started_at": now}
    return ended(session, now, mode)._replace(current=current)


def ended(session: Session, now: str, successor: str = "", is_pause: bool = False) -> Session:
    """Returns the session with its current mode ended, and moved to the history."""
    if not session.current:
        return session
    entry = {
        **session.current,
        "ended_at": now,
        "output": session.detail("tracking_file") or None,
        "handed_off_to": successor or None,
    }
    if is_pause:
        entry["paused"] = True
    return session._replace(current={}, history=(*session.history, entry))


def without_pause(session: Session) -> Session:
    """Returns the session with its paused mode marked as no longer paused."""
    last = {**session.paused, "paused": False}
    return session._replace(history=(*session.history[:-1], last))


def render(session: Session, branch: str, worktree: str) -> bytes:
    """Returns the session file's bytes. Keys that are not ours stay."""
    values = {
        CURRENT: session.current or None,
        HISTORY: list(session.history),
        "branch": branch,
        WORKTREE: worktree,
    }
    return set_members(session.data, values)
