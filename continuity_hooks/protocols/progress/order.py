"""The order of a slice's tasks: the contract, QA RED, BE and FE, QA GREEN."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import DOING, DONE, Task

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


class Siblings:
    """A slice and all its tasks, indexed so that each of hundreds can look the others up."""

    def __init__(self, items: list[Item]) -> None:
        self.items = items

    def like(self, task: Task) -> list[Item]:
        """Returns the items that have the task's title and position.

        The line is not compared, since the siblings may come from another commit.
        """
        return self._by_title.get((task.title, task.position), [])

    def at(self, address: str) -> list[Item]:
        """Returns the items that have this address."""
        return self._by_address.get(address, [])

    def above(self, item: Item) -> list[Item]:
        """Returns the tasks and the slice that an item is nested under, nearest first."""
        found: list[Item] = []
        for address in addresses_above(item.address):
            found += reversed(self.at(address))
        return found

    def below(self, item: Item) -> list[Item]:
        """Returns every task that is nested under an item."""
        return self._below.get(item.address, [])

    @cached_property
    def done_titles(self) -> set[str]:
        return {item.task.title for item in self.items if item.task.mark == DONE}

    @cached_property
    def _by_title(self) -> dict[tuple[str, str], list[Item]]:
        found: dict[tuple[str, str], list[Item]] = {}
        for item in self.items:
            found.setdefault((item.task.title, item.task.position), []).append(item)
        return found

    @cached_property
    def _by_address(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in self.items:
            found.setdefault(item.address, []).append(item)
        return found

    @cached_property
    def _below(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in self.items:
            for address in addresses_above(item.address):
                found.setdefault(address, []).append(item)
        return found


def addresses_above(address: str) -> Iterator[str]:
    """Yields the addresses above an address, nearest first: for 2.4.1, 2.4 and then 2."""
    while "." in address:
        address, _, _ = address.rpartition(".")
        yield address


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
    for item in siblings.above(siblings.like(task)[0]):
        if item.task.tag or stage_of(item.task):
            return item.task
    return task


def awaited(task: Task, siblings: Siblings) -> list[Item]:
    """Returns the unfinished tasks of its slice that must come before a task."""
    stages = _WAITS_FOR.get(stage_of(governing(task, siblings)), (CONTRACT,))
    waiting = _unfinished(siblings, stages)
    for own in siblings.like(task):
        if own.task == task:
            return [item for item in waiting if not (item.is_above(own) or own.is_above(item))]
    return list(waiting)


@lru_cache(maxsize=16)  # Every task of a slice asks in turn.
def _unfinished(siblings: Siblings, stages: tuple[str, ...]) -> list[Item]:
    titles_in_phase_file = {item.task.title for item in siblings.items if item.task.slice}
    unfinished = []
    for item in siblings.items:
        if item.is_group or item.task.mark == DONE or stage_of(item.task) not in stages:
            continue
        if not item.task.slice and item.task.title in titles_in_phase_file:
            continue  # A copy, in the slice's own file.
        unfinished.append(item)
    return unfinished


def unwritten_tests(task: Task, siblings: Siblings) -> list[Item]:
    """Returns the QA tasks with no label that a BE or FE task may be ahead of.

    The protocol's template has one QA task for both passes, so its first is taken for RED.
    """
    if stage_of(governing(task, siblings)) != BUILD:
        return []
    return _unlabelled_tests(siblings)


@lru_cache(maxsize=16)
def _unlabelled_tests(siblings: Siblings) -> list[Item]:
    of_qa = [item for item in siblings.items if is_qa(item.task)]
    tests = [item for item in of_qa if stage_of(item.task) != GREEN]
    if any(stage_of(item.task) == RED or item.task.mark == DONE for item in tests):
        return []
    built = [item for item in siblings.items if stage_of(item.task) == BUILD]
    if any(item.task.mark == DONE for item in built):
        return [item for item in tests if item.task.mark != DOING]  # That is its second pass.
    return tests
