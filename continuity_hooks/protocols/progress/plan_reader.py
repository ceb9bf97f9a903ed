"""Reads a phase plan: a title, slices as headings or as list items, and their nested tasks."""

import re
from typing import NamedTuple

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.limits import MAX_DEPTH
from continuity_hooks.formats.markdown import Heading, Item, plain, without_arrow_links
from continuity_hooks.protocols.progress.claim_reader import is_attribute
from continuity_hooks.protocols.progress.model import NUMBER, plain_number
from continuity_hooks.protocols.progress.reading import open_document

_PHASE = re.compile(rf"phase\s+({NUMBER})\b\W*(.*)", re.IGNORECASE)
_SLICE = re.compile(rf"\W*slice\s+({NUMBER})(?![a-z\d])(.*)", re.IGNORECASE)
_SIZE = re.compile(r"(?i)^\s*\(([SML])\)|\(([SML])\)\s*$")


class PlannedTask(NamedTuple):
    text: str
    children: list["PlannedTask"]


class PlannedSlice(NamedTuple):
    number: str
    name: str
    size: str
    tasks: list[PlannedTask]


class Plan(NamedTuple):
    number: str
    name: str
    slices: list[PlannedSlice]


def read_plan(source: str, data: bytes) -> Plan:
    document, fault = open_document(data)
    items = document.items()
    if fault or any(item.depth >= MAX_DEPTH - 2 for item in items):
        raise CannotCheck(
            f"{source}:{fault.line}: {fault.text}"
            if fault
            else f"{source}: its lists nest too deep"
        )
    titles = [
        match for heading in document.headings if (match := _PHASE.fullmatch(plain(heading.text)))
    ]
    if len({plain_number(title[1]) for title in titles}) != 1:
        problem = "plans more than one phase" if titles else "has no title"
        raise CannotCheck(
            f"{source} {problem}", "a plan has one title of the form: # Phase N: Name"
        )
    titled = {
        heading: match for heading in document.headings if (match := _slice_title(heading.text))
    }
    tasks_under: dict[Heading, list[Item]] = {heading: [] for heading in titled}
    for item in items:
        if not item.depth and (
            nearest := next((h for h in reversed(item.headings) if h in titled), None)
        ):
            below = item.headings[item.headings.index(nearest) + 1 :]
            if not below or any(re.search(r"(?i)task|criteri", heading.text) for heading in below):
                tasks_under[nearest].append(item)
    found = [(heading.line, match, tasks_under[heading]) for heading, match in titled.items()]
    # Where headings give the slices, a list that names them again is an overview.
    listed = [(item, match) for item in items if (match := _slice_title(item.text))]
    outermost = min((item.depth for item, _ in listed), default=0)
    found = found or [
        (item.line, match, item.children) for item, match in listed if item.depth == outermost
    ]
    slices: dict[str, PlannedSlice] = {}
    for line, match, tasks in found:
        number = plain_number(match[1])
        if number in slices:
            raise CannotCheck(f"{source}:{line}: slice {number} is planned twice")
        size, name = _SIZE.search(match[2]), _SIZE.sub("", match[2]).strip().lstrip(":.—–- ")
        slices[number] = PlannedSlice(
            number, name, size[size.lastindex or 0].upper() if size else "", _tasks(tasks)
        )
    if not slices:
        raise CannotCheck(
            f"{source} has no slice",
            "write each as a heading or a list item: Slice N: Name (S|M|L)",
        )
    return Plan(plain_number(titles[0][1]), titles[0][2], list(slices.values()))


def _slice_title(text: str) -> re.Match[str] | None:
    return _SLICE.fullmatch(" ".join(without_arrow_links(text).replace("**", "").split())[:1000])


def _tasks(items: list[Item]) -> list[PlannedTask]:
    """A `files:` line is not a task, and is written only when the task is claimed."""
    wanted = (
        item
        for item in items
        if item.text and (item.mark is not None or not is_attribute(item.text))
    )
    return [
        PlannedTask(without_arrow_links(item.text).strip(), _tasks(item.children))
        for item in wanted
    ]
