"""What an agent may do to the tasks that it does not hold. It is part of `foreign-task-edited`."""

from collections.abc import Iterable, Iterator, Sequence

from continuity_hooks.base.wording import some
from continuity_hooks.claims.additions import live_claims
from continuity_hooks.claims.live import is_own
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.tasks.changes import (
    ARCHIVED,
    DROPPED,
    REOPENED,
    TICKED,
    TaskChange,
    changes_made_by,
    is_undone_later,
)
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.work import sums_up_children

_MOST_SHOWN = 3
_DEEDS = {TICKED: "ticks", DROPPED: "drops", REOPENED: "reopens", ARCHIVED: "archives"}
_TELL = "if that is meant, tell the person you work for"
_UNDOING = {
    TICKED: "open the box again: whoever claims a task ticks it",
    DROPPED: "put the task back: only a lead may drop it",
    REOPENED: "tick the box again: only a lead may send a task back",
    ARCHIVED: "move the list back: only a lead may archive open tasks",
}


def unheld_task_changes(change: Change, foreign: Sequence[Claim], name: str) -> Iterator[Finding]:
    """Yields the findings on what an agent does to tasks that are not its own.

    The tasks of the `foreign` claims are reported only where `foreign_task_edited` cannot see it.
    """
    made = changes_made_by(change)
    if not made:
        return
    own = [claim for claim in live_claims(change) if is_own(claim, change)]
    is_bound = change.actor.role == WORKER and bool(own)
    mine, theirs = _Held(own, change), _Held(foreign, change)
    groups: dict[tuple[str, str, bool], list[TaskChange]] = {}
    for found in made:
        if mine.has(found) or (theirs.has(found) and _is_guarded_by_its_claim(found, change)):
            continue
        is_error = theirs.has(found) or is_bound
        is_a_fault = _is_beyond_a_claim(found, mine, change) if is_error else _is_a_replan(found)
        if is_a_fault and not is_undone_later(found, change):
            groups.setdefault((found.kind, found.item.path, is_error), []).append(found)
    for (kind, _path, is_error), alike in groups.items():
        if not is_error:
            yield _finding(alike, name).as_warning()._replace(help=_TELL)
        elif kind in (TICKED, REOPENED):  # Each has a box of its own to put right.
            yield from (_finding([found], name) for found in alike)
        else:
            yield _finding(alike, name)


class _Held:
    """The tasks that some claims are on, before a change and after it."""

    def __init__(self, claims: Sequence[Claim], change: Change) -> None:
        self._change = change
        self._before = _tasks_under(claims, change.before)
        self._after = _tasks_under(claims, change.after)

    def has(self, found: TaskChange) -> bool:
        return found.old in self._before or found.new in self._after

    def has_one_under(self, item: Item) -> bool:
        return not self._after.isdisjoint(self._change.after.load(Outline).descendants(item))


def _tasks_under(claims: Iterable[Claim], project: Project) -> set[Item]:
    """Returns the claims' tasks, with their subtasks."""
    outline = project.load(Outline)
    tasks = [task for claim in claims if (task := task_of(claim, project))]
    return {item for task in tasks for item in (task, *outline.descendants(task))}


def _is_guarded_by_its_claim(found: TaskChange, change: Change) -> bool:
    """Tells whether comparing a claimed task's text before and after the change shows it."""
    is_in_a_conflict = found.item.stands_alone and change.is_conflicted(found.item.path)
    return found.kind != ARCHIVED and not is_in_a_conflict


def _is_beyond_a_claim(found: TaskChange, mine: _Held, change: Change) -> bool:
    """Tells whether a change to an unheld task is more than what follows from the worker's own."""
    if found.old is None:
        return False  # A ticked task that is new takes nothing from anyone.
    if found.kind == TICKED:
        outline = change.after.load(Outline)
        return found.item.is_work and not sums_up_children(found.item, outline)
    return found.kind != REOPENED or not mine.has_one_under(found.item)


def _is_a_replan(found: TaskChange) -> bool:
    """Tells whether a change gives up open work, or undoes a tick. Tidying away ticks does not."""
    if found.kind == DROPPED:
        return found.old is not None and found.old.task.mark != DONE
    return found.kind != TICKED


def _finding(alike: Sequence[TaskChange], name: str) -> Finding:
    first = alike[0]
    tasks = [found.old or found.item for found in alike]
    named = some([str(task) for task in tasks], _MOST_SHOWN)
    message = f"{name} {_DEEDS[first.kind]} {named}, which it does not hold"
    line = first.new.task.line if first.new else None
    facts = (first.kind, tasks[0].path, *(task.name for task in tasks))
    return Finding(first.item.path, line, message, _UNDOING[first.kind], facts)
