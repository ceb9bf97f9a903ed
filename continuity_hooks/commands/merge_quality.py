"""`continuity merge-quality BASE OURS THEIRS MARKER_SIZE PATH`: the merge driver of the quality protocol's files."""

import os
import posixpath

from continuity_hooks import storage
from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.process import merge_file
from continuity_hooks.protocols.quality.context import LATEST, is_a_copy
from continuity_hooks.protocols.quality.model import merged_states


def run(arguments: list[str]) -> int:
    """Neither side's measurement describes the merge, so ours stays. So does our copy of the latest context."""
    if len(arguments) != 5:
        raise CannotCheck("usage: continuity merge-quality BASE OURS THEIRS MARKER_SIZE PATH")
    *files, marker_size, path = arguments
    base, ours, theirs = (storage.read_file(file) or b"" for file in files)
    if posixpath.basename(path) == LATEST:
        merged = ours if is_a_copy(theirs) else None
    else:
        merged = merged_states(base, ours, theirs)
    if merged is None:
        return int(not merge_file(files[0], files[1], files[2], marker_size))
    storage.write_private(os.path.abspath(files[1]), merged)
    return 0
