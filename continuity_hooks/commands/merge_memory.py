"""`continuity merge-memory BASE OURS THEIRS MARKER_SIZE PATH`: the merge driver of the team memory."""

import os
import posixpath

from continuity_hooks import storage
from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.process import merge_file
from continuity_hooks.protocols.team.merging import merge_memory


def run(arguments: list[str]) -> int:
    if len(arguments) != 5:
        raise CannotCheck("usage: continuity merge-memory BASE OURS THEIRS MARKER_SIZE PATH")
    *files, marker_size, path = arguments
    base, ours, theirs = (storage.read_file(file) or b"" for file in files)
    # Two appends go before git's own merge, which would share a marker or a field that both happen to have.
    merged = merge_memory(base, ours, theirs, posixpath.basename(path).lower() in ("registry.md", "index.md"))
    if merged is None:
        return int(not merge_file(files[0], files[1], files[2], marker_size))
    storage.write_private(os.path.abspath(files[1]), merged)
    return 0
