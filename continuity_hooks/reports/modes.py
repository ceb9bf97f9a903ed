"""What `mode` says."""

from collections.abc import Iterator
from datetime import datetime

from continuity_hooks.base.wording import duration
from continuity_hooks.protocols.modes.intent import Advice
from continuity_hooks.protocols.modes.resume import mode_fields
from continuity_hooks.protocols.modes.session import (
    MODES,
    SKILLS,
    Entry,
    Session,
    as_commands,
    mode_of,
)
from continuity_hooks.reports.terminal import show, show_json

_DETAILS = {"feature": "feature", "tracking_file": "tracking file", "reason": "reason"}
_MOST_EARLIER_MODES = 8
_QUESTION = (
    "which is meant: a new project (vision), its tooling (guardrails), planning (plan), "
    "exploring (brainstorm, whiteboard) or writing code (implement)?"
)


def show_mode(session: Session) -> None:
    show(_headline(session))
    for line in _details(session):
        show(line)
    if session.history:
        earlier = [mode_of(entry) or "?" for entry in session.history[-_MOST_EARLIER_MODES:]]
        show(f"  before: {' -> '.join(earlier)}")


def _headline(session: Session) -> str:
    if session.mode and session.detail("started_at"):
        return f"{session.mode}, since {session.detail('started_at')}"
    if session.mode:
        return session.mode
    if session.paused:
        return f"no mode; {mode_of(session.paused)} is paused"
    return "no mode"


def show_mode_as_json(session: Session) -> None:
    show_json(
        {**mode_fields(session), "history": session.history, "problem": session.problem or None}
    )


def announce(old: Session, new: Session) -> None:
    """Prints a move from one mode to another, and what can come next."""
    show(_move(old, new))
    if old.mode and old.mode != new.mode:
        line = f"  {old.mode} took {_length(new.history[-1])}"
        if old.detail("tracking_file"):
            line += f"; its output is {old.detail('tracking_file')}"
        show(line)
    for line in _details(new):
        show(line)
    if new.mode and new.mode != old.mode:
        show(f"  {_skill_of(new.mode)}")


def _skill_of(mode: str) -> str:
    return f"an agent that has a `{SKILLS[mode]}` skill uses it for this work"


def _move(old: Session, new: Session) -> str:
    if new.mode:
        if new.mode == old.mode:
            return f"staying in {new.mode} mode"
        if old.mode:
            return f"handoff: {old.mode} -> {new.mode}"
        if new.mode == mode_of(old.paused):
            return f"going on in {new.mode} mode"
        return f"entering {new.mode} mode"
    if old.mode:
        return f"{old.mode} is paused" if new.paused else f"{old.mode} is done"
    if old.paused and not new.paused:
        return f"{mode_of(old.paused)} is done"
    return "no mode is under way"


def show_advice(advice: Advice, session: Session) -> None:
    if not advice.intent:
        show(f"no clear intent; {_QUESTION}")
    for line in advice_lines(advice, session):
        show(line)


def advice_lines(advice: Advice, session: Session) -> Iterator[str]:
    """Yields the lines that name the intent of a request, the route to it, and any warnings."""
    if advice.intent:
        yield f'{advice.intent}, going by "{advice.words}"'
    if advice.route:
        commands = as_commands(advice.route)
        if len(advice.route) == 1 or advice.intent not in MODES:
            yield f"to go there: {commands}"
        else:
            current = session.mode or "no mode"
            yield f"{current} cannot hand off to it; the shortest route: {commands}"
        if advice.intent in MODES:
            yield _skill_of(advice.intent)
    for warning in advice.warnings:
        yield f"warning: {warning}"


def show_advice_as_json(advice: Advice, session: Session) -> None:
    show_json({**advice._asdict(), "intent": advice.intent or None, "mode": session.mode or None})


def _details(session: Session) -> Iterator[str]:
    for key, label in _DETAILS.items():
        if session.detail(key):
            yield f"  {label}: {session.detail(key)}"
    moves = ", ".join(session.moves)
    if session.mode:
        moves += "; or pause, done"
    yield f"  next: {moves}"


def _length(entry: Entry) -> str:
    try:
        start = datetime.fromisoformat(entry["started_at"])
        end = datetime.fromisoformat(entry["ended_at"])
        return duration(max(int((end - start).total_seconds()), 0))
    except (KeyError, TypeError, ValueError):
        return "an unknown time"
