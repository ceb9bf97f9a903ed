"""The unmerged changes that other worktrees have to a file, which an agent is told of once."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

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
    news = {}
    for worktree in _others(repo):
        for path in paths:
            key = ascii((session, worktree.path, path))
            if key not in told and _is_changing(repo, worktree, path, integration):
                news[key] = f"{_described(worktree)} has unmerged changes to {path}"
    if news:
        record = {"version": 1, "told": [*told, *news][-_MOST_REMEMBERED:]}
        with suppress(OSError):  # A sandbox may keep us from the git directory.
            storage.write_record(repo.own_path(_TOLD_FILE), record)
    return list(news.values())


def _others(repo: Repository) -> Iterator[Worktree]:
    here = os.path.realpath(repo.top)
    return (other for other in list_worktrees(repo) if other.path != here and other.exists)


def _is_changing(repo: Repository, worktree: Worktree, path: str, integration: str) -> bool:
    if _has_uncommitted_change(repo, worktree, path):
        return True
    theirs = repo.tree(worktree.head).entry(path)
    tip = refs.branch_tip(repo, integration)
    merged_into = [commit for commit in (repo.head, tip and tip.commit) if commit]
    if not merged_into or any(repo.tree(commit).entry(path) == theirs for commit in merged_into):
        return False
    return repo.tree(repo.merge_base(worktree.head, *merged_into)).entry(path) != theirs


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
