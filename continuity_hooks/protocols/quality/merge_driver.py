"""The merge driver of the quality state and of `LATEST_SESSION.md`."""

import posixpath

from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.protocols.quality.context import LATEST
from continuity_hooks.protocols.quality.model import merged_states


def merge(sides: Sides) -> Merged:
    """Merges the quality state or `LATEST_SESSION.md`. If that fails, git's merge stands."""
    if posixpath.basename(sides.path) == LATEST:
        merged = _merged_latest(sides)
    else:
        merged = merged_states(sides.base, sides.ours, sides.theirs)
    if merged is None:
        return sides.by_git(sides.base, sides.ours, sides.theirs)
    return Merged(merged)


def _merged_latest(sides: Sides) -> bytes | None:
    """Returns our side if theirs only names or repeats a context file, or else None."""
    is_only_a_name = len(sides.theirs.split()) < 2
    if is_only_a_name or sides.is_copy(sides.theirs):
        return sides.ours
    return None
