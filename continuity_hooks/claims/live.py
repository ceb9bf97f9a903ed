"""The claims that bind a change. Where branches disagree, the integration branch decides."""

from collections.abc import Iterable

from continuity_hooks.base.light_typing import TYPE_CHECKING, TypeVar
from continuity_hooks.core.change import Branch, Change, Diff, Merge, Upstream
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, Grant
from continuity_hooks.tasks.sources import claims_in

if TYPE_CHECKING:
    from continuity_hooks.core.branch_claims import Unreadable

T = TypeVar("T")


def grants_of(claims: Iterable[Claim]) -> set[Grant]:
    """Returns the claims' grants: each pair of an owner and a path pattern.

    Claims are compared by their grants, so that rewording or moving a task hides nothing.
    """
    return {grant for claim in claims for grant in claim.grants}


def grants_in(project: Project) -> set[Grant]:
    return grants_of(claims_in(project))


def narrowed(claim: Claim, grants: set[Grant]) -> Claim:
    """Returns the claim with only the paths that are among `grants`."""
    owner = claim.owner.casefold()
    return claim._replace(files=tuple(path for path in claim.files if (owner, path) in grants))


def only_with(claims: Iterable[Claim], grants: set[Grant]) -> list[Claim]:
    """Returns the claims narrowed to `grants`. A claim left with no path is dropped."""
    return [narrowed(claim, grants) for claim in claims if claim.grants & grants]


def without(claims: Iterable[Claim], grants: set[Grant] | frozenset[Grant]) -> list[Claim]:
    """Returns the claims with `grants` removed. A claim left with no path is dropped."""
    return [narrowed(claim, claim.grants - grants) for claim in claims if claim.grants - grants]


def is_same_task(first: Claim, second: Claim) -> bool:
    """Tells whether two claims have the same owner and the same task."""
    return first.is_held_by(second.owner) and first.task_id == second.task_id


class ClaimLookup:
    """An index of claims by task and by grant, for finding a claim again in another state."""

    def __init__(self, claims: list[Claim]) -> None:
        self.claims = claims
        self._by_task: dict[object, list[Claim]] = {}
        self._by_grant: dict[Grant, list[Claim]] = {}
        for claim in claims:
            self._by_task.setdefault((claim.owner.casefold(), claim.task_id), []).append(claim)
            for grant in claim.grants:
                self._by_grant.setdefault(grant, []).append(claim)

    def on_task_of(self, claim: Claim) -> list[Claim]:
        """Returns the claims that have the same owner and task as `claim`."""
        return self._by_task.get((claim.owner.casefold(), claim.task_id), [])

    def sharing_a_grant_with(self, claim: Claim) -> list[Claim]:
        return [other for grant in claim.grants for other in self._by_grant.get(grant, [])]


def held_claims(change: Change) -> list[Claim]:
    """Returns the claims that are live before the change."""
    return claims_held_on(change.standing.branch, change.diff)


def claims_held_on(branch: Branch, diff: Diff) -> list[Claim]:
    """Returns the claims that are live before a diff on a branch.

    Unlike `held_claims`, it can be called before the committer is known.
    """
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
    """Returns the added claims, except those now held by someone else for this branch.

    A successor's branch may still show the claim under the name of the agent before it.
    """
    if not added or not branch:
        return added
    for_this_branch = {claim.task_id: claim.owner for claim in decided if claim.branch == branch}
    kept = []
    for claim in added:
        if claim.is_held_by(for_this_branch.get(claim.task_id, claim.owner)):
            kept.append(claim)
    return kept


def _unless_ended(added: list[Claim], upstream: Upstream, decided: list[Claim]) -> list[Claim]:
    """Returns a branch's additions, except to claims that the integration branch has ended."""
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
    """Returns the live claims, even on an ignored branch, which they do not bind."""
    return claims_held_on(change.standing.branch._replace(is_ignored=False), change.diff)


def unreadable_claims(change: Change) -> "tuple[Unreadable, ...]":
    """Returns the path and the cause for each unreadable file on the claims branch."""
    claims = change.standing.branch.claims
    return claims.problems if claims else ()


def require_readable_claims(change: Change) -> None:
    """Raises `CannotCheck` if a claim is unreadable, since it may hold any task or branch."""
    if problems := unreadable_claims(change):
        from continuity_hooks.core.branch_claims import unreadable

        raise unreadable(problems[0])


def is_own(claim: Claim, change: Change) -> bool:
    """Tells whether the committer holds the claim."""
    return claim.is_held_on(change.branch, change.actor.name)


def binding_claims(change: Change) -> list[Claim]:
    """Returns the held claims, except those that this branch has released."""
    released = released_here(change)
    return [claim for claim in held_claims(change) if claim not in released]


def released_here(change: Change) -> list[Claim]:
    """Returns the claims that this branch has released and the integration branch still has."""
    if change.upstream is None:
        return []
    at_fork = grants_in(change.upstream.fork)
    kept = grants_of(claims_before(change.diff))
    inherited = [claim for claim in integration_claims(change) if claim.grants & at_fork]
    return [claim for claim in inherited if not claim.grants & kept]


def known_claims(change: Change) -> list[Claim]:
    """Returns the claims in the files before the change, and on the integration branch."""
    return [*claims_before(change.diff), *integration_claims(change)]


def claims_before(diff: Diff) -> list[Claim]:
    """Returns the claims in the files before a diff.

    In a file that a merge left in conflict, they are worked out from the merge's sides.
    """
    claims = claims_in(diff.before)
    if diff.merge is None:
        return claims
    settled = [claim for claim in claims if claim.path not in diff.merge.conflicted]
    return [*settled, *_claims_in_conflict(diff.merge)]


def integration_claims(change: Change) -> list[Claim]:
    """Returns the integration branch's claims, as seen from another branch."""
    if change.upstream is None:
        return []
    return _claims_of(change.upstream)


def revoked_grants(upstream: Upstream | None) -> frozenset[Grant]:
    """Returns the grants that the integration branch has ended since this branch forked.

    This branch's files may still show them.
    """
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
    """Returns the claims in a merge's conflicted files, by a three-way merge of its sides."""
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
    """Returns the members that every side kept, and those that any side added."""
    return set.intersection(*sides) | (set.union(*sides) - base)
