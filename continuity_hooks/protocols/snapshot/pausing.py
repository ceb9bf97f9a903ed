"""Writes the sections and counts of the snapshot. Prose that it was not asked to change stays."""

import re
from collections.abc import Callable, Mapping, Sequence

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.frontmatter import Frontmatter, Key, parse_frontmatter, set_values
from continuity_hooks.formats.writing import Page, bullets, inline
from continuity_hooks.protocols.snapshot.lease_writer import with_leases
from continuity_hooks.protocols.snapshot.ledgers import Ledger, Todo, task_counts
from continuity_hooks.protocols.snapshot.model import COMMAND, SECTIONS

_BEGIN = "<!-- written by continuity pause; prose outside these marks stays -->\n"
_END = "<!-- end -->\n"
_WHOLE_NUMBER = r"0|[1-9]\d{0,8}"
_FRONT_DEFAULTS = {"phase": "0", "wave": "none", COMMAND: "none"}
_REVIEW_DEFAULTS = {"Cycle": "0 of 3", "Convergence mode": "standard", "Outstanding issues": "none"}


class Pause(NamedTuple):
    """What is known, and what the user said. An empty value leaves its place as it is."""

    counts: Mapping[str, int]
    task_lines: Sequence[str]
    work_lines: Sequence[str]
    ledger: Ledger | None
    now: float
    suggested_next: str
    phase: str = ""
    wave: str = ""
    goal: str = ""
    context: Sequence[str] = ()
    next_actions: Sequence[str] = ()
    review: Mapping[str, str] = {}


def paused(path: str, data: bytes, pause: Pause) -> bytes:
    front = parse_frontmatter(data)
    page = Page(path, _with_values(path, data, _front_values(front, pause)))
    edits: tuple[Callable[[str], str], ...] = (
        lambda body: _with_phase(body, pause.phase, front.text("phase")),
        lambda body: _with_goal(body, pause.goal),
        lambda body: _between_marks(body, _listed(pause.task_lines)),
        lambda body: _between_marks(body, _listed(pause.work_lines)),
        lambda body: _with_context(body, pause.context),
        lambda body: _with_next_actions(body, pause),
        lambda body: _with_review(body, pause.review),
    )
    for title, edit in zip(SECTIONS, edits, strict=True):
        page.edit_section(title, edit)
    if pause.ledger:
        return with_leases(path, page.data, pause.ledger, pause.now)
    return page.data


def _front_values(front: Frontmatter, pause: Pause) -> dict[Key, str | int | None]:
    values = _count_values(pause.counts)
    given = {"phase": pause.phase, "wave": pause.wave}
    for key, default in _FRONT_DEFAULTS.items():
        text = given.get(key)
        if not text and not front.find(key):
            text = default
        if text:
            values["", key] = int(text) if re.fullmatch(_WHOLE_NUMBER, text) else text
    return values


def _count_values(counts: Mapping[str, int]) -> dict[Key, str | int | None]:
    return {("tasks", key): number for key, number in counts.items()}


def with_task_counts(path: str, data: bytes, todos: tuple[Todo, ...]) -> bytes:
    return _with_values(path, data, _count_values(task_counts(todos)))


def _with_values(path: str, data: bytes, values: Mapping[Key, str | int | None]) -> bytes:
    result, front = set_values(data, parse_frontmatter(data), values)
    if front.problem:
        raise Refused(
            f"{path}: the keys that are written must be plain `key: value` lines "
            "that no alias refers to"
        )
    return result


def _between_marks(body: str, text: str) -> str:
    marked = f"{_BEGIN}{text}{_END}"
    before, begin, rest = body.partition(_BEGIN)
    _old, end, after = rest.partition(_END)
    if begin and end:
        return before + marked + after
    return marked + body.replace(_BEGIN, "")


def _listed(texts: Sequence[str]) -> str:
    return bullets([inline(text) for text in texts])


def _with_phase(body: str, given: str, recorded: str) -> str:
    """A new snapshot starts with `phase: 0`, so that alone does not say that work is in phase 0."""
    is_zero_stated = recorded == "0" and "Phase 0" in body
    if not given and not is_zero_stated and recorded in ("", "0", "none"):
        return _between_marks(body, "Not set\n")
    return _between_marks(body, f"Phase {inline(given or recorded)}\n")


def _with_goal(body: str, goal: str) -> str:
    return f"{inline(goal)}\n" if goal else body


def _with_context(body: str, context: Sequence[str]) -> str:
    return body + _listed([text for text in context if _listed([text]) not in body])


def _with_next_actions(body: str, pause: Pause) -> str:
    if not pause.next_actions:
        return _suggesting(body, pause.suggested_next)
    numbered = enumerate(pause.next_actions, 1)
    return "".join(f"{number}. {inline(text)}\n" for number, text in numbered)


def _suggesting(body: str, action: str) -> str:
    """Only where the user has written no actions of their own."""
    if body.strip() and _BEGIN not in body:
        return body
    if action:
        return _between_marks(body, f"1. {inline(action)}\n")
    if body.strip():  # An earlier suggestion no longer holds.
        return _between_marks(body, "")
    return body


def _with_review(body: str, review: Mapping[str, str]) -> str:
    for label, default in _REVIEW_DEFAULTS.items():
        given = review.get(label)
        line = re.search(rf"(?im)^(?P<label>\W*{label}[*_]*:[*_]*).*$", body)  # "- **Cycle**: 1"
        if not line:
            body += f"- {label}: {inline(given or default)}\n"
        elif given:
            before = body[: line.end("label")]
            after = body[line.end() :]
            body = f"{before} {inline(given)}{after}"
    return body
