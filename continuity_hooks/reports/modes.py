"""What `mode` says."""

from collections.abc import Iterator
from datetime import datetime

from continuity_hooks.base.wording import duration
from continuity_hooks.protocols.modes.intent import Advice
from continuity_hooks.protocols.modes.session import Entry, Session, mode_of
from continuity_hooks.protocols.modes.transitions import MODES, as_commands
from continuity_hooks.reports.terminal import show, show_json

_DETAILS = {"feature": "feature", "tracking_file": "tracking file", "reason": "reason"}
_QUESTION = (
    "which is meant: a new project (vision), its tooling (guardrails), planning (plan), "
    "exploring (brainstorm, whiteboard) or writing code (implement)?"
)


def show_mode(session: Session) -> None:
    paused = f"; {mode_of(session.paused)} is paused" * bool(session.paused)
    since = f", since {session.detail('started_at')}" * bool(
        session.mode and session.detail("started_at")
    )
    show(f"{session.mode}{since}" if session.mode else f"no mode{paused}")
    for line in _details(session):
        show(line)
    if session.history:
        show(f"  before: {' -> '.join(mode_of(entry) or '?' for entry in session.history[-8:])}")


def show_mode_as_json(session: Session) -> None:
    show_json(
        {**mode_fields(session), "history": session.history, "problem": session.problem or None}
    )


def mode_fields(session: Session) -> dict[str, object]:
    details = {
        key: session.detail(key) or None for key in ("feature", "tracking_file", "started_at")
    }
    return {
        "mode": session.mode or None,
        "paused": mode_of(session.paused) or None,
        **details,
        "next": session.moves,
    }


def announce(old: Session, new: Session) -> None:
    if new.mode == old.mode:
        ended = (
            f"{mode_of(old.paused)} is done"
            if old.paused and not new.paused
            else "no mode is under way"
        )
        show(f"staying in {new.mode} mode" if new.mode else ended)
    elif not old.mode:
        show(f"{'going on in' if new.mode == mode_of(old.paused) else 'entering'} {new.mode} mode")
    else:
        show(
            f"handoff: {old.mode} -> {new.mode}"
            if new.mode
            else f"{old.mode} is {'paused' if new.paused else 'done'}"
        )
        output = f"; its output is {old.detail('tracking_file')}" * bool(
            old.detail("tracking_file")
        )
        show(f"  {old.mode} took {_length(new.history[-1])}{output}")
    for line in _details(new):
        show(line)


def show_advice(advice: Advice, session: Session) -> None:
    if not advice.intent:
        show(f"no clear intent; {_QUESTION}")
    for line in advice_lines(advice, session):
        show(line)


def advice_lines(advice: Advice, session: Session) -> Iterator[str]:
    if advice.intent:
        yield f'{advice.intent}, going by "{advice.words}"'
    if advice.route:
        is_direct = len(advice.route) == 1 or advice.intent not in MODES
        lead = (
            "to go there"
            if is_direct
            else f"{session.mode or 'no mode'} cannot hand off to it; the shortest route"
        )
        yield f"{lead}: {as_commands(advice.route)}"
    yield from (f"warning: {warning}" for warning in advice.warnings)


def show_advice_as_json(advice: Advice, session: Session) -> None:
    show_json({**advice._asdict(), "intent": advice.intent or None, "mode": session.mode or None})


def _details(session: Session) -> Iterator[str]:
    yield from (
        f"  {label}: {session.detail(key)}"
        for key, label in _DETAILS.items()
        if session.detail(key)
    )
    yield f"  next: {', '.join(session.moves)}" + "; or pause, done" * bool(session.mode)


def _length(entry: Entry) -> str:
    try:
        start, end = (datetime.fromisoformat(entry[key]) for key in ("started_at", "ended_at"))
        return duration(max(int((end - start).total_seconds()), 0))
    except (KeyError, TypeError, ValueError):
        return "an unknown time"
