"""`continuity recover`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.wording import count, quote, slug
from continuity_hooks.changes.other_worktrees import owners_branch
from continuity_hooks.claims.live import integration_claims
from continuity_hooks.commands import editing
from continuity_hooks.commands.claims.release import claimed_place, without_claim
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.editing import checkpointing
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.editing.transaction import Outcome, run_verb
from continuity_hooks.engine.config import open_project
from continuity_hooks.git import refs
from continuity_hooks.git.checkpoints import NAMED
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress.operations import tick
from continuity_hooks.status.claim_status import subtasks_of, ticked_in


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "TASK")


def run(options: Namespace) -> int:
    def work(repo: Repository) -> Outcome:
        outcome = run_verb(
            repo, lambda start: _recover(repo, start, options.address), options.commit
        )
        claim = claimed_place(Proposal(outcome.proposal.change), options.address)[1]
        return outcome._replace(notes=(*outcome.notes, *_save_work(repo, claim)))

    return editing.carry_out(work)


def _save_work(repo: Repository, claim: Claim) -> Iterator[str]:
    """In the owner's worktree; or in this one, if claimed files have uncommitted edits here."""
    worktrees = list_worktrees(repo)
    branch, files = owners_branch(repo, claim, worktrees), PathSet(claim.files)
    own = [
        w.path
        for w in worktrees
        if branch and w.branch == branch and w.exists and branch != repo.branch
    ]
    for folder in own or [repo.root]:
        with open_repository(folder) as there:
            if any(own or path in files for path in uncommitted_paths(there)):
                name = checkpointing.unused_name(
                    repo, NAMED, f"recover-{slug(claim.address)}-{slug(claim.owner)}"
                )
                yield from checkpointing.save(
                    there, name, f"Recovered task {claim.address}", claim.owner
                )[1]
                yield f"the uncommitted work of {claim.owner} is untouched in {folder}, and saved as {name}"
                yield f"to open it: continuity checkpoint fork {name} DIR"


def _recover(repo: Repository, proposal: Proposal, address: str) -> Proposal:
    change, project = proposal.change, proposal.change.before
    place, claim = claimed_place(proposal, address)
    if change.branch != change.integration_branch and any(
        c.grants & claim.grants for c in integration_claims(change)
    ):
        raise Refused(
            f"this claim is live on {change.integration_branch}, so only there can it end",
            "run it there",
        )
    branch = owners_branch(repo, claim, list_worktrees(repo))
    tip = refs.branch_tip(repo, branch) if branch and branch != change.branch else None
    there = ticked_in(claim, open_project(repo.tree(tip[1]), project.layout)) if tip else set()
    subtasks = subtasks_of(claim, project)
    done = [
        subtask for key, subtask in subtasks.items() if key in there or subtask.task.mark == DONE
    ]
    # A tick above a subtask that was added here since would be untrue.
    done = [
        s
        for s in done
        if s.task.mark == DONE or all(o in done for o in subtasks.values() if s.is_above(o))
    ]
    proposal = without_claim(
        proposal.with_edits(tick(project, [s for s in done if s.task.mark != DONE])), place
    )
    proposal = proposal.saying(
        f"{place} is open again, with {len(done)} of {count(len(subtasks), 'subtask')} done"
    )
    if tip:
        proposal = proposal.saying(
            f"to take what {claim.owner} committed: continuity merge {quote(tip[0])}"
        )
    elif not claim.branch:
        proposal = proposal.saying(
            f"no branch of {claim.owner} is known, so only the ticks in these files count"
        )
    return proposal._replace(subject=f"Recover {place} from {claim.owner}")
