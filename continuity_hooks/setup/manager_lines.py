"""Puts our lines into the tracked files of husky or lefthook, and takes them out again.

The lines run a launcher beside them, which knows what to do in a clone that lacks `continuity`.
"""

import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers.model import ALL_HOOKS, LAUNCHER, Host
from continuity_hooks.adapters.managers.scripts import without_printed_lines
from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.context.identity import AGENT_VARIABLES, VARIABLE
from continuity_hooks.git.repository import Repository
from continuity_hooks.setup import clone, shims

_LAUNCHER_MARK = b"# continuity-hooks launcher"


class Manager(NamedTuple):
    """A hook manager that the project has files for."""

    host: Host
    folder: str  # Of the launcher, from the repository's top.
    is_running: bool  # In this clone. It is not before `npm install`, for one.

    @property
    def launcher(self) -> str:
        return f"{self.folder}/{LAUNCHER}"


def managers_of(repo: Repository) -> list[Manager]:
    """Returns the project's managers, with the one that runs this clone's hooks first."""
    hooks = clone.hooks_folder(repo)
    found = []
    for host in managers.hosts():
        if folder := host.launcher_folder(repo, hooks):
            found.append(Manager(host, folder, host.is_running(repo, hooks)))
    return sorted(found, key=lambda manager: not manager.is_running)


@storage.starts_again
def add(repo: Repository, manager: Manager) -> list[str]:
    """Adds the lines that are missing, and returns the paths that it wrote, from the top."""
    top = repo.whole
    with repo.snapshot_lock():
        files = manager.host.with_lines(top, manager.folder)
        if files or _has_launcher(top, manager):
            files = {manager.launcher: _launcher(), **files}
        created = [path for path in files if top.read_working(path) is None]
        written = _apply(top, files)
    for path in created:
        if os.path.basename(path) in ALL_HOOKS:  # Before husky 9, git runs the script itself.
            file = os.path.join(top.root, path)
            os.chmod(file, os.stat(file).st_mode | stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH)
    if manager.is_running and _has_launcher(top, manager):
        manager.host.activate(top)
    return written


def remove(repo: Repository) -> Iterator[str]:
    """Takes our lines out of each manager's files, and yields the lines to report."""
    for manager in managers_of(repo):
        if _remove_from(repo, manager):
            yield f"took our lines out of {manager.host.NAME}'s files; commit that"
    if changed := _remove_printed_lines(repo):
        yield f"took our lines out of {some(changed)}; commit that"


@storage.starts_again
def _remove_printed_lines(repo: Repository) -> list[str]:
    """Takes out the lines that `install` had the user add, and returns the files that had any.

    Scripts outside the working tree stay as they are, since other repositories may share them.
    """
    top = repo.whole
    hooks = clone.hooks_folder(repo)
    folders = {hooks.parent if hooks.name == "_" else hooks}
    folders |= {Path(top.root, manager.folder).resolve() for manager in managers_of(repo)}
    files = {}
    for script in sorted((folder / hook).resolve() for folder in folders for hook in ALL_HOOKS):
        path = os.path.relpath(script, os.path.realpath(top.root))
        if path.split("/")[0] not in ("..", ".git") and (old := top.read_working(path)):
            files[path] = os.fsencode(without_printed_lines(os.fsdecode(old)))
    with repo.snapshot_lock():
        return _apply(top, files)


@storage.starts_again
def _remove_from(repo: Repository, manager: Manager) -> list[str]:
    top = repo.whole
    with repo.snapshot_lock():
        files = manager.host.without_lines(top, manager.folder)
        if _has_launcher(top, manager):
            files[manager.launcher] = None
        changed = _apply(top, files)
    folder = os.path.join(top.root, manager.folder)
    if manager.launcher in changed and not os.listdir(folder):
        os.rmdir(folder)
    return changed


def files_of(repo: Repository, manager: Manager) -> list[str]:
    """Returns the files that hold our lines, from the top."""
    if not _has_launcher(repo.whole, manager):
        return []
    return [*manager.host.own_files(repo.whole, manager.folder), manager.launcher]


def outdated_launchers(repo: Repository) -> list[str]:
    top = repo.whole
    paths = [manager.launcher for manager in managers_of(repo) if _has_launcher(top, manager)]
    return [path for path in paths if top.read_working(path) != _launcher()]


def _apply(top: Repository, files: Mapping[str, bytes | None]) -> list[str]:
    changed = []
    for path, data in files.items():
        old = top.read_working(path)
        if data == old:
            continue
        if data is None:
            top.remove_working(path, replacing=old)
        else:
            top.write_working(path, data, replacing=old)
        changed.append(path)
    return changed


def _has_launcher(top: Repository, manager: Manager) -> bool:
    return _LAUNCHER_MARK in (top.read_working(manager.launcher) or b"")


def _launcher() -> bytes:
    variables = "".join(f"${{{name}-}}" for name in (VARIABLE, *AGENT_VARIABLES))
    return shims.template("launcher").replace("@AGENT_VARIABLES@", variables).encode()
