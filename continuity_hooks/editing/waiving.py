"""The `waive` verb: a lead excepts an agent from a rule, for as long as its claims last."""

from continuity_hooks.base.errors import Refused
from continuity_hooks.claims.sources import claims_in
from continuity_hooks.core.change import DRIFT, LEAD, Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.waiver_file import render_waivers


def waivable_rules() -> list[str]:
    """The rules on who may do what. A fault in the files is mended, not waived."""
    return [
        name
        for name, rule in all_rules().items()
        if not rule.of_state and rule.group not in (DRIFT, "modes")
    ]


def claims_to_waive_for(change: Change, agent: str) -> list[Claim]:
    """The agent's claims. Refuses if this actor cannot give it a waiver here."""
    actor = change.actor
    project = change.before
    if actor.role != LEAD:
        raise Refused(
            f"only a lead may waive a rule, and you are {actor.name or 'unidentified'}",
            "ask the lead",
        )
    problem = store.waivers(project).problem
    if problem:
        raise Refused(f"{store.waivers_path(project.layout)}: {problem}", "repair it by hand")
    claims = [claim for claim in claims_in(project) if claim.is_held_by(agent.strip())]
    if not claims:
        raise Refused(
            f"{agent} holds no claim here, and a waiver lasts as long as one",
            "see: continuity claims",
        )
    return claims


def propose_waiver(
    repo: Repository, proposal: Proposal, claims: list[Claim], rule: str, path: str, reason: str
) -> Proposal:
    project = proposal.change.before
    waiver = Waiver(
        rule=rule,
        path=path,
        agent=claims[0].owner,
        reason=reason,
        by=proposal.change.actor.name or repo.author_email(),
        tasks=tuple(claim.address for claim in claims),
        titles=tuple(claim.task.title for claim in claims),
    )
    kept = [old for old in store.waivers(project).entries if not _replaces(waiver, old)]
    files = {store.waivers_path(project.layout): render_waivers([*kept, waiver])}
    summary = f"{waiver.rule} on {waiver.path} for {waiver.agent}"
    proposal = proposal.with_files(files).with_subject(f"Waive {summary}")
    return proposal.saying(
        f"waived {summary}, from when this is committed until {', '.join(waiver.tasks)} ends"
    )


def _replaces(new: Waiver, old: Waiver) -> bool:
    return new.rule == old.rule and new.path == old.path and new.agent == old.agent
