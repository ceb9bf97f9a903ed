"""Sets a coding agent up in a project, and takes it out: its hooks and its lessons together."""

import os
from collections.abc import Iterator

from continuity_hooks.adapters.clients import CLIENTS, client_named
from continuity_hooks.base.errors import CannotCheck, Failure
from continuity_hooks.core.config import Config
from continuity_hooks.git.repository import Repository
from continuity_hooks.setup import agent_instructions, agent_settings, prettier


def install(repo: Repository, name: str, config: Config, faults: list[Failure]) -> Iterator[str]:
    """Hooks into an agent and teaches it. A file that cannot take its block joins `faults`."""
    if name in CLIENTS:
        yield from agent_settings.install_agent(repo, name)
        prettier.ignore(repo, _unformatted_files(name))
    yield from agent_instructions.add_blocks(repo, name, config, faults)


def _unformatted_files(name: str) -> list[str]:
    """Returns the files of a client that prettier must leave alone."""
    return [client_named(name).settings_path, agent_instructions.skill_path(name)]


def uninstall(repo: Repository, name: str) -> Iterator[str]:
    if name in CLIENTS:
        yield from agent_settings.uninstall_agent(repo, name)
    yield from agent_instructions.remove_blocks(repo, name)
    if name in CLIENTS:
        still_used = [path for other in installed(repo) for path in _unformatted_files(other)]
        unused = [path for path in _unformatted_files(name) if path not in still_used]
        prettier.stop_ignoring(repo, unused)


def installed(repo: Repository) -> list[str]:
    """Returns the names of the agents that have our hooks."""
    return [name for name in CLIENTS if agent_settings.is_installed(repo, client_named(name))]


def files_of(repo: Repository, name: str) -> list[str]:
    """Returns the files that hold an agent's hooks and lessons, and those that they link to."""
    paths = [client_named(name).settings_path, *agent_instructions.files_with_blocks(repo, name)]
    root = os.path.realpath(repo.root)
    targets = [os.path.realpath(os.path.join(root, path)) for path in paths]
    return [*paths, *(os.path.relpath(target, root) for target in targets)]


def require_no_faults(faults: list[Failure]) -> None:
    if faults:
        problems = "; ".join(dict.fromkeys(fault.message for fault in faults))
        advice = faults[0].help or "make it a plain file of this project"
        raise CannotCheck(problems, f"all else is installed; {advice}, and run this again")
