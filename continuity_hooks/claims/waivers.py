"""Which waivers hold. Each is for one agent, and lasts as long as its claim."""

from collections.abc import Iterator

from continuity_hooks.base.patterns import covers
from continuity_hooks.claims.sources import claim_stores, claims_in
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.core.waivers import Waiver


def recorded(project: Project) -> list[Waiver]:
    stores = claim_stores(project.layout)
    return [waiver for store in stores for waiver in store.waivers(project).entries]


def in_force(project: Project) -> list[Waiver]:
    claims = claims_in(project)
    return [
        waiver for waiver in recorded(project) if any(_is_for(claim, waiver) for claim in claims)
    ]


def waivers_for(change: Change) -> list[Waiver]:
    """As with claims, the integration branch has the last word."""
    here = in_force(change.before)
    if change.upstream is None:
        return here
    inherited = recorded(change.upstream.fork)
    added_here = [waiver for waiver in here if waiver not in inherited]
    return [*in_force(change.upstream.tip), *added_here]


def apply_waivers(change: Change, finding: Finding) -> Finding:
    if not finding.is_error or finding.path in _waiver_files(change.after):
        return finding
    for waiver in waivers_for(change):
        is_for_them = waiver.agent.casefold() == change.actor.name.casefold()
        if is_for_them and waiver.rule == finding.rule and covers(waiver.path, finding.path):
            where = ", ".join(_waiver_files(change.before))
            return finding.as_warning()._replace(
                message=f"waived for {waiver.agent} by {waiver.by}: {waiver.reason}",
                help=f"nothing to do; the waiver is in {where}, and ends with the claim",
                is_waived=True,
            )
    return finding


def waiver_added_by_non_lead(change: Change) -> Iterator[Finding]:
    if change.actor.role == LEAD:
        return
    for path in _waiver_files(change.after):
        if path not in change.paths or path in change.standing.exempt:
            continue
        known = {waiver for state in change.known_states for waiver in recorded(state)}
        if not known.issuperset(recorded(change.after)):
            advice = f"{change.undo(path)}, and ask the lead"
            yield Finding(path, None, "only a lead may add or change a waiver", advice)


def _waiver_files(project: Project) -> list[str]:
    return [store.waivers_path(project.layout) for store in claim_stores(project.layout)]


def _is_for(claim: Claim, waiver: Waiver) -> bool:
    if not claim.is_held_by(waiver.agent):
        return False
    if claim.address in waiver.tasks:
        return True
    # The task has moved among its siblings, and kept its title.
    named = zip(map(_parent_of, waiver.tasks), waiver.titles, strict=False)
    return (_parent_of(claim.address), claim.task.title) in named


def _parent_of(address: str) -> str:
    return address.rpartition(".")[0]
