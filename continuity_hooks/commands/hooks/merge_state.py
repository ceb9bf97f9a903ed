"""`continuity merge-state BASE OURS THEIRS MARKER_SIZE`: the merge driver of `ops/STATE.md`."""

import os

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.formats.frontmatter import parse_frontmatter
from continuity_hooks.git.process import merge_file
from continuity_hooks.protocols.snapshot.stamp import stamp_of, with_stamp


def run(arguments: list[str]) -> int:
    """Two stamps always differ and neither describes the merge. So all sides get ours, and git merges the rest."""
    if len(arguments) != 4:
        raise CannotCheck("usage: continuity merge-state BASE OURS THEIRS MARKER_SIZE")
    base, ours, theirs, marker_size = arguments
    sides = {path: storage.read_file(path) or b"" for path in (ours, theirs, base)}
    fronts = {path: parse_frontmatter(data) for path, data in sides.items()}
    stamps = [stamp_of(front) for front in fronts.values()]
    if (
        fronts[ours].end and stamps[0] != stamps[2] != stamps[1]
    ):  # Else one side's stamp merges by itself.
        for path, front in fronts.items():
            if front.end:
                data, result = with_stamp(sides[path], front, stamps[0])
                storage.write_private(
                    os.path.abspath(path), sides[path] if result.problem else data
                )
    return int(not merge_file(base, ours, theirs, marker_size))
