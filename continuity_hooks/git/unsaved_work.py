"""Stores what a worktree holds that HEAD does not. All paths are from the top."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.git import status
from continuity_hooks.git.index import unwatched_by
from continuity_hooks.git.objects import SUBMODULE, Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import ABSENT, Difference

# What a hook stores at most, since a client gives it only seconds.
MOST_MEGABYTES = 64
MOST_FILES = 5000
_MOST_LISTED = 10 * MOST_FILES


class Unsaved(NamedTuple):
    """A worktree's uncommitted content, stored as blobs."""

    files: dict[str, Entry | None]  # None for a file that is deleted.
    staged: dict[str, Entry]  # The versions that only the index has.
    left_out: list[str]  # A sentence for each thing that could not be stored.
    missed: list[Difference]  # Those things.


def start_reading(whole: Repository) -> None:
    """Starts, in the background, the git commands that `store_unsaved` will need."""
    whole.git.start_early(*status.EVERY_DIFFERENCE)
    whole.git.start_early("ls-files", "-v", "-z", "--")


def store_unsaved(whole: Repository, ignored: Iterable[str], is_limited: bool) -> Unsaved:
    """Stores the edited, staged and untracked files, and the `ignored` ones too."""
    extra = list(islice(ignored, _MOST_LISTED if is_limited else None))
    try:
        return _store(whole, extra, is_limited)
    except (CannotCheck, FileNotFoundError):  # A file may have gone since git listed it.
        return _store(whole, extra, is_limited)


def _store(whole: Repository, ignored: Sequence[str], is_limited: bool) -> Unsaved:
    hidden = [path for path in unwatched_by(whole.git) if os.path.lexists(f"{whole.top}/{path}")]
    files, staged, on_disk = _read_status(whole)
    for path in (*hidden, *ignored):
        on_disk.setdefault(path, _on_disk(whole, path, is_tracked=path in files))
    storable, left_out = _sort_out(whole, on_disk.values())
    if is_limited:
        storable, too_much = _within_limits(whole, storable)
        if too_much:
            limits = f"{MOST_MEGABYTES} MB or {MOST_FILES:,} files"
            left_out.append(f"{some(too_much)} would take it past {limits}")
    files |= status.working_entries(whole, storable, stores=True)
    only_staged = {path: entry for path, entry in staged.items() if files.get(path) != entry}
    stored = {difference.path for difference in storable}
    missed = [difference for path, difference in on_disk.items() if path not in stored]
    return Unsaved(files, only_staged, left_out, missed)


def _read_status(
    whole: Repository,
) -> tuple[dict[str, Entry | None], dict[str, Entry], dict[str, Difference]]:
    """Returns the index's entries for the changed paths, those that are staged, and the rest.

    The rest are the paths whose working file may be none of those entries.
    """
    files: dict[str, Entry | None] = {}
    staged = {}
    on_disk = {}
    for kind, fields, path in status.status_rows(whole):
        if kind != status.CHANGED:
            on_disk[path] = _on_disk(whole, path, is_tracked=kind == status.UNMERGED)
            continue
        _, states, _submodule, _head_mode, index_mode, working_mode, _head_id, index_id = fields
        if index_mode == ABSENT:  # It may be on disk all the same, and ignored.
            files[path] = None
            on_disk[path] = _on_disk(whole, path, is_tracked=True)
            continue
        files[path] = entry = Entry(index_mode, index_id)
        if not states.startswith("."):
            staged[path] = entry
        if not states.endswith("."):
            on_disk[path] = Difference(path, working_mode, tracked=True)
    return files, staged, on_disk


def _on_disk(whole: Repository, path: str, is_tracked: bool) -> Difference:
    mode = status.mode_on_disk(whole, path)
    if not mode and os.path.lexists(os.path.join(whole.top, path, ".git")):
        mode = SUBMODULE
    return Difference(path, mode or ABSENT, is_tracked)


def _sort_out(
    whole: Repository, differences: Iterable[Difference]
) -> tuple[list[Difference], list[str]]:
    """Returns what git can store, and a sentence for each of the others."""
    storable = []
    left_out = []
    for difference in differences:
        path = difference.path
        absolute = os.path.join(whole.top, path)
        if difference.mode == SUBMODULE:
            if not status.is_own_worktree(whole, path):
                left_out.append(f"{path} is a repository of its own")
        elif os.path.exists(absolute) and not os.access(absolute, os.R_OK):
            left_out.append(f"{path} cannot be read")
        else:
            storable.append(difference)
    return storable, left_out


def _within_limits(
    whole: Repository, differences: list[Difference]
) -> tuple[list[Difference], list[str]]:
    """Returns those that fit, and the others' paths. Large files and crowds go last."""
    fitting = [difference for difference in differences if difference.mode == ABSENT]
    present = [difference for difference in differences if difference.mode != ABSENT]
    sizes = {path: os.lstat(os.path.join(whole.top, path)).st_size for path, *_ in present}
    crowds = Counter(map(_crowd_of, present))

    def share_of_the_limits(difference: Difference) -> float:
        size = sizes[difference.path] / (MOST_MEGABYTES * 2**20)
        return size + crowds[_crowd_of(difference)] / MOST_FILES

    present.sort(key=share_of_the_limits)
    too_much = []
    bytes_left = MOST_MEGABYTES * 2**20
    for number, difference in enumerate(present):
        if number < MOST_FILES and sizes[difference.path] <= bytes_left:
            bytes_left -= sizes[difference.path]
            fitting.append(difference)
        else:
            too_much.append(difference.path)
    return fitting, too_much


def _crowd_of(difference: Difference) -> tuple[bool, str, str]:
    """Returns what a tool's many files have in common: being new or not, a folder and a type."""
    folder, slash, _ = difference.path.partition("/")
    return difference.tracked, folder if slash else "", os.path.splitext(difference.path)[1]


def entries_on_disk(whole: Repository, paths: Iterable[str]) -> dict[str, Entry | None]:
    """Stores the files at these paths. A path with no file that git could store gets None."""
    paths = list(paths)
    storable, _ = _sort_out(whole, [_on_disk(whole, path, is_tracked=False) for path in paths])
    return dict.fromkeys(paths) | status.working_entries(whole, storable, stores=True)
