"""Writes claims into the plan's own files. What it writes is judged again, as a commit."""

from continuity_hooks.actions.claim.writer import ClaimVerb, Exemption, Request
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.claims.live import grants_of, without
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.waiver_file import render_waivers
from continuity_hooks.tasks.sources import claims_in


def run(repo: Repository, request: Request, verb: ClaimVerb) -> Outcome:
    """Runs a verb on the working files."""

    def propose(start: Proposal) -> Proposal:
        writer = FileWriter(repo, start)
        verb(writer)
        return writer.proposal

    return run_verb(repo, propose, request.commit)


class FileWriter:
    """The `ClaimWriter` of the progress tree. It gathers its edits in a proposal."""

    def __init__(self, repo: Repository, start: Proposal) -> None:
        self.repo = repo
        self.change: Change = start.change
        self.proposal = start

    def say(self, *lines: str) -> None:
        self.proposal = self.proposal.saying(*lines)

    def name_commit(self, subject: str) -> None:
        self.proposal = self.proposal.with_subject(subject)

    def waivable_claims(self) -> list[Claim]:
        here = claims_in(self.change.before)
        return [*here, *without(all_live_claims(self.repo, self.change), grants_of(here))]

    def waive(self, exemption: Exemption) -> str:
        if exemption.branch:
            advice = "name the agent: --agent NAME"
            raise CannotCheck("--branch is for the pull-request flow", advice)
        project = self.change.before
        path = store.waivers_path(project.layout)
        recorded = store.waivers(project)
        if recorded.problem:
            raise Refused(f"{path}: {recorded.problem}", "repair it by hand")
        new = [self._waiver(exemption, pattern) for pattern in exemption.paths]
        replaced = {(waiver.rule, waiver.agent, waiver.path) for waiver in new}
        kept = [old for old in recorded.entries if (old.rule, old.agent, old.path) not in replaced]
        self.proposal = self.proposal.with_files({path: render_waivers([*kept, *new])})
        return f"from when this is committed until {', '.join(new[0].tasks)} ends"

    def _waiver(self, exemption: Exemption, path: str) -> Waiver:
        claims = exemption.claims
        here = claims_in(self.change.before)
        return Waiver(
            rule=exemption.rule,
            path=path,
            agent=exemption.agent,
            reason=exemption.reason,
            by=exemption.by,
            tasks=tuple(claim.address for claim in claims),
            titles=tuple(claim.task.title for claim in claims),
            files=tuple(pattern for claim in claims for pattern in claim.files),
            unmerged=tuple(claim.task.title for claim in claims if claim not in here),
        )
