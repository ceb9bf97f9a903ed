"""`claim --worktree` and `claim --push`: a claim made on the integration branch for an agent."""

from collections.abc import Callable

from continuity_hooks.actions.claim import worktrees
from continuity_hooks.actions.claim.addresses import address_there, is_only_here
from continuity_hooks.actions.claim.in_files import Request, owner_for, propose_claim
from continuity_hooks.actions.integration_branch import commit_on_integration, push_to_integration
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.claims.live import grants_of, held_claims
from continuity_hooks.context.identity import name_bound_in
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress.addresses import claim_on, find_item
from continuity_hooks.tasks.outline import Outline, is_done_in
from continuity_hooks.tasks.sources import claims_in, tasks_like


def claim_on_integration(
    repo: Repository, request: Request, folder: str | None, push: bool
) -> Outcome:
    """With a `folder`, the owner also gets a worktree there."""

    def verb(start: Proposal) -> Proposal:
        return _propose(repo, start, _readdressed(request, here, start.change), folder)

    with repo.progress_lock():
        here = working_change(repo)
        if push:
            outcome, tip = push_to_integration(repo, here, verb)
        else:
            outcome, tip = commit_on_integration(repo, here, verb)
        if not folder:
            return outcome
        project = outcome.proposal.change.after
        address = _readdressed(request, here, outcome.proposal.change).address
        claim = claim_on(find_item(project, address), project)
        assert claim
        note = worktrees.make_worktree(repo, folder, claim.branch, tip, claim.owner)
        return outcome.noting(note)


def _readdressed(request: Request, here: Change, there: Change) -> Request:
    """A claim that its holder names goes by the address that `claims` shows for it."""
    holder = request.agent or here.actor.name
    for claim in claims_in(there.before):
        if claim.address == request.address and claim.is_held_by(holder):
            return request
    address = address_there(request.address, here.before, there.before, there.integration_branch)
    return request._replace(address=address)


def _propose(repo: Repository, start: Proposal, request: Request, folder: str | None) -> Proposal:
    change = start.change
    request = request._replace(where=f" on {change.integration_branch}, where such a claim is made")
    if folder:
        request = request._replace(branch=_branch_for_worktree(repo, change, request))
    elif not request.branch and repo.branch != change.branch and _is_for_oneself(change, request):
        place = find_item(change.before, request.address, request.where)
        if not claim_on(place, change.before):
            request = request._replace(branch=repo.branch)
    proposal = propose_claim(start, request, _claims_to_respect(repo, change, request))
    if folder:
        worktrees.require_room(repo, folder, request.branch)
    return proposal


def _branch_for_worktree(repo: Repository, change: Change, request: Request) -> str:
    place = find_item(change.before, request.address, request.where)
    owner = owner_for(request, place, change)
    if request.branch:
        return request.branch
    existing = claim_on(place, change.before)
    if existing and existing.branch and existing.is_held_by(owner):
        return existing.branch
    return worktrees.unused_branch(repo, owner, place.address)


def _is_for_oneself(change: Change, request: Request) -> bool:
    actor = change.actor
    return actor.role == WORKER and request.agent.casefold() in ("", actor.name.casefold())


def _claims_to_respect(repo: Repository, change: Change, request: Request) -> list[Claim]:
    """Those on the integration branch, and those in this clone that have not reached it."""
    integrated = held_claims(change)
    granted = grants_of(integrated)
    in_clone = all_live_claims(repo, working_change(repo))
    pending = [claim for claim in in_clone if not claim.grants.issubset(granted)]
    others = [claim for claim in pending if not _is_half_made(repo, claim, change, request)]
    return [*integrated, *others]


def _is_half_made(repo: Repository, claim: Claim, change: Change, request: Request) -> bool:
    """The very claim that is asked for, left uncommitted in the integration branch's worktree."""
    if (claim.ref or repo.branch) != change.integration_branch:
        return False
    place = find_item(change.before, request.address, request.where)
    return claim.address == place.address and claim.is_held_by(owner_for(request, place, change))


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
    return worktrees.unused_branch(there, agent, address)


def _move_on(there: Repository, branch: str, start: str) -> None:
    if branch == there.branch:
        status, output = there.git.to_the_end("merge", "-q", "--ff-only", start)
    else:
        status, output = there.git.to_the_end("switch", "-q", "--no-track", "-c", branch, start)
    if status:
        raise Refused(f"the claim stands, but {there.top} could not be brought up to it", output)
