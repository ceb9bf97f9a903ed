"""`continuity merge-quality BASE OURS THEIRS MARKER_SIZE PATH`: the merge driver of the quality protocol's files."""

import posixpath

from continuity_hooks.commands.hooks.merge_driver import merging_of
from continuity_hooks.git.activity import paths_with_blob
from continuity_hooks.git.repository import open_repository
from continuity_hooks.protocols.quality.context import LATEST
from continuity_hooks.protocols.quality.model import merged_states


def run(arguments: list[str]) -> int:
    """Our `LATEST_SESSION.md` stays, if theirs only repeats a context file."""
    merging = merging_of("merge-quality", arguments)
    (base, ours, theirs), path = merging.sides(), merging.path
    if posixpath.basename(path) == LATEST:
        with open_repository() as repo:
            is_a_copy = len(theirs.split()) < 2 or paths_with_blob(
                repo, repo.blob_id(theirs), posixpath.dirname(path)
            ) - {path}
        merged = ours if is_a_copy else None
    else:
        merged = merged_states(base, ours, theirs)
    return merging.finish(merged)
