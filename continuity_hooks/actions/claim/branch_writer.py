"""Writes claims to the claims branch."""

import secrets

from continuity_hooks.actions.claim.branch_store import ClaimsEdit, edit_claims, home_of_claims
from continuity_hooks.actions.claim.writer import ClaimVerb, Exemption, Request
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository


def run(repo: Repository, request: Request, verb: ClaimVerb) -> Outcome:
    """Runs a verb on the claims branch. The verb runs again if another clone gets in first."""
    integration = working_state(repo).integration_branch
    return edit_claims(repo, integration, lambda edit: verb(BranchWriter(edit))).outcome()


class BranchWriter:
    """The `ClaimWriter` of the claims branch. It gathers its files in one attempt's edit."""

    def __init__(self, edit: ClaimsEdit) -> None:
        edit.branch.require_readable()
        self._edit = edit
        self.change = edit.change

    def say(self, *lines: str) -> None:
        self._edit.report += lines

    def name_commit(self, subject: str) -> None:
        self._edit.subject = subject

    def waivable_claims(self) -> list[Claim]:
        return list(self._edit.branch.live)

    def waive(self, exemption: Exemption) -> str:
        edit = self._edit
        branch = exemption.branch
        home = home_of_claims(edit.repo, self.change.integration_branch)
        waiver = WaiverFile(
            id="",
            rule=exemption.rule,
            path="",
            reason=exemption.reason,
            by=exemption.by,
            agent=exemption.agent,
            claims=tuple(file_of(claim).id for claim in exemption.claims),
            branch=branch,
            was_pushed=bool(branch) and branch in home.branches(),
            base=edit.base if branch else "",
        )
        for path in exemption.paths:
            edit.put_waiver(self._with_id(waiver._replace(path=path)))
        until = f"the branch {branch} is gone" if branch else "its claim ends"
        return f"until {until}; it holds after their next git fetch"

    def _with_id(self, new: WaiverFile) -> WaiverFile:
        """Gives a waiver a new id, or the id of the same waiver given before, which it replaces."""
        wanted = (new.rule, new.path, new.agent, new.branch)
        for old in self._edit.branch.waivers:
            if (old.rule, old.path, old.agent, old.branch) == wanted:
                return new._replace(id=old.id)
        return new._replace(id=f"{new.rule}-{secrets.token_hex(4)}")
