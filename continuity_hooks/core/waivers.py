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
