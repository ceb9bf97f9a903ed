"""Tells when another agent's commit has come between the start of a commit and its hooks.

The commit then seems to hold, or to take back, the other's work.
"""

import os
from collections.abc import Iterator, Sequence

from continuity_hooks.git.index import staged_paths
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_path_commit
from continuity_hooks.git.tree import GitTree

_MOST_OVERTAKING_COMMITS = 32


def was_overtaken(repo: Repository, staged: GitTree, paths: Sequence[str]) -> bool:
    """Tells whether HEAD has moved since this commit began. Git would refuse it after the hooks.

    `git commit PATH` builds its index from the HEAD that it read at its start. So a path that it
    was not given differs from HEAD only if it comes from an earlier one.
    """
    if repo.resolve("HEAD") != repo.head:
        return True
    if not is_path_commit():
        return False
    not_given = _not_given(repo, staged, paths)
    if not not_given:
        return False
    for earlier in _earlier_heads(repo):
        if any(earlier.entry(path) == staged.entry(path) for path in not_given):
            return True
    return False


def _not_given(repo: Repository, staged: GitTree, paths: Sequence[str]) -> set[str]:
    """Returns the paths that `git commit PATH` cannot have been given.

    It takes each given path from the disk, and puts it in the locked index too. That index alone
    does not tell, since git reads it before it locks it, and others may have staged in it.
    """
    in_locked_index = staged_paths(repo, os.path.join(repo.git_dir, "index.lock"))
    options = ("--name-only", "-z", "--relative", "--no-renames", "--ignore-submodules=dirty")
    unlike_disk = set(repo.git.fields("diff", *options))
    for path in paths:
        is_only_on_disk = not staged.entry(path) and os.path.isfile(os.path.join(repo.root, path))
        if is_only_on_disk or path not in in_locked_index:
            unlike_disk.add(path)
    return unlike_disk.intersection(paths)


def _earlier_heads(repo: Repository) -> Iterator[GitTree]:
    """Yields the last states of HEAD. Only the reflog has one that an amend has replaced."""
    most = f"--max-count={_MOST_OVERTAKING_COMMITS}"
    for walk in (("--first-parent",), ("--walk-reflogs",)):
        for commit in repo.git.line("rev-list", most, *walk, "HEAD", "--").split():
            yield repo.tree(commit)
