"""`continuity done`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial

from continuity_hooks.actions import transaction
from continuity_hooks.actions.done import propose_done
from continuity_hooks.actions.done_checks import item_to_finish
from continuity_hooks.actions.done_proof import is_held_to_the_tests, require_proof
from continuity_hooks.actions.proposal import Proposal, start_proposal
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.commands import edits
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.quality import QUALITY_COMMANDS, QUALITY_FILE
from continuity_hooks.reports.terminal import note


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "address",
        metavar="ITEM",
        nargs="?",
        type=edits.words,
        help="such as 2.3.1, or 2.3.BE where that tag is unique; default: the task that you hold",
    )
    edits.add_arguments(parser, None)


def run(options: Namespace) -> int:
    status = edits.carry_out(partial(_finish, options=options))
    with open_repository() as repo:
        change = working_change(repo)
        if not change.actor.is_person and is_held_to_the_tests(change):
            from continuity_hooks.commands.review import show_rewritten  # A person needs none.

            show_rewritten(repo)
    return status


def _finish(repo: Repository, options: Namespace) -> Outcome:
    proven = _prove_ahead(repo, options)
    quality = _measure_ahead(repo, options)

    def verb(start: Proposal) -> Proposal:
        item = item_to_finish(repo, start.change, options.address, options.commit)
        warnings = proven[item] if item in proven else require_proof(repo, start.change, item, note)
        proposal = propose_done(repo, start._replace(warnings=warnings), item, edits.today(), note)
        return quality(proposal)

    return run_verb(repo, verb, options.commit)


def _prove_ahead(repo: Repository, options: Namespace) -> dict[Item, tuple[Finding, ...]]:
    """Runs the tests outside the lock that all worktrees share, and returns the item's warnings."""
    if transaction.exists(repo):
        return {}  # An interrupted run has passed this point.
    with repo.progress_lock():
        change = start_proposal(working_change(repo)).change
        if not is_held_to_the_tests(change):
            return {}
        item = item_to_finish(repo, change, options.address, options.commit)
    return {item: require_proof(repo, change, item, note)}


def _measure_ahead(repo: Repository, options: Namespace) -> Callable[[Proposal], Proposal]:
    """Measures quality outside the lock, and returns what adds the result to the tick's edits."""
    state = working_state(repo)
    has_state = state.project.tree.is_file(state.project.layout[QUALITY_FILE])
    if not has_state or not state.config[QUALITY_COMMANDS] or transaction.exists(repo):
        return lambda proposal: proposal
    from continuity_hooks.commands.quality.done_step import measure_for

    with repo.progress_lock():
        change = start_proposal(working_change(repo)).change
        item = item_to_finish(repo, change, options.address, options.commit)
    return measure_for(repo, change, item)
