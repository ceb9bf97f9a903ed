"""What the verbs on claims share: which store they write to."""

from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.claims.live import held_claims
from continuity_hooks.commands import edits
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.engine.config import has_tasks
from continuity_hooks.git.claims_ref import claims_home
from continuity_hooks.git.repository import Repository


def integration_with_claims_branch(
    repo: Repository, address: str = "", agent: str = "", branch: str = ""
) -> str:
    """The integration branch, if this claim lives on the claims branch; empty if it is in a file.

    In the direct flow only the tasks of a list are claimed there.
    """
    state = working_state(repo)
    if not state.config.uses_claims_branch:
        return ""
    if state.config.has_pull_requests or _is_about_a_list(repo, address, agent, branch):
        return state.integration_branch
    return ""


def _is_about_a_list(repo: Repository, address: str, agent: str, branch: str) -> bool:
    if address:
        return ":" in address or address.endswith(".json")
    if branch:
        return True
    change = working_change(repo)
    owner = agent or change.actor.name
    held = [claim for claim in held_claims(change) if claim.is_held_by(owner)]
    if held:
        return all(claim.file for claim in held)
    return not has_tasks(change.before)


def fetch_claims_if_possible(repo: Repository) -> list[str]:
    """For a verb that can do with the last fetch. Returns a note if it has to."""
    state = working_state(repo)
    if not state.config.has_pull_requests:
        return []
    try:
        with repo.progress_lock():
            claims_home(repo, state.integration_branch).fetch()
    except CannotCheck:
        return ["the remote could not be reached, so the claims are those of the last fetch"]
    return []


def add_task_or_branch(parser: ArgumentParser) -> None:
    edits.add_arguments(parser, None)
    parser.add_argument(
        "address", metavar="TASK", nargs="?", default="", help="such as 2.3.1, or 2.3.BE"
    )
    parser.add_argument(
        "--branch", metavar="NAME", default="", help="in place of TASK: the claims of this branch"
    )


def require_task_or_branch(options: Namespace, has_claims_branch: bool) -> None:
    if options.branch and not has_claims_branch:
        raise CannotCheck("--branch is for the pull-request flow", "name the task instead")
    if not options.address and not options.branch:
        raise CannotCheck("name a TASK", "see: continuity claims")
