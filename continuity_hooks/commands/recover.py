"""`continuity recover`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.commands.release import claimed_place, without_claim
from continuity_hooks.dispatch.neighbours import owners_branch
from continuity_hooks.dispatch.proposal import Proposal
from continuity_hooks.dispatch.roster import subtasks_of, ticked_in
from continuity_hooks.errors import Refused
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.judging.policy import project_of
from continuity_hooks.protocols.progress.ledger import integration_claims
from continuity_hooks.protocols.progress.model import DONE
from continuity_hooks.protocols.progress.operations import tick
from continuity_hooks.wording import count, quote


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "TASK")


def run(options: Namespace) -> int:
    return editing.edit(lambda repo, start: _recover(repo, start, options.address), options)


def _recover(repo: Repository, proposal: Proposal, address: str) -> Proposal:
    change, project = proposal.change, proposal.change.before
    place, claim = claimed_place(proposal, address)
    if change.branch != change.integration_branch and any(c.grants & claim.grants for c in integration_claims(change)):
        raise Refused(f"this claim is live on {change.integration_branch}, so only there can it end", "run it there")
    worktrees = list_worktrees(repo)
    branch = owners_branch(repo, claim, worktrees)
    tip = refs.branch_tip(repo, branch) if branch and branch != change.branch else None
    there = ticked_in(claim, project_of(repo.tree(tip[1]), project.layout)) if tip else set()
    subtasks = subtasks_of(claim, project)
    done = [subtask for key, subtask in subtasks.items() if key in there or subtask.task.mark == DONE]
    # A tick above a subtask that was added here since would be untrue.
    done = [s for s in done if s.task.mark == DONE or all(o in done for o in subtasks.values() if s.is_above(o))]
    proposal = without_claim(proposal.with_edits(tick(project, [s for s in done if s.task.mark != DONE])), place)
    proposal = proposal.saying(f"{place} is open again, with {len(done)} of {count(len(subtasks), 'subtask')} done")
    if tip:
        proposal = proposal.saying(f"to take what {claim.owner} committed: continuity merge {quote(tip[0])}")
    elif not claim.branch:
        proposal = proposal.saying(f"no branch of {claim.owner} is known, so only the ticks in these files count")
    for worktree in worktrees:
        if tip and worktree.branch == branch and worktree.exists:
            proposal = proposal.saying(f"any uncommitted work of {claim.owner} is untouched in {worktree.path}")
    return proposal._replace(subject=f"Recover {place} from {claim.owner}")
