"""The order of a slice's tasks: the contract, QA RED, BE and FE, QA GREEN."""

import re
from collections.abc import Sequence

from continuity_hooks.core.tasks import DOING, DONE, Task
from continuity_hooks.protocols.progress.addresses import Place

CONTRACT = "contract"
RED = "red"
BUILD = "build"
GREEN = "green"
_WAITS_FOR = {CONTRACT: (), BUILD: (CONTRACT, RED), GREEN: (CONTRACT, BUILD)}
# In capitals anywhere, as the first word or in brackets: a test of the red button has no label.
_QA_LABEL = r"\b(RED|GREEN)\b|(?i:^qa\W*(red|green)\s*(?:[^\w\s]|$)|\((red|green)\))"
_CONTRACT_TITLE = r"(?i)contracts?\b"
# In a slice's own file, "Contract: orders" is the contract, and "Contract tests pass" a criterion.
_CONTRACT_TITLE_IN_OWN_FILE = r"(?i)contracts?\s*(:|$|[-–—] )"


def is_qa(task: Task) -> bool:
    return bool(re.match(r"qa\b", task.tag, re.IGNORECASE))


def stage_of(task: Task) -> str:
    if task.tag.upper() in ("BE", "FE"):
        return BUILD
    if is_qa(task):
        return _qa_label(task)
    return CONTRACT if _is_contract(task) else ""


def _qa_label(task: Task) -> str:
    label = re.search(_QA_LABEL, task.title)
    if not label:
        return ""
    return RED if RED in label[0].lower() else GREEN


def _is_contract(task: Task) -> bool:
    if task.tag:
        return task.tag.lower() == CONTRACT
    if "." in task.position:  # A subtask.
        return False
    opening = _CONTRACT_TITLE if task.slice else _CONTRACT_TITLE_IN_OWN_FILE
    return bool(re.match(opening, task.title))


def governing(task: Task, siblings: Sequence[Place]) -> Task:
    """A subtask is at the stage of the tagged task above it."""
    own = _place_like(task, siblings)
    if task.tag or own is None:
        return task
    for place in reversed(siblings):
        if place.is_above(own) and (place.task.tag or stage_of(place.task)):
            return place.task
    return task


def _place_like(task: Task, siblings: Sequence[Place]) -> Place | None:
    """By title and position, since the siblings may be of another commit."""
    for place in siblings:
        if place.task.title == task.title and place.task.position == task.position:
            return place
    return None


def awaited(task: Task, siblings: Sequence[Place]) -> list[Place]:
    """The unfinished tasks of its slice that must come before a task."""
    stages = _WAITS_FOR.get(stage_of(governing(task, siblings)), (CONTRACT,))
    own = next((place for place in siblings if place.task == task), None)
    titles_in_phase_file = {place.task.title for place in siblings if place.task.slice}
    waiting = []
    for place in siblings:
        if place.is_slice or place.task.mark == DONE or stage_of(place.task) not in stages:
            continue
        if not place.task.slice and place.task.title in titles_in_phase_file:
            continue  # A copy, in the slice's own file.
        if own and (place.is_above(own) or own.is_above(place)):
            continue
        waiting.append(place)
    return waiting


def unwritten_tests(task: Task, siblings: Sequence[Place]) -> list[Place]:
    """The QA tasks with no label that a BE or FE task may be ahead of.

    The protocol's template has one QA task for both passes, so its first is taken for RED.
    """
    if stage_of(governing(task, siblings)) != BUILD:
        return []
    tests = [place for place in siblings if is_qa(place.task) and stage_of(place.task) != GREEN]
    if any(stage_of(place.task) == RED or place.task.mark == DONE for place in tests):
        return []
    built = [place for place in siblings if stage_of(place.task) == BUILD]
    if any(place.task.mark == DONE for place in built):
        return [place for place in tests if place.task.mark != DOING]  # That is its second pass.
    return tests
