"""Rules on which files the committer may write."""

from collections.abc import Iterator

from continuity_hooks.base.wording import some
from continuity_hooks.claims.permissions import FOREIGN, FROZEN, OUTSIDE, Denial, denials
from continuity_hooks.core.model import LEAD, UNIDENTIFIED, WARNING, Change, Finding
from continuity_hooks.protocols.progress.model import Claim


def frozen_file_edited(change: Change) -> Iterator[Finding]:
    """A frozen path changes and the committer may not change it, or a worker changes `verification_command`.

    Manifests, lock files, shared configs and contracts are everyone's ground, and the files that switch checks
    off are the lead's. Adding, deleting, renaming and changing the mode all count. A lead may always write
    them; an unidentified committer may while no claim is live. `[frozen]` in the config changes the list.
    """
    for denial in _of_kind(change, FROZEN):
        if denial.claims:
            reason = f"it is frozen while a claim is live, and nobody is named as the committer. {_holdings(denial)}"
        else:
            reason = f"it is frozen for all but a lead, and {_who(change)}"
        yield _finding(change, denial, reason, "ask the lead to make this change")


def write_outside_claim(change: Change) -> Iterator[Finding]:
    """A path changes that the committer's claims do not cover.

    The `files:` block is how parallel agents keep out of each other's way. While any claim is live, a worker
    writes only what it has claimed, and an unidentified committer only what someone has. A worker whose claim
    was revoked writes nothing. The protocols' own files are always free.
    """
    actor = change.actor
    for denial in _of_kind(change, OUTSIDE):
        if actor.role == UNIDENTIFIED:
            reason = f"no live claim covers it, and nobody is named as the committer. {_holdings(denial)}"
            yield _finding(change, denial, reason, "")
        elif denial.claims and denial.claims[0].is_held_by(actor.name):
            yield _finding(change, denial, _holdings(denial), "ask the lead to widen the claim")
        elif actor.revoked:
            reason = f"the claim of {actor.name} is no longer live on {change.integration_branch}"
            yield _finding(change, denial, reason, "ask the lead for a new claim")
        else:
            reason = f"{actor.name} holds no claim, while others do. {_holdings(denial)}"
            yield _finding(change, denial, reason, "claim a free task that lists this file")


def write_to_foreign_claim(change: Change) -> Iterator[Finding]:
    """A path changes that another agent's claim covers.

    Two agents in one file means a conflict or lost work. A lead only gets a warning.
    """
    for denial in _of_kind(change, FOREIGN):
        owner = denial.claims[0].owner
        finding = _finding(
            change, denial, f"{_holdings(denial)}; {_who(change)}", f"leave it to {owner}"
        )
        if change.actor.role == LEAD:
            finding = finding._replace(
                severity=WARNING, help=f"tell {owner}, who may be editing it too"
            )
        yield finding


def holding(claim: Claim, most: int = 5) -> str:
    return f"{claim.owner} holds task {claim.address} ({claim.place}): {some(claim.files, most)}"


def _of_kind(change: Change, kind: str) -> Iterator[Denial]:
    return (denial for denial in denials(change) if denial.kind == kind)


def _holdings(denial: Denial) -> str:
    more = len(denial.claims) - 2
    return "; ".join(map(holding, denial.claims[:2])) + (f"; and {more} more" if more > 0 else "")


def _who(change: Change) -> str:
    actor = change.actor
    return (
        f"the committer is {actor.name}, by {actor.source}"
        if actor.name
        else "nobody is named as the committer"
    )


def _finding(change: Change, denial: Denial, message: str, alternative: str) -> Finding:
    if change.actor.role == UNIDENTIFIED:
        names = [name for name in change.config.leads if "@" not in name]
        alternative = (
            f"if you lead this project, say so: continuity whoami --set {(names or ['NAME'])[0]}"
        )
    advice = f"{change.undo(denial.path)}, or {alternative}"
    # The three rules share their facts: a path that any of them denies is one fault.
    return Finding(denial.path, None, message, advice, ("write", denial.path))
