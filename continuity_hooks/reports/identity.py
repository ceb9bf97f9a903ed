"""Who is at work, and what they may write."""

from continuity_hooks.claims.live import binding_claims, held_claims, is_own, unreadable_claims
from continuity_hooks.claims.permissions import is_closed_to_nameless
from continuity_hooks.claims.write_rules import holding
from continuity_hooks.core.change import LEAD, WORKER, Change
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.tasks import Claim
from continuity_hooks.tasks.outline import located


def identity_lines(change: Change) -> list[str]:
    """Returns the lines that say who is at work, and what they may write."""
    actor = change.actor
    who = "unidentified"
    if actor.source:
        who = f"{actor.name or 'unnamed'}: a {actor.role}, by {actor.source}"
    elif change.is_by_a_guest:
        who = "unidentified: a guest"
    elif actor.is_nameless_agent:
        who = "unidentified: an agent with no name"
    problems = [f"unreadable: {problem}" for problem in unreadable_claims(change)]
    return [who, *_rights(change), *problems, *_how_to_be_named(change)]


def _rights(change: Change) -> list[str]:
    is_ignored = change.standing.branch.is_ignored
    if change.actor.role == LEAD:
        warning = "" if is_ignored else ", with a warning for a file in another's claim"
        return [f"may write: anything{warning}"]
    if is_ignored:
        return [f"may write: {_when_unbound(change)}, since claims do not bind {change.branch}"]
    if unreadable_claims(change):
        lines = ["may write: bookkeeping only, while a claim cannot be read"]
    elif change.actor.role == WORKER:
        lines = _rights_of_a_worker(change)
    elif change.actor.is_nameless_agent:
        lines = _rights_of_a_nameless_agent(change)
    else:
        lines = _rights_without_a_name(change)
    if shared := change.config.shared:
        lines.append(f"may also write what is shared, unless it is frozen: {', '.join(shared)}")
    return lines


def _when_unbound(change: Change) -> str:
    """Returns, in words, what someone other than a lead may write where no claim binds."""
    if change.actor.is_supervised:
        return "any file that is not frozen"
    exceptions = []
    if change.is_by_a_guest:
        exceptions.append(CONFIG_PATH)
    if change.config.frozen_always:
        exceptions.append("what is always frozen")
    return f"anything but {' and '.join(exceptions)}" if exceptions else "anything"


def _rights_of_a_worker(change: Change) -> list[str]:
    live = held_claims(change)
    if own := [claim for claim in live if is_own(claim, change)]:
        lines = ["may write: bookkeeping, and the claimed files that are not frozen"]
        lines += _listed(own, change)
        if change.config.self_service:
            lines.append("to add a free file: continuity claim --files PATH")
        return lines
    if change.actor.revoked:
        return ["may write: bookkeeping only, because the claim was revoked"]
    if live:
        reason = "other agents hold claims and this one holds none"
        return [f"may write: bookkeeping only, because {reason}"]
    return [f"may write: {_when_unbound(change)}, while no claim is live"]


def _rights_of_a_nameless_agent(change: Change) -> list[str]:
    binding = binding_claims(change)
    usable = [claim for claim in binding if not is_closed_to_nameless(claim, change)]
    if any(not claim.branch for claim in usable):
        return ["may write: bookkeeping, and claimed files", *_listed(usable, change)]
    if closed := [claim for claim in binding if claim not in usable]:
        rights = f"may write: {_when_unbound(change)}, outside these claims"
        return [rights, *_listed(closed, change)]
    lines = [f"may write: {_when_unbound(change)}, with no need to claim it"]
    if not binding and not change.config.has_pull_requests:
        lines.append("may also write manifests, lock files and tool configs, with a warning")
    return lines


def _rights_without_a_name(change: Change) -> list[str]:
    binding = binding_claims(change)
    if not binding:
        return [f"may write: {_when_unbound(change)}, while no claim is live"]
    claims = _listed(binding, change)
    if change.config.unidentified != "guest":
        return ["may write: bookkeeping, and claimed files", *claims]
    if _when_unbound(change) == "anything":
        return ["may write: any file outside these claims", *claims]
    return [f"may write: {_when_unbound(change)}, outside these claims", *claims]


def _how_to_be_named(change: Change) -> list[str]:
    if change.actor.role in (LEAD, WORKER):
        return []
    lines = ["to be named: continuity whoami --set NAME, or set CONTINUITY_AGENT"]
    if change.actor.is_agent:
        lines = []  # It needs no name to work alone, and the worktree's may be a person's.
    if change.config.has_pull_requests:
        lines.append("to take a task, on a branch of your own: continuity claim TASK --files PATH")
    return lines


def _listed(claims: list[Claim], change: Change) -> list[str]:
    here = [located(claim, change.before) for claim in claims]
    return [f"  {holding(claim, most=len(claim.files))}" for claim in here]
