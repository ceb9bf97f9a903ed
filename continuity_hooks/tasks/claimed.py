"""The common questions about a claim and its task, answered for either store."""

from continuity_hooks.core.entries import waiting_ticks
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.tasks.counterparts import ItemsByLine, followed
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import is_replanned, tasks_like


def task_of(claim: Claim, project: Project) -> Item | None:
    """Returns the claim's task as this project has it. None if it is gone or ambiguous."""
    if claim.anchor:
        return followed(claim, project)
    if is_replanned(claim, project) and (item := followed(claim, project)):
        return item
    tasks = tasks_like(claim, project)
    if len(tasks) != 1:
        return None
    return project.load(ItemsByLine).find(claim.path, tasks[0].line)


def is_on(claim: Claim, item: Item, project: Project) -> bool:
    """Tells whether a claim is on an item, or only on tasks of a unit, as after that has grown."""
    held = task_of(claim, project)
    return held is not None and set(held.boxes) <= set(item.boxes)


def is_done_in(claim: Claim, project: Project) -> bool:
    """Tells whether the claim's task is done in this project."""
    if claim.is_correction:  # Any other tick is from before it was sent back.
        return any(entry.claim == claim.id for entry in project.load(waiting_ticks))
    item = task_of(claim, project)
    return item is not None and project.load(Outline).is_done(item)


def still_locks(claim: Claim, project: Project) -> bool:
    """Tells whether a live claim keeps others out of its files, in this state of the project.

    One on the claims branch does not where its task is done: that is work to stack a branch on.
    One in the plan locks until it is taken out.
    """
    return claim.file is None or not is_done_in(claim, project)
