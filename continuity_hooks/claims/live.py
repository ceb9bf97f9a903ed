"""Which claims bind a change. Off the integration branch, that branch has the last word."""

from collections.abc import Iterable
from typing import TypeVar

from continuity_hooks.core.model import Change, Project, Twin, Upstream
from continuity_hooks.protocols.progress.model import Claim, Task, parse_tasks
from continuity_hooks.protocols.progress.tree import load_progress

T = TypeVar("T")
Grant = tuple[str, str]  # An owner, in lower case, and a pattern.


def claims_in(project: Project) -> list[Claim]:
    return project.load(load_progress).claims


def grants_of(claims: Iterable[Claim]) -> set[Grant]:
    """Claims are compared as owner and path, so that rewording or moving a task hides nothing."""
    return {grant for claim in claims for grant in claim.grants}


def claims_before(change: Change) -> list[Claim]:
    """In a file that a merge left in conflict: the claims that the two sides together meant to keep."""
    claims = claims_in(change.before)
    if change.merge is None:
        return claims
    conflicted = change.merge.conflicted
    base, sides = (
        claims_in(change.merge.base),
        [claims_in(parent) for parent in change.merge.parents],
    )
    versions = _three_way(*({claim.task.fingerprint for claim in side} for side in (base, *sides)))
    grants = _three_way(*map(grants_of, (base, *sides)))
    merged = {
        claim.task.fingerprint: narrowed(claim, claim.grants & grants)
        for side in sides
        for claim in side
        if claim.path in conflicted and claim.task.fingerprint in versions and claim.grants & grants
    }
    return [*(claim for claim in claims if claim.path not in conflicted), *merged.values()]


def _three_way(base: set[T], *sides: set[T]) -> set[T]:
    """What every side kept, and what any side added."""
    return set.intersection(*sides) | (set.union(*sides) - base)


def narrowed(claim: Claim, grants: set[Grant]) -> Claim:
    return claim._replace(
        files=tuple(path for path in claim.files if (claim.owner.casefold(), path) in grants)
    )


def revoked_grants(upstream: Upstream | None) -> frozenset[Grant]:
    """What this branch's files may still show, although the integration branch has ended it."""
    if upstream is None:
        return frozenset()
    return frozenset(grants_of(claims_in(upstream.fork)) - grants_of(_claims_of(upstream)))


def integration_claims(change: Change) -> list[Claim]:
    return _claims_of(change.upstream) if change.upstream else []


def _claims_of(upstream: Upstream) -> list[Claim]:
    """If the branch and its own upstream have diverged, what either has made or ended since counts."""
    sides: list[Upstream | Twin] = [upstream, *filter(None, [upstream.diverged])]
    claims = [claim._replace(ref=side.ref) for side in sides for claim in claims_in(side.tip)]
    if upstream.diverged is None:
        return claims
    live = _three_way(
        *(
            grants_of(claims_in(p))
            for p in (upstream.diverged.fork, upstream.tip, upstream.diverged.tip)
        )
    )
    unseen = live - grants_of(claims_in(upstream.tip))
    kept = (
        (claim, claim.grants & (live if claim.ref == upstream.ref else unseen)) for claim in claims
    )
    return [narrowed(claim, grants) for claim, grants in kept if grants]


def held_claims(change: Change) -> list[Claim]:
    """The claims that are live before the change."""
    here = [claim._replace(ref=change.branch or "HEAD") for claim in claims_before(change)]
    if change.upstream is None:
        return here
    decided = integration_claims(change)
    known = grants_of(decided) | grants_of(claims_in(change.upstream.fork))
    return [
        *decided,
        *(narrowed(claim, claim.grants - known) for claim in here if claim.grants - known),
    ]


def binding_claims(change: Change) -> list[Claim]:
    """The held claims, without those that this branch has given up."""
    released = released_here(change)
    return [claim for claim in held_claims(change) if claim not in released]


def released_here(change: Change) -> list[Claim]:
    """Claims that the integration branch still has, and this branch has given up."""
    if change.upstream is None:
        return []
    at_fork, kept = grants_of(claims_in(change.upstream.fork)), grants_of(claims_before(change))
    return [
        claim
        for claim in integration_claims(change)
        if claim.grants & at_fork and not claim.grants & kept
    ]


def is_same_task(first: Claim, second: Claim) -> bool:
    places = [(claim.path, claim.task.slice, claim.task.title) for claim in (first, second)]
    return first.is_held_by(second.owner) and places[0] == places[1]


def tasks_like(claim: Claim, project: Project) -> list[Task]:
    """The task that a claim is on, in another state of its file. Tasks with one title go by position."""
    tasks = project.tree.parse(claim.path, parse_tasks) or ()
    titled = [
        task for task in tasks if (task.slice, task.title) == (claim.task.slice, claim.task.title)
    ]
    return [task for task in titled if task.position == claim.task.position] or titled
