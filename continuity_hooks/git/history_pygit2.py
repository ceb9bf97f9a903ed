"""`History` with no process for each commit. Importing pygit2 is slow, so a plain commit never does."""

from collections.abc import Sequence

import pygit2
from pygit2.enums import ObjectType, RepositoryOpenFlag, SortMode

from continuity_hooks.base.limits import MAX_FILE_BYTES, oversized
from continuity_hooks.git.objects import Objects
from continuity_hooks.git.repository import Repository


class Pygit2History:
    def __init__(self, git_dir: str) -> None:
        self._repo = pygit2.Repository(git_dir, RepositoryOpenFlag.NO_SEARCH)
        self.objects = Objects(self._read)

    def _read(self, oid: str) -> bytes | None:
        try:
            kind, size = self._repo.odb.read_header(oid)
        except KeyError:
            return None
        return (
            oversized(oid)
            if kind == ObjectType.BLOB and size > MAX_FILE_BYTES
            else self._repo.odb.read(oid)[1]
        )

    def walk(self, tip: str, hidden: Sequence[str]) -> list[str]:
        walker = self._repo.walk(tip, SortMode.TOPOLOGICAL | SortMode.REVERSE)
        for commit in hidden:
            walker.hide(commit)
        return [str(commit.id) for commit in walker]

    def merge_base(self, commit: str, *others: str) -> str | None:
        base = self._repo.merge_base_many([commit, *others])
        return str(base) if base else None

    def merge(self, ours: str, theirs: str) -> tuple[str, frozenset[str]]:
        index = self._repo.merge_commits(ours, theirs)
        conflicted = frozenset(
            side.path for sides in index.conflicts or () for side in sides if side
        )
        for path in conflicted:
            if index.conflicts is not None:
                del index.conflicts[path]
        return str(index.write_tree(self._repo)), conflicted


def open_in_process(repo: Repository) -> Pygit2History | None:
    try:
        return Pygit2History(repo.git_dir)
    except pygit2.GitError:  # An extension or an owner that git accepts and libgit2 does not.
        return None
