"""What keeps an edit of the plan from parting a claim, or a waiting entry, from its task."""

from collections.abc import Mapping, Sequence

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.claims.outline import Outline, item_of
from continuity_hooks.claims.sources import claims_in, tasks_like
from continuity_hooks.core.change import Change
from continuity_hooks.core.entries import waiting_entries
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim


def claims_on(items: Sequence[Item], live: Sequence[Claim], project: Project) -> list[Claim]:
    tasks = {(item.path, item.task) for item in items}
    found = []
    for claim in live:
        if claim.file:
            is_on_one = item_of(claim, project) in items
        else:
            is_on_one = any((claim.path, task) in tasks for task in tasks_like(claim, project))
        if is_on_one:
            found.append(claim)
    return found


def require_written_here(claims: Sequence[Claim], project: Project) -> None:
    """A claim in a file goes with its task, but only if that file is the one that is edited."""
    here = {claim.task_id for claim in claims_in(project)}
    for claim in claims:
        if not claim.file and claim.task_id not in here:
            raise Refused(
                f"{claim.owner} holds {claim.address} on {claim.ref}, and not in these files",
                "merge that claim first, or edit the plan there",
            )


def require_attached(change: Change, live: Sequence[Claim], becomes: Mapping[Item, Item]) -> None:
    """Each claim and entry that is found by titles must still find the task that it had."""
    before = change.before.load(Outline)
    after = change.after.load(Outline)
    for claim in live:
        old = item_of(claim, change.before)
        if old and item_of(claim, change.after) != becomes.get(old):
            raise Refused(
                f"{claim.owner}'s claim on {old} could not follow this edit: it goes by titles",
                "keep most of the title, and make it unlike any other; or wait until the work has "
                f"landed; or first: continuity release {quote(old.address)}",
            )
    for entry in waiting_entries(change.after):
        old = before.follow(entry.task) if entry.task else None
        if old and entry.task and after.follow(entry.task) != becomes.get(old):
            raise Refused(
                f"the waiting entry for {old} could not follow this edit: it goes by titles",
                "first: continuity sync --commit",
            )
