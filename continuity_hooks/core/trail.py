"""What led up to a commit, for a rule that looks beyond it."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.core.model import Project, Tree


class EarlierCommit(NamedTuple):
    paths: Sequence[str]  # Those that it changed.
    before: Tree
    after: Tree


class Trail(Protocol):
    """The history that leads up to one commit."""

    @property
    def paths(self) -> Sequence[str]:
        """Returns the paths in which the commit differs from its first parent."""

    def paths_since(self, earlier: Project) -> Sequence[str]:
        """Returns the paths in which the commit differs from an earlier one."""

    def earlier_commits(self) -> Iterator[EarlierCommit]:
        """Yields the commits before this one, along first parents, newest first."""
