"""Finds slices and tasks by their address, `PHASE.SLICE[.TASK[.SUBTASK]]`.

A phase and a slice go by their number, and a task by its position.
"""

import re
from collections.abc import Container, Iterator, Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, Task
from continuity_hooks.protocols.progress import PROGRESS_FOLDER, PROTOCOL
from continuity_hooks.protocols.progress.model import (
    Slice,
    name_of_slice,
    parse_tasks,
    plain_number,
)
from continuity_hooks.protocols.progress.order import CONTRACT, Siblings, addresses_above, stage_of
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


def tree_items(project: Project, near: str = "", paths: Container[str] | None = None) -> list[Item]:
    """Returns every slice and task of the progress tree, in order.

    `near` keeps only the files that this address can be in, and `paths` only those files.
    """
    by_slice: dict[str, list[Item]] = {}
    for sheet in project.load(load_progress).sheets:
        if near and not _may_hold(sheet, near):
            continue
        if paths is not None and sheet.path not in paths:
            continue
        for item in items_of_file(project, sheet.path):
            by_slice.setdefault(item.slice_address, []).append(item)
    return [item for group in by_slice.values() for item in group]


def plan_items(project: Project, phase: str | None = None) -> list[Item]:
    """Returns the slices and tasks of the tree or of one phase, less the files of only criteria."""
    sheets = [sheet for sheet in project.load(load_progress).sheets if phase in (None, sheet.phase)]
    paths = {sheet.path for sheet in sheets if not holds_only_criteria(sheet)}
    return tree_items(project, paths=paths)


def items_of_file(project: Project, path: str) -> list[Item]:
    """Returns the slices and tasks of one phase file or slice file."""
    return project.load(_Index).in_file(path)


def holds_only_criteria(sheet: Sheet) -> bool:
    """Tells whether a file is a slice's own, with no task that is handed out or waited for."""
    return bool(sheet.slice) and sheet.checklist.has_only_criteria


def criteria_file_of(project: Project, item: Item) -> str:
    """Returns the file of only criteria that a slice has, or that a box is in. Else ""."""
    return project.load(_Index).criteria_file_of(item)


def _may_hold(sheet: Sheet, address: str) -> bool:
    own = _address_of_sheet(sheet)
    return address == own or address.startswith(f"{own}.")


def _address_of_sheet(sheet: Sheet) -> str:
    return address_for(sheet.phase, sheet.slice) if sheet.slice else address_for(sheet.phase)


def slice_of(claim: Claim, project: Project) -> Siblings:
    """Returns the slice that a claim is in, with all its tasks."""
    return slice_around(project, claim.address)


def slice_around(project: Project, address: str) -> Siblings:
    """Returns the slice that holds the task at an address, with all its tasks."""
    return project.load(_Index).around(address, with_criteria=True)


def plan_around(project: Project, address: str) -> Siblings:
    """Returns what `slice_around` does, but leaves out a file of only criteria."""
    return project.load(_Index).around(address, with_criteria=False)


class _Plan(NamedTuple):
    """The slices and tasks that a phase file lists."""

    slices: set[str]  # Their addresses.
    tasks: set[tuple[str, str]]  # Each as its slice's address and its title.


class _Index:
    """The tree's items by file and by slice. It reads only the files that it is asked about."""

    def __init__(self, project: Project) -> None:
        self._project = project
        sheets = project.load(load_progress).sheets
        self._sheet_at = {sheet.path: sheet for sheet in sheets}
        self._rank = {sheet.path: rank for rank, sheet in enumerate(sheets)}
        self._sheets: dict[str, list[Sheet]] = {}
        for sheet in sheets:
            self._sheets.setdefault(_address_of_sheet(sheet), []).append(sheet)
        self._plans: dict[str, _Plan] = {}
        self._by_file: dict[str, list[Item]] = {}
        self._by_slice: dict[str, dict[str, list[Item]]] = {}
        self._siblings: dict[tuple[str, bool], Siblings] = {}

    def in_file(self, path: str) -> list[Item]:
        if path not in self._by_file:
            sheet = self._sheet_at.get(path)
            self._by_file[path] = list(self._read(sheet)) if sheet else []
        return self._by_file[path]

    def criteria_file_of(self, item: Item) -> str:
        for sheet in self._sheets.get(item.slice_address, []):
            if holds_only_criteria(sheet) and (item.is_group or item.path == sheet.path):
                return sheet.path
        return ""

    def around(self, address: str, with_criteria: bool) -> Siblings:
        for above in addresses_above(address):
            key = (above, with_criteria)
            if key not in self._siblings:
                self._siblings[key] = Siblings(self._in_slice(above, with_criteria))
            if self._siblings[key].items:
                return self._siblings[key]
        return Siblings([])

    def _in_slice(self, slice_address: str, with_criteria: bool) -> list[Item]:
        sheets = []
        for address in (slice_address, *addresses_above(slice_address)):
            sheets += self._sheets.get(address, [])
        if not with_criteria:
            sheets = [sheet for sheet in sheets if not holds_only_criteria(sheet)]
        found = []
        for sheet in sorted(sheets, key=lambda sheet: self._rank[sheet.path]):
            found += self._slices_in(sheet.path).get(slice_address, [])
        return found

    def _slices_in(self, path: str) -> dict[str, list[Item]]:
        if path not in self._by_slice:
            self._by_slice[path] = {}
            for item in self.in_file(path):
                self._by_slice[path].setdefault(item.slice_address, []).append(item)
        return self._by_slice[path]

    def _read(self, sheet: Sheet) -> Iterator[Item]:
        if not sheet.slice:
            yield from (_slice_item(listed, sheet) for listed in sheet.checklist.slices)
        plan = self._plan(sheet.phase)
        yield from (_task_item(task, sheet, plan) for task in self._tasks_in(sheet))

    def _tasks_in(self, sheet: Sheet) -> Sequence[Task]:
        return self._project.tree.parse(sheet.path, parse_tasks) or ()

    def _plan(self, phase: str) -> _Plan:
        if phase not in self._plans:
            plan = self._plans[phase] = _Plan(set(), set())
            for sheet in self._sheets.get(address_for(phase), []):
                plan.slices.update(address_for(phase, one.number) for one in sheet.checklist.slices)
                tasks = [task for task in self._tasks_in(sheet) if task.slice]
                plan.tasks.update((slice_address_of(task, sheet), task.title) for task in tasks)
        return self._plans[phase]


def _slice_item(listed: Slice, sheet: Sheet) -> Item:
    address = address_for(sheet.phase, listed.number)
    return Item(
        protocol=PROTOCOL.name,
        root=sheet.phase,
        address=address,
        parent="",
        name=name_of_slice(listed.title) or listed.title,
        path=sheet.path,
        task=Task(listed.number, "", listed.line, listed.mark, listed.title, ""),
        slice_address=address,
    )


def _task_item(task: Task, sheet: Sheet, plan: _Plan) -> Item:
    address = address_of(task, sheet)
    slice_address = slice_address_of(task, sheet)
    parent = address.rpartition(".")[0]
    if parent == slice_address and parent not in plan.slices:
        parent = ""  # A box that stands under no slice.
    return Item(
        protocol=PROTOCOL.name,
        root=sheet.phase,
        address=address,
        parent=parent,
        name=task.title,
        path=sheet.path,
        task=task,
        is_work=_is_work(task, slice_address, plan),
        slice_address=slice_address,
    )


def _is_work(task: Task, slice_address: str, plan: _Plan) -> bool:
    """Tells whether a box is a real task.

    In a slice's own file, an untagged box is a criterion, and a repeated one is a copy.
    """
    if task.slice:
        return True
    if slice_address not in plan.slices or (slice_address, task.title) in plan.tasks:
        return False
    return bool(task.tag) or stage_of(task) == CONTRACT


def claim_on(item: Item, project: Project) -> Claim | None:
    """Returns the claim that a `[!]` makes on a slice or task, even a malformed one."""
    for claim in project.load(load_progress).flagged:
        if claim.path == item.path and claim.task.line == item.task.line:
            return claim
    return None


def find_item(project: Project, text: str, where: str = "") -> Item:
    """Returns the one slice or task at an address that a user typed.

    Raises CannotCheck, with suggestions, if none or several match. `where` is added to the message.
    """
    wanted = _plain_address(text)
    planned = plan_around(project, f"{wanted}.").items
    if len(matches := _by_address(planned, wanted)) == 1:
        return matches[0]  # So the slice's criteria need not be read.
    nearby = tree_items(project, wanted)
    matches = _by_address(nearby, wanted) or _by_tag(nearby, wanted) or _by_dots(project, wanted)
    if len(matches) == 1:
        return matches[0]
    if matches:
        advice = _listing("name one by number:", matches)
        raise CannotCheck(f"{text} stands for more than one item{where}", advice)
    known = nearby or plan_items(project)
    if not known:
        problem = f"there is no task {text}{where}"
        if project.load(load_progress).phases:
            problem = f"there is no slice in {project.layout[PROGRESS_FOLDER]}/phases{where}"
        raise CannotCheck(problem, "a task of a list is named LIST:ID; see: continuity next")
    advice = _listing("the nearest are:", _nearest(known, wanted))
    raise CannotCheck(f"there is no item {text}{where}", advice)


def _plain_address(text: str) -> str:
    """Returns an address in lower case and without leading zeros: `2.4.be` for `02.04.BE`."""
    parts = text.strip().split(".")
    return ".".join(plain_number(part) if part[:1].isdigit() else part.lower() for part in parts)


def _nearest(known: list[Item], wanted: str) -> list[Item]:
    """Returns the items to suggest for an address that was not found.

    These are the children of the deepest item that the address starts with, or that item if it has
    none. If there is no such item, they are the slices.
    """
    above = [item for item in known if wanted.startswith(f"{item.address}.")]
    if not above:
        return [item for item in known if item.is_group]
    parent = max(above, key=lambda item: item.depth)
    below = [item for item in known if parent.is_above(item)]
    children = [item for item in below if item.depth == parent.depth + 1]
    return children or [parent]


def find_slice(project: Project, text: str) -> Item:
    """Returns the slice at an address, or the one that is cited as `Phase 2, Slice 4`."""
    if cited := re.fullmatch(_CITED_SLICE, text, re.DOTALL):
        text = address_for(*cited.groups())
    slices = [item for item in _by_dots(project, _plain_address(text)) if item.is_group]
    if len(slices) == 1:
        return slices[0]
    item = find_item(project, text)
    if not item.is_group:
        raise CannotCheck(f"{item} is a task, not a slice", f"its slice is {item.slice_address}")
    return item


def _by_address(nearby: list[Item], wanted: str) -> list[Item]:
    return [item for item in nearby if item.address == wanted]


def _by_dots(project: Project, wanted: str) -> list[Item]:
    """Returns the items at an address with a decimal number: `1.2.5.be` finds `1.2_5.be`."""
    matches = []
    for phase, listed, _own_file in project.load(load_progress).slices():
        home = address_for(phase.phase, listed.number)
        dotted = f"{phase.phase}.{listed.number}"
        if home != dotted and f"{wanted}.".startswith(f"{dotted}."):
            address = home + wanted.removeprefix(dotted)
            nearby = tree_items(project, address)
            matches += _by_address(nearby, address) or _by_tag(nearby, address)
    return matches


def _by_tag(nearby: list[Item], wanted: str) -> list[Item]:
    """Returns the items at an address that gives a task's tag for its position: `2.4.be`."""
    tagged = []
    subtasks = ""
    for item in nearby:
        if item.depth != 1 or not item.task.tag:
            continue
        alias = f"{item.slice_address}.{item.task.tag.lower()}"
        if re.fullmatch(re.escape(alias) + _SUBTASKS, wanted):
            tagged.append(item)
            subtasks = wanted.removeprefix(alias)
    if len(tagged) != 1:
        return tagged
    return _by_address(nearby, tagged[0].address + subtasks)


def _listing(title: str, found: list[Item]) -> str:
    lines = [title]
    for item in found[:MOST_SUGGESTIONS]:
        lines.append(f"{item.address}  [{item.task.mark}] {shorten(item.task.title)}")
    if len(found) > MOST_SUGGESTIONS:
        lines.append("...")
    return "\n".join(lines)
