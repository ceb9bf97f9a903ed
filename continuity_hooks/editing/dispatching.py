"""A claim made on the integration branch, as `claim --worktree` and `claim --push` make it."""

from continuity_hooks.changes.other_worktrees import all_live_claims
from continuity_hooks.changes.working import working_change
from continuity_hooks.claims.live import grants_of, held_claims
from continuity_hooks.claims.sources import claims_in
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.editing import new_worktree
from continuity_hooks.editing.claiming import Request, owner_for, propose_claim
from continuity_hooks.editing.integration import commit_on_integration, push_to_integration
from continuity_hooks.editing.moved_tasks import address_there
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.editing.transaction import Outcome
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.addresses import claim_on, find_place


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
        claim = claim_on(find_place(project, address), project)
        assert claim
        note = new_worktree.make_worktree(repo, folder, claim.branch, tip, claim.owner)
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
        place = find_place(change.before, request.address, request.where)
        if not claim_on(place, change.before):
            request = request._replace(branch=repo.branch)
    proposal = propose_claim(start, request, _claims_to_respect(repo, change, request))
    if folder:
        new_worktree.require_room(repo, folder, request.branch)
    return proposal


def _branch_for_worktree(repo: Repository, change: Change, request: Request) -> str:
    place = find_place(change.before, request.address, request.where)
    owner = owner_for(request, place, change)
    if request.branch:
        return request.branch
    existing = claim_on(place, change.before)
    if existing and existing.branch and existing.is_held_by(owner):
        return existing.branch
    return new_worktree.unused_branch(repo, owner, place.address)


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
    place = find_place(change.before, request.address, request.where)
    return claim.address == place.address and claim.is_held_by(owner_for(request, place, change))
