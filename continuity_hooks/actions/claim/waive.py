"""The `waive` verb: a lead excepts an agent or a branch from a rule."""

import secrets
from collections.abc import Sequence

from continuity_hooks.actions.claim.branch_store import ClaimsEdit, edit_claims, home_of_claims
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.claims.live import grants_of, without
from continuity_hooks.claims.write_rules import or_say_you_lead
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.tasks import Claim
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.waiver_file import render_waivers
from continuity_hooks.tasks.sources import claims_in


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


def waive_on_branch(
    repo: Repository,
    integration: str,
    *,
    rule: str,
    paths: Sequence[str],
    reason: str,
    agent: str,
    branch: str,
) -> Outcome:
    def verb(edit: ClaimsEdit) -> None:
        require_lead(edit.change)
        edit.branch.require_readable()
        by = edit.change.actor.name or repo.author_email()
        waiver = WaiverFile("", rule, "", reason, by, "", (), branch, was_pushed=False)
        if branch:
            waiver = _for_branch(edit, waiver)
            until = f"the branch {branch} is gone"
        else:
            waiver = _for_agent(edit, waiver, agent)
            until = "its claim ends"
        for path in paths:
            edit.put_waiver(_with_id(edit, waiver._replace(path=path)))
        summary = f"{rule} on {some(paths)} for {waiver.agent or branch}"
        edit.subject = f"Waive {summary}"
        edit.report.append(f"waived {summary}, until {until}; it holds after their next git fetch")

    return edit_claims(repo, integration, verb).outcome()


def _for_branch(edit: ClaimsEdit, waiver: WaiverFile) -> WaiverFile:
    integration = edit.change.integration_branch
    if waiver.branch == integration:
        raise Refused(f"a waiver for {integration} would never end", "name the request's branch")
    existing = home_of_claims(edit.repo, integration).branches()
    return waiver._replace(was_pushed=waiver.branch in existing, base=edit.base)


def _for_agent(edit: ClaimsEdit, waiver: WaiverFile, agent: str) -> WaiverFile:
    claims = [claim for claim in edit.branch.live if claim.is_held_by(agent.strip())]
    if not claims:
        problem = f"{agent} holds no claim, and a waiver lasts as long as one"
        raise Refused(problem, "for someone with no claim, give their branch: --branch NAME")
    ids = tuple(file_of(claim).id for claim in claims)
    return waiver._replace(agent=claims[0].owner, claims=ids)


def _with_id(edit: ClaimsEdit, new: WaiverFile) -> WaiverFile:
    """The same exception, given again, replaces the first."""
    for old in edit.branch.waivers:
        if (old.rule, old.path, old.agent, old.branch) == (
            new.rule,
            new.path,
            new.agent,
            new.branch,
        ):
            return new._replace(id=old.id)
    return new._replace(id=f"{new.rule}-{secrets.token_hex(4)}")
