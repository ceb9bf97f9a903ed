"""`continuity task`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from continuity_hooks.actions import successors, tasks
from continuity_hooks.actions.claim.branch_store import fetch_claims_if_possible
from continuity_hooks.actions.proposal import Proposal, require_lead_for_requests
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.claims.live import require_readable_claims
from continuity_hooks.commands import edits
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
    add = actions.add("add", "add a task to a list, a story or a slice", _add, "WHERE", "TEXT")
    add.add_argument("--before", metavar="TASK", type=edits.words, help="default: it goes last")
    actions.add("rename", "give a task another title", _rename, "TASK", "TEXT")
    move = actions.add(
        "move", "move a task to the end of a list, a story or a slice", _move, "TASK"
    )
    move.add_argument(
        "--to", metavar="WHERE", type=edits.words, required=True, help="such as TODO or 2.4"
    )
    actions.add("drop", "remove a task that nobody holds", _drop, "TASK")
    actions.add("reopen", "open a finished task again, and what it is under", _reopen, "TASK")
    same = actions.add("same", "say which tasks of a new plan the old ones have become", _same)
    same.add_argument(
        "pairs", metavar="OLD=NEW", nargs="+", type=_pair, help="a task's two addresses"
    )


def _pair(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise ArgumentTypeError("it is not two addresses, as in 2.3.1=2.4.2")
    return old, new


def run(options: Namespace) -> int:
    return edits.carry_out(lambda repo: _edit(repo, options))


def _edit(repo: Repository, options: Namespace) -> Outcome:
    def verb(start: Proposal) -> Proposal:
        require_lead_for_requests(start.change, "task")
        proposal: Proposal = options.verb(repo, start, options)
        return proposal

    notes = fetch_claims_if_possible(repo)
    return run_verb(repo, verb, options.commit).noting(*notes)


def _live(repo: Repository, start: Proposal) -> list[Claim]:
    require_readable_claims(start.change)
    return all_live_claims(repo, start.change)


def _add(repo: Repository, start: Proposal, options: Namespace) -> Proposal:
    return tasks.add(start, _live(repo, start), options.where, options.text, options.before)


def _rename(repo: Repository, start: Proposal, options: Namespace) -> Proposal:
    return tasks.rename(start, _live(repo, start), options.task, options.text)


def _move(repo: Repository, start: Proposal, options: Namespace) -> Proposal:
    return tasks.move(start, _live(repo, start), options.task, options.to)


def _drop(repo: Repository, start: Proposal, options: Namespace) -> Proposal:
    return tasks.drop(start, _live(repo, start), options.task)


def _reopen(repo: Repository, start: Proposal, options: Namespace) -> Proposal:
    return tasks.reopen(start, options.task)


def _same(repo: Repository, start: Proposal, options: Namespace) -> Proposal:
    return successors.settle(repo, start, options.pairs)
