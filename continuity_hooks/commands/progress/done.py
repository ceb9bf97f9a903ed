"""`continuity done`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.done import propose_done
from continuity_hooks.actions.done_checks import item_to_finish
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands import edits
from continuity_hooks.git.repository import Repository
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
        item = item_to_finish(repo, start.change, options.address, options.commit)
        return propose_done(repo, start, item, edits.today(), note)

    return edits.edit(verb, options)
