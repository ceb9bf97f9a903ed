"""What led up to a commit, for a rule that looks beyond it."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from continuity_hooks.core.model import Project


class Trail(Protocol):
    @property
    def paths(self) -> Sequence[str]:
        """Those in which the commit differs from its first parent."""

    def paths_since(self, earlier: Project) -> Sequence[str]:
        """Those in which it differs from an earlier commit."""

    def earlier_commits(self) -> Iterator[Sequence[str]]:
        """The paths of each commit before it, along first parents and the newest first."""
