"""Which task a verb on claims means, if none is named or the plan differs on another branch."""

from collections.abc import Collection
from contextlib import suppress

from continuity_hooks.actions.claim.writer import Request
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import some
from continuity_hooks.claims.live import (
    integration_claims,
    is_same_task,
    revoked_grants,
    visible_claims,
    without,
)
from continuity_hooks.context.commits import Commits
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claims_in


def aimed_at_own_claim(repo: Repository, request: Request, change: Change) -> Request:
    """Returns a worker's request with the task that the plan gives it, and where to change that.

    The claims branch is not read here, since it has yet to be fetched.
    """
    if not request.address and (own := _claims_meant(change)):
        addresses = list(dict.fromkeys(claim.address for claim in own))
        request = request._replace(address=the_one_held(addresses, change))
    if request.folder or request.push or request.is_for_integration:
        return request._replace(is_for_integration=True)
    if distant := _claim_out_of_reach(request, change):
        push = _lives_on_the_remote(repo, distant, change)
        return request._replace(is_for_integration=True, push=push)
    return request


def _claims_meant(change: Change) -> list[Claim]:
    """Returns the worker's claims in the plan.

    These files may still show its last claim, and lack the one that it has now.
    """
    written = claims_in(change.before)
    live_here = without(written, revoked_grants(change.upstream))
    live = _own([*live_here, *visible_claims(change)], change)
    if not live:
        return _own(written, change)  # The rules will say that it has ended.
    in_plan = [claim for claim in live if claim.needs_a_commit]
    return [claim for claim in in_plan if claim in live_here] or in_plan


def the_one_held(addresses: list[str], change: Change, finished: Collection[str] = ()) -> str:
    """Returns the task that a worker means when it names none. An unfinished one comes first."""
    unfinished = [address for address in addresses if address not in finished]
    candidates = unfinished or addresses
    who = change.actor.name or "someone with no name"
    if not candidates:
        raise Refused(f"{who} holds no claim here, so name the task", "see: continuity next")
    if len(candidates) > 1:
        raise CannotCheck(f"{who} holds {some(candidates)}, so name one of them")
    return candidates[0]


def _claim_out_of_reach(request: Request, change: Change) -> Claim | None:
    """Returns the worker's claim on the integration branch, if its copy here will not do.

    A copy of it here would outlive its revocation, so it is changed where it is.
    """
    may_change_it = change.config.self_service or not request.files
    if change.actor.role != WORKER or not may_change_it:
        return None
    here = claims_in(change.before)
    for claim in _own(integration_claims(change), change):
        if claim.address != request.address:
            continue
        copies = [copy for copy in here if is_same_task(copy, claim) or copy.grants & claim.grants]
        listed = {path for copy in copies for path in copy.files}
        if not copies or not listed.issuperset(set(request.dropped) & set(claim.files)):
            return claim
    return None


def _lives_on_the_remote(repo: Repository, claim: Claim, change: Change) -> bool:
    """Tells whether CI reads the claim from the remote, and this clone has nothing newer."""
    tips = refs.branch_tips(repo, change.integration_branch)
    for tip in tips:
        if tip.ref != change.integration_branch and tip.commit == tips[0].commit:
            there = Commits(repo, change.before.layout).project(tip.commit)
            return any(is_same_task(other, claim) for other in claims_in(there))
    return False


def _own(claims: list[Claim], change: Change) -> list[Claim]:
    own = [claim for claim in claims if claim.is_held_by(change.actor.name)]
    return for_this_branch(own, change)


def for_this_branch(own: list[Claim], change: Change) -> list[Claim]:
    """Returns the claims that name this branch, or else all. The others may await their merge."""
    return [claim for claim in own if claim.branch and claim.branch == change.branch] or own


def address_there(address: str, here: Project, there: Project, branch: str) -> str:
    """Returns the address on `branch` of the task that has this address here."""
    meant = _find(address, here)
    if meant is None:
        return address
    same = there.load(Outline).follow(here.load(Outline).anchor_of(meant))
    found = _find(address, there)
    if same == found:
        return address
    if same is None:
        raise Refused(
            f"{meant} is not on {branch}, where that address is {found}",
            f"bring the plan to {branch} first, or update this branch from it",
        )
    return same.address


def is_only_here(address: str, integration: Project) -> bool:
    """Tells whether a task is in a list that so far lives only on its feature branch."""
    return ":" in address and _find(address, integration) is None


def _find(address: str, project: Project) -> Item | None:
    with suppress(CannotCheck):
        return project.load(Outline).find(address)
    return None
