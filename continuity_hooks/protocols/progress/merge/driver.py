"""The merge driver of the progress tree and its records."""

import posixpath

from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.protocols.progress.fields import open_document
from continuity_hooks.protocols.progress.merge.counts import recounted
from continuity_hooks.protocols.progress.merge.items import merge_items
from continuity_hooks.protocols.progress.merge.records import keeping_sections
from continuity_hooks.protocols.progress.merge.units import read_units, version_of
from continuity_hooks.protocols.progress.records.model import FILE_OF
from continuity_hooks.tasks.merged_ticks import keeps_new_ticks


def merge(sides: Sides) -> Merged:
    """Merges one progress file: by git's merge if that is clean, and else item by item.

    A merge by git that puts a tick on another task is not clean.
    A clean phase file or index is then recounted, and records are kept in their sections.
    """
    base, ours, theirs = sides.base, sides.ours, sides.theirs
    folder, name = posixpath.split(sides.path)
    folder_name = posixpath.basename(folder)
    is_checklist = folder_name in ("phases", "slices") or name.lower() == "index.md"
    # Git's own merge goes first, so that its result is what stays if ours cannot do better.
    by_git = sides.by_git(base, ours, theirs)
    if not all(_is_readable(side) for side in (base, ours, theirs)):
        return by_git
    if is_checklist and not base:
        return by_git
    data, is_clean = by_git
    if not is_clean or (is_checklist and not _keeps_new_ticks(sides, data)):
        data, is_clean = merge_items(base, ours, theirs, not is_checklist, sides.marker_size)
    if is_clean and is_checklist and folder_name != "slices":
        data = recounted(data, base)
    if name.lower() in FILE_OF.values():
        return keeping_sections(sides, Merged(data, is_clean))
    return Merged(data, is_clean)


def _keeps_new_ticks(sides: Sides, result: bytes) -> bool:
    files = (sides.base, sides.ours, sides.theirs, result)
    base, ours, theirs, merged = (version_of(read_units(data)) for data in files)
    return keeps_new_ticks(base, (ours, theirs), merged)


def _is_readable(data: bytes) -> bool:
    _, fault = open_document(data)
    return not fault
