"""Who is at work, and what they may write."""

from continuity_hooks.claims.live import binding_claims, held_claims
from continuity_hooks.claims.write_rules import holding
from continuity_hooks.core.change import LEAD, WORKER, Change
from continuity_hooks.core.tasks import Claim


def identity_lines(change: Change) -> list[str]:
    actor = change.actor
    who = "unidentified"
    if actor.source:
        who = f"{actor.name or 'unnamed'}: a {actor.role}, by {actor.source}"
    return [who, *_rights(change)]


def _rights(change: Change) -> list[str]:
    if change.actor.role == LEAD:
        return ["may write: anything, with a warning for a file in another's claim"]
    if change.actor.role == WORKER:
        return _rights_of_a_worker(change)
    advice = "to be named: continuity whoami --set NAME, or set CONTINUITY_AGENT"
    return [*_rights_without_a_name(change), advice]


def _rights_of_a_worker(change: Change) -> list[str]:
    live = held_claims(change)
    own = [claim for claim in live if claim.is_held_by(change.actor.name)]
    if own:
        return ["may write: bookkeeping, and the claimed files that are not frozen", *_listed(own)]
    if change.actor.revoked:
        return ["may write: bookkeeping only, because the claim was revoked"]
    if live:
        reason = "other agents hold claims and this one holds none"
        return [f"may write: bookkeeping only, because {reason}"]
    return ["may write: any file that is not frozen, while no claim is live"]


def _rights_without_a_name(change: Change) -> list[str]:
    binding = binding_claims(change)
    if not binding:
        exception = " but what is always frozen" if change.config.frozen_always else ""
        return [f"may write: anything{exception}, while no claim is live"]
    if change.config.unidentified == "guest":
        return ["may write: any file outside these claims", *_listed(binding)]
    return ["may write: bookkeeping, and claimed files", *_listed(binding)]


def _listed(claims: list[Claim]) -> list[str]:
    return [f"  {holding(claim, most=len(claim.files))}" for claim in claims]
