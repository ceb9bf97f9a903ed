"""What `doctor` finds of the coding agents that this project is set up for."""

import os
import shutil
from collections.abc import Iterator

from continuity_hooks.adapters.clients import CLIENTS, Client, client_named
from continuity_hooks.base import invocation
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import ERROR, WARNING
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.installing import agent_blocks
from continuity_hooks.installing.results import INSTALL, OK, Result


def diagnose_agents(repo: Repository, config: Config) -> Iterator[Result]:
    reported = set()  # Several agents read the same instruction file.
    for name in agent_blocks.AGENTS:
        try:
            if name in CLIENTS:
                yield from _hooks(repo, name)
            for path in agent_blocks.outdated_files(repo, name, config):
                problem = f"our block in {path} is missing or out of date"
                yield Result(name, WARNING, problem, f"{INSTALL} --agent {name}")
        except CannotCheck as fault:
            if fault.message not in reported:
                yield Result(name, ERROR, fault.message, fault.help)
            reported.add(fault.message)


def _hooks(repo: Repository, name: str) -> Iterator[Result]:
    client = client_named(name)
    settings = repo.read_working(client.settings_path) or b""
    if not client.has_hooks(settings):
        return
    client.check_settings(settings)
    if faults := list(_faults(repo, name, client)):
        yield from faults
    else:
        message = f"{client.settings_path} calls agent-hook; doctor cannot see {client.unseen}"
        yield Result(name, OK, message)


def _faults(repo: Repository, name: str, client: Client) -> Iterator[Result]:
    if not shutil.which("continuity"):
        yield Result(name, ERROR, "`continuity` is not on PATH", invocation.how_to_put_on_path())
    for obstacle in client.obstacles(repo.root, _main_root(repo)):
        yield Result(name, obstacle.status, obstacle.message, obstacle.help)
    if repo.is_ignored(client.settings_path):
        problem = f"git ignores {client.settings_path}, so a new worktree or clone will lack it"
        yield Result(name, WARNING, problem, f"git add -f {client.settings_path}")


def _main_root(repo: Repository) -> str:
    if repo.git_dir == repo.common_dir or repo.config("core.bare") == "true":
        return repo.root
    main_worktree, *_ = list_worktrees(repo)
    return os.path.normpath(os.path.join(main_worktree.path, repo.folder))
