"""`History` with no process for each commit. A plain commit never imports this: pygit2 is slow."""

from collections.abc import Callable, Sequence

import pygit2
from pygit2.enums import ObjectType, RepositoryOpenFlag, SortMode

from continuity_hooks.base.limits import MAX_FILE_BYTES, oversized
from continuity_hooks.git.objects import Objects
from continuity_hooks.git.repository import Repository

Merger = Callable[[str, str], tuple[str, frozenset[str]]]


class Pygit2History:
    """A `History` that reads the repository in this process."""

    def __init__(self, git_dir: str, merge_with_git: Merger) -> None:
        self._repo = pygit2.Repository(git_dir, RepositoryOpenFlag.NO_SEARCH)
        self._merge_with_git = merge_with_git
        self.objects = Objects(self._read)

    def _read(self, oid: str) -> bytes | None:
        try:
            kind, size = self._repo.odb.read_header(oid)
        except KeyError:
            return None
        if kind == ObjectType.BLOB and size > MAX_FILE_BYTES:
            return oversized(oid)
        _, content = self._repo.odb.read(oid)
        return content

    def walk(self, tip: str, hidden: Sequence[str]) -> list[str]:
        walker = self._repo.walk(tip, SortMode.TOPOLOGICAL | SortMode.REVERSE)
        for commit in hidden:
            walker.hide(commit)
        return [str(commit.id) for commit in walker]

    def merge_base(self, commit: str, *others: str) -> str | None:
        base = self._repo.merge_base_many([commit, *others])
        return str(base) if base else None

    def merge(self, ours: str, theirs: str) -> tuple[str, frozenset[str]]:
        try:
            index = self._repo.merge_commits(ours, theirs)
        except pygit2.GitError:  # It reads the index for attributes, and not a split or sparse one.
            return self._merge_with_git(ours, theirs)
        conflicted = _drop_conflicts(index)
        return str(index.write_tree(self._repo)), conflicted


def _drop_conflicts(index: pygit2.Index) -> frozenset[str]:
    """Removes the conflicts from an index, so that it can be written. Returns their paths."""
    paths: set[str] = set()
    for sides in index.conflicts or ():
        paths.update(side.path for side in sides if side)
    for path in paths:
        if index.conflicts is not None:
            del index.conflicts[path]
    return frozenset(paths)


def open_in_process(repo: Repository, merge_with_git: Merger) -> Pygit2History | None:
    """Opens the repository with pygit2. Returns None if pygit2 refuses it."""
    try:
        return Pygit2History(repo.git_dir, merge_with_git)
    except pygit2.GitError:  # An extension or an owner that git accepts and libgit2 does not.
        return None
