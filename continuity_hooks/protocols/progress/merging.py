"""Merges a progress file item by item. What two sides truly disagree on stays a conflict."""

from collections.abc import Sequence
from typing import TypeVar

from continuity_hooks.core.tasks import DOING, DONE, OPEN
from continuity_hooks.protocols.progress.merge_counts import merge_derived_line
from continuity_hooks.protocols.progress.merge_units import (
    Alignment,
    Unit,
    align,
    is_derived,
    read_units,
    rewritten,
)

T = TypeVar("T")
_PROGRESSION = (OPEN, DOING, DONE)


class _Conflict(Exception):
    pass


def merge_items(
    base: bytes, ours: bytes, theirs: bytes, is_log: bool, marker_size: int
) -> tuple[bytes, bool]:
    """The merged file, in our line endings, and whether it is free of conflicts."""
    old = read_units(base)
    sides = align(old, read_units(ours)), align(old, read_units(theirs))
    lines: list[str] = []
    is_clean = True

    def conflict(*versions: Sequence[Unit]) -> None:
        nonlocal is_clean
        is_clean = False
        first, second = map(_lines_of, versions)
        lines.extend(
            [
                f"{'<' * marker_size} ours",
                *first,
                "=" * marker_size,
                *second,
                f"{'>' * marker_size} theirs",
            ]
        )

    for at in range(len(old) + 1):
        try:
            lines += _lines_of(_merge_additions(old, at, sides, is_log))
        except _Conflict:
            conflict(*(side.added.get(at, []) for side in sides))
        try:
            lines += (
                _merge_unit(old[at], sides[0].kept.get(at), sides[1].kept.get(at))
                if at < len(old)
                else ()
            )
        except _Conflict:
            conflict(*([side.kept[at]] if at in side.kept else [] for side in sides))
    mark = "\ufeff" if ours.startswith("\ufeff".encode()) else ""
    return (mark + ("\r\n" if b"\r\n" in ours else "\n").join(lines)).encode(), is_clean


def _lines_of(units: Sequence[Unit]) -> list[str]:
    return [line for unit in units for line in unit.lines]


def _merge_additions(
    old: list[Unit], at: int, sides: tuple[Alignment, Alignment], is_log: bool
) -> list[Unit]:
    ours, theirs = (side.added.get(at, []) for side in sides)
    if _lines_of(ours) == _lines_of(theirs):
        return ours
    for added, other in ((ours, sides[1]), (theirs, sides[0])):
        is_under_a_removed_item = (
            at and added and at - 1 not in other.kept and old[at - 1].mark is not None
        )
        if is_under_a_removed_item and _indent(added) > old[at - 1].indent:
            raise _Conflict
    if not ours or not theirs:
        return ours or theirs
    if at and all(at - 1 not in side.kept for side in sides):
        raise _Conflict  # Both put something else in the place of the same text.
    if is_log:
        has_same_title = not at and ours[0] == theirs[0]
        return [*ours, *theirs[has_same_title:]]
    items = {unit.key: unit for unit in ours if unit.mark is not None or is_derived(unit.lines[0])}
    if any(items.get(unit.key, unit).lines != unit.lines for unit in theirs):
        raise _Conflict
    # A subtask of the item above must not end up under the other side's new slice.
    first, second = sorted(
        (ours, [unit for unit in theirs if unit.key not in items]),
        key=lambda units: -_indent(units),
    )
    return [*first, *second]


def _indent(units: list[Unit]) -> int:
    return next((unit.indent for unit in units if unit.lines[0].strip()), 0)


def _merge_unit(base: Unit, ours: Unit | None, theirs: Unit | None) -> Sequence[str]:
    versions = [unit.lines if unit else () for unit in (base, ours, theirs)]
    if len(set(versions)) < 3:
        return _three_way(*versions)
    if ours is None or theirs is None:
        raise _Conflict
    if base.mark is None:
        line = (
            merge_derived_line(*(lines[0] for lines in versions))
            if is_derived(base.lines[0])
            else None
        )
        if line is None:
            raise _Conflict
        return [line]
    mark, claim = _merge_mark(base, ours, theirs), _merge_claim(base, ours, theirs)
    claim = claim if mark == DOING else None
    title = _three_way(base.title, ours.title, theirs.title)
    return [*rewritten(title, mark, claim is not None), *(claim or ())]


def _merge_mark(base: Unit, ours: Unit, theirs: Unit) -> str:
    marks = [str(unit.mark) for unit in (base, ours, theirs)]
    if len(set(marks)) == 3 and set(marks) == set(_PROGRESSION):
        return max(marks[1:], key=_PROGRESSION.index)  # Work that was done stays done.
    return _three_way(*marks)


def _merge_claim(base: Unit, ours: Unit, theirs: Unit) -> tuple[str, ...] | None:
    for released, other in ((ours, theirs), (theirs, ours)):
        if base.claim is not None and released.claim is None and other.owner == base.owner:
            return None  # It ended, however the other side had widened it.
    return _three_way(base.claim, ours.claim, theirs.claim)


def _three_way(base: T, ours: T, theirs: T) -> T:
    if base != ours != theirs != base:
        raise _Conflict
    return theirs if ours == base else ours
