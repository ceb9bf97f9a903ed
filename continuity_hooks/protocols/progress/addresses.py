"""Finds slices and tasks by their address, `PHASE.SLICE[.TASK[.SUBTASK]]`.

A phase and a slice go by their number, and a task by its position.
"""

import re
from collections.abc import Container, Iterator
from functools import cached_property

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote, shorten, some
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE, Claim, Task
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.model import parse_tasks, plain_number
from continuity_hooks.protocols.progress.tree import (
    Sheet,
    address_for,
    address_of,
    load_progress,
    slice_address_of,
)

MOST_SUGGESTIONS = 12
# "Phase 2, Slice 4: Cart"
_CITED_SLICE = r"(?i)^\s*phase\s+(\S{1,30}?)\W+slice\s+(\w+(?:\.\d\w*)?).*"
_SUBTASKS = r"(?:\.\d+)*"  # The ".1" of "2.4.be.1", if it has one.


class Place(NamedTuple):
    """A slice or a task, with its address and the file that it is in."""

    address: str
    slice_address: str
    path: str
    task: Task  # For a slice, one with no position.

    @property
    def is_slice(self) -> bool:
        return not self.task.position

    @property
    def depth(self) -> int:
        """Returns 0 for a slice, 1 for its tasks, 2 for their subtasks, and so on."""
        return self.address.count(".") - self.slice_address.count(".")

    def is_above(self, other: "Place") -> bool:
        """Tells whether `other` is nested under this item, at any depth."""
        return (
            other.address.startswith(f"{self.address}.")
            and other.slice_address == self.slice_address
        )

    def __str__(self) -> str:
        return f"{self.address} ({shorten(self.task.title, 60)})"


class Siblings:
    """A slice and all its tasks, indexed so that each of hundreds can look the others up."""

    def __init__(self, places: list[Place]) -> None:
        self.places = places

    def like(self, task: Task) -> list[Place]:
        """Returns the places that have the task's title and position.

        The line is not compared, since the siblings may come from another commit.
        """
        return self._by_title.get((task.title, task.position), [])

    def at(self, address: str) -> list[Place]:
        """Returns the places that have this address."""
        return self._by_address.get(address, [])

    def above(self, place: Place) -> list[Place]:
        """Returns the tasks and the slice that a place is nested under, nearest first."""
        found: list[Place] = []
        for address in _addresses_above(place.address):
            found += reversed(self.at(address))
        return found

    def below(self, place: Place) -> list[Place]:
        """Returns every task that is nested under a place."""
        return self._below.get(place.address, [])

    @cached_property
    def done_titles(self) -> set[str]:
        return {place.task.title for place in self.places if place.task.mark == DONE}

    @cached_property
    def _by_title(self) -> dict[tuple[str, str], list[Place]]:
        found: dict[tuple[str, str], list[Place]] = {}
        for place in self.places:
            found.setdefault((place.task.title, place.task.position), []).append(place)
        return found

    @cached_property
    def _by_address(self) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = {}
        for place in self.places:
            found.setdefault(place.address, []).append(place)
        return found

    @cached_property
    def _below(self) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = {}
        for place in self.places:
            for address in _addresses_above(place.address):
                found.setdefault(address, []).append(place)
        return found


def _addresses_above(address: str) -> Iterator[str]:
    """Yields the addresses above an address, nearest first: for 2.4.1, 2.4 and then 2."""
    while "." in address:
        address, _, _ = address.rpartition(".")
        yield address


def places(project: Project, near: str = "", paths: Container[str] | None = None) -> list[Place]:
    """Returns every slice and task of the progress tree, in order.

    `near` keeps only the files that this address can be in, and `paths` only those files.
    """
    by_slice: dict[str, list[Place]] = {}
    for sheet in project.load(load_progress).sheets:
        if near and not _may_hold(sheet, near):
            continue
        if paths is not None and sheet.path not in paths:
            continue
        for place in _places_in(sheet, project):
            by_slice.setdefault(place.slice_address, []).append(place)
    return [place for group in by_slice.values() for place in group]


def _may_hold(sheet: Sheet, address: str) -> bool:
    own = _address_of_sheet(sheet)
    return address == own or address.startswith(f"{own}.")


def _address_of_sheet(sheet: Sheet) -> str:
    return address_for(sheet.phase, sheet.slice) if sheet.slice else address_for(sheet.phase)


def _places_in(sheet: Sheet, project: Project) -> Iterator[Place]:
    if not sheet.slice:
        for item in sheet.checklist.slices:
            address = address_for(sheet.phase, item.number)
            as_task = Task(item.number, "", item.line, item.mark, item.title, "")
            yield Place(address, address, sheet.path, as_task)
    for task in project.tree.parse(sheet.path, parse_tasks) or ():
        yield Place(address_of(task, sheet), slice_address_of(task, sheet), sheet.path, task)


def slice_of(claim: Claim, project: Project) -> Siblings:
    """Returns the slice that a claim is in, with all its tasks."""
    return slice_around(project, claim.address)


def slice_around(project: Project, address: str) -> Siblings:
    """Returns the slice that holds the task at an address, with all its tasks."""
    return project.load(_Slices).around(address)


class _Slices:
    """A cache of each slice's places, so that a file is listed once however many claims ask."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sheets: dict[str, list[Sheet]] = {}
        self._rank: dict[str, int] = {}
        for rank, sheet in enumerate(project.load(load_progress).sheets):
            self._sheets.setdefault(_address_of_sheet(sheet), []).append(sheet)
            self._rank[sheet.path] = rank
        self._by_file: dict[str, dict[str, list[Place]]] = {}
        self._siblings: dict[str, Siblings] = {}

    def around(self, address: str) -> Siblings:
        for above in _addresses_above(address):
            if above not in self._siblings:
                self._siblings[above] = Siblings(self._places_of(above))
            if self._siblings[above].places:
                return self._siblings[above]
        return Siblings([])

    def _places_of(self, slice_address: str) -> list[Place]:
        sheets = []
        for address in (slice_address, *_addresses_above(slice_address)):
            sheets += self._sheets.get(address, [])
        found = []
        for sheet in sorted(sheets, key=lambda sheet: self._rank[sheet.path]):
            found += self._slices_in(sheet).get(slice_address, [])
        return found

    def _slices_in(self, sheet: Sheet) -> dict[str, list[Place]]:
        if sheet.path not in self._by_file:
            self._by_file[sheet.path] = {}
            for place in _places_in(sheet, self._project):
                self._by_file[sheet.path].setdefault(place.slice_address, []).append(place)
        return self._by_file[sheet.path]


def claim_on(place: Place, project: Project) -> Claim | None:
    """Returns the claim that a `[!]` makes on a slice or task, even a malformed one."""
    for claim in project.load(load_progress).flagged:
        if claim.path == place.path and claim.task.line == place.task.line:
            return claim
    return None


def find_place(project: Project, text: str, where: str = "") -> Place:
    """Returns the one slice or task at an address that a user typed.

    Raises CannotCheck, with suggestions, if none or several match. `where` is added to the message.
    """
    wanted = _plain_address(text)
    nearby = places(project, wanted)
    matches = _by_address(nearby, wanted) or _by_tag(nearby, wanted) or _by_dots(project, wanted)
    if len(matches) == 1:
        return matches[0]
    if matches:
        advice = _listing("name one by number:", matches)
        raise CannotCheck(f"{text} stands for more than one item{where}", advice)
    known = nearby or places(project)
    if not known:
        _refuse_id_without_list(project, text)
        problem = f"there is no slice in {project.layout[PROGRESS_FOLDER]}/phases{where}"
        raise CannotCheck(problem, "a task of a list is named LIST:ID; see: continuity next")
    advice = _listing("the nearest are:", _nearest(known, wanted))
    raise CannotCheck(f"there is no item {text}{where}", advice)


def _refuse_id_without_list(project: Project, text: str) -> None:
    """Raises CannotCheck if the text is the id of a list's task, without the list's name.

    Every list has a T001, so an id alone is no address, even while only one list has it.
    """
    from continuity_hooks.tasks.outline import Outline  # Only a refusal pays for it.

    if meant := project.load(Outline).addresses_of_id(text):
        advice = f"a task of a list is named LIST:ID, as in: {some(list(map(quote, meant)))}"
        raise CannotCheck(f"{text} does not say which list it is in", advice)


def _plain_address(text: str) -> str:
    """Returns an address in lower case and without leading zeros: `2.4.be` for `02.04.BE`."""
    parts = text.strip().split(".")
    return ".".join(plain_number(part) if part[:1].isdigit() else part.lower() for part in parts)


def _nearest(known: list[Place], wanted: str) -> list[Place]:
    """Returns the items to suggest for an address that was not found.

    These are the children of the deepest item that the address starts with, or that item if it has
    none. If there is no such item, they are the slices.
    """
    above = [place for place in known if wanted.startswith(f"{place.address}.")]
    if not above:
        return [place for place in known if place.is_slice]
    parent = max(above, key=lambda place: place.depth)
    below = [place for place in known if parent.is_above(place)]
    children = [place for place in below if place.depth == parent.depth + 1]
    return children or [parent]


def find_slice(project: Project, text: str) -> Place:
    """Returns the slice at an address, or the one that is cited as `Phase 2, Slice 4`."""
    if cited := re.fullmatch(_CITED_SLICE, text, re.DOTALL):
        text = address_for(*cited.groups())
    slices = [place for place in _by_dots(project, _plain_address(text)) if place.is_slice]
    if len(slices) == 1:
        return slices[0]
    place = find_place(project, text)
    if not place.is_slice:
        raise CannotCheck(f"{place} is a task, not a slice", f"its slice is {place.slice_address}")
    return place


def _by_address(nearby: list[Place], wanted: str) -> list[Place]:
    return [place for place in nearby if place.address == wanted]


def _by_dots(project: Project, wanted: str) -> list[Place]:
    """Returns the places at an address with a decimal number: `1.2.5.be` finds `1.2_5.be`."""
    matches = []
    for phase, item, _own_file in project.load(load_progress).slices():
        home = address_for(phase.phase, item.number)
        dotted = f"{phase.phase}.{item.number}"
        if home != dotted and f"{wanted}.".startswith(f"{dotted}."):
            address = home + wanted.removeprefix(dotted)
            nearby = places(project, address)
            matches += _by_address(nearby, address) or _by_tag(nearby, address)
    return matches


def _by_tag(nearby: list[Place], wanted: str) -> list[Place]:
    """Returns the places at an address that gives a task's tag for its position: `2.4.be`."""
    tagged = []
    subtasks = ""
    for place in nearby:
        if place.depth != 1 or not place.task.tag:
            continue
        alias = f"{place.slice_address}.{place.task.tag.lower()}"
        if re.fullmatch(re.escape(alias) + _SUBTASKS, wanted):
            tagged.append(place)
            subtasks = wanted.removeprefix(alias)
    if len(tagged) != 1:
        return tagged
    return _by_address(nearby, tagged[0].address + subtasks)


def _listing(title: str, found: list[Place]) -> str:
    lines = [title]
    for place in found[:MOST_SUGGESTIONS]:
        lines.append(f"{place.address}  [{place.task.mark}] {shorten(place.task.title)}")
    if len(found) > MOST_SUGGESTIONS:
        lines.append("...")
    return "\n".join(lines)
