"""`continuity uninstall`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from continuity_hooks.adapters.clients import CLIENTS
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import show
from continuity_hooks.setup import agent_instructions, agent_settings, clone


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        choices=agent_instructions.AGENTS,
        action="append",
        help="take out only this coding agent's hooks and instructions",
    )


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo:
        for line in _uninstall(repo, options):
            show(line)
    return 0


def _uninstall(repo: Repository, options: Namespace) -> Iterator[str]:
    for name in options.agent or agent_instructions.AGENTS:
        if name in CLIENTS:
            yield from agent_settings.uninstall_agent(repo, name)
        yield from agent_instructions.remove_blocks(repo, name)
    if not options.agent:
        yield from clone.uninstall(repo)
