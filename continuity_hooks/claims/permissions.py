"""Who may write which path. Each path gets at most one answer: frozen, else foreign, else outside."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from continuity_hooks.base.patterns import covers
from continuity_hooks.claims.additions import live_claims
from continuity_hooks.claims.frozen import frozen_paths
from continuity_hooks.claims.live import released_here
from continuity_hooks.core.model import LEAD, UNIDENTIFIED, WORKER, Change
from continuity_hooks.protocols.progress.model import Claim

FROZEN, FOREIGN, OUTSIDE = "frozen", "foreign", "outside"


class Denial(NamedTuple):
    kind: str
    path: str
    claims: tuple[Claim, ...]  # The claims that make it so.


@lru_cache(maxsize=1)  # Three rules ask about the same change in turn.
def denials(change: Change) -> tuple[Denial, ...]:
    paths = [
        path
        for path in change.paths
        if path not in change.exempt and not change.is_bookkeeping(path)
    ]
    live = tuple(live_claims(change)) if paths else ()
    if not change.guarded and not live:
        return ()
    judge = {LEAD: _for_lead, WORKER: _for_worker, UNIDENTIFIED: _for_unidentified}[
        change.actor.role
    ]
    return tuple(judge(change, paths, live))


def covering(claims: tuple[Claim, ...], path: str) -> tuple[Claim, ...]:
    return tuple(claim for claim in claims if any(covers(pattern, path) for pattern in claim.files))


def _for_lead(change: Change, paths: list[str], live: tuple[Claim, ...]) -> Iterator[Denial]:
    others = tuple(claim for claim in live if not claim.is_held_by(change.actor.name))
    for path in paths:
        if (holders := covering(others, path)) and path not in frozen_paths(change.config):
            yield Denial(FOREIGN, path, holders)


def _for_worker(change: Change, paths: list[str], live: tuple[Claim, ...]) -> Iterator[Denial]:
    # After a revocation, a claim under the same name for another branch is its successor's.
    mine = tuple(
        c
        for c in live
        if c.is_held_by(change.actor.name) and not (change.actor.revoked and c.ref and c.branch)
    )
    others = tuple(claim for claim in live if claim not in mine)

    def is_decided(claims: tuple[Claim, ...]) -> bool:
        return any(change.upstream and claim.ref in change.upstream.refs for claim in claims)

    for path in paths:
        own, holders = covering(mine, path), covering(others, path)
        if path in frozen_paths(change.config):
            yield Denial(FROZEN, path, ())
        elif holders and (not own or (is_decided(holders) and not is_decided(own))):
            yield Denial(FOREIGN, path, holders)
        elif not own and (live or change.actor.revoked):
            yield Denial(OUTSIDE, path, mine or others)


def _for_unidentified(
    change: Change, paths: list[str], live: tuple[Claim, ...]
) -> Iterator[Denial]:
    released = released_here(change)
    binding = tuple(claim for claim in live if claim not in released)
    frozen, is_guest = frozen_paths(change.config), change.config.unidentified == "guest"
    for path in paths:
        if path in frozen.always:
            yield Denial(FROZEN, path, ())
        elif is_guest:
            if (holders := covering(binding, path)) and path not in frozen:
                yield Denial(FOREIGN, path, holders)
        elif binding and path in frozen:
            yield Denial(FROZEN, path, binding)
        elif binding and not covering(live, path):
            yield Denial(OUTSIDE, path, binding)
