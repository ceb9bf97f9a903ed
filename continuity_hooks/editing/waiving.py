"""The `waive` verb: a lead excepts an agent from a rule, for as long as its claims last."""

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.changes.other_worktrees import all_live_claims
from continuity_hooks.claims.live import grants_of, without
from continuity_hooks.claims.sources import claims_in
from continuity_hooks.claims.write_rules import or_say_you_lead
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.waiver_file import render_waivers


def waivable_rules() -> list[str]:
    """The rules on who may do what. A fault in the files is mended, not waived."""
    return [name for name, rule in all_rules().items() if rule.is_waivable]


def require_lead(change: Change) -> None:
    actor = change.actor
    if actor.role != LEAD:
        problem = f"only a lead may waive a rule, and you are {actor.name or 'unidentified'}"
        raise Refused(problem, or_say_you_lead("ask the lead", change))


def claims_to_waive_for(repo: Repository, change: Change, agent: str) -> list[Claim]:
    """The agent's claims, here and in other worktrees. Refuses if it cannot be given a waiver."""
    project = change.before
    require_lead(change)
    problem = store.waivers(project).problem
    if problem:
        raise Refused(f"{store.waivers_path(project.layout)}: {problem}", "repair it by hand")
    here = claims_in(project)
    elsewhere = without(all_live_claims(repo, change), grants_of(here))
    claims = [claim for claim in (*here, *elsewhere) if claim.is_held_by(agent.strip())]
    if not claims:
        raise Refused(
            f"{agent} holds no claim here, and a waiver lasts as long as one",
            "see: continuity claims",
        )
    return claims


def propose_waivers(
    repo: Repository,
    proposal: Proposal,
    claims: list[Claim],
    rule: str,
    paths: list[str],
    reason: str,
) -> Proposal:
    project = proposal.change.before
    agent = claims[0].owner
    by = proposal.change.actor.name or repo.author_email()
    tasks = tuple(claim.address for claim in claims)
    titles = tuple(claim.task.title for claim in claims)
    files = tuple(pattern for claim in claims for pattern in claim.files)
    unmerged = tuple(claim.task.title for claim in claims if claim not in claims_in(project))
    new = [Waiver(rule, path, agent, reason, by, tasks, titles, files, unmerged) for path in paths]
    kept = []
    for old in store.waivers(project).entries:
        is_replaced = (old.rule, old.agent) == (rule, agent) and old.path in paths
        if not is_replaced:
            kept.append(old)
    written = {store.waivers_path(project.layout): render_waivers([*kept, *new])}
    summary = f"{rule} on {some(paths)} for {agent}"
    proposal = proposal.with_files(written).with_subject(f"Waive {summary}")
    return proposal.saying(
        f"waived {summary}, from when this is committed until {', '.join(tasks)} ends"
    )
