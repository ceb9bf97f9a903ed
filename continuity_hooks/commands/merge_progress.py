"""`continuity merge-progress BASE OURS THEIRS MARKER_SIZE PATH`: the merge driver of the progress tree."""

import os
import posixpath

from continuity_hooks import storage
from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.process import merge_file
from continuity_hooks.protocols.progress.merge_counts import recounted
from continuity_hooks.protocols.progress.merging import merge_items
from continuity_hooks.protocols.progress.reading import open_document


def run(arguments: list[str]) -> int:
    if len(arguments) != 5 or not arguments[3].isdigit():
        raise CannotCheck("usage: continuity merge-progress BASE OURS THEIRS MARKER_SIZE PATH")
    *files, marker_size, path = arguments
    base, ours, theirs = (storage.read_file(file) or b"" for file in files)
    folder, name = posixpath.split(path)
    is_checklist = posixpath.basename(folder) in ("phases", "slices") or name.lower() == "index.md"
    # Git's own merge goes first, so that its result is what stays if ours cannot do better.
    is_clean = merge_file(files[0], files[1], files[2], marker_size)
    if any(open_document(side)[1] for side in (base, ours, theirs)) or (is_checklist and not base):
        return int(not is_clean)
    merged = storage.read_file(files[1]) or b""
    if not is_clean:
        merged, is_clean = merge_items(base, ours, theirs, not is_checklist, int(marker_size))
    if is_clean and is_checklist and posixpath.basename(folder) != "slices":
        merged = recounted(merged, base)
    storage.write_private(os.path.abspath(files[1]), merged)
    return int(not is_clean)
