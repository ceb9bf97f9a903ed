"""`continuity install`"""

from argparse import Namespace

from continuity_hooks.git.repository import open_repository
from continuity_hooks.installing import clone
from continuity_hooks.judging.working import working_state
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.reports.terminal import show


def run(options: Namespace) -> int:
    with open_repository() as repo:
        for line in clone.install(repo, command_of(working_state(repo).project.load(load_snapshot))):
            show(line)
    return 0
