"""The `release` and `recover` verbs, which end a claim that is written in the plan."""

from continuity_hooks.actions.claim.rescue import save_work
from continuity_hooks.actions.proposal import Proposal, checked
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import count, quote
from continuity_hooks.claims.live import integration_claims
from continuity_hooks.context.other_worktrees import owners_branch
from continuity_hooks.core.change import Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DOING, DONE, OPEN, Claim
from continuity_hooks.engine.config import open_project
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress.addresses import claim_on, find_item
from continuity_hooks.protocols.progress.claim_writer import end_claim, tick
from continuity_hooks.status.claim_status import subtasks_of, ticked_in


def propose_release(proposal: Proposal, address: str) -> Proposal:
    change = proposal.change
    place, claim = claimed_place(change, address)
    proposal = without_claim(proposal, place).with_subject(f"Release {place}")
    proposal = proposal.saying(f"{claim.owner}'s claim on {place} is released")
    if is_live_on_integration(claim, proposal.change):
        return proposal.saying(
            f"it holds on {change.integration_branch} until this is merged there"
        )
    return proposal


def claimed_place(change: Change, address: str) -> tuple[Item, Claim]:
    place = find_item(change.before, address)
    claim = claim_on(place, change.before)
    if claim is None:
        raise Refused(f"{place} is not claimed in these files", _where_to_look(change, place))
    return place, claim


def _where_to_look(change: Change, place: Item) -> str:
    for claim in integration_claims(change):
        if claim.address == place.address:
            return f"it is on {claim.ref}; first: git merge {quote(claim.ref)}"
    return "see: continuity claims"


def is_live_on_integration(claim: Claim, change: Change) -> bool:
    return any(other.grants & claim.grants for other in integration_claims(change))


def without_claim(proposal: Proposal, place: Item) -> Proposal:
    mark = OPEN if place.task.mark == DOING else place.task.mark
    return proposal.with_edits(end_claim(proposal.change.after, place, mark))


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
) -> list[Item]:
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
