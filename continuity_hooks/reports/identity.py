"""Who is at work, and what they may write."""

from continuity_hooks.claims.live import binding_claims, held_claims
from continuity_hooks.claims.write_rules import holding
from continuity_hooks.core.change import LEAD, WORKER, Change
from continuity_hooks.core.tasks import Claim


def identity_lines(change: Change) -> list[str]:
    actor = change.actor
    who = (
        f"{actor.name or 'unnamed'}: a {actor.role}, by {actor.source}"
        if actor.source
        else "unidentified"
    )
    return [who, *_rights(change)]


def _rights(change: Change) -> list[str]:
    actor, live = change.actor, held_claims(change)
    if actor.role == LEAD:
        return ["may write: anything, with a warning for a file in another's claim"]
    if actor.role == WORKER:
        if mine := [claim for claim in live if claim.is_held_by(actor.name)]:
            return [
                "may write: bookkeeping, and the claimed files that are not frozen",
                *_listed(mine),
            ]
        if actor.revoked or live:
            reason = (
                "the claim was revoked"
                if actor.revoked
                else "other agents hold claims and this one holds none"
            )
            return [f"may write: bookkeeping only, because {reason}"]
        return ["may write: any file that is not frozen, while no claim is live"]
    advice = "to be named: continuity whoami --set NAME, or set CONTINUITY_AGENT"
    binding = binding_claims(change)
    if not binding:
        exception = " but what is always frozen" if change.config.frozen_always else ""
        return [f"may write: anything{exception}, while no claim is live", advice]
    scope = (
        "any file outside these claims"
        if change.config.unidentified == "guest"
        else "bookkeeping, and claimed files"
    )
    return [f"may write: {scope}", *_listed(binding), advice]


def _listed(claims: list[Claim]) -> list[str]:
    return [f"  {holding(claim, most=len(claim.files))}" for claim in claims]
