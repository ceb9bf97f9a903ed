"""`continuity install`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.errors import Refused
from continuity_hooks.git.repository import open_repository
from continuity_hooks.installing import clone
from continuity_hooks.judging.working import working_state
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--server", action="store_true", help="put a pre-receive hook in this bare repository")


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo:
        if options.server:
            lines = clone.install_on_server(repo)
        elif repo.is_bare:
            raise Refused("this repository has no working tree", "for a server: continuity install --server")
        else:
            lines = clone.install(repo, working_state(repo))
        for line in lines:
            show(line)
    return 0
