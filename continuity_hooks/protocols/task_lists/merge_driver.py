"""Merges a list's text and its marks apart, so that each mark stays with its task."""

from collections import Counter
from collections.abc import Mapping

from continuity_hooks.core.model import apply_edits
from continuity_hooks.core.protocol_parts import Merged, Sides, as_conflict
from continuity_hooks.core.tasks import OPEN
from continuity_hooks.protocols.task_lists.line_merge import Conflict, Line, merge_lines, read_lines
from continuity_hooks.protocols.task_lists.model import Box, box_edits
from continuity_hooks.protocols.task_lists.reader import read_list
from continuity_hooks.tasks.matcher import Listing, Node, pair_up
from continuity_hooks.tasks.merged_ticks import Version, keeps_new_ticks, sure_pairs


class _List:
    """One version of the file."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.boxes = read_list(data).boxes
        nodes = [Node(box.text, box.parent, box.id, box.heading, box.files) for box in self.boxes]
        ticked = frozenset(at for at, box in enumerate(self.boxes) if box.is_done)
        self.version = Version(Listing(nodes), ticked)

    def unmarked(self) -> bytes:
        return _with_insides(self.data, {box.task.line: OPEN for box in self.boxes})

    def repeated_ids(self) -> set[str]:
        counts = Counter(box.id for box in self.boxes)
        return {box_id for box_id, count in counts.items() if box_id and count > 1}


class _Side:
    """One side's boxes, followed back to the base and on to the merged text."""

    def __init__(self, own: _List, base: _List, merged: _List) -> None:
        self.own = own
        self._merged = merged
        self._to_merged = sure_pairs(own.version, merged.version)
        self._from_merged = {new: old for old, new in self._to_merged.items()}
        pairs = sure_pairs(base.version, own.version)
        self._in_base = {new: base.boxes[old] for old, new in pairs.items()}

    def follow_settled(self, settled: Mapping[str, str]) -> None:
        """Follows each lost box to the successor that a lead has named, unless either has twins."""
        own, merged = self.own.version.listing, self._merged.version.listing
        for at, box in enumerate(self.own.boxes):
            if at in self._to_merged or box.text not in settled or len(own.reading(box.text)) > 1:
                continue
            found = merged.reading(settled[box.text])
            if len(found) == 1 and found[0] not in self._from_merged:
                self._to_merged[at] = found[0]
                self._from_merged[found[0]] = at

    def box_for(self, merged_at: int) -> Box | None:
        at = self._from_merged.get(merged_at)
        return None if at is None else self.own.boxes[at]

    def base_box_for(self, merged_at: int) -> Box | None:
        at = self._from_merged.get(merged_at)
        return None if at is None else self._in_base.get(at)

    def lost_marks(self) -> list[tuple[Box, Box | None]]:
        """Returns each box that this side marked and the result lacks, and a likely successor."""
        free = set(range(len(self._merged.boxes))).difference(self._from_merged)
        lost = []
        for at, box in enumerate(self.own.boxes):
            old_mark = self._in_base[at].task.mark if at in self._in_base else OPEN
            if at in self._to_merged or box.task.mark == old_mark:
                continue
            step = self.own.version.listing.describe(at)
            successor = self._merged.version.listing.likely_successor(step, free)
            if successor is not None:
                free.remove(successor)
            lost.append((box, None if successor is None else self._merged.boxes[successor]))
        return lost


def merge(sides: Sides) -> Merged:
    """Merges a list. Git's own result stands if it is clean and has each tick on its task.

    A mark whose task cannot be found for sure is left as a conflict, beside its likely successor.
    """
    base, ours, theirs = map(_List, (sides.base, sides.ours, sides.theirs))
    by_git = sides.by_git(sides.base, sides.ours, sides.theirs)
    if by_git.is_clean:
        result = _List(by_git.data).version
        if keeps_new_ticks(base.version, (ours.version, theirs.version), result):
            return by_git
    try:
        merged = _merged_text(sides, base, ours, theirs)
        our_side, their_side = _Side(ours, base, merged), _Side(theirs, base, merged)
        for side in (our_side, their_side):
            if side.lost_marks():
                side.follow_settled(sides.settled())
        data = _with_insides(merged.data, _insides(merged, our_side, their_side))
    except Conflict:
        whole = as_conflict(sides.ours, sides.theirs, sides.marker_size)
        return Merged(whole, False) if by_git.is_clean else by_git
    return _with_lost_marks(data, our_side, their_side, sides.marker_size)


def _merged_text(sides: Sides, base: _List, ours: _List, theirs: _List) -> _List:
    """Returns the merged list with every box open."""
    by_git = sides.by_git(base.unmarked(), ours.unmarked(), theirs.unmarked())
    if by_git.is_clean:
        return _List(by_git.data)
    merged = _List(merge_lines(*(_lines_of(version, base) for version in (base, ours, theirs))))
    if merged.repeated_ids() - ours.repeated_ids() - theirs.repeated_ids():
        raise Conflict  # One side renumbered the tasks, and the other used a number.
    return merged


def _lines_of(own: _List, base: _List) -> list[Line]:
    """Returns a version's lines, with each task keyed by its place in the base."""
    matches = pair_up(base.version.listing, own.version.listing)
    keys = {own.boxes[match.at].task.line: f"\n{at}" for at, match in matches.items()}
    return read_lines(own.unmarked(), keys)


def _with_insides(data: bytes, insides: dict[int, str]) -> bytes:
    return apply_edits(data, box_edits("", data, insides))


def _insides(merged: _List, ours: _Side, theirs: _Side) -> dict[int, str]:
    """Returns what each merged box has between its brackets, by line number."""
    insides = {}
    for at, box in enumerate(merged.boxes):
        base = ours.base_box_for(at) or theirs.base_box_for(at)
        insides[box.task.line] = _chosen(base, ours.box_for(at), theirs.box_for(at)).inside
    return insides


def _chosen(base: Box | None, ours: Box | None, theirs: Box | None) -> Box:
    """Returns the box whose mark the result takes. Raises `Conflict` if that would be a guess."""
    if ours is None or theirs is None:
        if only := ours or theirs:
            return only
        raise Conflict
    old = base.inside if base else OPEN
    if ours.inside == old:
        return theirs
    if theirs.inside == old or theirs.task.mark == ours.task.mark:
        return ours
    if base and base.is_done:
        raise Conflict
    return theirs if theirs.is_done else ours


def _with_lost_marks(data: bytes, ours: _Side, theirs: _Side, marker_size: int) -> Merged:
    """Shows each mark that has lost its task as a conflict: at its successor, or at the end."""
    lines = data.splitlines(keepends=True)
    unplaced = []
    is_clean = True
    for side in (ours, theirs):
        own_lines = side.own.data.splitlines(keepends=True)
        for box, successor in side.lost_marks():
            is_clean = False
            marked = own_lines[box.task.line - 1]
            other = lines[successor.task.line - 1] if successor else b""
            pair = (marked, other) if side is ours else (other, marked)
            if successor:
                lines[successor.task.line - 1] = as_conflict(*pair, marker_size)
            else:
                unplaced.append(as_conflict(*pair, marker_size))
    if unplaced and lines and not lines[-1].endswith(b"\n"):
        lines.append(b"\n")
    return Merged(b"".join(lines + unplaced), is_clean)
