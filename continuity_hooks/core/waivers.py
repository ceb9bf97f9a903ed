"""An exception to a rule, which a lead has reviewed."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable


@storable
class Waiver(NamedTuple):
    rule: str
    path: str
    agent: str
    reason: str
    by: str
    tasks: tuple[str, ...]  # The agent's claims then, by address and by title: either may change.
    titles: tuple[str, ...]
    files: tuple[str, ...] = ()  # Of those claims, by which one is known if both have changed.
    unmerged: tuple[str, ...] = ()  # The titles of those that only the agent's branch had.


@storable
class Waivers(NamedTuple):
    """The waivers in one file, and any problem with reading it."""

    entries: tuple[Waiver, ...] = ()
    problem: str = ""


class CommitWaiver(NamedTuple):
    """An exception for one commit. It waits in a worktree, and then travels in a trailer."""

    rule: str
    path: str  # A path or a pattern.
    reason: str
    by: str  # Empty if an agent with no name gave it to itself.
    id: str

    @property
    def giver(self) -> str:
        return self.by or "the agent itself"
