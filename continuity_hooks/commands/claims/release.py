"""`continuity release`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.editing.releasing import propose_release


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "TASK")


def run(options: Namespace) -> int:
    return editing.edit(lambda repo, start: propose_release(start, options.address), options)
