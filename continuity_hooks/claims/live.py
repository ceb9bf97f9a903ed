"""Which claims bind a change. Off the integration branch, that branch has the last word."""

from collections.abc import Iterable

from continuity_hooks.base.light_typing import TypeVar
from continuity_hooks.core.change import Branch, Change, Diff, Merge, Upstream
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, Grant
from continuity_hooks.tasks.sources import claims_in

T = TypeVar("T")


def grants_of(claims: Iterable[Claim]) -> set[Grant]:
    """Claims are compared as owner and path, so that rewording or moving a task hides nothing."""
    return {grant for claim in claims for grant in claim.grants}


def grants_in(project: Project) -> set[Grant]:
    return grants_of(claims_in(project))


def narrowed(claim: Claim, grants: set[Grant]) -> Claim:
    owner = claim.owner.casefold()
    return claim._replace(files=tuple(path for path in claim.files if (owner, path) in grants))


def only_with(claims: Iterable[Claim], grants: set[Grant]) -> list[Claim]:
    """The claims, narrowed to some grants. One that is left with none is dropped."""
    return [narrowed(claim, grants) for claim in claims if claim.grants & grants]


def without(claims: Iterable[Claim], grants: set[Grant] | frozenset[Grant]) -> list[Claim]:
    """The claims, less some grants. One that is left with none is dropped."""
    return [narrowed(claim, claim.grants - grants) for claim in claims if claim.grants - grants]


def is_same_task(first: Claim, second: Claim) -> bool:
    return first.is_held_by(second.owner) and first.task_id == second.task_id


class ClaimLookup:
    """Finds a claim again in another state, without a pass over all of them."""

    def __init__(self, claims: list[Claim]) -> None:
        self.claims = claims
        self._by_task: dict[object, list[Claim]] = {}
        self._by_grant: dict[Grant, list[Claim]] = {}
        for claim in claims:
            self._by_task.setdefault((claim.owner.casefold(), claim.task_id), []).append(claim)
            for grant in claim.grants:
                self._by_grant.setdefault(grant, []).append(claim)

    def on_task_of(self, claim: Claim) -> list[Claim]:
        """Those for which `is_same_task` holds."""
        return self._by_task.get((claim.owner.casefold(), claim.task_id), [])

    def sharing_a_grant_with(self, claim: Claim) -> list[Claim]:
        return [other for grant in claim.grants for other in self._by_grant.get(grant, [])]


def held_claims(change: Change) -> list[Claim]:
    """The claims that are live before the change."""
    return claims_held_on(change.standing.branch, change.diff)


def claims_held_on(branch: Branch, diff: Diff) -> list[Claim]:
    """The same, for a change whose author is not known yet."""
    if branch.is_ignored:
        return []
    claims = [claim._replace(ref=branch.name or "HEAD") for claim in claims_before(diff)]
    if branch.upstream:
        decided = _claims_of(branch.upstream)
        known = grants_of(decided) | grants_in(branch.upstream.fork)
        added = _unless_handed_over(without(claims, known), decided, branch.name)
        claims = [*decided, *_unless_ended(added, branch.upstream, decided)]
    if branch.claims:
        claims += branch.claims.binding
    return claims


def _unless_handed_over(added: list[Claim], decided: list[Claim], branch: str) -> list[Claim]:
    """A successor's branch may still show the claim under the name of the agent before it."""
    if not added or not branch:
        return added
    for_this_branch = {claim.task_id: claim.owner for claim in decided if claim.branch == branch}
    kept = []
    for claim in added:
        if claim.is_held_by(for_this_branch.get(claim.task_id, claim.owner)):
            kept.append(claim)
    return kept


def _unless_ended(added: list[Claim], upstream: Upstream, decided: list[Claim]) -> list[Claim]:
    """What a branch added to a claim goes when the integration branch ends that claim."""
    if not added:
        return []
    live = ClaimLookup(decided)
    ended = []
    for old in claims_in(upstream.fork):
        if not live.on_task_of(old) and not live.sharing_a_grant_with(old):
            ended.append(old)
    among_ended = ClaimLookup(ended)
    return [claim for claim in added if not among_ended.on_task_of(claim)]


def visible_claims(change: Change) -> list[Claim]:
    """The live claims, also on a branch that they do not bind."""
    return claims_held_on(change.standing.branch._replace(is_ignored=False), change.diff)


def unreadable_claims(change: Change) -> tuple[str, ...]:
    """Each file on the claims branch that cannot be read, with its path and the cause."""
    claims = change.standing.branch.claims
    return claims.problems if claims else ()


def is_own(claim: Claim, change: Change) -> bool:
    """On the claims branch, two agents may share a name, so the branch must fit too."""
    if claim.file and claim.branch and change.branch not in ("", claim.branch):
        return False
    return claim.is_held_by(change.actor.name)


def binding_claims(change: Change) -> list[Claim]:
    """The held claims, without those that this branch has given up."""
    released = released_here(change)
    return [claim for claim in held_claims(change) if claim not in released]


def released_here(change: Change) -> list[Claim]:
    """Claims that the integration branch still has, and this branch has given up."""
    if change.upstream is None:
        return []
    at_fork = grants_in(change.upstream.fork)
    kept = grants_of(claims_before(change.diff))
    inherited = [claim for claim in integration_claims(change) if claim.grants & at_fork]
    return [claim for claim in inherited if not claim.grants & kept]


def known_claims(change: Change) -> list[Claim]:
    """Those that the change finds in its own files, or on the integration branch."""
    return [*claims_before(change.diff), *integration_claims(change)]


def claims_before(diff: Diff) -> list[Claim]:
    claims = claims_in(diff.before)
    if diff.merge is None:
        return claims
    settled = [claim for claim in claims if claim.path not in diff.merge.conflicted]
    return [*settled, *_claims_in_conflict(diff.merge)]


def integration_claims(change: Change) -> list[Claim]:
    if change.upstream is None:
        return []
    return _claims_of(change.upstream)


def revoked_grants(upstream: Upstream | None) -> frozenset[Grant]:
    """What this branch's files may still show, although the integration branch has ended it."""
    if upstream is None:
        return frozenset()
    return frozenset(grants_in(upstream.fork) - grants_of(_claims_of(upstream)))


def _claims_of(upstream: Upstream) -> list[Claim]:
    claims = [claim._replace(ref=upstream.ref) for claim in claims_in(upstream.tip)]
    older = upstream.diverged
    if older is None:
        return claims
    # The branch and its own upstream have parted. What either has made or ended since counts.
    live = _three_way(grants_in(older.fork), grants_in(upstream.tip), grants_in(older.tip))
    unseen = live - grants_in(upstream.tip)
    others = [claim._replace(ref=older.ref) for claim in claims_in(older.tip)]
    return [*only_with(claims, live), *only_with(others, unseen)]


def _claims_in_conflict(merge: Merge) -> list[Claim]:
    """In the files that a merge left in conflict: what the sides together meant to keep."""
    states = (merge.base, *merge.parents)
    versions = _three_way(*map(_task_versions, states))
    grants = _three_way(*map(grants_in, states))
    merged = {}
    for parent in merge.parents:
        for claim in only_with(claims_in(parent), grants):
            if claim.path in merge.conflicted and claim.task.fingerprint in versions:
                merged[claim.task.fingerprint] = claim
    return list(merged.values())


def _task_versions(project: Project) -> set[str]:
    return {claim.task.fingerprint for claim in claims_in(project)}


def _three_way(base: set[T], *sides: set[T]) -> set[T]:
    """What every side kept, and what any side added."""
    return set.intersection(*sides) | (set.union(*sides) - base)
