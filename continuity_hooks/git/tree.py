"""A git tree, with any paths laid over it: that is a commit, the index, or a merge's result."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from continuity_hooks.cache import Cache
from continuity_hooks.git.objects import FOLDER, SUBMODULE, Entry, Objects
from continuity_hooks.model import Tree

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
        return self._objects.entries(entry.oid) if entry and entry.mode == FOLDER and entry.oid else {}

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
        return self._cache.get(parse_key(parser, blob), lambda: parser(self._objects.read(blob))) if blob else None

    def blob(self, path: str) -> str:
        entry = self.file_entry(path)
        return entry.oid if entry and entry.mode != SUBMODULE else ""

    def files(self, folder: str) -> list[str]:
        entries = self.entries(folder).items()
        return sorted(posixpath.join(folder, name) for name, entry in entries if entry.mode not in (FOLDER, SUBMODULE))

    def folders(self, folder: str) -> list[str]:
        return sorted(
            posixpath.join(folder, name) for name, entry in self.entries(folder).items() if entry.mode == FOLDER
        )

    def is_file(self, path: str) -> bool:
        return bool(self.blob(path))

    def is_folder(self, path: str) -> bool:
        entry = self.entry(path)
        return entry is not None and entry.mode in (FOLDER, SUBMODULE)

    def remember(self, places: Sequence[str], inputs: object, compute: Callable[[Tree], T]) -> T:
        folders = {place: entry.oid for place in places if (entry := self.entry(place)) and entry.mode == FOLDER}
        if not folders or not all(folders.values()):
            return compute(self)
        key = ascii(("remembered", folders))
        known = self._cache.find(key)
        if known and known[0] == ascii(inputs) and all(_ask(self, *asked) == answer for asked, answer in known[1]):
            result: T = known[2]
            return result
        tracing = _Tracing(self, tuple(f"{folder}/" for folder in folders))
        result = compute(tracing)
        self._cache.put(key, (ascii(inputs), tuple(tracing.answers.items()), result))
        return result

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


class _Tracing:
    """A tree that notes each answer it gives about a path outside some folders."""

    def __init__(self, tree: GitTree, known_folders: tuple[str, ...]) -> None:
        self._tree, self._known = tree, known_folders
        self.answers: dict[tuple[str, str], object] = {}

    def __getattr__(self, method: str) -> Any:
        question = "blob" if method in ("read", "parse") else method

        def answer(path: str, *more: object) -> object:
            if not f"{path}/".startswith(self._known):
                self.answers[question, path] = _ask(self._tree, question, path)
            return getattr(self._tree, method)(path, *more)

        return answer


def _ask(tree: GitTree, question: str, path: str) -> object:
    answer = getattr(tree, question)(path)
    return tuple(answer) if isinstance(answer, list) else answer
