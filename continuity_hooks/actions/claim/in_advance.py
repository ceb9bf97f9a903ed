"""Claims for an agent that cannot write to the claims branch, such as a hosted or sandboxed one.

A lead claims for it in advance, with a pattern in place of the branch that is not known yet. The
agent takes that claim up with no network, by taking its owner's name.
"""

from continuity_hooks.actions.claim.writer import Request
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.patterns import covers
from continuity_hooks.base.wording import as_argument, quote
from continuity_hooks.claims.live import binding_claims, is_own
from continuity_hooks.claims.write_rules import NO_FILES
from continuity_hooks.context.identity import VARIABLE, bind_name, bound_name
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.model import Verdict
from continuity_hooks.core.tasks import ANY_BRANCH, Claim
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.claimed import is_on
from continuity_hooks.tasks.outline import Outline


def take_up(repo: Repository, request: Request) -> Outcome | None:
    """Takes up the claim that a lead made in advance for this branch. None if there is none."""
    change = working_change(repo)
    claim = _claim_for_here(change, request.address)
    if claim is None or request.dropped or request.branch:
        return None
    if not change.actor.name:
        _take_name(repo, change, claim.owner)
    elif not claim.is_held_by(change.actor.name):
        return None
    report = [f"{claim.owner} holds {claim.title}: {', '.join(claim.files) or NO_FILES}"]
    more = [path for path in request.files if not any(covers(own, path) for own in claim.files)]
    if more:
        command = _command(request._replace(files=tuple(more)))
        report.append(f"nothing was added; for that, ask a lead to run: {command}")
    return Outcome(Proposal(change).saying(*report), Verdict(), ())


def how_a_lead_claims(repo: Repository, request: Request) -> str:
    """Returns the advice for an agent whose own claim could not be written. Empty for a lead."""
    change = working_change(repo)
    own = _only_claim(change)
    address = request.address or (own.address if own else "")
    if change.actor.role == LEAD or not address or not change.branch:
        return ""
    command = f"{_command(request._replace(address=address))} --branch {quote(change.branch)}"
    if name := change.actor.name or request.agent:
        command += f" --agent {quote(name)}"
    return f"if you may push only your own branch, fetch after a lead has run: {command}"


def refuse_widening(repo: Repository, request: Request) -> None:
    """Refuses to add files to the agent's claim if a lead made it in advance, and says who can."""
    own = _only_claim(working_change(repo))
    if request.files and own and own.file and own.file.branch.endswith(ANY_BRANCH):
        command = _command(request._replace(address=own.address))
        problem = f"{own.address} was claimed in advance, so only a lead can add to it"
        raise Refused(problem, f"fetch after a lead has run: {command}")


def _only_claim(change: Change) -> Claim | None:
    own = [claim for claim in binding_claims(change) if is_own(claim, change)]
    return own[0] if len(own) == 1 else None


def _claim_for_here(change: Change, address: str) -> Claim | None:
    claims = change.standing.branch.claims
    if claims is None or not address or change.actor.role == LEAD or change.upstream is None:
        return None
    here = [claim for claim in claims.live if claim.is_meant_for(change.branch)]
    if not here:
        return None
    item = change.before.load(Outline).find(address)
    return next((claim for claim in here if is_on(claim, item, change.before)), None)


def _take_name(repo: Repository, change: Change, owner: str) -> None:
    if change.config.is_lead(bound_name(repo)):
        problem = f"this task is held for {owner}, and this worktree is bound to a lead"
        raise Refused(problem, f"start the agent with {VARIABLE}={quote(owner)}")
    bind_name(repo, owner)


def _command(request: Request) -> str:
    command = f"continuity claim {quote(request.address)}"
    if request.files:
        command += f" --files {' '.join(map(as_argument, request.files))}"
    return command
