"""`continuity install`"""

import itertools
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import Refused
from continuity_hooks.changes.working import working_state
from continuity_hooks.git.repository import open_repository
from continuity_hooks.installing import agent_settings, clone
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--agent",
        choices=agent_settings.SETTINGS,
        action="append",
        default=[],
        help="hook into this coding agent too",
    )
    kind.add_argument(
        "--server", action="store_true", help="put a pre-receive hook in this bare repository"
    )


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo:
        if options.server:
            lines = clone.install_on_server(repo)
        elif repo.is_bare:
            raise Refused(
                "this repository has no working tree", "for a server: continuity install --server"
            )
        else:
            state = working_state(repo)
            agents = (agent_settings.install_agent(repo, tool) for tool in options.agent)
            lines = itertools.chain(*agents, clone.install(repo, state))
        for line in lines:
            show(line)
    return 0
