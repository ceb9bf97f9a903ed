"""Merges a progress file item by item. What two sides truly disagree on stays a conflict."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import TypeVar
from continuity_hooks.core.model import apply_edits
from continuity_hooks.core.tasks import DOING, DONE, OPEN
from continuity_hooks.formats.text import saved_like
from continuity_hooks.protocols.progress.claim_reader import attributes, path_of
from continuity_hooks.protocols.progress.claim_writer import as_list, drop_path
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.merge.counts import merge_derived_line
from continuity_hooks.protocols.progress.merge.units import (
    Alignment,
    Unit,
    align,
    is_derived,
    read_units,
    rewritten,
)

T = TypeVar("T")
_PROGRESSION = (OPEN, DOING, DONE)


def with_files_of_both(base: Unit, ours: Unit, theirs: Unit) -> tuple[str, ...] | None:
    """Returns our claim's attribute lines, with the files that they added or dropped.

    Returns None if the two sides disagree.
    """
    if not (base.claim and ours.claim and theirs.claim):
        return None
    if not _holder(base) == _holder(ours) == _holder(theirs):
        return _handed_over(base, ours, theirs)
    old, our_files, their_files = map(_files, (base, ours, theirs))
    added = [path for path in their_files if path not in old and path not in our_files]
    dropped = [path for path in old if path not in their_files]
    data = _dedented(ours)
    if added:
        data = _with_files_line(data, added)
    for path in dropped:
        while edits := drop_path(Editor("", data), 1, path):
            data = apply_edits(data, edits)
    editor = Editor("", data)
    if not editor.attribute_lines(editor.items[1], "files"):
        return None
    lines = editor.attribute_lines(editor.items[1])
    return tuple(_margin(ours) + editor.source(line) for line in lines)


def _handed_over(base: Unit, ours: Unit, theirs: Unit) -> tuple[str, ...] | None:
    """Returns the attribute lines of the side that gave the claim to a successor.

    Returns None unless that side has every file that the old owner added.
    """
    for successors, owners in ((ours, theirs), (theirs, ours)):
        added = set(_files(owners)) - set(_files(base))
        if _holder(owners) == _holder(base) and added.issubset(_files(successors)):
            return successors.claim
    return None


def _with_files_line(data: bytes, paths: list[str]) -> bytes:
    editor = Editor("", data)
    item = editor.items[1]
    lines_above = editor.attribute_lines(item, "files") or editor.title_lines(item)
    edit = editor.add_children(item, lines_above[-1], [f"files: {as_list(paths)}"])
    return apply_edits(data, [edit])


def _margin(unit: Unit) -> str:
    return unit.lines[0].removesuffix(unit.lines[0].lstrip())


def _dedented(unit: Unit) -> bytes:
    """Returns an item as a list of its own, since an indented one would be read as code."""
    return "\n".join(line.removeprefix(_margin(unit)) for line in unit.lines).encode()


def _values(unit: Unit, key: str) -> list[str]:
    item = Editor("", _dedented(unit)).items[1]
    return [value for found in attributes(item) if found.key == key for value in found.values]


def _holder(unit: Unit) -> tuple[str, list[str]]:
    return (unit.owner, _values(unit, "branch"))


def _files(unit: Unit) -> list[str]:
    return [path_of(value) or value for value in _values(unit, "files")]


class _Conflict(Exception):
    pass


def merge_items(
    base: bytes, ours: bytes, theirs: bytes, is_log: bool, marker_size: int
) -> tuple[bytes, bool]:
    """Returns the merged file, and whether it is free of conflicts."""
    old = read_units(base)
    our_side = align(old, read_units(ours))
    their_side = align(old, read_units(theirs))
    lines: list[str] = []
    is_clean = True
    for at in range(len(old) + 1):
        try:
            lines += _lines_of(_merge_additions(old, at, our_side, their_side, is_log))
        except _Conflict:
            is_clean = False
            lines += _marked(_added_lines(our_side, at), _added_lines(their_side, at), marker_size)
        if at == len(old):  # After the last unit there are only additions.
            break
        our_unit = our_side.kept.get(at)
        their_unit = their_side.kept.get(at)
        try:
            if _ticks_a_doubted_task(old, at, our_side, their_side):
                raise _Conflict
            lines += _merge_unit(old[at], our_unit, their_unit)
        except _Conflict:
            is_clean = False
            lines += _marked(_kept_lines(our_unit), _kept_lines(their_unit), marker_size)
    return saved_like(ours, "\n".join(lines).encode()), is_clean


def _marked(ours: Sequence[str], theirs: Sequence[str], size: int) -> list[str]:
    """Returns both sides' lines between git's conflict markers."""
    return ["<" * size + " ours", *ours, "=" * size, *theirs, ">" * size + " theirs"]


def _added_lines(side: Alignment, at: int) -> list[str]:
    return _lines_of(side.added.get(at, []))


def _kept_lines(unit: Unit | None) -> tuple[str, ...]:
    return unit.lines if unit else ()


def _lines_of(units: Sequence[Unit]) -> list[str]:
    return [line for unit in units for line in unit.lines]


def _merge_additions(
    old: list[Unit], at: int, our_side: Alignment, their_side: Alignment, is_log: bool
) -> list[Unit]:
    """Merges the units that the two sides added before the base's unit `at`."""
    ours = our_side.added.get(at, [])
    theirs = their_side.added.get(at, [])
    if _lines_of(ours) == _lines_of(theirs):
        return ours
    if at > 0 and _clash_after_removal(old, at, our_side, their_side):
        raise _Conflict
    if not ours or not theirs:
        return ours or theirs
    if not is_log:
        return _joined(ours, theirs)
    if at == 0 and ours[0] == theirs[0]:  # Both began the log, under the same title.
        return ours + theirs[1:]
    return ours + theirs


def _clash_after_removal(
    old: list[Unit], at: int, our_side: Alignment, their_side: Alignment
) -> bool:
    """Tells whether the additions before `at` depend on a unit that a side removed."""
    previous = old[at - 1]
    ours = our_side.added.get(at, [])
    theirs = their_side.added.get(at, [])
    we_removed_it = at - 1 not in our_side.kept
    they_removed_it = at - 1 not in their_side.kept
    if they_removed_it and _is_under(previous, ours):
        return True
    if we_removed_it and _is_under(previous, theirs):
        return True
    # Both put something else in the place of the same text.
    return we_removed_it and they_removed_it and bool(ours and theirs)


def _is_under(unit: Unit, added: list[Unit]) -> bool:
    return unit.is_item and _indent(added) > unit.indent


def _joined(ours: list[Unit], theirs: list[Unit]) -> list[Unit]:
    """Returns the additions of both sides, with an item or row that both added kept once.

    Raises _Conflict if their versions of it differ.
    """
    our_items = {unit.key: unit for unit in ours if unit.is_item or is_derived(unit.lines[0])}
    only_theirs = []
    for unit in theirs:
        if unit.key not in our_items:
            only_theirs.append(unit)
        elif our_items[unit.key].lines != unit.lines:
            raise _Conflict
    # A subtask of the item above must not end up under the other side's new slice.
    if _indent(only_theirs) > _indent(ours):
        return only_theirs + ours
    return ours + only_theirs


def _indent(units: list[Unit]) -> int:
    """Returns the indentation of the first unit that is not blank."""
    for unit in units:
        if unit.lines[0].strip():
            return unit.indent
    return 0


def _ticks_a_doubted_task(old: list[Unit], at: int, ours: Alignment, theirs: Alignment) -> bool:
    """Tells whether one side ticks an item that the other may have made into another task."""
    if old[at].mark == DONE or at not in ours.kept or at not in theirs.kept:
        return False
    for ticking, rewording in ((ours, theirs), (theirs, ours)):
        is_only_tick = ticking.kept[at].mark == DONE and rewording.kept[at].mark != DONE
        is_agreed = at in ticking.doubted and ticking.kept[at].key == rewording.kept[at].key
        if is_only_tick and at in rewording.doubted and not is_agreed:
            return True
    return False


def _merge_unit(base: Unit, ours: Unit | None, theirs: Unit | None) -> Sequence[str]:
    our_lines = _kept_lines(ours)
    their_lines = _kept_lines(theirs)
    if not _all_differ(base.lines, our_lines, their_lines):
        return _three_way(base.lines, our_lines, their_lines)
    if ours is None or theirs is None:
        raise _Conflict
    if base.is_item:
        return _merge_item(base, ours, theirs)
    return [_merge_line(base.lines[0], ours.lines[0], theirs.lines[0])]


def _merge_line(base: str, ours: str, theirs: str) -> str:
    if not is_derived(base):
        raise _Conflict
    line = merge_derived_line(base, ours, theirs)
    if line is None:
        raise _Conflict
    return line


def _merge_item(base: Unit, ours: Unit, theirs: Unit) -> Sequence[str]:
    mark = _merge_mark(str(base.mark), str(ours.mark), str(theirs.mark))
    claim = _merge_claim(base, ours, theirs)
    title = _three_way(base.title, ours.title, theirs.title)
    if claim is None or mark != DOING:
        return rewritten(title, mark, is_claimed=False)
    return rewritten(title, mark, is_claimed=True) + claim


def _merge_mark(base: str, ours: str, theirs: str) -> str:
    if {base, ours, theirs} == set(_PROGRESSION):
        return max(ours, theirs, key=_PROGRESSION.index)  # Work that was done stays done.
    return _three_way(base, ours, theirs)


def _merge_claim(base: Unit, ours: Unit, theirs: Unit) -> tuple[str, ...] | None:
    for released, other in ((ours, theirs), (theirs, ours)):
        if base.claim is not None and released.claim is None and other.owner == base.owner:
            return None  # It ended, however the other side had widened it.
    if _all_differ(base.claim, ours.claim, theirs.claim):
        lines = with_files_of_both(base, ours, theirs)
        if lines is None:
            raise _Conflict
        return lines
    return _three_way(base.claim, ours.claim, theirs.claim)


def _three_way(base: T, ours: T, theirs: T) -> T:
    if _all_differ(base, ours, theirs):
        raise _Conflict
    return theirs if ours == base else ours


def _all_differ(base: T, ours: T, theirs: T) -> bool:
    return ours != base and theirs != base and ours != theirs
