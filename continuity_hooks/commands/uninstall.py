"""`continuity uninstall`"""

from argparse import Namespace

from continuity_hooks.git.repository import open_repository
from continuity_hooks.installing import clone
from continuity_hooks.reports.terminal import show


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo:
        for line in clone.uninstall(repo):
            show(line)
    return 0
