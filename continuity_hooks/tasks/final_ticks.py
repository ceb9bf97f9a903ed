"""Which ticks finish a piece of work, and which of them must leave no test failing."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.tasks.changes import TICKED, TaskChange, may_have_ticks, task_changes
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.work import files_of, needs_none

# "Test the tax" and "Write contract tests for it", but not "Add the tax and tests".
_ABOUT_TESTS = (
    r"(?i)\W{0,9}(?:(?:write|add|create) )?"
    r"(?:(?!(?:and|with|the|fix|mend|make|get|run|pass)\b)[\w-]+ ){0,3}tests?\b"
    r"(?! (?:pass|and|runner|mode)\b)"
)


def is_a_step(item: Item) -> bool:
    """Tells whether a box is only a step of a task in the tree, or a criterion.

    Those are ticked on the way, before the work is meant to pass.
    """
    return not item.is_work or (not item.stands_alone and item.depth > 1)


def finished_between(
    before: Project, after: Project, paths: Sequence[str] | None = None
) -> list[TaskChange]:
    """Returns the new ticks between two states, without those on mere steps."""
    if paths is not None and not may_have_ticks(before, after, paths):
        return []
    changes = task_changes(before, after, paths)
    return [found for found in changes if found.kind == TICKED and not is_a_step(found.item)]


def ticked_slices(before: Project, after: Project, paths: Iterable[str]) -> list[Item]:
    """Returns the slices in these files that were open, and are ticked now."""
    was, now = before.load(Outline), after.load(Outline)
    ticked = []
    for path in paths:
        marks = {item.name: item.task.mark for item in was.items_of_file(path) if item.is_group}
        slices = [item for item in now.items_of_file(path) if item.is_group]
        done = [item for item in slices if item.task.mark == DONE]
        ticked += [item for item in done if marks.get(item.name, DONE) != DONE]
    return ticked


def writes_tests_first(
    item: Item, outline: Outline, is_test: Callable[[str], bool], has_only_tests: bool
) -> bool:
    """Tells whether a task's new tests may fail: its words say so, or its work is only tests.

    A task that names only other files is not made one by leaving them out.
    """
    if item.is_group or outline.is_meant_to_pass(item):
        return False
    if outline.is_meant_to_fail(item):
        return True
    named = [is_test(name) for name in files_of(item)]
    if has_only_tests:
        return any(named) or _is_about_tests(item) or not (named or needs_none(item, outline))
    return all(named) if named else _is_about_tests(item)


def _is_about_tests(item: Item) -> bool:
    return re.match(_ABOUT_TESTS, item.name) is not None


def tick_that_settles(debtor: Item, ticks: Collection[Item], outline: Outline) -> Item | None:
    """Returns the one of `ticks` by which the tests that `debtor` wrote must pass, if any.

    That is its slice, QA's GREEN in that slice, or the last task of its slice, story or list.
    """
    related = [tick for tick in ticks if _is_in_the_unit_of(debtor, tick)]
    for tick in related:
        if tick.is_group or outline.is_meant_to_pass(tick):
            return tick
    finishing = [tick for tick in related if not outline.is_meant_to_fail(tick)]
    if not finishing:
        return None
    for other in outline.items_in(debtor.protocol, debtor.root):
        is_open = other not in ticks and not outline.is_done(other)
        if is_open and _is_required(other, outline) and _is_in_the_unit_of(debtor, other):
            return None
    return finishing[-1]


def _is_required(item: Item, outline: Outline) -> bool:
    """Tells whether a unit waits for a task. A list's parent is often never ticked itself."""
    if item.is_group or item.is_optional or is_a_step(item):
        return False
    return not (item.stands_alone and outline.children(item))


def _is_in_the_unit_of(debtor: Item, item: Item) -> bool:
    return _home_of(item) == _home_of(debtor) and debtor.story in ("", item.story)


def _home_of(item: Item) -> Hashable:
    return item.protocol, item.root, item.slice_address
