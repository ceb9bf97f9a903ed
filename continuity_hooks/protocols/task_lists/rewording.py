"""Tells a reworded task from a new one. Generated titles are alike in all but a word or two."""

import posixpath
import re
from collections.abc import Collection

from continuity_hooks.protocols.task_lists.named_files import files_named_in

_ENDING = re.compile(r"(?<=\w{3})(?:s|ed|ing)$")


def is_rewording(old: str, new: str, neighbours: Collection[str]) -> bool:
    """Tells whether a new title is the old task reworded, and not another task.

    `neighbours` are the titles around it, then and now.
    """
    old_files = _file_names(old)
    new_files = _file_names(new)
    if old_files and old_files == new_files:
        others = [title for title in neighbours if title not in (old, new)]
        if all(old_files != _file_names(title) for title in others):
            return _share_most(_words(old), _words(new))
    return _is_nested(old_files, new_files) and _is_nested(_words(old), _words(new))


def _file_names(title: str) -> set[str]:
    """Returns the names of the files in a title, without their folders, which may change."""
    return {posixpath.basename(path.rstrip("/")) for path in files_named_in(title)}


def _words(title: str) -> set[str]:
    for path in files_named_in(title):
        title = title.replace(path, " ")
    return {_ENDING.sub("", word) for word in re.findall(r"\w+", title.casefold())}


def _share_most(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) >= min(len(first), len(second))


def _is_nested(first: set[str], second: set[str]) -> bool:
    return first <= second or second <= first
