"""Reads a phase file or a slice file."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.limits import MAX_DEPTH
from continuity_hooks.base.wording import shorten
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE, OPEN, Claim, Task
from continuity_hooks.formats.markdown import Document, Item, plain
from continuity_hooks.protocols.progress import claim_reader
from continuity_hooks.protocols.progress.fields import field, local_links, open_checklist
from continuity_hooks.protocols.progress.model import (
    NUMBER,
    Boxes,
    Checklist,
    Note,
    Slice,
    plain_number,
)

# "**Slice 3**", which may be the text of a link.
_SLICE = re.compile(rf"\[?(?:\*\*|__)\s*slice\s+({NUMBER})(?![a-z\d])", re.IGNORECASE)
# Whatever markup comes first. `order.stage_of` decides whether it really is the contract.
_OPENS_WITH_CONTRACT = re.compile(r"(?:\W|_)*+contract", re.IGNORECASE)
_LONGEST_TITLE = 300
_BLOCKED = r"[\W_]{0,20}?(?:(?i:blocked)(?![^\W_])|\[!\])"
_PLAIN_STATUS = r"(?m)^[\W_]{0,20}(?i:status)"  # "Status: ", "> **Status:** " or "## Status"
_BOX = r"\s*[-*+] \[.\]"
_HEAD_LINES = 20


class _Box(NamedTuple):
    """A list item that has a checkbox, with its place in its slice."""

    item: Item
    slice: str  # The number of the slice that it is, or is under.
    position: tuple[int, ...]  # Among the boxes of its slice; empty for the slice itself.
    in_claim: bool


def read_checklist(data: bytes) -> Checklist:
    """Returns what the rules need to know of a phase file or a slice file."""
    document, unreadable, items = open_checklist(data)
    if too_deep := _too_deep(items):
        return Checklist(unreadable=too_deep)
    boxes = list(_boxes(items))
    tasks_left_open, criteria_left_open = _done_but_left_open(boxes)
    return Checklist(
        unreadable=unreadable,
        title=plain(document.headings[0].text) if document.headings else "",
        status=field(document, "status"),
        progress=field(document, "progress"),
        slices=tuple(_slice(box) for box in boxes if not box.position),
        boxes=_summary([box.item for box in boxes], _count_criteria(boxes)),
        claims=tuple(_claim(box) for box in boxes if _is_flagged(box.item)),
        done_tasks_left_open=tuple(tasks_left_open),
        done_criteria_left_open=tuple(criteria_left_open),
        leftover_blocks=tuple(_note(box.item) for box in boxes if _has_leftover_block(box)),
        unknown_marks=tuple(_unknown_marks(boxes)),
        links=local_links(document),
        has_only_criteria=not any(map(_may_be_handed_out, boxes)),
        says_blocked=_says_blocked(document),
    )


def _says_blocked(document: Document) -> bool:
    """Tells whether a file's `**Status**`, or else a plain one above its tasks, is "blocked"."""
    if status := field(document, "status"):
        return re.match(_BLOCKED, status.text) is not None
    head = takewhile(lambda line: not re.match(_BOX, line.text), document.lines[:_HEAD_LINES])
    return re.search(_PLAIN_STATUS + _BLOCKED, "\n".join(line.text for line in head)) is not None


def read_tasks(data: bytes) -> tuple[Task, ...]:
    """Returns the tasks of a phase file or a slice file, or none if they nest too deep."""
    _, _, items = open_checklist(data)
    if _too_deep(items):
        return ()
    return tuple(_task(box) for box in _boxes(items) if box.position)


def _too_deep(items: Sequence[Item]) -> Note | None:
    for item in items:
        if item.depth >= MAX_DEPTH:
            return Note(item.line, f"its lists nest deeper than {MAX_DEPTH} levels")
    return None


def _boxes(items: Sequence[Item]) -> Iterator[_Box]:
    above: list[_Box | None] = []  # For each depth, the nearest box at or above it.
    siblings: Counter[int] = Counter()
    for item in items:
        del above[item.depth :]
        parent = above[-1] if above else None
        if item.mark is None:
            above.append(parent)
            continue
        box = _box(item, parent, siblings)
        above.append(box)
        yield box


def _box(item: Item, parent: _Box | None, siblings: Counter[int]) -> _Box:
    """Returns an item's box, numbered among its siblings, and counts it in `siblings`.

    `siblings` holds the number of tasks so far under each line. Key 0 is for those with no parent.
    """
    in_claim = _is_in_claim(parent)
    if number := _SLICE.match(item.text):
        return _Box(item, plain_number(number[1]), (), in_claim)
    if parent is None:
        siblings[0] += 1
        return _Box(item, "", (siblings[0],), in_claim)
    siblings[parent.item.line] += 1
    return _Box(item, parent.slice, (*parent.position, siblings[parent.item.line]), in_claim)


def _is_in_claim(parent: _Box | None) -> bool:
    if parent is None or not parent.position:
        return False
    return parent.in_claim or _is_flagged(parent.item)


def _is_flagged(item: Item) -> bool:
    return claim_reader.flag_position(item) is not None


def _claim(box: _Box) -> Claim:
    return claim_reader.read_claim(box.item, _task(box), _misplacement(box))


def _misplacement(box: _Box) -> str:
    """Returns why a claim cannot stand on this box, or "" if it can."""
    if not box.position:
        return "is on a slice, and only its tasks can be claimed"
    if box.in_claim:
        return "is inside another claim, which already owns its subtasks"
    return ""


def _count_criteria(boxes: list[_Box]) -> int:
    """Counts the outermost tasks under a heading of criteria or, if there are none, all."""
    outermost = [box.item for box in boxes if len(box.position) == 1]
    criteria = [item for item in outermost if _is_criterion(item)]
    return len(criteria or outermost)


def _unknown_marks(boxes: list[_Box]) -> Iterator[Note]:
    for box in boxes:
        if box.item.mark not in (OPEN, DOING, DONE, BLOCKED):
            yield _note(box.item, str(box.item.mark))


def _is_criterion(item: Item) -> bool:
    return any(
        heading.level > 1 and "criteria" in heading.text.lower() for heading in item.headings
    )


def _is_work(box: _Box) -> bool:
    """Tells whether a box is a slice or a task, as opposed to a criterion or a gate."""
    if box.slice:
        return True
    if _is_criterion(box.item):
        return False
    if box.item.text.startswith("`"):  # It has a tag.
        return True
    headings = box.item.headings
    return bool(headings) and "task" in headings[-1].text.lower()


def _may_be_handed_out(box: _Box) -> bool:
    """Tells whether a box may be more than a criterion, even in a slice's own file."""
    if box.slice or claim_reader.tag_of(box.item) or _is_flagged(box.item):
        return True
    return bool(_OPENS_WITH_CONTRACT.match(box.item.text))


def _has_leftover_block(box: _Box) -> bool:
    """Tells whether a task has a `files:` line but no `[!]`.

    Under a criterion or a slice, a list of files is only somebody's note.
    """
    notes = _notes(box.item)
    if not notes or not box.position or not _is_work(box) or _is_flagged(box.item):
        return False
    return any(claim_reader.attribute_key(note.text) == "files" for note in notes)


def title_of(item: Item) -> str:
    """Returns an item's title as plain text, up to any `[!]`."""
    before_flag = claim_reader.own_text(item)[: claim_reader.flag_position(item)]
    return plain(before_flag).rstrip(".")[:_LONGEST_TITLE]


def _note(item: Item, detail: str = "") -> Note:
    return Note(item.line, title_of(item), detail)


def _notes(item: Item) -> list[Item]:
    """Returns the item's children that have no checkbox."""
    return [child for child in item.children if child.mark is None]


def _child_boxes(item: Item) -> Iterator[Item]:
    for child in item.children:
        if child.mark is None:
            yield from _child_boxes(child)
        else:
            yield child


def _done_but_left_open(boxes: list[_Box]) -> tuple[list[Note], list[Note]]:
    """Returns the tasks, and then the criteria, that are ticked above an open box."""
    tasks = []
    criteria = []
    for box in boxes:
        note = _left_open(box.item)
        if note is None:
            continue
        if _is_work(box):
            tasks.append(note)
        else:
            criteria.append(note)
    return tasks, criteria


def _left_open(item: Item) -> Note | None:
    if item.mark != DONE:
        return None
    for child in _child_boxes(item):
        if child.mark != DONE:
            return _note(item, shorten(title_of(child)))
    return None


def _summary(boxes: list[Item], criteria: int) -> Boxes:
    return Boxes(
        total=len(boxes),
        open=sum(box.mark != DONE for box in boxes),
        criteria=criteria,
        first_doing=_first_marked(boxes, DOING),
        first_open=_first_marked(boxes, OPEN),
        first_blocked=_first_marked(boxes, BLOCKED),
    )


def _first_marked(boxes: list[Item], mark: str) -> Note | None:
    for box in boxes:
        if box.mark == mark:
            return _note(box)
    return None


def _slice(box: _Box) -> Slice:
    below = [item for item in box.item.descendants() if item.mark is not None]
    summary = _summary(below, len(list(_child_boxes(box.item))))
    return Slice(box.slice, box.item.line, str(box.item.mark), title_of(box.item), summary)


def _task(box: _Box) -> Task:
    item = box.item
    fingerprint = hashlib.sha256(repr(_meaning(item)).encode()).hexdigest()[:16]
    position = ".".join(map(str, box.position))
    tag = claim_reader.tag_of(item)
    return Task(box.slice, position, item.line, str(item.mark), title_of(item), fingerprint, tag)


def _meaning(item: Item) -> object:
    """Returns what an item says, without its bullets, wrapping or emphasis."""
    text = plain(claim_reader.own_text(item)).replace("\\", "").replace("_", "*")
    attributes = []
    for key, _line, values, _is_in_code in claim_reader.attributes(item):
        attributes += [(key, value.replace("\\", "")) for value in values]
    notes = [plain(note.text) for note in _notes(item) if not claim_reader.is_attribute(note.text)]
    children = [_meaning(child) for child in _child_boxes(item)]
    return item.mark, text, sorted(attributes), notes, children
