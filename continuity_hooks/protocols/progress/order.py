"""The order of a slice's tasks: the contract, QA RED, BE and FE, QA GREEN."""

import re
from functools import lru_cache

from continuity_hooks.core.tasks import DOING, DONE, Task
from continuity_hooks.protocols.progress.addresses import Place, Siblings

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
    """Returns a task's stage, CONTRACT, RED, BUILD or GREEN, or "" if it has none."""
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


def governing(task: Task, siblings: Siblings) -> Task:
    """Returns the task that sets a task's stage: itself, or the tagged task above it."""
    if task.tag or not siblings.like(task):
        return task
    for place in siblings.above(siblings.like(task)[0]):
        if place.task.tag or stage_of(place.task):
            return place.task
    return task


def awaited(task: Task, siblings: Siblings) -> list[Place]:
    """Returns the unfinished tasks of its slice that must come before a task."""
    stages = _WAITS_FOR.get(stage_of(governing(task, siblings)), (CONTRACT,))
    waiting = _unfinished(siblings, stages)
    for own in siblings.like(task):
        if own.task == task:
            return [place for place in waiting if not (place.is_above(own) or own.is_above(place))]
    return list(waiting)


@lru_cache(maxsize=16)  # Every task of a slice asks in turn.
def _unfinished(siblings: Siblings, stages: tuple[str, ...]) -> list[Place]:
    titles_in_phase_file = {place.task.title for place in siblings.places if place.task.slice}
    unfinished = []
    for place in siblings.places:
        if place.is_slice or place.task.mark == DONE or stage_of(place.task) not in stages:
            continue
        if not place.task.slice and place.task.title in titles_in_phase_file:
            continue  # A copy, in the slice's own file.
        unfinished.append(place)
    return unfinished


def unwritten_tests(task: Task, siblings: Siblings) -> list[Place]:
    """Returns the QA tasks with no label that a BE or FE task may be ahead of.

    The protocol's template has one QA task for both passes, so its first is taken for RED.
    """
    if stage_of(governing(task, siblings)) != BUILD:
        return []
    return _unlabelled_tests(siblings)


@lru_cache(maxsize=16)
def _unlabelled_tests(siblings: Siblings) -> list[Place]:
    of_qa = [place for place in siblings.places if is_qa(place.task)]
    tests = [place for place in of_qa if stage_of(place.task) != GREEN]
    if any(stage_of(place.task) == RED or place.task.mark == DONE for place in tests):
        return []
    built = [place for place in siblings.places if stage_of(place.task) == BUILD]
    if any(place.task.mark == DONE for place in built):
        return [place for place in tests if place.task.mark != DOING]  # That is its second pass.
    return tests
