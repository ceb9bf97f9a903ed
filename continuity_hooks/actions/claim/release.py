"""The `release` verb, and the part of `recover` that ends a claim."""

from collections.abc import Sequence

from continuity_hooks.actions.claim import branch_writer, refusals
from continuity_hooks.actions.claim.stores import write_claims
from continuity_hooks.actions.claim.writer import ClaimWriter, Request
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.claims.live import integration_claims
from continuity_hooks.claims.stale_addresses import require_one_meaning
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core.claim_files import RECOVERED, RELEASED
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.claimed import is_on, task_of
from continuity_hooks.tasks.outline import Outline


def release(repo: Repository, request: Request) -> Outcome:
    """Gives a claim up. Given the path of a damaged file on the claims branch, removes that."""
    if request.address.endswith(".json") and working_state(repo).config.uses_claims_branch:
        return branch_writer.remove_unreadable(repo, request.address)

    def verb(writer: ClaimWriter) -> None:
        end_claims(writer, RELEASED)

    return write_claims(repo, request, verb)


def end_claims(writer: ClaimWriter, how: str) -> list[Claim]:
    """Ends the claim on the request's task, or those of its branch, and returns them."""
    _require_task_or_branch(writer)
    claims = _chosen(writer, writer.written())
    if not claims:
        return [_ended_already(writer)]
    for claim in claims:
        refusals.require_may_end(writer, claim)
        writer.say(f"{claim.owner}'s claim on {claim.title} is {how}")
        writer.end(claim, how)
    verb = "Recover" if how == RECOVERED else "Release"
    writer.name_commit(f"{verb} {', '.join(claim.title for claim in claims)}")
    return claims


def _require_task_or_branch(writer: ClaimWriter) -> None:
    request = writer.request
    if request.branch and not writer.config.uses_claims_branch:
        raise CannotCheck("--branch is for the pull-request flow", "name the task instead")
    if not request.address and not request.branch:
        raise CannotCheck("name a TASK", "see: continuity claims")


def _chosen(writer: ClaimWriter, claims: Sequence[Claim]) -> list[Claim]:
    """Returns the claims that the request names."""
    address, branch, project = writer.request.address, writer.request.branch, writer.project
    claims = [claim for claim in claims if branch in ("", claim.branch)]
    if not address:
        return claims
    # A claim whose task is gone still answers to the address that `claims` shows for it.
    lost = [claim for claim in claims if claim.address == address and not task_of(claim, project)]
    if lost and all(item.address != address for item in project.load(Outline).all_items()):
        return lost
    item = writer.find(address)
    require_one_meaning(address, item, claims, project)
    return [claim for claim in claims if is_on(claim, item, project)] or lost


def _ended_already(writer: ClaimWriter) -> Claim:
    """Returns the claim that an earlier run has ended, or refuses if there was none."""
    if ended := _chosen(writer, writer.recently_ended()):
        writer.say(f"{ended[-1].owner}'s claim on {ended[-1].title} has ended already")
        return ended[-1]
    address, branch = writer.request.address, writer.request.branch
    if not address:
        raise Refused(f"{branch} has no live claim", "see: continuity claims")
    raise not_claimed(writer)


def not_claimed(writer: ClaimWriter) -> Refused:
    """Returns the refusal for a task that has no claim here. It says where one is, if any."""
    item = writer.find(writer.request.address)
    for claim in writer.written():
        held = task_of(claim, writer.project)
        if held and not set(held.members).isdisjoint(item.boxes):
            advice = f"name all of it: {quote(held.address)}"
            return Refused(f"{item} is only part of {claim.owner}'s claim", advice)
    for claim in integration_claims(writer.change):
        if task_of(claim, writer.project) == item:
            advice = f"it is on {claim.ref}; first: git merge {quote(claim.ref)}"
            return Refused(f"{item} is not claimed in these files", advice)
    return Refused(f"{item} is not claimed", "no live claim is on it; see: continuity claims")
