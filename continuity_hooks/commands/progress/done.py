"""`continuity done`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.done import propose_done
from continuity_hooks.actions.done_checks import item_to_finish
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands import edits
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.task_lists import PROTOCOL as LISTS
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
    def verb(repo: Repository, start: Proposal) -> Proposal:
        change = start.change
        item = item_to_finish(repo, change, options.address, options.commit)
        if not change.config.has_pull_requests and item.protocol == LISTS.name:
            from continuity_hooks.actions.done import propose_list_tick

            return propose_list_tick(start, item)
        if not change.config.has_pull_requests:
            return propose_done(repo, start, item, edits.today())
        from continuity_hooks.actions.done import propose_tick_entry

        return propose_tick_entry(repo, start, item, edits.today(), note)

    return edits.edit(verb, options)
