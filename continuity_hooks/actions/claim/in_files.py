"""The `claim` verb: what is refused, and what is written."""

from collections.abc import Sequence

from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.tasks import with_task_open
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote, some
from continuity_hooks.claims.additions import is_second_pass
from continuity_hooks.claims.claim_rules import near_to, shared_patterns
from continuity_hooks.claims.frozen import is_shared
from continuity_hooks.claims.live import integration_claims
from continuity_hooks.claims.write_rules import holding, how_to_lead
from continuity_hooks.core.change import LEAD, WORKER, Change
from continuity_hooks.core.config import Config
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import BLOCKED, DONE, Claim
from continuity_hooks.protocols.progress import claim_writer
from continuity_hooks.protocols.progress.addresses import claim_on, find_item, tree_items
from continuity_hooks.protocols.progress.claim_writer import drop_path
from continuity_hooks.protocols.progress.editor import Editor


class Request(NamedTuple):
    address: str
    files: tuple[str, ...]
    agent: str
    branch: str
    dropped: tuple[str, ...] = ()
    where: str = ""  # Says where the task was looked for, if not in the working files.


def owner_for(request: Request, place: Item, change: Change) -> str:
    if request.agent:
        return request.agent
    if change.actor.role == WORKER:
        return change.actor.name
    existing = _sound_claim_on(place, change.before)
    named_in_file = existing.owner if existing else place.task.tag
    owner = named_in_file or change.actor.name
    if not owner:
        raise CannotCheck(f"{place} has no tag to stand for its owner", "add: --agent NAME")
    return owner


def without_shared(patterns: Sequence[str], config: Config) -> tuple[tuple[str, ...], list[str]]:
    """Anyone may write a shared path, and nobody can lock one. Returns a note of those too."""
    shared = [pattern for pattern in patterns if is_shared(pattern, config)]
    if not shared:
        return tuple(patterns), []
    if len(shared) == len(patterns):
        raise Refused(f"{some(shared)} is shared, so nobody can lock it", "write it with no claim")
    kept = tuple(pattern for pattern in patterns if pattern not in shared)
    return kept, [f"{some(shared)} is shared, so it is left out; anyone may write it"]


def propose_claim(proposal: Proposal, request: Request, live: Sequence[Claim]) -> Proposal:
    change = proposal.change
    if change.actor.role == LEAD:
        proposal = _reopened_if_done(proposal, request)
    project = proposal.change.after
    place = find_item(project, request.address, request.where)
    _require_claimable(place, project, request.agent or change.actor.name)
    owner = owner_for(request, place, change)
    existing = _sound_claim_on(place, project)
    on_this_task = [claim for claim in live if _is_on(claim, place, project)]
    _require_not_taken(place, owner, existing, on_this_task)

    files, notes = without_shared(request.files, change.config)
    request = request._replace(files=files)
    wanted = set(files)
    if existing and on_this_task:
        _require_right_to_widen(existing, request, change)
        wanted.update(existing.files)
        edits = claim_writer.widen_claim(project, place, existing, files, request.branch)
    elif request.dropped:
        problem = f"{place} is not claimed, so nothing can be dropped"
        raise Refused(problem, "see: continuity claims")
    elif not files:
        raise CannotCheck("a claim needs its files", "add: --files PATH...")
    else:
        owner_to_write = "" if owner == place.task.tag else owner
        edits = claim_writer.claim_task(project, place, files, owner_to_write, request.branch)
    proposal = proposal.with_edits(edits).touching(place.path).saying(*notes)
    if existing and request.dropped:
        proposal = _narrowed(proposal, place, existing._replace(files=tuple(wanted)), request)
        wanted.difference_update(request.dropped)

    claim = _read_back(place, proposal.change.after, owner, wanted, request.branch)
    others = [other for other in live if other not in on_this_task]
    _require_no_collision(claim._replace(files=files), others, project)
    proposal = proposal.with_subject(f"Claim {place.address} for {claim.owner}")
    return proposal.saying(f"{claim.owner} holds {place}: {some(claim.files, len(claim.files))}")


def _reopened_if_done(proposal: Proposal, request: Request) -> Proposal:
    """A lead sends finished work back for correction by claiming it again."""
    project = proposal.change.before
    place = find_item(project, request.address, request.where)
    if place.is_group or place.task.mark != DONE:
        return proposal
    return with_task_open(proposal, place).rolled_up()


def _narrowed(proposal: Proposal, place: Item, claim: Claim, request: Request) -> Proposal:
    if unknown := [path for path in request.dropped if path not in claim.files]:
        raise Refused(f"{some(unknown)} is not in the claim", "see: continuity claims")
    if set(claim.files).issubset(request.dropped):
        advice = f"to give it up: continuity release {quote(place.address)}"
        raise Refused("a claim needs at least one file", advice)
    for path in request.dropped:
        while edits := drop_path(_editor(proposal, place), place.task.line, path):
            proposal = proposal.with_edits(edits)
    change = proposal.change
    dropped = claim._replace(files=request.dropped)
    if any(other.grants & dropped.grants for other in integration_claims(change)):
        note = f"what is dropped holds on {change.integration_branch} until this is merged there"
        return proposal.saying(note)
    return proposal


def _editor(proposal: Proposal, place: Item) -> Editor:
    return Editor(place.path, proposal.change.after.tree.read(place.path) or b"")


def _sound_claim_on(place: Item, project: Project) -> Claim | None:
    """A claim with a flaw locks nothing, so it counts as none."""
    claim = claim_on(place, project)
    if claim and not claim.flaw:
        return claim
    return None


def _is_on(claim: Claim, place: Item, project: Project) -> bool:
    """The task may have another position where the claim was read, so its title comes first."""
    if claim.path != place.path or claim.task.key != place.task.key:
        return False
    return claim.task.position == place.task.position or not _has_twin(place, project)


def _has_twin(place: Item, project: Project) -> bool:
    """The criterion that repeats a task in its slice's own file is none."""
    titles = [
        other.task.title
        for other in tree_items(project, paths={place.path})
        if other.slice_address == place.slice_address
    ]
    return titles.count(place.task.title) > 1


def _require_claimable(place: Item, project: Project, claimant: str) -> None:
    if place.is_group:
        raise Refused(
            f"{place} is a slice, and only its tasks can be claimed", "list them: continuity next"
        )
    above = [other for other in tree_items(project, place.address) if other.is_above(place)]
    for item in (*above, place):
        if item == place and is_second_pass(item.task, claimant):
            continue
        if item.task.mark == DONE:
            raise Refused(f"{item} is done", "only a lead reopens a task; see: continuity next")
        if item.task.mark == BLOCKED:
            raise Refused(f"{item} is blocked", "see: continuity next")


def _require_not_taken(
    place: Item, owner: str, existing: Claim | None, on_this_task: Sequence[Claim]
) -> None:
    """Only the owner's own claim, written in these files, may be on the task already."""
    for rival in on_this_task:
        is_written_here = existing is not None and existing.is_held_by(rival.owner)
        if not rival.is_held_by(owner) or not is_written_here:
            raise Refused(
                f"{place} is taken: {holding(rival)}",
                f"if {rival.owner} is gone: continuity recover {place.address}",
            )


def _require_right_to_widen(existing: Claim, request: Request, change: Change) -> None:
    if change.actor.role in (LEAD, WORKER):
        return  # A worker is refused by the rules, when the proposal is judged.
    adds_files = not set(request.files).issubset(existing.files)
    changes_branch = request.branch not in ("", existing.branch)
    if adds_files or changes_branch:
        problem = f"{holding(existing)}, and only a lead may widen a claim"
        raise Refused(problem, how_to_lead(change.config))


def _read_back(place: Item, project: Project, owner: str, files: set[str], branch: str) -> Claim:
    """The claim that was just written, which must say what was asked for."""
    claim = claim_on(place, project)
    if (
        claim
        and set(claim.files) == files
        and claim.is_held_by(owner)
        and branch in ("", claim.branch)
    ):
        return claim
    raise CannotCheck("a path or name here cannot be written into a claim and read back as it is")


def _require_no_collision(claim: Claim, others: Sequence[Claim], project: Project) -> None:
    for other in others:
        if claim.branch and claim.branch == other.branch and not other.is_held_by(claim.owner):
            raise Refused(
                f"the branch {claim.branch} is {other.owner}'s ({other.place})",
                "name another with --branch",
            )
    for other in near_to(claim, others, project.tree):
        for _, pattern in shared_patterns(other, claim, project.tree):
            raise Refused(f"{pattern} is taken: {holding(other)}", _way_to_share(claim, other))


def _way_to_share(claim: Claim, other: Claim) -> str:
    if other.task.tag.casefold() == claim.task.tag.casefold():
        return f"they have one tag, so merge the tasks: {claim.address} into {other.address}"
    return f"run them in turn: claim {claim.address} once {other.address} is done"
