"""`claim --worktree` on a worktree that its agent has already."""

from collections.abc import Callable

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.changes.identity import name_bound_in
from continuity_hooks.changes.other_worktrees import all_live_claims
from continuity_hooks.changes.working import working_change
from continuity_hooks.claims.outline import Outline, is_done_in
from continuity_hooks.claims.sources import tasks_like
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.editing import new_worktree
from continuity_hooks.editing.claiming import Request
from continuity_hooks.editing.moved_tasks import is_only_here
from continuity_hooks.editing.transaction import Outcome
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees


def reuse(
    repo: Repository, request: Request, folder: str, claim: Callable[[Request], Outcome]
) -> Outcome | None:
    """None unless the folder is an agent's worktree that has yet to get this task."""
    agent = _agent_in(repo, folder)
    change = working_change(repo)
    if not agent or not request.address or change.config.is_lead(agent):
        return None
    if request.agent.casefold() not in ("", agent.casefold()):
        raise Refused(f"{folder} is the worktree of {agent}", "name a new folder")
    address = change.before.load(Outline).find(request.address).address
    held = [other for other in all_live_claims(repo, change) if other.is_held_by(agent)]
    branches = [other.branch for other in held if other.address == address]
    with open_repository(folder) as there:
        if there.branch == change.integration_branch or there.branch in branches:
            return None
        _require_free(there, change, [other for other in held if other.address != address])
        branch = request.branch or "".join(branches[:1])
        branch = branch or _next_branch(repo, there, change, agent, address)
        if not branches:
            _require_new(there, branch)
        outcome = claim(request._replace(agent=agent, branch=branch))
        # Only now, because the claim may have been a commit.
        _move_on(there, branch, _start(repo, change, address))
    return outcome.noting(f"{agent} goes on in {there.root}, on {branch}")


def _agent_in(repo: Repository, folder: str) -> str:
    for worktree in list_worktrees(repo):
        if worktree.path == folder and worktree.exists:
            return name_bound_in(worktree.git_dir)
    return ""


def _require_new(there: Repository, branch: str) -> None:
    if branch != there.branch and refs.branch_tip(there, branch):
        raise Refused(f"there is a branch {branch} already", "name another with --branch")


def _require_free(there: Repository, change: Change, held: list[Claim]) -> None:
    if unsaved := uncommitted_paths(there.whole):
        raise Refused(f"{there.top} has uncommitted work: {some(unsaved)}", "commit it first")
    if not there.checked_out_branch:
        raise Refused(f"{there.top} is on no branch", "switch to one there first")
    project = change.before.with_tree(DiskTree(there))
    for claim in held:
        if claim.branch == there.branch and not _is_finished(claim, project):
            raise Refused(f"{claim.owner} is still on {claim.address} there", "name a new folder")


def _is_finished(claim: Claim, project: Project) -> bool:
    if claim.file:
        return is_done_in(claim, project)
    return any(task.mark == DONE for task in tasks_like(claim, project))


def _start(repo: Repository, change: Change, address: str) -> str:
    """The commit that a new worktree for this task would start from."""
    tip = refs.branch_tip(repo, change.integration_branch)
    if tip is None or is_only_here(address, change.before.with_tree(repo.tree(tip.commit))):
        return str(repo.resolve("HEAD"))
    return tip.commit


def _next_branch(
    repo: Repository, there: Repository, change: Change, agent: str, address: str
) -> str:
    """A branch that is merged can go on. A request's cannot, nor one whose work still waits."""
    start = _start(repo, change, address)
    is_merged = there.merge_base(start, str(there.head)) == there.head
    if is_merged and not change.config.has_pull_requests:
        return there.branch
    return new_worktree.unused_branch(there, agent, address)


def _move_on(there: Repository, branch: str, start: str) -> None:
    if branch == there.branch:
        status, output = there.git.to_the_end("merge", "-q", "--ff-only", start)
    else:
        status, output = there.git.to_the_end("switch", "-q", "--no-track", "-c", branch, start)
    if status:
        raise Refused(f"the claim stands, but {there.top} could not be brought up to it", output)
