"""Walks and merges history: with pygit2 where it can read the repository, else with git."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import Protocol
from continuity_hooks.git.objects import Objects
from continuity_hooks.git.repository import Repository

# The settings of reftable and SHA-256 repositories, which pygit2 fails to open, and of partial
# clones, whose missing objects it cannot fetch.
_UNUSUAL_SETTINGS = r"^extensions\.(refstorage|objectformat|partialclone)$|^remote\..*\.promisor$"


class History(Protocol):
    """The questions that checking a range asks about commits."""

    objects: Objects

    def walk(self, tip: str, hidden: Sequence[str]) -> list[str]:
        """Returns the commits of `tip` that none of `hidden` has, parents first."""

    def merge_base(self, commit: str, *others: str) -> str | None: ...

    def merge(self, ours: str, theirs: str) -> tuple[str, frozenset[str]]:
        """Returns the automatic merge's tree, and the paths in conflict.

        The content of those paths in the tree is undefined.
        """


class PlumbingHistory:
    """A `History` that runs git for each question."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self.objects = repo.objects

    def walk(self, tip: str, hidden: Sequence[str]) -> list[str]:
        excluded = [f"^{commit}" for commit in hidden]
        commits = self._repo.git.line("rev-list", "--topo-order", "--reverse", tip, *excluded, "--")
        return commits.split()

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
        git = self._repo.whole.git
        tree, *conflicted = git.fields("merge-tree", *options, ours, theirs, allow=[1])
        return tree, frozenset(conflicted)


def open_history(repo: Repository) -> History:
    """Returns a `History` that uses pygit2, or git where pygit2 cannot read the repository."""
    plumbing = PlumbingHistory(repo)
    if _needs_plumbing(repo):
        return plumbing
    from continuity_hooks.git.history_pygit2 import open_in_process

    return open_in_process(repo, plumbing.merge) or plumbing


def _needs_plumbing(repo: Repository) -> bool:
    # pygit2 does not look in the quarantine, where a server keeps what is being pushed.
    if "GIT_QUARANTINE_PATH" in repo.git.environment:
        return True
    if repo.shallow_commits:
        return True
    return bool(repo.git.line("config", "--get-regexp", _UNUSUAL_SETTINGS, allow=[1]))
