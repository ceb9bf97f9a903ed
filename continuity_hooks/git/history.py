"""Walks and merges history: in process with pygit2 where it can open the repository, else with plumbing."""

from collections.abc import Sequence
from typing import Protocol

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.git.objects import Objects
from continuity_hooks.git.repository import Repository


class History(Protocol):
    objects: Objects

    def walk(self, tip: str, hidden: Sequence[str]) -> list[str]:
        """The commits of `tip` that none of `hidden` has, parents first."""

    def merge_base(self, commit: str, *others: str) -> str | None: ...

    def merge(self, ours: str, theirs: str) -> tuple[str, frozenset[str]]:
        """The tree of the automatic merge, and the paths in conflict, whose content there is undefined."""


class PlumbingHistory:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self.objects = repo.objects

    def walk(self, tip: str, hidden: Sequence[str]) -> list[str]:
        excluded = [f"^{commit}" for commit in hidden]
        return self._repo.git.line(
            "rev-list", "--topo-order", "--reverse", tip, *excluded, "--"
        ).split()

    def merge_base(self, commit: str, *others: str) -> str | None:
        return self._repo.merge_base(commit, *others)

    def merge(self, ours: str, theirs: str) -> tuple[str, frozenset[str]]:
        options = (
            "--write-tree",
            "-z",
            "--name-only",
            "--no-messages",
            "--allow-unrelated-histories",
        )
        fields = self._repo.git.fields("merge-tree", *options, ours, theirs, allow=[1, 129])
        if not fields:
            raise CannotCheck("judging a merge in this kind of repository needs git 2.38 or later")
        return fields[0], frozenset(fields[1:])


def open_history(repo: Repository) -> History:
    # pygit2 fails to open reftable and SHA-256 repositories, and cannot fetch what a partial clone lacks.
    unusual = r"^extensions\.(refstorage|objectformat|partialclone)$|^remote\..*\.promisor$"
    # Nor does it look in the quarantine, where a server keeps what is being pushed.
    is_receiving = "GIT_QUARANTINE_PATH" in repo.git.environment
    if (
        is_receiving
        or repo.shallow_commits
        or repo.git.line("config", "--get-regexp", unusual, allow=[1])
    ):
        return PlumbingHistory(repo)
    from continuity_hooks.git.history_pygit2 import open_in_process

    return open_in_process(repo) or PlumbingHistory(repo)
