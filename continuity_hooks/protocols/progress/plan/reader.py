"""Reads a phase plan: a title, slices as headings or as list items, and their nested tasks."""

import re
from itertools import pairwise

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.limits import MAX_DEPTH
from continuity_hooks.formats.markdown import (
    Document,
    Heading,
    Item,
    Line,
    plain,
    without_arrow_links,
)
from continuity_hooks.protocols.progress.claim_reader import is_attribute, tag_of
from continuity_hooks.protocols.progress.fields import open_document
from continuity_hooks.protocols.progress.model import NUMBER, plain_number

# "Phase 2: Orders"
_PHASE = re.compile(rf"phase\s+(?P<number>{NUMBER})\b\W*(?P<name>.*)", re.IGNORECASE)
# "Slice 1: Cart (M)"
_SLICE = re.compile(rf"\W*slice\s+(?P<number>{NUMBER})(?![a-z\d])(?P<rest>.*)", re.IGNORECASE)
# "(M)", before or after the name.
_SIZE = re.compile(r"^\s*\((?P<before>[SML])\)|\((?P<after>[SML])\)\s*$", re.IGNORECASE)
# "Tasks", "Acceptance criteria", or no more than the name of a surface, such as "Backend".
_TASKS_HEADING = re.compile(
    r"task|criteri|^\W*(back.?end|front.?end|be|fe|qa|tests?|contracts?)\W*$", re.IGNORECASE
)
_LONGEST_TITLE = 1000


class PlannedTask(NamedTuple):
    text: str
    children: list["PlannedTask"]


class PlannedSlice(NamedTuple):
    number: str
    name: str
    size: str
    tasks: list[PlannedTask]


class Plan(NamedTuple):
    """One phase, as its plan describes it."""

    number: str
    name: str
    slices: list[PlannedSlice]
    unused: list[Line]  # Those with words that went into no title and no task.
    ticked: list[int]  # The lines of the tasks whose boxes are ticked.


class _FoundSlice(NamedTuple):
    line: int
    title: re.Match[str]
    tasks: list[Item]


def read_plans(source: str, data: bytes) -> list[Plan]:
    """Returns a plan for each phase in a document, with the document's own line numbers."""
    document, fault = open_document(data)
    starts: dict[str, int] = {}
    for heading in document.headings:
        if title := _PHASE.fullmatch(plain(heading.text)):
            number = plain_number(title["number"])
            if number in starts and number != list(starts)[-1]:
                raise CannotCheck(f"{source}:{heading.line}: phase {number} is planned twice")
            starts.setdefault(number, heading.line)
    if fault or len(starts) < 2:
        return [read_plan(source, data)]
    first_lines = [1, *list(starts.values())[1:]]
    offsets = [0, *(document.lines[line - 1].start for line in first_lines[1:]), len(data)]
    plans = []
    for line, (start, end) in zip(first_lines, pairwise(offsets), strict=True):
        plans.append(read_plan(source, b"\n" * (line - 1) + data[start:end]))
    return plans


def read_plan(source: str, data: bytes) -> Plan:
    """Returns the plan of one phase. Raises CannotCheck if the document is not such a plan."""
    document, fault = open_document(data)
    if fault:
        raise CannotCheck(f"{source}:{fault.line}: {fault.text}")
    items = document.items()
    if any(item.depth >= MAX_DEPTH - 2 for item in items):
        raise CannotCheck(f"{source}: its lists nest too deep")
    title = _phase_title(source, document.headings)
    number = plain_number(title["number"])
    # Where headings give the slices, a list that names them again is an overview.
    found = _slices_in_headings(document.headings, items) or _slices_in_lists(items)
    if not found:
        advice = "write each as a heading or a list item: Slice N: Name (S|M|L)"
        raise CannotCheck(f"{source} has no slice in phase {number}", advice)
    slices: dict[str, PlannedSlice] = {}
    for entry in found:
        planned = _planned_slice(entry)
        if planned.number in slices:
            raise CannotCheck(f"{source}:{entry.line}: slice {planned.number} is planned twice")
        slices[planned.number] = planned
    unused = _unused_lines(data, document, found)
    unused_numbers = {line.number for line in unused}
    ticked = [item.line for item in items if item.mark in ("x", "X")]
    ticked = [line for line in ticked if line not in unused_numbers]
    return Plan(number, title["name"], list(slices.values()), unused, ticked)


def _unused_lines(data: bytes, document: Document, found: list[_FoundSlice]) -> list[Line]:
    """Returns the lines with words that went into no title and no task, as they were written.

    Their text comes from `data`, since the document's own lines leave code and comments blank.
    """
    used = {entry.line for entry in found}
    for heading in document.headings:
        if _PHASE.fullmatch(plain(heading.text)):
            used.add(heading.line)
    for entry in found:
        for task in entry.tasks:
            used.update(heading.line for heading in task.headings)
            for item in (task, *task.descendants()):
                if _is_work(item):
                    used.update(item.numbers)
    texts = [text.decode("utf-8-sig", "replace") for text in data.splitlines()]
    lines = [line._replace(text=text) for line, text in zip(document.lines, texts, strict=False)]
    with_words = [line for line in lines if any(map(str.isalnum, line.text))]
    return [line for line in with_words if line.number not in used]


def _phase_title(source: str, headings: list[Heading]) -> re.Match[str]:
    matches = [_PHASE.fullmatch(plain(heading.text)) for heading in headings]
    titles = [match for match in matches if match]
    advice = "a plan has one title of the form: # Phase N: Name"
    if not titles:
        raise CannotCheck(f"{source} has no title", advice)
    if len({plain_number(title["number"]) for title in titles}) > 1:
        raise CannotCheck(f"{source} plans more than one phase", advice)
    return titles[0]


def _slices_in_headings(headings: list[Heading], items: list[Item]) -> list[_FoundSlice]:
    slices: dict[Heading, _FoundSlice] = {}
    for heading in headings:
        if title := _slice_title(heading.text):
            slices[heading] = _FoundSlice(heading.line, title, [])
    for item in items:
        if item.depth:
            continue
        if home := _slice_of_task(item, slices):
            home.tasks.append(item)
    return list(slices.values())


def _slice_of_task(item: Item, slices: dict[Heading, _FoundSlice]) -> _FoundSlice | None:
    """Returns the nearest slice above an item, or None if the item is not one of its tasks.

    Under a subheading such as "Notes", a plain bullet is no task.
    """
    subheadings: list[str] = []
    for heading in reversed(item.headings):
        if heading in slices:
            is_among_tasks = not subheadings or any(map(_TASKS_HEADING.search, subheadings))
            return slices[heading] if is_among_tasks or _looks_like_task(item) else None
        subheadings.append(heading.text)
    return None


def _looks_like_task(item: Item) -> bool:
    """Tells whether an item has a checkbox, or a tag in capitals.

    Any other tag is not enough, since a note may start with the name of a file, as code.
    """
    tag = tag_of(item)
    return item.mark is not None or (tag.isalnum() and tag.isupper())


def _slices_in_lists(items: list[Item]) -> list[_FoundSlice]:
    """Returns the outermost list items that are slices.

    Deeper ones do not count, since a task may start with the name of a slice too.
    """
    by_depth: dict[int, list[_FoundSlice]] = {}
    for item in items:
        if title := _slice_title(item.text):
            found = _FoundSlice(item.line, title, item.children)
            by_depth.setdefault(item.depth, []).append(found)
    return by_depth[min(by_depth)] if by_depth else []


def slice_name(title: str) -> str:
    """Returns a slice's name without its number and size: "Cart" for `**Slice 1**: Cart (M)`."""
    match = _slice_title(title)
    return _name_in(match["rest"]) if match else ""


def _name_in(rest: str) -> str:
    return _SIZE.sub("", rest).strip().lstrip(":.—–- ")


def _planned_slice(found: _FoundSlice) -> PlannedSlice:
    rest = found.title["rest"]
    name = _name_in(rest)
    size = ""
    if match := _SIZE.search(rest):
        size = match["before"] or match["after"]
    number = plain_number(found.title["number"])
    return PlannedSlice(number, name, size.upper(), _tasks(found.tasks))


def _slice_title(text: str) -> re.Match[str] | None:
    words = without_arrow_links(text).replace("**", "").split()
    return _SLICE.fullmatch(" ".join(words)[:_LONGEST_TITLE])


def _is_work(item: Item) -> bool:
    """Tells whether an item of a plan is a task. An empty item or a `files:` line is not."""
    if item.mark is None and is_attribute(item.text):
        return False
    return bool(item.text)


def _tasks(items: list[Item]) -> list[PlannedTask]:
    tasks = []
    for item in items:
        if not _is_work(item):
            continue
        text = without_arrow_links(item.text).strip()
        tasks.append(PlannedTask(text, _tasks(item.children)))
    return tasks
