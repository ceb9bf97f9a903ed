"""Finished tasks that a lead has sent back, in the pull-request flow.

Nobody may push to the integration branch, and a worker's request edits no shared file. So the box
stays ticked, and the live claim alone says that the task is open.
"""

from collections.abc import Iterable

from continuity_hooks.core.change import Change
from continuity_hooks.core.entries import entry_path, waiting_ticks
from continuity_hooks.core.model import Project, edited_files
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.tasks import DONE, OPEN, Claim
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline


def corrections_among(claims: Iterable[Claim]) -> list[Claim]:
    """Returns the claims whose finished task a lead has sent back."""
    return [claim for claim in claims if claim.is_correction]


def live_corrections(change: Change) -> list[Claim]:
    """Returns the live claims on the claims branch whose task a lead has sent back."""
    claims = change.standing.branch.claims
    return corrections_among(claims.live) if claims else []


def with_corrections_open(project: Project, claims: Iterable[Claim]) -> Project:
    """Returns a view of the project in which the tasks that were sent back are open.

    Their earlier ticks are hidden. Every task keeps its line and address.
    """
    ids = {}
    for claim in corrections_among(claims):
        item = task_of(claim, project)
        if item:
            ids[item] = claim.id
    if not ids:
        return project
    outline = project.load(Outline)
    edits = [outline.marking(item, OPEN) for item in ids if item.task.mark == DONE]
    files: dict[str, bytes | None] = {**edited_files(project.tree, edits)}
    for entry in project.load(waiting_ticks):
        item = outline.follow(entry.task) if entry.task else None
        if item and item in ids and entry.claim != ids[item]:
            files[entry_path(entry.id)] = None
    return project.with_tree(ProposedTree(project.tree, files))
