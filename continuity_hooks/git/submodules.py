"""The submodules of a checkout, at any depth."""

import os
import posixpath
from collections.abc import Iterator

from continuity_hooks.git.objects import SUBMODULE
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository


def tracked_entries(repo: Repository, folder: str = "") -> Iterator[tuple[str, str]]:
    """Yields the mode and path of each tracked entry, also inside checked-out submodules."""
    git = repo.git
    if folder:
        git = Git(os.path.join(repo.root, folder))
        git.environment = repo.environment_for_commands()
    for row in git.fields("ls-files", "--stage", "-z"):
        header, _, name = row.partition("\t")
        mode, _, _ = header.partition(" ")
        path = posixpath.join(folder, name)
        yield mode, path
        if mode == SUBMODULE and _is_checked_out(repo, path):
            yield from tracked_entries(repo, path)


def missing_submodules(repo: Repository) -> list[str]:
    """Returns the submodules that are not checked out.

    Git reports no difference for the empty folder that stands in for one.
    """
    missing = []
    for mode, path in tracked_entries(repo):
        is_a_folder = mode == SUBMODULE and os.path.isdir(os.path.join(repo.root, path))
        if is_a_folder and not _is_checked_out(repo, path):
            missing.append(path)
    return missing


def _is_checked_out(repo: Repository, path: str) -> bool:
    return os.path.exists(os.path.join(repo.root, path, ".git"))
