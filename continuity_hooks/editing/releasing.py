"""The `release` verb, and the steps of ending a claim that `recover` shares."""

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.claims.live import integration_claims
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import DOING, OPEN, Claim
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.protocols.progress.addresses import Place, claim_on, find_place
from continuity_hooks.protocols.progress.operations import end_claim


def propose_release(proposal: Proposal, address: str) -> Proposal:
    change = proposal.change
    place, claim = claimed_place(change, address)
    proposal = without_claim(proposal, place).with_subject(f"Release {place}")
    proposal = proposal.saying(f"{claim.owner}'s claim on {place} is released")
    if is_live_on_integration(claim, proposal.change):
        return proposal.saying(
            f"it holds on {change.integration_branch} until this is merged there"
        )
    return proposal


def claimed_place(change: Change, address: str) -> tuple[Place, Claim]:
    place = find_place(change.before, address)
    claim = claim_on(place, change.before)
    if claim is None:
        raise Refused(f"{place} is not claimed in these files", _where_to_look(change, place))
    return place, claim


def _where_to_look(change: Change, place: Place) -> str:
    for claim in integration_claims(change):
        if claim.address == place.address:
            return f"it is on {claim.ref}; first: git merge {quote(claim.ref)}"
    return "see: continuity claims"


def is_live_on_integration(claim: Claim, change: Change) -> bool:
    return any(other.grants & claim.grants for other in integration_claims(change))


def without_claim(proposal: Proposal, place: Place) -> Proposal:
    mark = OPEN if place.task.mark == DOING else place.task.mark
    return proposal.with_edits(end_claim(proposal.change.after, place, mark))
