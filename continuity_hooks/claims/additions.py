"""What a change adds to the claims, and whether its author may add it."""

from typing import NamedTuple

from continuity_hooks.base.patterns import within
from continuity_hooks.claims.live import (
    claims_before,
    claims_in,
    held_claims,
    integration_claims,
    tasks_like,
)
from continuity_hooks.core.model import WORKER, Change
from continuity_hooks.protocols.progress.model import OPEN, Claim, parse_tasks


class Gain(NamedTuple):
    claim: Claim  # With the new paths only.
    objection: str  # Empty if the gain is allowed.


def gains(change: Change) -> list[Gain]:
    known = [*claims_before(change), *integration_claims(change)]
    found = []
    for claim in claims_in(change.after):
        had = [pattern for old in known if old.is_held_by(claim.owner) for pattern in old.files]
        new = tuple(
            path
            for path in claim.files
            if path not in had and not any(within(path, p) for p in had)
        )
        if new:
            gained = claim._replace(files=new)
            found.append(
                Gain(gained, _objection(gained, change) if change.actor.role == WORKER else "")
            )
    return found


def live_claims(change: Change) -> list[Claim]:
    """Those before the change, and those that it may add. One that it releases still counts."""
    return [*held_claims(change), *(gain.claim for gain in gains(change) if not gain.objection)]


def _objection(claim: Claim, change: Change) -> str:
    if not claim.is_held_by(change.actor.name):
        return f"a worker claims only for itself, with `owner: {change.actor.name}`"
    if not _was_open(claim, change):
        return "only a lead may widen a claim or take one over"
    if change.upstream and any(
        task.mark != OPEN for task in tasks_like(claim, change.upstream.tip)
    ):
        return f"the task is not free on {change.upstream.ref}"
    for pattern in claim.files:
        if "*" in pattern or pattern.endswith("/") or change.after.tree.is_folder(pattern):
            return "a worker claims single files; only a lead may grant a wildcard or a folder"
    others = [other for other in held_claims(change) if not other.is_held_by(claim.owner)]
    if claim.branch and any(other.branch == claim.branch for other in others):
        return f"the branch {claim.branch} is another agent's"
    return ""


def _was_open(claim: Claim, change: Change) -> bool:
    if same_title := tasks_like(claim, change.before):
        return all(task.mark == OPEN for task in same_title)
    # Reworded as it was claimed: the open task that stood in its place is gone.
    before, after = (
        side.tree.parse(claim.path, parse_tasks) or () for side in (change.before, change.after)
    )
    remaining = {(task.slice, task.title) for task in after}
    return any(
        (task.slice, task.position, task.mark) == (claim.task.slice, claim.task.position, OPEN)
        and (task.slice, task.title) not in remaining
        for task in before
    )
