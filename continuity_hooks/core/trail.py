"""What led up to a commit, for a rule that looks beyond it."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.core.model import Project, Tree


class EarlierCommit(NamedTuple):
    paths: Sequence[str]  # Those that it changed.
    before: Tree
    after: Tree


class Trail(Protocol):
    @property
    def paths(self) -> Sequence[str]:
        """Those in which the commit differs from its first parent."""

    def paths_since(self, earlier: Project) -> Sequence[str]:
        """Those in which it differs from an earlier commit."""

    def earlier_commits(self) -> Iterator[EarlierCommit]:
        """Each commit before it, along first parents and the newest first."""
