"""The `recover` verb: ends the claim of an agent that is gone, and keeps what it had done."""

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import count, quote
from continuity_hooks.changes.other_worktrees import owners_branch
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.editing.proposal import Proposal, checked
from continuity_hooks.editing.releasing import claimed_place, is_live_on_integration, without_claim
from continuity_hooks.editing.rescuing import save_work
from continuity_hooks.editing.transaction import Outcome, run_verb
from continuity_hooks.engine.config import open_project
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress.addresses import Place
from continuity_hooks.protocols.progress.operations import tick
from continuity_hooks.status.claim_status import subtasks_of, ticked_in


def recover(repo: Repository, address: str, commit: bool) -> Outcome:
    return run_verb(repo, lambda start: _save_and_propose(repo, start, address), commit)


def _save_and_propose(repo: Repository, start: Proposal, address: str) -> Proposal:
    """The work is saved first: once the claim has ended, nothing says whose it was."""
    proposal = propose_recovery(repo, start, address)
    checked(proposal)  # A refusal leaves no checkpoint.
    _, claim = claimed_place(start.change, address)
    return proposal.saying(*save_work(repo, claim))


def propose_recovery(repo: Repository, proposal: Proposal, address: str) -> Proposal:
    change = proposal.change
    project = change.before
    place, claim = claimed_place(change, address)
    if change.branch != change.integration_branch and is_live_on_integration(claim, change):
        raise Refused(
            f"this claim is live on {change.integration_branch}, so only there can it end",
            "run it there",
        )
    tip = _owners_tip(repo, claim, change)
    done = _done_subtasks(repo, claim, project, tip)
    unticked = [subtask for subtask in done if subtask.task.mark != DONE]
    proposal = proposal.with_edits(tick(project, unticked))
    proposal = without_claim(proposal, place).with_subject(f"Recover {place} from {claim.owner}")

    total = count(len(subtasks_of(claim, project)), "subtask")
    report = [f"{place} is open again, with {len(done)} of {total} done"]
    if tip:
        report.append(f"to take what {claim.owner} committed: continuity merge {quote(tip.ref)}")
    elif not claim.branch:
        report.append(
            f"no branch of {claim.owner} is known, so only the ticks in these files count"
        )
    return proposal.saying(*report)


def _owners_tip(repo: Repository, claim: Claim, change: Change) -> refs.Tip | None:
    """None unless the owner has a branch other than this one."""
    branch = owners_branch(repo, claim, list_worktrees(repo))
    if not branch or branch == change.branch:
        return None
    return refs.branch_tip(repo, branch)


def _done_subtasks(
    repo: Repository, claim: Claim, project: Project, tip: refs.Tip | None
) -> list[Place]:
    """Those that are ticked here, or at the tip of the owner's branch."""
    ticked_there = set()
    if tip:
        ticked_there = ticked_in(claim, open_project(repo.tree(tip.commit), project.layout))
    ticked = []
    still_open = []
    for key, subtask in subtasks_of(claim, project).items():
        if key in ticked_there or subtask.task.mark == DONE:
            ticked.append(subtask)
        else:
            still_open.append(subtask)
    done = []
    for subtask in ticked:
        # A tick above a subtask that was added here since would be untrue.
        has_open_part = any(subtask.is_above(other) for other in still_open)
        if subtask.task.mark == DONE or not has_open_part:
            done.append(subtask)
    return done
