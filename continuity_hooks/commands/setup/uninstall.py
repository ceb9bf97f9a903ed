"""`continuity uninstall`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from continuity_hooks.adapters.clients import CLIENTS
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.installing import agent_settings, clone
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        choices=CLIENTS,
        action="append",
        help="take out only this coding agent's hooks",
    )


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo:
        for line in _uninstall(repo, options):
            show(line)
    return 0


def _uninstall(repo: Repository, options: Namespace) -> Iterator[str]:
    for name in options.agent or CLIENTS:
        yield from agent_settings.uninstall_agent(repo, name)
    if not options.agent:
        yield from clone.uninstall(repo)
