"""The `claim` verb: what is refused, and what is written."""

from collections.abc import Sequence
from typing import NamedTuple

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import some
from continuity_hooks.claims.claim_rules import shared_patterns
from continuity_hooks.claims.write_rules import holding
from continuity_hooks.core.change import LEAD, WORKER, Change
from continuity_hooks.core.tasks import BLOCKED, DONE, Claim
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.protocols.progress import operations
from continuity_hooks.protocols.progress.addresses import Place, claim_on, find_place, places


class Request(NamedTuple):
    address: str
    files: tuple[str, ...]
    agent: str
    branch: str
    where: str = ""  # Says where the task was looked for, if not in the working files.


def owner_for(request: Request, place: Place, change: Change) -> str:
    existing = claim_on(place, change.before)
    if request.agent or change.actor.role == WORKER:
        return request.agent or change.actor.name
    if (
        owner := (existing.owner if existing and not existing.flaw else place.task.tag)
        or change.actor.name
    ):
        return owner
    raise CannotCheck(f"{place} has no tag to stand for its owner", "add: --agent NAME")


def propose_claim(proposal: Proposal, request: Request, live: Sequence[Claim]) -> Proposal:
    change, project = proposal.change, proposal.change.before
    place = find_place(project, request.address, request.where)
    _require_claimable(place, change)
    owner, existing = owner_for(request, place, change), claim_on(place, project)
    on_this_task = [
        c
        for c in live
        if (c.path, c.task.slice, c.task.title) == (place.path, place.task.slice, place.task.title)
    ]
    on_this_task = [
        claim
        for claim in on_this_task
        if claim.task.position == place.task.position or not _has_twin(place, change)
    ]
    for rival in on_this_task:
        is_here = existing and not existing.flaw and existing.is_held_by(rival.owner)
        if not rival.is_held_by(owner) or not is_here:
            raise Refused(
                f"{place} is taken: {holding(rival)}",
                f"if {rival.owner} is gone: continuity recover {place.address}",
            )
    if existing and not existing.flaw and on_this_task:
        is_new = set(request.files) - set(existing.files) or request.branch not in (
            "",
            existing.branch,
        )
        if is_new and change.actor.role not in (
            LEAD,
            WORKER,
        ):  # For a worker, the rules have the same answer.
            raise Refused(
                f"{holding(existing)}, and only a lead may widen a claim",
                "if you lead: continuity whoami --set lead",
            )
        wanted = {*existing.files, *request.files}
        edits = operations.widen_claim(project, place, existing, request.files, request.branch)
    else:
        wanted = set(request.files)
        edits = operations.claim_task(
            project, place, request.files, "" if owner == place.task.tag else owner, request.branch
        )
    proposal = proposal.with_edits(edits).touching(place.path)
    claim = claim_on(place, proposal.change.after)
    if (
        not claim
        or set(claim.files) != wanted
        or not claim.is_held_by(owner)
        or request.branch not in ("", claim.branch)
    ):
        raise CannotCheck(
            "a path or name here cannot be written into a claim and read back as it is"
        )
    _require_no_collision(
        claim._replace(files=request.files), [c for c in live if c not in on_this_task], change
    )
    report = f"{claim.owner} holds {place}: {some(claim.files, len(claim.files))}"
    return proposal._replace(subject=f"Claim {place.address} for {claim.owner}").saying(report)


def _has_twin(place: Place, change: Change) -> bool:
    alike = (
        other
        for other in places(change.before, place.address)
        if other.slice_address == place.slice_address
    )
    return sum(other.task.title == place.task.title for other in alike) > 1


def _require_claimable(place: Place, change: Change) -> None:
    if place.is_slice:
        raise Refused(
            f"{place} is a slice, and only its tasks can be claimed", "list them: continuity next"
        )
    above = [other for other in places(change.before, place.address) if other.is_above(place)]
    for item in (*above, place):
        if item.task.mark in (DONE, BLOCKED):
            raise Refused(
                f"{item} is {'done' if item.task.mark == DONE else 'blocked'}",
                "see: continuity next",
            )


def _require_no_collision(claim: Claim, others: Sequence[Claim], change: Change) -> None:
    for other in others:
        if claim.branch and claim.branch == other.branch and not other.is_held_by(claim.owner):
            raise Refused(
                f"the branch {claim.branch} is {other.owner}'s ({other.place})",
                "name another with --branch",
            )
        for _, pattern in shared_patterns(other, claim, change.before.tree):
            if other.task.tag.casefold() == claim.task.tag.casefold():
                advice = (
                    f"they have one tag, so merge the tasks: {claim.address} into {other.address}"
                )
            else:
                advice = f"run them in turn: claim {claim.address} once {other.address} is done"
            raise Refused(f"{pattern} is taken: {holding(other)}", advice)
