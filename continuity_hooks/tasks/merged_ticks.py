"""Checks that a merge has left each tick on the task that it was given to."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.tasks.matcher import Listing, pair_up


class Version(NamedTuple):
    """A list as the base, a side or the result of a merge has it."""

    listing: Listing
    ticked: frozenset[int]


def sure_pairs(old: Version, new: Version) -> dict[int, int]:
    """Returns the new place of each old task that a tick may follow."""
    matches = pair_up(old.listing, new.listing)
    return {at: match.at for at, match in matches.items() if match.is_sure}


def keeps_new_ticks(base: Version, sides: Sequence[Version], result: Version) -> bool:
    """Tells whether each task that a side has ticked since the base is ticked in the result."""
    for side in sides:
        if not side.ticked:
            continue
        inherited = {new for old, new in sure_pairs(base, side).items() if old in base.ticked}
        new_ticks = side.ticked - inherited
        in_result = sure_pairs(side, result) if new_ticks else {}
        if any(in_result.get(at) not in result.ticked for at in new_ticks):
            return False
    return True
