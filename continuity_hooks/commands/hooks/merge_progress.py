"""`continuity merge-progress BASE OURS THEIRS MARKER_SIZE PATH`: the merge driver of the progress tree."""

import posixpath

from continuity_hooks.commands.hooks.merge_driver import merging_of
from continuity_hooks.protocols.progress.merge_counts import recounted
from continuity_hooks.protocols.progress.merging import merge_items
from continuity_hooks.protocols.progress.reading import open_document


def run(arguments: list[str]) -> int:
    merging = merging_of("merge-progress", arguments)
    (base, ours, theirs), path = merging.sides(), merging.path
    folder, name = posixpath.split(path)
    is_checklist = posixpath.basename(folder) in ("phases", "slices") or name.lower() == "index.md"
    # Git's own merge goes first, so that its result is what stays if ours cannot do better.
    is_clean = merging.by_git()
    if any(open_document(side)[1] for side in (base, ours, theirs)) or (is_checklist and not base):
        return int(not is_clean)
    merged = merging.sides()[1]
    if not is_clean:
        merged, is_clean = merge_items(
            base, ours, theirs, not is_checklist, int(merging.marker_size)
        )
    if is_clean and is_checklist and posixpath.basename(folder) != "slices":
        merged = recounted(merged, base)
    merging.finish(merged)
    return int(not is_clean)
