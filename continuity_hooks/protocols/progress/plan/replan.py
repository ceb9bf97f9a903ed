"""Fits a plan that is run again to the tree, so that it undoes no move, drop or new title."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.items import Item as TreeItem
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.markdown import Item, plain
from continuity_hooks.formats.markdown_writer import gist
from continuity_hooks.protocols.progress.addresses import tree_items
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.model import parse_checklist
from continuity_hooks.protocols.progress.plan.reader import (
    Plan,
    PlannedSlice,
    PlannedTask,
    slice_name,
)
from continuity_hooks.protocols.progress.plan.writer import phase_path_of, twin_of
from continuity_hooks.protocols.progress.tree import address_for, load_progress
from continuity_hooks.tasks.matcher import TOP, Listing, Node, pair_up
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.wording import is_generic, words_of


def with_known_numbers(project: Project, plan: Plan) -> tuple[Plan, list[str]]:
    """Returns the plan with its slices numbered as in the tree, and a note for each change.

    A slice keeps its number, because claims and records cite it.
    """
    known = _numbers_by_title(project, plan.number)
    used = {number for numbers in known.values() for number in numbers}
    used.update(planned.number for planned in plan.slices)
    matched = _matched_numbers(plan, known)
    for planned, item in _counterparts(project, plan):
        if isinstance(planned, PlannedSlice) and item.task.slice not in matched.values():
            matched.setdefault(planned.number, item.task.slice)
    slices = []
    notes = []
    for planned in plan.slices:
        number = matched.get(planned.number, planned.number)
        is_taken = number in matched.values() or _is_other_finished_work(project, plan, planned)
        if planned.number not in matched and is_taken:
            number = next(str(free) for free in itertools.count(1) if str(free) not in used)
            used.add(number)
        if number != planned.number:
            notes.append(f'"{planned.name}" is slice {number} here, not {planned.number}')
        slices.append(planned._replace(number=number))
    return plan._replace(slices=slices), notes


def with_known_titles(project: Project, plan: Plan) -> tuple[Plan, list[str]]:
    """Returns the plan with the tree's title for each task that it only rewords, and notes.

    A finished task that the plan extends is new work, so it keeps the plan's title.
    """
    titles = {}
    notes = []
    for planned, item in _counterparts(project, plan):
        if isinstance(planned, PlannedSlice) or gist(planned.text) == gist(item.name):
            continue
        if item.task.mark == DONE and len(words_of(planned.text)) > len(words_of(item.name)):
            continue
        titles[id(planned)] = item.name
        rename = f"continuity task rename {item.address} {quote(planned.text)}"
        notes.append(f'"{shorten(planned.text)}" is taken for {item}; to reword it: {rename}')

    def retitled(tasks: list[PlannedTask]) -> list[PlannedTask]:
        return [
            task._replace(text=titles.get(id(task), task.text), children=retitled(task.children))
            for task in tasks
        ]

    slices = [planned._replace(tasks=retitled(planned.tasks)) for planned in plan.slices]
    return plan._replace(slices=slices), notes


def _counterparts(
    project: Project, plan: Plan
) -> list[tuple[PlannedSlice | PlannedTask, TreeItem]]:
    """Returns each planned slice or task that is surely one of the phase file's, with that one."""
    items = project.load(Outline).items_of_file(phase_path_of(project, plan))
    places = {item.address: at for at, item in enumerate(items)}
    old = [Node(item.name, places.get(item.parent, TOP)) for item in items]
    planned: list[PlannedSlice | PlannedTask] = list(plan.slices)
    new = [Node(entry.name) for entry in plan.slices]
    for at, entry in enumerate(planned):  # It grows while it is walked.
        below = entry.tasks if isinstance(entry, PlannedSlice) else entry.children
        planned += below
        new += [Node(plain(task.text), at) for task in below]
    matches = pair_up(Listing(old), Listing(new))
    pairs = [(planned[match.at], items[at]) for at, match in matches.items() if match.is_sure]
    return [
        (entry, item) for entry, item in pairs if isinstance(entry, PlannedSlice) == item.is_group
    ]


def _numbers_by_title(project: Project, phase_number: str) -> dict[str, list[str]]:
    known: dict[str, list[str]] = {}
    for phase, item, _own in project.load(load_progress).slices():
        if phase.phase == phase_number:
            title, _, _date = item.title.partition("✅")
            known.setdefault(gist(slice_name(title)), []).append(item.number)
    return known


def _matched_numbers(plan: Plan, known: dict[str, list[str]]) -> dict[str, str]:
    """Maps the number of each planned slice to that of the tree's slice with the same name.

    It removes each number from `known`, so that none is given twice.
    """
    matched = {}
    for planned in plan.slices:
        numbers = known.get(gist(planned.name), [])
        if planned.name and numbers:
            number = planned.number if planned.number in numbers else numbers[0]
            numbers.remove(number)
            matched[planned.number] = number
    return matched


def _is_other_finished_work(project: Project, plan: Plan, planned: PlannedSlice) -> bool:
    """Tells whether a planned slice has the number of a different slice that is finished.

    Under a new title, a finished slice is the same one only if it has one of the same tasks.
    """
    address = address_for(plan.number, planned.number)
    there = [item for item in tree_items(project, address) if item.slice_address == address]
    if not planned.name or not any(item.is_group and item.task.mark == DONE for item in there):
        return False
    titles = {gist(item.task.title) for item in there}
    return not any(gist(task.text) in titles for task in planned.tasks if not is_generic(task.text))


class _Absent(NamedTuple):
    """A planned task that the phase file does not have in that place."""

    slice: str
    line_of_descent: tuple[PlannedTask, ...]  # From the slice's task down to this one.

    @property
    def task(self) -> PlannedTask:
        return self.line_of_descent[-1]


def without_changed_tasks(
    project: Project, plan: Plan, earlier_versions: Iterable[bytes]
) -> tuple[Plan, list[str]]:
    """Returns the plan without tasks that were moved, renamed or dropped, and a note for each.

    `earlier_versions` are those of the phase file.
    """
    path = phase_path_of(project, plan)
    slices = _slices_in(path, project.tree.read(path) or b"")
    absent: list[_Absent] = []
    for planned in plan.slices:
        absent += _absent_under(slices.get(planned.number), planned.tasks, planned.number)
    notes = []
    left_out = []
    for entry in absent:
        if home := _other_home(entry, plan, slices):
            left_out.append(entry)
            notes.append(_note(entry, plan, f"it is in slice {home}"))
    suspects = [entry for entry in absent if entry.slice in slices and entry not in left_out]
    for entry in _once_there(suspects, path, earlier_versions):
        left_out.append(entry)
        notes.append(_note(entry, plan, "it was moved, renamed or dropped"))
    tasks = [entry.task for entry in left_out]
    kept = [planned._replace(tasks=_without(planned.tasks, tasks)) for planned in plan.slices]
    return plan._replace(slices=kept), notes


def _slices_in(path: str, data: bytes) -> dict[str, Item]:
    slices = parse_checklist(data).slices
    if not slices:
        return {}
    editor = Editor(path, data)
    return {found.number: editor.items[found.line] for found in slices}


def _box_of(task: PlannedTask, parent: Item | None) -> Item | None:
    children = parent.children if parent else []
    return twin_of(task, [child for child in children if child.mark is not None])


def _absent_under(
    parent: Item | None, tasks: list[PlannedTask], number: str, above: tuple[PlannedTask, ...] = ()
) -> Iterator[_Absent]:
    for task in tasks:
        if box := _box_of(task, parent):
            yield from _absent_under(box, task.children, number, (*above, task))
        else:
            yield _Absent(number, (*above, task))


def _other_home(entry: _Absent, plan: Plan, slices: dict[str, Item]) -> str:
    """Returns the number of the one other slice that now has a task, or "" in any doubt.

    The plan must give that slice tasks of its own. A title such as "Tests" comes back in slice
    after slice, and is another task each time.
    """
    titles = Counter(gist(task.text) for planned in plan.slices for task in planned.tasks)
    if len(entry.line_of_descent) > 1 or titles[gist(entry.task.text)] > 1:
        return ""
    homes = [number for number, item in slices.items() if _box_of(entry.task, item)]
    with_tasks = {planned.number for planned in plan.slices if planned.tasks}
    return homes[0] if len(homes) == 1 and homes[0] in with_tasks else ""


def _once_there(suspects: list[_Absent], path: str, versions: Iterable[bytes]) -> list[_Absent]:
    """Returns the absent tasks that some earlier version of the phase file had."""
    if not suspects:
        return []
    unseen = list(suspects)
    for data in versions:
        words = gist(data.decode(errors="replace"))
        # Parsing is the slow part, and most versions never mention a task that is really new.
        if any(gist(entry.task.text) in words for entry in unseen):
            slices = _slices_in(path, data)
            unseen = [entry for entry in unseen if not _is_in(entry, slices)]
        if not unseen:
            break
    return [entry for entry in suspects if entry not in unseen]


def _is_in(entry: _Absent, slices: dict[str, Item]) -> bool:
    box = slices.get(entry.slice)
    for task in entry.line_of_descent:
        box = _box_of(task, box)
    return box is not None


def _without(tasks: list[PlannedTask], left_out: list[PlannedTask]) -> list[PlannedTask]:
    """Returns the tasks without those in `left_out`, at any depth.

    They are compared by identity, since an equal task of another slice is another task.
    """
    kept = [task for task in tasks if not any(task is other for other in left_out)]
    return [task._replace(children=_without(task.children, left_out)) for task in kept]


def _note(entry: _Absent, plan: Plan, reason: str) -> str:
    name = f'"{shorten(entry.task.text)}"'
    if entry.task.children:
        name += ", with its subtasks,"
    note = f"{name} is not added to slice {entry.slice}: {reason}"
    if len(entry.line_of_descent) > 1:
        return note
    address = address_for(plan.number, entry.slice)
    return f"{note}; to add it: continuity task add {address} {quote(entry.task.text)}"
