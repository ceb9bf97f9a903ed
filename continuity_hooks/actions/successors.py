"""`task same`: a lead says which task of a new plan each old one has become."""

from collections.abc import Iterable, Sequence

from continuity_hooks.actions.proposal import Proposal, require_lead
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import count, shorten
from continuity_hooks.claims.lost_tasks import needs_of
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.successors import SUCCESSORS, render_successor, successor_path


def settle(repo: Repository, proposal: Proposal, pairs: Sequence[tuple[str, str]]) -> Proposal:
    """Proposes a successor for each old task. A pair is its old address and its new one."""
    change = proposal.change
    if change.actor.is_supervised:
        require_lead(change, "say that two tasks are the same")
    now = change.before.load(Outline)
    earlier = [change.before.with_tree(repo.tree(repo.head))]
    if change.upstream:  # The new plan may be committed already.
        earlier.append(change.upstream.tip)
    needed = [need.anchor for need in needs_of(change)]
    strays = [anchor for anchor in needed if not now.follow(anchor)]
    for old_address, new_address in pairs:
        new = now.find(new_address)
        anchors = _anchors_meant(old_address, strays, earlier, now)
        proposal = proposal.taking_whole(new.path)
        if anchors:
            proposal = with_successor(proposal, anchors, new)
            proposal = proposal.saying(f'"{shorten(anchors[0].title, 60)}" is now {new}')
        else:
            proposal = _settled_again(proposal, old_address, new, needed)
    proposal = proposal.touching(*change.before.tree.files(SUCCESSORS))
    return proposal.with_subject(f"Plan anew, and keep {count(len(pairs), 'task')}").rolled_up()


def with_successor(proposal: Proposal, anchors: Iterable[Anchor], item: Item) -> Proposal:
    """Returns the proposal with `item` on record as the task that each anchor names."""
    new = proposal.change.after.load(Outline).anchor_of(item)
    return proposal.with_files({successor_path(old): render_successor(old, new) for old in anchors})


def _anchors_meant(
    address: str, strays: Sequence[Anchor], earlier: Sequence[Project], now: Outline
) -> list[Anchor]:
    """Returns the anchors of the task that had an address, and that is not found for sure now."""
    for outline in (project.load(Outline) for project in earlier):
        try:
            old = outline.find(address)
        except CannotCheck:
            continue
        anchors = [anchor for anchor in strays if outline.follow_claim(anchor) == old]
        if anchors or not now.follow(outline.anchor_of(old)):
            return [outline.anchor_of(old), *anchors]
    return [anchor for anchor in strays if anchor.address.casefold() == address.casefold()]


def _settled_again(
    proposal: Proposal, old_address: str, new: Item, needed: Sequence[Anchor]
) -> Proposal:
    """Lets a run with `--commit` commit what an earlier run wrote. Refuses any other pair."""
    project = proposal.change.before
    if not any(project.load(Outline).follow(anchor) == new for anchor in needed):
        raise CannotCheck(
            f"no task that was at {old_address} is missing from the plan",
            "the old address comes first, as in: continuity task same OLD=NEW",
        )
    return proposal.saying(f"{new} is settled already")
