"""Chooses the store that a verb on claims writes to. No verb asks for itself."""

from continuity_hooks.actions.claim import branch_writer, file_writer
from continuity_hooks.actions.claim.writer import ClaimVerb, Request
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.claims.live import held_claims
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.engine.config import has_tasks
from continuity_hooks.git.repository import Repository


def write_claims(repo: Repository, request: Request, verb: ClaimVerb) -> Outcome:
    """Runs a verb with the writer of the store that the request is about."""
    if _is_for_claims_branch(repo, request):
        return branch_writer.run(repo, request, verb)
    return file_writer.run(repo, request, verb)


def _is_for_claims_branch(repo: Repository, request: Request) -> bool:
    """Tells whether a request is about the claims branch, and not the plan's files.

    The pull-request flow keeps every claim there, and the direct flow only those on lists.
    """
    config = working_state(repo).config
    if not config.uses_claims_branch:
        return False
    if config.has_pull_requests:
        return True
    if request.address:
        return ":" in request.address
    if request.branch:
        return True
    change = working_change(repo)
    owner = request.agent or change.actor.name
    held = [claim for claim in held_claims(change) if claim.is_held_by(owner)]
    if held:
        return all(claim.file for claim in held)
    return not has_tasks(change.before)
