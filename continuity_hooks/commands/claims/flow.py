"""What the verbs on claims share: which store they write to."""

from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.working import working_state
from continuity_hooks.commands import editing
from continuity_hooks.git.repository import Repository


def integration_with_claims_branch(repo: Repository) -> str:
    """The integration branch, if claims live on their own branch; empty if they are in files."""
    state = working_state(repo)
    return state.integration_branch if state.config.uses_claims_branch else ""


def add_task_or_branch(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, None)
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
