"""Reads a phase file or a slice file."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks.base.limits import MAX_DEPTH
from continuity_hooks.base.wording import shorten
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE, OPEN, Task
from continuity_hooks.formats.markdown import Item, plain
from continuity_hooks.protocols.progress import claim_reader
from continuity_hooks.protocols.progress.model import (
    NUMBER,
    Boxes,
    Checklist,
    Note,
    Slice,
    plain_number,
)
from continuity_hooks.protocols.progress.reading import field, local_links, open_document

_SLICE = re.compile(rf"\[?(?:\*\*|__)\s*slice\s+({NUMBER})(?![a-z\d])", re.IGNORECASE)


class _Box(NamedTuple):
    item: Item
    slice: str  # The number of the slice that it is, or is under.
    position: tuple[int, ...]  # Among the boxes of its slice; empty for the slice itself.
    in_claim: bool


def read_checklist(data: bytes) -> Checklist:
    document, unreadable = open_document(data)
    items = document.items()
    if too_deep := next((item for item in items if item.depth >= MAX_DEPTH), None):
        return Checklist(Note(too_deep.line, f"its lists nest deeper than {MAX_DEPTH} levels"))
    boxes = list(_boxes(items))
    outermost = [box.item for box in boxes if len(box.position) == 1]
    criteria = [item for item in outermost if _is_criterion(item)] or outermost
    left_open = [(box, note) for box in boxes if (note := _left_open(box.item))]
    return Checklist(
        unreadable=unreadable,
        title=plain(document.headings[0].text) if document.headings else "",
        status=field(document, "status"),
        progress=field(document, "progress"),
        slices=tuple(_slice(box) for box in boxes if not box.position),
        boxes=_summary([box.item for box in boxes], len(criteria)),
        claims=tuple(
            claim_reader.read_claim(box.item, _task(box), _misplacement(box))
            for box in boxes
            if claim_reader.flag_position(box.item) is not None
        ),
        done_tasks_left_open=tuple(note for box, note in left_open if _is_work(box)),
        done_criteria_left_open=tuple(note for box, note in left_open if not _is_work(box)),
        leftover_blocks=tuple(
            Note(box.item.line, title_of(box.item)) for box in boxes if _has_leftover_block(box)
        ),
        unknown_marks=tuple(
            Note(box.item.line, title_of(box.item), str(box.item.mark))
            for box in boxes
            if box.item.mark not in (OPEN, DOING, DONE, BLOCKED)
        ),
        links=local_links(document),
    )


def read_tasks(data: bytes) -> tuple[Task, ...]:
    items = open_document(data)[0].items()
    if any(item.depth >= MAX_DEPTH for item in items):
        return ()
    return tuple(_task(box) for box in _boxes(items) if box.position)


def _boxes(items: list[Item]) -> Iterator[_Box]:
    above: list[_Box | None] = []  # For each depth, the nearest box at or above it.
    siblings: Counter[int] = Counter()
    for item in items:
        del above[item.depth :]
        parent = box = above[-1] if above else None
        if item.mark is not None:
            in_claim = bool(parent and parent.position) and _is_in_claim(parent)
            if number := _SLICE.match(item.text):
                box = _Box(item, plain_number(number[1]), (), in_claim)
            else:
                family = parent.item.line if parent else 0
                siblings[family] += 1
                position = (*(parent.position if parent else ()), siblings[family])
                box = _Box(item, parent.slice if parent else "", position, in_claim)
            yield box
        above.append(box)


def _is_in_claim(parent: _Box | None) -> bool:
    return parent is not None and (
        parent.in_claim or claim_reader.flag_position(parent.item) is not None
    )


def _misplacement(box: _Box) -> str:
    if not box.position:
        return "is on a slice, and only its tasks can be claimed"
    return "is inside another claim, which already owns its subtasks" if box.in_claim else ""


def _is_criterion(item: Item) -> bool:
    return any(
        heading.level > 1 and "criteria" in heading.text.lower() for heading in item.headings
    )


def _is_work(box: _Box) -> bool:
    """A slice or a task, as opposed to a criterion or a gate."""
    is_under_tasks = any("task" in heading.text.lower() for heading in box.item.headings[-1:])
    return bool(box.slice) or (
        not _is_criterion(box.item) and (box.item.text[:1] == "`" or is_under_tasks)
    )


def _has_leftover_block(box: _Box) -> bool:
    """Under a criterion or a slice, a list of files is somebody's note."""
    if not box.position or not _is_work(box) or claim_reader.flag_position(box.item) is not None:
        return False
    return any(
        child.mark is None and claim_reader.attribute_key(child.text) == "files"
        for child in box.item.children
    )


def title_of(item: Item) -> str:
    return plain(claim_reader.own_text(item)[: claim_reader.flag_position(item)]).rstrip(".")[:300]


def _child_boxes(item: Item) -> Iterator[Item]:
    for child in item.children:
        yield from [child] if child.mark is not None else _child_boxes(child)


def _left_open(item: Item) -> Note | None:
    if item.mark != DONE:
        return None
    child = next((child for child in _child_boxes(item) if child.mark != DONE), None)
    return Note(item.line, title_of(item), shorten(title_of(child))) if child else None


def _summary(boxes: list[Item], criteria: int) -> Boxes:
    def first(*marks: str) -> Note | None:
        return next((Note(box.line, title_of(box)) for box in boxes if box.mark in marks), None)

    return Boxes(
        len(boxes), sum(box.mark != DONE for box in boxes), criteria, first(DOING), first(OPEN)
    )


def _slice(box: _Box) -> Slice:
    below = [item for item in box.item.descendants() if item.mark is not None]
    summary = _summary(below, len(list(_child_boxes(box.item))))
    return Slice(box.slice, box.item.line, str(box.item.mark), title_of(box.item), summary)


def _task(box: _Box) -> Task:
    fingerprint = hashlib.sha256(repr(_meaning(box.item)).encode()).hexdigest()[:16]
    position = ".".join(map(str, box.position))
    item = box.item
    return Task(
        box.slice,
        position,
        item.line,
        str(item.mark),
        title_of(item),
        fingerprint,
        claim_reader.tag_of(item),
    )


def _meaning(item: Item) -> object:
    """What an item says, without its bullets, wrapping or emphasis."""
    notes = [
        child
        for child in item.children
        if child.mark is None and not claim_reader.is_attribute(child.text)
    ]
    return (
        item.mark,
        plain(claim_reader.own_text(item)).replace("\\", "").replace("_", "*"),
        sorted(
            (key, value.replace("\\", ""))
            for key, _, values in claim_reader.attributes(item)
            for value in values
        ),
        [plain(note.text) for note in notes],
        [_meaning(child) for child in _child_boxes(item)],
    )
