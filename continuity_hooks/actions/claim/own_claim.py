"""Which claim is a worker's own, and where the direct flow changes its files."""

from collections.abc import Collection

from continuity_hooks.actions.claim.in_files import Request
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
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.sources import claims_in


def with_own_address(request: Request, change: Change) -> Request:
    """With no task named, the request is about the one that its author holds."""
    if request.address:
        return request
    addresses = list(dict.fromkeys(claim.address for claim in _claims_meant(change)))
    return request._replace(address=the_one_held(addresses, change))


def _claims_meant(change: Change) -> list[Claim]:
    """These files may still show the worker's last claim, and lack the one that it has now."""
    written = claims_in(change.before)
    live_here = without(written, revoked_grants(change.upstream))
    live = _own([*live_here, *visible_claims(change)], change)
    if not live:
        return _own(written, change)  # The rules will say that it has ended.
    return [claim for claim in live if claim in live_here] or live


def the_one_held(addresses: list[str], change: Change, finished: Collection[str] = ()) -> str:
    """The task that a worker means when it names none. An unfinished one comes first."""
    unfinished = [address for address in addresses if address not in finished]
    candidates = unfinished or addresses
    who = change.actor.name or "someone with no name"
    if not candidates:
        raise Refused(f"{who} holds no claim here, so name the task", "see: continuity next")
    if len(candidates) > 1:
        raise CannotCheck(f"{who} holds {some(candidates)}, so name one of them")
    return candidates[0]


def claim_out_of_reach(request: Request, change: Change) -> Claim | None:
    """The worker's claim on the integration branch, if these files lack what is to change.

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


def lives_on_the_remote(repo: Repository, claim: Claim, change: Change) -> bool:
    """Whether CI reads it from there, and this clone has nothing newer to send."""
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
    """Those that name this branch, if any does. A worker's other claims may await their merge."""
    return [claim for claim in own if claim.branch and claim.branch == change.branch] or own
