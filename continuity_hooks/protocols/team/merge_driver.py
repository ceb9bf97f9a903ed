"""The merge driver of the team memory."""

import posixpath

from continuity_hooks.core.merging import Merged, Sides
from continuity_hooks.protocols.team.merging import merge_memory


def merge(sides: Sides) -> Merged:
    is_table = posixpath.basename(sides.path).lower() in ("registry.md", "index.md")
    # This goes before git's own merge, which would share a marker or a field that two appends
    # both happen to have.
    merged = merge_memory(sides.base, sides.ours, sides.theirs, is_table)
    if merged is None:
        return sides.by_git(sides.base, sides.ours, sides.theirs)
    return Merged(merged)
