"""How each live claim is getting on."""

from collections import Counter
from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.claims.frozen import frozen_paths
from continuity_hooks.claims.waivers import waivers_for
from continuity_hooks.context.claims_branch import ClaimsBranch, file_of, open_claims_branch
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.idle_claims import idle_seconds
from continuity_hooks.context.other_worktrees import branch_of, owners_branch
from continuity_hooks.core.change import Change
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import ANY_BRANCH, DONE, Claim
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import Worktree, list_worktrees
from continuity_hooks.protocols.progress.addresses import slice_of
from continuity_hooks.protocols.progress.order import Siblings
from continuity_hooks.tasks.claimed import is_done_in, task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import tasks_like

SubtaskKey = tuple[str, int]  # Its title, and how many subtasks before it have that title.


class ClaimStatus(NamedTuple):
    """One live claim's idle time, progress and waivers."""

    claim: Claim
    idle_seconds: int
    branch: str
    subtasks_done: int
    subtasks: int
    is_done_there: bool  # Its branch has finished it, and waits to be merged.
    changed_since_fork: list[str]  # The frozen files, which the work builds on.
    waivers: Sequence[Waiver | WaiverFile] = ()
    # These three are for a claim on the claims branch.
    is_in_review: bool = False
    is_lost: bool = False  # The integration branch no longer has its task.
    is_branch_gone: bool = False  # Neither this clone nor its copy of the remote has it.


def standings(repo: Repository, change: Change, claims: list[Claim]) -> list[ClaimStatus]:
    """Returns the status of each claim, going by its owner's branch where there is one."""
    commits = Commits(repo, change.before.layout)
    worktrees = list_worktrees(repo)
    claims_branch = None
    if change.config.uses_claims_branch:
        claims_branch = open_claims_branch(commits, change.integration_branch)
    idle_times = idle_seconds(repo, claims, change.before, change.upstream)
    waivers = waivers_for(change)
    statuses = []
    for claim, idle in zip(claims, idle_times, strict=True):
        if claims_branch and claim.file:
            statuses.append(_status_on_claims_branch(claim, idle, change, claims_branch))
        else:
            branch = _work_branch(repo, change, claim, worktrees)
            status = _status_in_files(claim, idle, change, commits, branch)
            own = [waiver for waiver in waivers if claim.is_held_by(waiver.agent)]
            statuses.append(status._replace(waivers=own))
    return statuses


def _status_in_files(
    claim: Claim, idle: int, change: Change, commits: Commits, branch: str
) -> ClaimStatus:
    tip = refs.branch_tip(commits.repo, branch) if branch else None
    if tip is None:
        return _status_here(claim, idle, change.before)
    there = commits.project(tip.commit)
    subtasks = subtasks_of(claim, change.before) or subtasks_of(claim, there)
    ticked = _ticked(subtasks) | (ticked_in(claim, there) & subtasks.keys())
    return ClaimStatus(
        claim=claim,
        idle_seconds=idle,
        branch=branch,
        subtasks_done=len(ticked),
        subtasks=len(subtasks),
        is_done_there=any(task.mark == DONE for task in tasks_like(claim, there)),
        changed_since_fork=_frozen_since_fork(change, commits, tip),
    )


def _status_on_claims_branch(
    claim: Claim, idle: int, change: Change, claims_branch: ClaimsBranch
) -> ClaimStatus:
    commits = claims_branch.commits
    branch = branch_of(commits.repo, claim)
    tips = refs.branch_tips(commits.repo, branch)
    states = [commits.project(tip.commit) for tip in tips]
    newest = states[0] if states else change.before
    subtasks = _items_under(task_of(claim, newest), newest)
    is_done = any(is_done_in(claim, state) for state in states)
    return ClaimStatus(
        claim=claim,
        idle_seconds=idle,
        branch=branch,
        subtasks_done=sum(map(newest.load(Outline).is_done, subtasks)),
        subtasks=len(subtasks),
        is_done_there=is_done,
        changed_since_fork=_frozen_since_fork(change, commits, tips[0]) if tips else [],
        waivers=claims_branch.waivers_for(claim.branch, [claim]),
        is_in_review=is_done,
        is_lost=_is_lost(claim, claims_branch, states),
        is_branch_gone=bool(branch) and not tips and not branch.endswith(ANY_BRANCH),
    )


def _items_under(item: Item | None, project: Project) -> list[Item]:
    children = project.load(Outline).children(item) if item else []
    found = list(children)
    for child in children:
        found += _items_under(child, project)
    return found


def _is_lost(claim: Claim, claims_branch: ClaimsBranch, states: list[Project]) -> bool:
    """Tells whether a claim's task is gone from the integration branch.

    A task that was planned on the claim's own branch has yet to arrive, and is not lost.
    """
    commits, integration = claims_branch.commits, claims_branch.integration
    if integration is None or task_of(claim, commits.project(integration.commit)):
        return False
    base = file_of(claim).base
    if base.isalnum() and task_of(claim, commits.project(commits.repo.resolve(base))):
        return True
    return not any(task_of(claim, state) for state in states)


def _work_branch(repo: Repository, change: Change, claim: Claim, worktrees: list[Worktree]) -> str:
    """Returns the branch on which a claim's owner works, or "" if it has none of its own."""
    branch = owners_branch(repo, claim, worktrees)
    is_checked_out = any(worktree.branch == claim.ref for worktree in worktrees)
    if not branch and is_checked_out and claim.ref != change.branch:
        branch = claim.ref
    return "" if branch == change.integration_branch else branch


def _status_here(claim: Claim, idle: int, project: Project) -> ClaimStatus:
    subtasks = subtasks_of(claim, project)
    return ClaimStatus(
        claim=claim,
        idle_seconds=idle,
        branch=claim.branch,
        subtasks_done=len(_ticked(subtasks)),
        subtasks=len(subtasks),
        is_done_there=False,
        changed_since_fork=[],
    )


def _frozen_since_fork(change: Change, commits: Commits, tip: refs.Tip) -> list[str]:
    integration = refs.branch_tip(commits.repo, change.integration_branch)
    fork = commits.repo.merge_base(integration.commit, tip.commit) if integration else None
    if not integration or not fork:
        return []
    changed = commits.tree(fork).differences(commits.tree(integration.commit))
    return [path for path in changed if path in frozen_paths(change.config)]


def subtasks_of(claim: Claim, project: Project) -> dict[SubtaskKey, Item]:
    """Returns the subtasks of a claim's task, in some state of the project."""
    siblings = slice_of(claim, project)
    own = _own_item(claim, project, siblings)
    if own is None:
        return {}
    subtasks = {}
    seen: Counter[str] = Counter()
    for item in siblings.below(own):
        title = item.task.title
        subtasks[title, seen[title]] = item
        seen[title] += 1
    return subtasks


def _own_item(claim: Claim, project: Project, siblings: Siblings) -> Item | None:
    """Returns the claim's task, or else the one with its address and tag, as if reworded."""
    tasks = tasks_like(claim, project)
    alike = siblings.like(tasks[0]) if tasks else []
    for item in alike:
        if item.path == claim.path and item.task == tasks[0]:
            return item
    for item in siblings.at(claim.address):
        if item.task.tag == claim.task.tag:
            return item
    return None


def ticked_in(claim: Claim, project: Project) -> set[SubtaskKey]:
    """Returns the keys of the ticked subtasks of a claim's task."""
    return _ticked(subtasks_of(claim, project))


def _ticked(subtasks: dict[SubtaskKey, Item]) -> set[SubtaskKey]:
    return {key for key, item in subtasks.items() if item.task.mark == DONE}
