"""Finds a plan's slices in the progress tree by their titles, whatever their numbers are now."""

import itertools

from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.writing import gist
from continuity_hooks.protocols.progress.addresses import places
from continuity_hooks.protocols.progress.plan_reader import Plan, PlannedSlice, slice_name
from continuity_hooks.protocols.progress.tree import load_progress


def with_known_numbers(project: Project, plan: Plan) -> tuple[Plan, list[str]]:
    """A slice keeps the number that claims and records cite. Also returns a line for each."""
    known = _numbers_by_title(project, plan.number)
    used = {number for numbers in known.values() for number in numbers}
    used.update(planned.number for planned in plan.slices)
    matched = _matched_numbers(plan, known)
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


def _numbers_by_title(project: Project, phase_number: str) -> dict[str, list[str]]:
    known: dict[str, list[str]] = {}
    for phase, item, _own in project.load(load_progress).slices():
        if phase.phase == phase_number:
            title, _, _date = item.title.partition("✅")
            known.setdefault(gist(slice_name(title)), []).append(item.number)
    return known


def _matched_numbers(plan: Plan, known: dict[str, list[str]]) -> dict[str, str]:
    """The tree's number for each of the plan's. It uses `known` up, so none is given twice."""
    matched = {}
    for planned in plan.slices:
        numbers = known.get(gist(planned.name), [])
        if planned.name and numbers:
            number = planned.number if planned.number in numbers else numbers[0]
            numbers.remove(number)
            matched[planned.number] = number
    return matched


def _is_other_finished_work(project: Project, plan: Plan, planned: PlannedSlice) -> bool:
    """Under a new title, a finished slice is the same one only if it has one of the same tasks."""
    address = f"{plan.number}.{planned.number}"
    there = [place for place in places(project, address) if place.slice_address == address]
    if not planned.name or not any(place.is_slice and place.task.mark == DONE for place in there):
        return False
    titles = {gist(place.task.title) for place in there}
    return not any(gist(task.text) in titles for task in planned.tasks)
