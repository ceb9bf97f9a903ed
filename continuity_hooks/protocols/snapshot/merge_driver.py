"""The merge driver of `ops/STATE.md`."""

from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.formats.frontmatter import parse_frontmatter
from continuity_hooks.protocols.snapshot.model import stamp_of, with_stamp


def merge(sides: Sides) -> Merged:
    """Merges `STATE.md`. If both sides changed the stamp, ours stays and git merges the rest.

    Two stamps always differ, and neither describes the merge.
    """
    our_front = parse_frontmatter(sides.ours)
    our_stamp = stamp_of(our_front)
    their_stamp = stamp_of(parse_frontmatter(sides.theirs))
    base_stamp = stamp_of(parse_frontmatter(sides.base))
    if not our_front.end or base_stamp in (our_stamp, their_stamp):
        # A stamp that only one side changed merges by itself.
        return sides.by_git(sides.base, sides.ours, sides.theirs)

    def with_our_stamp(data: bytes) -> bytes:
        front = parse_frontmatter(data)
        if not front.end:
            return data
        stamped, new_front = with_stamp(data, front, our_stamp)
        return data if new_front.problem else stamped

    return sides.by_git(
        with_our_stamp(sides.base), with_our_stamp(sides.ours), with_our_stamp(sides.theirs)
    )
