"""The decision on who may write which path."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PatternIndex, covers_as_spelled, folded, path_set
from continuity_hooks.claims.additions import live_claims
from continuity_hooks.claims.frozen import frozen_paths, scripts_among
from continuity_hooks.claims.live import is_own, released_here
from continuity_hooks.core.change import LEAD, WORKER, Change
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.model import Tree
from continuity_hooks.core.tasks import Claim

IS_FROZEN, IS_FOREIGN, IS_OUTSIDE = "frozen", "foreign", "outside"
IS_TEST_SCRIPT = "test script"
IS_MANIFEST = "manifest"  # Frozen, but an agent that works alone gets only a warning.


class Denial(NamedTuple):
    """A path that the committer may not write, and why."""

    kind: str
    path: str
    claims: Sequence[Claim] = ()  # The claims that make it so.


@lru_cache(maxsize=1)  # Three rules ask about the same change in turn.
def denials(change: Change) -> tuple[Denial, ...]:
    """Returns a denial for each changed path that the committer may not write.

    A path gets one at most: frozen comes first, then another's claim, then outside any claim.
    """
    scripts = set()
    if is_kept_from_checks(change):
        scripts = scripts_among(change.paths, change.before, change.config)
    others = [path for path in change.paths if path not in scripts]
    of_scripts = [Denial(IS_TEST_SCRIPT, path) for path in sorted(scripts)]
    return (*of_scripts, *_by_role(change, others))


def is_kept_from_checks(change: Change) -> bool:
    """Tells whether the committer needs a waiver to change what checks its work.

    An agent with no name does not while it adopts the hooks.
    """
    actor = change.actor
    return actor.role == WORKER or (actor.is_nameless_agent and change.is_after_adoption)


def is_closed_to_nameless(claim: Claim, change: Change) -> bool:
    """Tells whether a claim cannot be meant for an agent with no name on this branch."""
    return change.config.unidentified == "guest" or claim.branch not in ("", change.branch)


def _by_role(change: Change, changed: list[str]) -> tuple[Denial, ...]:
    paths = [path for path in changed if not _is_free_for_all(path, change)]
    if not paths:
        return ()
    _require_readable_claims(change)
    live = live_claims(change)
    if not change.diff.is_guarded and not live:
        return ()
    if change.actor.role == LEAD:
        return tuple(_for_lead(change, paths, live))
    if change.actor.role == WORKER:
        return tuple(_for_worker(change, paths, live))
    if change.actor.is_nameless_agent:
        return tuple(_for_nameless_agent(change, paths, live))
    if change.config.unidentified == "guest":
        return tuple(_for_guest(change, paths, live))
    return tuple(_for_unidentified(change, paths, live))


def covering(claims: Iterable[Claim], path: str, tree: Tree) -> list[Claim]:
    """Returns the claims that cover a path, in any spelling that is the same file in this clone."""
    return [
        claim
        for claim in claims
        if any(covers_as_spelled(pattern, path, tree.folded) for pattern in claim.files)
    ]


class _Holders:
    """An index of claims by pattern, which answers `covering` quickly for many paths."""

    def __init__(self, claims: list[Claim], change: Change) -> None:
        self._claims = claims
        self._fold = change.before.tree.folded
        self._index = PatternIndex(
            (folded(pattern), (at, pattern))
            for at, claim in enumerate(claims)
            for pattern in claim.files
        )

    def of(self, path: str) -> list[Claim]:
        near = self._index.covering(folded(path))
        places = {at for at, pattern in near if covers_as_spelled(pattern, path, self._fold)}
        return [self._claims[at] for at in sorted(places)]


def _is_free_for_all(path: str, change: Change) -> bool:
    if path in change.standing.exempt or change.is_bookkeeping(path):
        return True
    return path in path_set(change.config.shared) and path not in frozen_paths(change.config)


def _require_readable_claims(change: Change) -> None:
    """Raises `CannotCheck` if a claim is unreadable, since it may cover any path.

    A lead is let through, and so is an ignored branch.
    """
    branch = change.standing.branch
    if not branch.claims or not branch.claims.problems:
        return
    if change.actor.role != LEAD and not branch.is_ignored:
        from continuity_hooks.core.branch_claims import unreadable

        raise unreadable(branch.claims.problems[0])


def _for_lead(change: Change, paths: list[str], live: list[Claim]) -> Iterator[Denial]:
    others = _Holders([claim for claim in live if not claim.is_held_by(change.actor.name)], change)
    for path in paths:
        holders = others.of(path)
        if holders and path not in frozen_paths(change.config):
            yield Denial(IS_FOREIGN, path, holders)


def _for_worker(change: Change, paths: list[str], live: list[Claim]) -> Iterator[Denial]:
    mine = [claim for claim in live if _is_the_workers(claim, change)]
    others = [claim for claim in live if not _is_the_workers(claim, change)]
    is_bound = (live or change.actor.revoked) and not change.standing.branch.is_ignored
    among_mine = _Holders(mine, change)
    among_others = _Holders(others, change)
    for path in paths:
        own = among_mine.of(path)
        holders = _unfinished(among_others.of(path), change)
        if path in frozen_paths(change.config):
            yield Denial(IS_FROZEN, path)
        elif holders and _outrank(holders, own, change):
            yield Denial(IS_FOREIGN, path, holders)
        elif not own and is_bound:
            yield Denial(IS_OUTSIDE, path, mine or others)


def _unfinished(claims: list[Claim], change: Change) -> list[Claim]:
    """Returns the claims whose task is not done on this branch.

    One that is done here is the work that this branch is stacked on.
    """
    if not claims:
        return claims

    from continuity_hooks.tasks.claimed import still_locks  # A passing commit needs none.

    return [claim for claim in claims if still_locks(claim, change.before)]


def _is_the_workers(claim: Claim, change: Change) -> bool:
    # After a revocation, a claim under the same name for another branch is its successor's.
    if change.actor.revoked and claim.ref and claim.branch:
        return False
    return is_own(claim, change)


def _outrank(holders: list[Claim], own: list[Claim], change: Change) -> bool:
    """Tells whether others' claims on a path beat the worker's own.

    They do if it has none, or if theirs are on the integration branch and its own are not.
    """
    if not own:
        return True
    if change.upstream is None:
        return False
    decided = set(change.upstream.refs)
    is_theirs_decided = any(claim.ref in decided for claim in holders)
    is_ours_decided = any(claim.ref in decided for claim in own)
    return is_theirs_decided and not is_ours_decided


def _for_guest(change: Change, paths: list[str], live: list[Claim]) -> Iterator[Denial]:
    binding = _Holders(_binding(change, live), change)
    frozen = frozen_paths(change.config)
    for path in paths:
        holders = binding.of(path)
        if path in frozen.always or (change.is_by_a_guest and path == CONFIG_PATH):
            yield Denial(IS_FROZEN, path)
        elif holders and path not in frozen:
            yield Denial(IS_FOREIGN, path, holders)


def _for_nameless_agent(change: Change, paths: list[str], live: list[Claim]) -> Iterator[Denial]:
    """Yields the denials for an agent with no name, which may write what nobody has claimed.

    A claim that names no branch may be its own, as the protocol's subagents have no names. So
    such a claim opens its files to the agent, and closes all others.
    """
    binding = _binding(change, live)
    closed = _Holders([claim for claim in binding if is_closed_to_nameless(claim, change)], change)
    usable = [claim for claim in live if not is_closed_to_nameless(claim, change)]
    among_usable = _Holders(usable, change)
    confining = [claim for claim in usable if not claim.branch and claim in binding]
    for path in paths:
        if path in frozen_paths(change.config):
            yield from _frozen_for_nameless(change, path, binding)
        elif holders := closed.of(path):
            yield Denial(IS_FOREIGN, path, holders)
        elif confining and not among_usable.of(path):
            yield Denial(IS_OUTSIDE, path, confining)


def _frozen_for_nameless(change: Change, path: str, binding: list[Claim]) -> Iterator[Denial]:
    frozen = frozen_paths(change.config)
    is_soft = frozen.is_only_a_manifest(path) and not change.config.has_pull_requests
    if path in frozen.always or (is_kept_from_checks(change) and not is_soft):
        yield Denial(IS_FROZEN, path)
    elif binding:
        yield Denial(IS_FROZEN, path, binding)
    elif is_soft:
        yield Denial(IS_MANIFEST, path)


def _for_unidentified(change: Change, paths: list[str], live: list[Claim]) -> Iterator[Denial]:
    """Yields the denials for someone with no name, who may write in anyone's claim."""
    binding = _binding(change, live)
    holders = _Holders(live, change)
    frozen = frozen_paths(change.config)
    for path in paths:
        if path in frozen.always:
            yield Denial(IS_FROZEN, path)
        elif binding and path in frozen:
            yield Denial(IS_FROZEN, path, binding)
        elif binding and not holders.of(path):
            yield Denial(IS_OUTSIDE, path, binding)


def _binding(change: Change, live: list[Claim]) -> list[Claim]:
    released = released_here(change)
    return [claim for claim in live if claim not in released]
