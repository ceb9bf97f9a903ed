"""`continuity uninstall`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import show
from continuity_hooks.setup import agent_instructions, agent_signs, agents, clone, manager_lines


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
        yield from agents.uninstall(repo, name)
        if options.agent:
            agent_signs.decline(repo, name)
    if options.agent:
        return
    if not repo.is_bare:
        yield from manager_lines.remove(repo)
    yield from clone.uninstall(repo)
