"""`continuity uninstall`"""

import itertools
from argparse import ArgumentParser, Namespace

from continuity_hooks.git.repository import open_repository
from continuity_hooks.installing import agent_settings, clone
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        choices=agent_settings.SETTINGS,
        action="append",
        help="take out only this coding agent's hooks",
    )


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo:
        agents = (
            agent_settings.uninstall_agent(repo, tool)
            for tool in options.agent or agent_settings.SETTINGS
        )
        for line in itertools.chain(*agents, () if options.agent else clone.uninstall(repo)):
            show(line)
    return 0
