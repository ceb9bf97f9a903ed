"""Writes the sections and counts of the snapshot. Prose that it was not asked to change stays."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from continuity_hooks.base.errors import Refused
from continuity_hooks.formats.frontmatter import Key, parse_frontmatter, set_values
from continuity_hooks.formats.markdown import plain
from continuity_hooks.formats.writing import Page, bullets, inline
from continuity_hooks.protocols.snapshot.ledger_rules import LEASE_LINE
from continuity_hooks.protocols.snapshot.ledgers import Ledger, Todo, task_counts
from continuity_hooks.protocols.snapshot.model import COMMAND, SECTIONS

_BEGIN, _END = (
    "<!-- written by continuity pause; prose outside these marks stays -->\n",
    "<!-- end -->\n",
)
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
    values: dict[Key, str | int | None] = {
        ("tasks", key): number for key, number in pause.counts.items()
    }
    for key, said, default in (
        ("phase", pause.phase, "0"),
        ("wave", pause.wave, "none"),
        (COMMAND, "", "none"),
    ):
        if text := said or ("" if front.find(key) else default):
            values["", key] = int(text) if re.fullmatch(r"0|[1-9]\d{0,8}", text) else text
    page = Page(path, _with_values(path, data, values))
    actions = "".join(
        f"{number}. {inline(text)}\n" for number, text in enumerate(pause.next_actions, 1)
    )
    edits: tuple[Callable[[str], str], ...] = (
        _between_marks(f"Phase {inline(pause.phase or front.text('phase') or '0')}\n"),
        lambda body: f"{inline(pause.goal)}\n" if pause.goal else body,
        _between_marks(bullets(list(map(inline, pause.task_lines)))),
        _between_marks(bullets(list(map(inline, pause.work_lines)))),
        lambda body: (
            body
            + bullets([text for text in map(inline, pause.context) if f"- {text}\n" not in body])
        ),
        lambda body: actions or _suggesting(body, pause.suggested_next),
        lambda body: _with_review(body, pause.review),
    )
    for title, edit in zip(SECTIONS, edits, strict=True):
        page.edit_section(title, edit)
    return with_leases(path, page.data, pause.ledger, pause.now) if pause.ledger else page.data


def with_task_counts(path: str, data: bytes, todos: tuple[Todo, ...]) -> bytes:
    return _with_values(
        path, data, {("tasks", key): number for key, number in task_counts(todos).items()}
    )


def _with_values(path: str, data: bytes, values: Mapping[Key, str | int | None]) -> bytes:
    result, front = set_values(data, parse_frontmatter(data), values)
    if front.problem:
        raise Refused(
            f"{path}: the keys that are written must be plain `key: value` lines that no alias refers to"
        )
    return result


def with_leases(path: str, data: bytes, ledger: Ledger, now: float) -> bytes:
    counts = ", ".join(f"{inline(state)}={number}" for state, number in ledger.counts.items())
    late = " (past its deadline, so orphaned)"
    lines = [
        f"{inline(e.task)}: {inline(e.builder)} — {e.state}{late * (e.state_at(now) != e.state)}"
        for e in ledger.live
    ]

    def edit(body: str) -> str:
        def is_ours(line: str) -> bool:
            return plain(line).lower().startswith("counts:") or bool(
                re.match(LEASE_LINE, plain(line))
            )

        return f"Counts: {counts or 'none'}\n{bullets(lines)}" + "".join(
            x for x in body.splitlines(True) if not is_ours(x)
        )

    page = Page(path, data)
    page.edit_section("Lease snapshot", edit)
    return page.data


def _between_marks(text: str) -> Callable[[str], str]:
    def edit(body: str) -> str:
        before, begin, rest = body.partition(_BEGIN)
        _, end, after = rest.partition(_END)
        return (
            f"{before}{_BEGIN}{text}{_END}{after}"
            if begin and end
            else f"{_BEGIN}{text}{_END}{body.replace(_BEGIN, '')}"
        )

    return edit


def _suggesting(body: str, action: str) -> str:
    """Only where the user has written no actions of their own."""
    is_theirs = body.strip() and _BEGIN not in body
    return (
        body
        if is_theirs or not (action or body.strip())
        else _between_marks(f"1. {inline(action)}\n" * bool(action))(body)
    )


def _with_review(body: str, review: Mapping[str, str]) -> str:
    for label, default in _REVIEW_DEFAULTS.items():
        line = re.search(rf"(?im)^(\W*{label}[*_]*:[*_]*).*$", body)
        if line and review.get(label):
            body = f"{body[: line.end(1)]} {inline(review[label])}{body[line.end() :]}"
        elif not line:
            body += f"- {label}: {inline(review.get(label) or default)}\n"
    return body
