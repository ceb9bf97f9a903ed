"""What led up to a commit, and what followed it, for a rule that looks beyond it."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.core.model import Project, Tree


class EarlierCommit(NamedTuple):
    paths: Sequence[str]  # Those that it changed.
    before: Tree
    after: Tree


class Trail(Protocol):
    """The history around one commit."""

    @property
    def paths(self) -> Sequence[str]:
        """Returns the paths in which the commit differs from its first parent."""

    @property
    def tip(self) -> Project | None:
        """Returns the end of the push or request that the commit is judged in, if there is one."""

    def content(self) -> str:
        """Returns the digest of the commit's content."""

    def paths_since(self, earlier: Project) -> Sequence[str]:
        """Returns the paths in which the commit differs from another one."""

    def earlier_commits(self) -> Iterator[EarlierCommit]:
        """Yields the commits before this one, along first parents, newest first."""

    def never_had(self, names: Sequence[str]) -> set[str]:
        """Returns those of a task's names for files that fit no path, now or in the history.

        A name that git ignores is left out, since no commit could show that file. So is a data
        file that the code names, which the program reads or writes when it runs.
        """
