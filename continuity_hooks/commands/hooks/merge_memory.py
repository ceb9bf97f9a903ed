"""`continuity merge-memory BASE OURS THEIRS MARKER_SIZE PATH`: the merge driver of the team memory."""

import posixpath

from continuity_hooks.commands.hooks.merge_driver import merging_of
from continuity_hooks.protocols.team.merging import merge_memory


def run(arguments: list[str]) -> int:
    merging = merging_of("merge-memory", arguments)
    (base, ours, theirs), path = merging.sides(), merging.path
    # Two appends go before git's own merge, which would share a marker or a field that both happen to have.
    merged = merge_memory(
        base, ours, theirs, posixpath.basename(path).lower() in ("registry.md", "index.md")
    )
    return merging.finish(merged)
