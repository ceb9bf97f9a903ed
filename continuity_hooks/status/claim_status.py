"""How each live claim is getting on, and what can be dispatched next."""

from typing import NamedTuple

from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.idleness import idle_seconds
from continuity_hooks.changes.other_worktrees import owners_branch
from continuity_hooks.claims.frozen import frozen_paths
from continuity_hooks.claims.sources import tasks_like
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DOING, DONE, OPEN, Claim
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress.addresses import Place, places, slice_of
from continuity_hooks.protocols.progress.order import CONTRACT, awaited, stage_of


class Standing(NamedTuple):
    claim: Claim
    idle_seconds: int
    branch: str
    subtasks_done: int
    subtasks: int
    is_done_there: bool  # Its branch has finished it, and waits to be merged.
    changed_since_fork: list[
        str
    ]  # Frozen files: the contracts and dependencies that the work builds on.


def standings(repo: Repository, change: Change, claims: list[Claim]) -> list[Standing]:
    commits, worktrees = Commits(repo, change.before.layout), list_worktrees(repo)
    integration = refs.branch_tip(repo, change.integration_branch)
    found = []
    for claim, idle in zip(
        claims, idle_seconds(repo, claims, change.before, change.upstream), strict=True
    ):
        is_next_door = claim.ref != change.branch and any(
            worktree.branch == claim.ref for worktree in worktrees
        )
        branch = owners_branch(repo, claim, worktrees) or (claim.ref if is_next_door else "")
        tip = (
            refs.branch_tip(repo, branch)
            if branch and branch != change.integration_branch
            else None
        )
        subtasks = subtasks_of(claim, change.before) or (
            subtasks_of(claim, commits.project(tip[1])) if tip else {}
        )
        ticked = {key for key, place in subtasks.items() if place.task.mark == DONE}
        changed, is_done = [], False
        if tip:
            there = commits.project(tip[1])
            is_done = any(task.mark == DONE for task in tasks_like(claim, there))
            ticked |= ticked_in(claim, there) & subtasks.keys()
        if tip and integration and (fork := repo.merge_base(integration[1], tip[1])):
            paths = commits.tree(fork).differences(commits.tree(integration[1]))
            changed = [path for path in paths if path in frozen_paths(change.config)]
        found.append(
            Standing(
                claim,
                idle,
                branch if tip else claim.branch,
                len(ticked),
                len(subtasks),
                is_done,
                changed,
            )
        )
    return found


def subtasks_of(claim: Claim, project: Project) -> dict[tuple[str, int], Place]:
    """The subtasks of a claim's task in some state of the project, by title and by which of that title."""
    tasks, siblings = tasks_like(claim, project), slice_of(claim, project)
    own = next(
        (place for place in siblings if place.path == claim.path and place.task in tasks[:1]), None
    )
    own = own or next(
        (p for p in siblings if (p.address, p.task.tag) == (claim.address, claim.task.tag)), None
    )
    subtasks: dict[tuple[str, int], Place] = {}
    for place in siblings:
        if own and own.is_above(place):
            subtasks[place.task.title, sum(title == place.task.title for title, _ in subtasks)] = (
                place
            )
    return subtasks


def ticked_in(claim: Claim, project: Project) -> set[tuple[str, int]]:
    return {key for key, place in subtasks_of(claim, project).items() if place.task.mark == DONE}


def dispatchable(change: Change, live: list[Claim]) -> list[Place]:
    """The open, unclaimed tasks whose turn it is. An untagged contract is listed too: it is the lead's."""
    slices: dict[str, list[Place]] = {}
    for place in _as_the_integration_branch_has_them(change):
        slices.setdefault(place.slice_address, []).append(place)
    taken = {(claim.path, claim.task.slice, claim.task.title) for claim in live}
    ready = []
    for group in slices.values():
        if not group[0].is_slice or group[0].task.mark not in (OPEN, DOING):
            continue
        claimed = [
            place for place in group if (place.path, place.task.slice, place.task.title) in taken
        ]
        for place in group:
            is_work = place.depth == 1 and (place.task.tag or stage_of(place.task) == CONTRACT)
            is_copy = not place.task.slice and any(
                o.task.slice and o.task.title == place.task.title for o in group
            )
            is_free = place.task.mark == OPEN and not any(
                other == place or place.is_above(other) for other in claimed
            )
            if is_work and is_free and not is_copy and not awaited(place.task, group):
                ready.append(place)
    return ready


def _as_the_integration_branch_has_them(change: Change) -> list[Place]:
    """The items here, with any work that is further along there."""
    there = places(change.upstream.tip) if change.upstream else []
    marks = {
        (place.slice_address, place.task.title): place.task.mark
        for place in there
        if place.task.mark != OPEN
    }
    here = places(change.before)
    further = (
        p.task.mark
        if p.task.mark == DONE
        else marks.get((p.slice_address, p.task.title), p.task.mark)
        for p in here
    )
    return [
        place._replace(task=place.task._replace(mark=mark))
        for place, mark in zip(here, further, strict=True)
    ]
