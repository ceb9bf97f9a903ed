"""The unmerged changes that other worktrees have to a file, which an agent is told of once."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from continuity_hooks.base import storage
from continuity_hooks.context.identity import name_bound_in
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.worktrees import Worktree, list_worktrees

_TOLD_FILE = "told.json"
_MOST_REMEMBERED = 500


def news_of_overlaps(
    repo: Repository, paths: Sequence[str], integration: str, session: str
) -> list[str]:
    """Returns a line for each worktree that is changing a path, unless this session had it."""
    told = storage.read_record(repo.own_path(_TOLD_FILE)).get("told", [])
    others = list(_others(repo))
    unmerged = _UnmergedCommits(repo, others, integration)
    news = {}
    for worktree in others:
        for path in paths:
            key = ascii((session, worktree.path, path))
            if key in told:
                continue
            if _has_uncommitted_change(repo, worktree, path) or unmerged.change(worktree, path):
                news[key] = f"{_described(worktree)} has unmerged changes to {path}"
    if news:
        record = {"version": 1, "told": [*told, *news][-_MOST_REMEMBERED:]}
        with suppress(OSError):  # A sandbox may keep us from the git directory.
            storage.write_record(repo.own_path(_TOLD_FILE), record)
    return list(news.values())


def _others(repo: Repository) -> Iterator[Worktree]:
    here = os.path.realpath(repo.top)
    return (other for other in list_worktrees(repo) if other.path != here and other.exists)


class _UnmergedCommits:
    """The commits of other worktrees that are neither here nor on the integration branch."""

    def __init__(self, repo: Repository, worktrees: Sequence[Worktree], integration: str) -> None:
        self._repo = repo
        self._heads = {worktree.head for worktree in worktrees}
        tip = refs.branch_tip(repo, integration)
        self._merged_into = list(dict.fromkeys(filter(None, (repo.head, tip and tip.commit))))
        self._merged_trees = [repo.tree(commit) for commit in self._merged_into]

    def change(self, worktree: Worktree, path: str) -> bool:
        """Tells whether those of one worktree change a path."""
        theirs = self._repo.tree(worktree.head).entry(path)
        if any(tree.entry(path) == theirs for tree in self._merged_trees):
            return False
        fork = self._forks.get(worktree.head)
        return fork is not None and self._repo.tree(fork).entry(path) != theirs

    @cached_property
    def _forks(self) -> dict[str, str]:
        from continuity_hooks.git.forks import forks_of  # Most files are the same everywhere.

        return forks_of(self._repo, self._heads, self._merged_into)


def _has_uncommitted_change(repo: Repository, worktree: Worktree, path: str) -> bool:
    """Asks git only if the bytes differ from the commit's, as a filter may have changed them."""
    file = os.path.join(worktree.path, repo.from_top(path))
    on_disk = storage.read_file(file) if os.path.isfile(file) else None
    if on_disk == repo.tree(worktree.head).read(path):
        return False
    from continuity_hooks.git.status import is_dirty

    with open_repository(worktree.path) as other:
        return is_dirty(other, path)


def _described(worktree: Worktree) -> str:
    branch = f" (branch {worktree.branch})" if worktree.branch else ""
    name = name_bound_in(worktree.git_dir)
    whose = f"{name}'s worktree" if name else "the worktree"
    return f"{whose} at {worktree.path}{branch}"
