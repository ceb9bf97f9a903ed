"""`continuity recover`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.editing.recovering import recover


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "TASK")


def run(options: Namespace) -> int:
    return editing.carry_out(lambda repo: recover(repo, options.address, options.commit))
