"""The `waive` verb on the claims branch: for an agent's claims, or for a branch."""

import secrets
from collections.abc import Sequence

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.changes.claims_branch import file_of
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.editing.claims_edit import ClaimsEdit, edit_claims, home_of_claims
from continuity_hooks.editing.transaction import Outcome
from continuity_hooks.editing.waiving import require_lead
from continuity_hooks.git.repository import Repository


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
