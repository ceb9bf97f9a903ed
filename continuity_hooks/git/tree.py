"""A git tree, with any paths laid over it: that is a commit, the index, or a merge's result."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from continuity_hooks.base.cache import Cache
from continuity_hooks.core.model import Tree
from continuity_hooks.git.objects import FOLDER, SUBMODULE, Entry, Objects
from continuity_hooks.git.remembering import remembered

T = TypeVar("T")


def parse_key(parser: Callable[[bytes], object], blob: str) -> str:
    return f"{parser.__name__} {blob}"


class GitTree:
    def __init__(self, objects: Objects, cache: Cache, root: str = "") -> None:
        self._objects, self._cache, self._root = objects, cache, root
        # Folders that an overlay touched. Their entries in their parents have no id.
        self._edited: dict[str, dict[str, Entry]] = {}

    def with_changes(self, changes: Mapping[str, Entry | None]) -> "GitTree":
        tree = GitTree(self._objects, self._cache, self._root)
        tree._edited = {folder: dict(entries) for folder, entries in self._edited.items()}
        # Deletions first, since a file may take the place of a folder.
        for path, entry in sorted(changes.items(), key=lambda change: change[1] is not None):
            tree._put(path, entry)
        return tree

    def entries(self, folder: str) -> Mapping[str, Entry]:
        if folder in self._edited:
            return self._edited[folder]
        entry = self.entry(folder) if folder else Entry(FOLDER, self._root)
        return (
            self._objects.entries(entry.oid) if entry and entry.mode == FOLDER and entry.oid else {}
        )

    def entry(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        return self.entries(folder).get(name)

    def file_entry(self, path: str) -> Entry | None:
        entry = self.entry(path)
        return entry if entry and entry.mode != FOLDER else None

    def read(self, path: str) -> bytes | None:
        blob = self.blob(path)
        return self._objects.read(blob) if blob else None

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        blob = self.blob(path)
        return (
            self._cache.get(parse_key(parser, blob), lambda: parser(self._objects.read(blob)))
            if blob
            else None
        )

    def blob(self, path: str) -> str:
        entry = self.file_entry(path)
        return entry.oid if entry and entry.mode != SUBMODULE else ""

    def files(self, folder: str) -> list[str]:
        entries = self.entries(folder).items()
        return sorted(
            posixpath.join(folder, name)
            for name, entry in entries
            if entry.mode not in (FOLDER, SUBMODULE)
        )

    def folders(self, folder: str) -> list[str]:
        return sorted(
            posixpath.join(folder, name)
            for name, entry in self.entries(folder).items()
            if entry.mode == FOLDER
        )

    def is_file(self, path: str) -> bool:
        return bool(self.blob(path))

    def is_folder(self, path: str) -> bool:
        entry = self.entry(path)
        return entry is not None and entry.mode in (FOLDER, SUBMODULE)

    def remember(self, places: Sequence[str], inputs: object, compute: Callable[[Tree], T]) -> T:
        return remembered(self, self._cache, places, inputs, compute)

    def differences(self, other: "GitTree", folder: str = "") -> Iterator[str]:
        """The files that are added, removed, edited or changed in mode. Equal folders are not opened."""
        ours, theirs = self.entries(folder), other.entries(folder)
        names = {name for name, _ in ours.items() ^ theirs.items()}
        names.update(name for name, entry in ours.items() if not entry.oid)
        for name in sorted(names):
            path = f"{folder}/{name}" if folder else name
            modes = {entries[name].mode for entries in (ours, theirs) if name in entries}
            if modes != {FOLDER}:
                yield path
            if FOLDER in modes:
                yield from self.differences(other, path)

    def _put(self, path: str, entry: Entry | None) -> None:
        folder, _, name = path.rpartition("/")
        if folder not in self._edited:
            self._edited[folder] = dict(self.entries(folder))
        entries = self._edited[folder]
        if entry:
            entries[name] = entry
        else:
            entries.pop(name, None)
        if folder:
            self._put(folder, Entry(FOLDER, "") if entries else None)
