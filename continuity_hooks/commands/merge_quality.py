"""`continuity merge-quality BASE OURS THEIRS MARKER_SIZE PATH`: the merge driver of the quality protocol's files."""

import os
import posixpath

from continuity_hooks import storage
from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.activity import paths_with_blob
from continuity_hooks.git.process import merge_file
from continuity_hooks.git.repository import open_repository
from continuity_hooks.protocols.quality.context import LATEST
from continuity_hooks.protocols.quality.model import merged_states


def run(arguments: list[str]) -> int:
    """Our `LATEST_SESSION.md` stays, if theirs only repeats a context file."""
    if len(arguments) != 5:
        raise CannotCheck("usage: continuity merge-quality BASE OURS THEIRS MARKER_SIZE PATH")
    *files, marker_size, path = arguments
    base, ours, theirs = (storage.read_file(file) or b"" for file in files)
    if posixpath.basename(path) == LATEST:
        with open_repository() as repo:
            is_a_copy = len(theirs.split()) < 2 or paths_with_blob(
                repo, repo.blob_id(theirs), posixpath.dirname(path)
            ) - {path}
        merged = ours if is_a_copy else None
    else:
        merged = merged_states(base, ours, theirs)
    if merged is None:
        return int(not merge_file(files[0], files[1], files[2], marker_size))
    storage.write_private(os.path.abspath(files[1]), merged)
    return 0
