"""Merges a list's text and its marks apart, so that ticks on neighbouring lines do not conflict."""

from collections.abc import Callable, Hashable, Sequence

from continuity_hooks.core.model import apply_edits
from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.core.tasks import OPEN
from continuity_hooks.protocols.task_lists.model import Box, box_edits
from continuity_hooks.protocols.task_lists.reader import read_list
from continuity_hooks.protocols.task_lists.rewording import is_rewording

Boxes = Sequence[Box]


def merge(sides: Sides) -> Merged:
    """Merges a list. If git's merge conflicts, it merges the text and the marks apart.

    Git's conflict stands if the text conflicts too, or if a mark would be lost or guessed.
    """
    by_git = sides.by_git(sides.base, sides.ours, sides.theirs)
    if by_git.is_clean:
        return by_git
    text = sides.by_git(_unmarked(sides.base), _unmarked(sides.ours), _unmarked(sides.theirs))
    if not text.is_clean:
        return by_git
    merged = read_list(text.data).boxes
    base = read_list(sides.base).boxes
    ours = read_list(sides.ours).boxes
    theirs = read_list(sides.theirs).boxes
    if _loses_a_mark(ours, base, merged) or _loses_a_mark(theirs, base, merged):
        return by_git
    in_base = _counterparts(merged, base)
    in_ours = _counterparts(merged, ours)
    in_theirs = _counterparts(merged, theirs)
    insides = {}
    for box in merged:
        chosen = _chosen(in_base.get(box), in_ours.get(box), in_theirs.get(box))
        if chosen is None:
            return by_git
        insides[box.task.line] = chosen.inside
    return Merged(_with_insides(text.data, insides))


def _unmarked(data: bytes) -> bytes:
    return _with_insides(data, {box.task.line: OPEN for box in read_list(data).boxes})


def _with_insides(data: bytes, insides: dict[int, str]) -> bytes:
    return apply_edits(data, box_edits("", data, insides))


def _chosen(base: Box | None, ours: Box | None, theirs: Box | None) -> Box | None:
    """Returns the box whose mark the result takes, or None if that would be a guess."""
    if ours is None or theirs is None:
        return ours or theirs
    old = base.inside if base else OPEN
    if ours.inside == old:
        return theirs
    if theirs.inside == old or theirs.task.mark == ours.task.mark:
        return ours
    if base and base.is_done:
        return None
    return theirs if theirs.is_done else ours


def _loses_a_mark(side: Boxes, base: Boxes, merged: Boxes) -> bool:
    """Tells whether a box that this side marked cannot be found in the result."""
    in_base = _counterparts(side, base)
    in_merged = _counterparts(side, merged)
    for box in side:
        old = in_base[box].task.mark if box in in_base else OPEN
        if box.task.mark != old and box not in in_merged:
            return True
    return False


def _counterparts(boxes: Boxes, others: Boxes) -> dict[Box, Box]:
    """Maps each box to the same task among `others`.

    It matches by id and title; then by title, if renumbered; then by id, if reworded.
    """
    keys: tuple[Callable[[Box], Hashable], ...] = (
        lambda box: (box.id, box.task.title),
        lambda box: box.task.title,
        lambda box: box.id or box.task.title,
    )
    pairs: dict[Box, Box] = {}
    for key in keys:
        taken = set(pairs.values())
        free = _grouped([other for other in others if other not in taken], key)
        for name, group in _grouped([box for box in boxes if box not in pairs], key).items():
            if len(group) == len(free.get(name, ())):  # Twins go by order, unless one came or went.
                pairs.update(zip(group, free[name], strict=True))
    titles = {box.task.title for box in (*boxes, *others)}
    return {box: other for box, other in pairs.items() if _is_one_task(box, other, titles)}


def _is_one_task(box: Box, other: Box, titles: set[str]) -> bool:
    """Tells whether two boxes have the same title, or one rewords the other.

    The id is not enough, since a regenerated list gives the old ids to new tasks.
    """
    old, new = other.task.title, box.task.title
    return old == new or is_rewording(old, new, titles)


def _grouped(boxes: Boxes, key: Callable[[Box], Hashable]) -> dict[Hashable, list[Box]]:
    groups: dict[Hashable, list[Box]] = {}
    for box in boxes:
        groups.setdefault(key(box), []).append(box)
    return groups
