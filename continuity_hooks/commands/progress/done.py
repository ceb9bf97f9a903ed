"""`continuity done`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.editing.finishing import propose_done
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "ITEM")


def run(options: Namespace) -> int:
    def verb(repo: Repository, start: Proposal) -> Proposal:
        return propose_done(repo, start, options.address, editing.today())

    return editing.edit(verb, options)
