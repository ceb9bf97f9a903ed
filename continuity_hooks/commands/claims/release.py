"""`continuity release`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.claims.live import integration_claims
from continuity_hooks.commands import editing
from continuity_hooks.core.tasks import DOING, OPEN, Claim
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.protocols.progress.addresses import Place, claim_on, find_place
from continuity_hooks.protocols.progress.operations import end_claim


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "TASK")


def run(options: Namespace) -> int:
    return editing.edit(lambda repo, start: _release(start, options.address), options)


def _release(proposal: Proposal, address: str) -> Proposal:
    place, claim = claimed_place(proposal, address)
    proposal = without_claim(proposal, place).saying(
        f"{claim.owner}'s claim on {place} is released"
    )
    if any(other.grants & claim.grants for other in integration_claims(proposal.change)):
        proposal = proposal.saying(
            f"it holds on {proposal.change.integration_branch} until this is merged there"
        )
    return proposal._replace(subject=f"Release {place}")


def claimed_place(proposal: Proposal, address: str) -> tuple[Place, Claim]:
    place = find_place(proposal.change.before, address)
    claim = claim_on(place, proposal.change.before)
    if claim is None:
        refs = [
            other.ref
            for other in integration_claims(proposal.change)
            if other.address == place.address
        ]
        advice = (
            f"it is on {refs[0]}; first: git merge {quote(refs[0])}"
            if refs
            else "see: continuity claims"
        )
        raise Refused(f"{place} is not claimed in these files", advice)
    return place, claim


def without_claim(proposal: Proposal, place: Place) -> Proposal:
    mark = OPEN if place.task.mark == DOING else place.task.mark
    return proposal.with_edits(end_claim(proposal.change.after, place, mark))
