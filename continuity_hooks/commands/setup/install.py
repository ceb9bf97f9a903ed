"""`continuity install`"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from continuity_hooks.base.errors import Failure, Refused
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import show
from continuity_hooks.setup import agent_instructions, agent_settings, agents, clone, lasting_copy


def configure(parser: ArgumentParser) -> None:
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--agent",
        choices=agent_instructions.AGENTS,
        action="append",
        default=[],
        help="hook into this coding agent too, and teach it; `other` is only taught",
    )
    kind.add_argument(
        "--server", action="store_true", help="put a pre-receive hook in this bare repository"
    )


def run(options: Namespace) -> int:
    lasting_copy.require()
    with _naming_the_server(options.server), open_repository(allow_bare=True) as repo:
        for line in _install(repo, options):
            show(line)
    return 0


@contextmanager
def _naming_the_server(is_server: bool) -> Iterator[None]:
    """Names this folder to git, which by `safe.bareRepository` may not look for a bare one."""
    if not is_server or "GIT_DIR" in os.environ or not os.path.isfile("HEAD"):
        yield
        return
    os.environ["GIT_DIR"] = os.getcwd()
    try:
        yield
    finally:
        del os.environ["GIT_DIR"]


def _install(repo: Repository, options: Namespace) -> Iterator[str]:
    if options.server:
        yield from clone.install_on_server(repo)
        return
    if repo.is_bare:
        raise Refused(
            "this repository has no working tree", "for a server: continuity install --server"
        )
    state = working_state(repo)
    faults: list[Failure] = []
    for name in options.agent:
        yield from agents.install(repo, name, state.config, faults)
    yield from agent_settings.upgrade_advice(repo)
    if options.agent:
        yield from clone.install(repo, state, clone.hooks_beside_framework(repo))
    else:
        yield from clone.install(repo, state)
    agents.require_no_faults(faults)
