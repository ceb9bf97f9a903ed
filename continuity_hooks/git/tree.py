"""A git tree, with any paths laid over it: that is a commit, the index, or a merge's result."""

import functools
import os
import posixpath
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from continuity_hooks.base import lazy
from continuity_hooks.base.cache import Cache
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import Any, TypeVar
from continuity_hooks.core.config import CONFIG_PATH, ROOT_PATH
from continuity_hooks.core.model import Tree
from continuity_hooks.git.objects import FOLDER, SUBMODULE, Entry, Objects

T = TypeVar("T")
Question = tuple[str, str]  # The name of one of the tree's methods, and a path.


def remembered(
    tree: Tree,
    cache: Cache,
    folder_ids: Mapping[str, str],
    inputs: object,
    compute: Callable[[Tree], T],
) -> T:
    """Returns `compute(tree)`, from the cache if nothing that it read has changed.

    A result stands while the inputs and the ids of its folders are the same, and the tree gives the
    same answers to all that it asked about other paths. The tree must also have `blob`, which gives
    the id of a file's content.
    """
    key = ascii(("remembered", compute.__qualname__, folder_ids))
    result: T
    known = cache.find(key)
    if known:
        old_inputs, answers, result = known
        if old_inputs == ascii(inputs) and _still_hold(tree, answers):
            return result
    tracing = _Tracing(tree, folder_ids)
    result = compute(tracing)
    cache.put(key, (ascii(inputs), tuple(tracing.answers.items()), result))
    return result


class _Tracing:
    """A tree that notes each answer it gives about a path outside some folders."""

    def __init__(self, tree: Tree, known_folders: Iterable[str]) -> None:
        self._tree = tree
        self._known_prefixes = tuple(f"{folder}/" for folder in known_folders)
        self.answers: dict[Question, object] = {}

    def remember(self, places: Sequence[str], inputs: object, compute: Callable[[Tree], T]) -> T:
        """Returns `compute(self)` with no cache, so that all that it reads is noted."""
        return compute(self)

    def __getattr__(self, method: str) -> Any:
        # A file's id stands for its content, and for every parse of it.
        noted_method = "blob" if method in ("read", "parse") else method

        def answer(path: str, *more: object) -> object:
            if not f"{path}/".startswith(self._known_prefixes):
                question = (noted_method, path)
                self.answers[question] = _ask(self._tree, question)
            return getattr(self._tree, method)(path, *more)

        return answer


def _still_hold(tree: Tree, answers: Iterable[tuple[Question, object]]) -> bool:
    return all(_ask(tree, question) == answer for question, answer in answers)


def _ask(tree: Tree, question: Question) -> object:
    """Returns the tree's answer to a question, in a form that the cache can store."""
    method, path = question
    answer = getattr(tree, method)(path)
    return tuple(answer) if isinstance(answer, list) else answer


_NOT_FILES = (FOLDER, SUBMODULE)


def parse_key(parser: Callable[[bytes], object], blob: str) -> str:
    """Returns the cache's key for what a parser makes of a blob."""
    return f"{_parser_name(parser)} {blob}"


@functools.cache
def _parser_name(parser: Callable[[bytes], object]) -> str:
    """Returns a parser's full name. Raises TypeError unless it is a top-level function.

    A lambda, a closure or a method could share its name with another.
    """
    name = lazy.name_of(parser)
    module = sys.modules[parser.__module__]
    if getattr(module, parser.__qualname__, None) is not parser:
        raise TypeError(f"the parser {name} is not a function at the top of its module")
    return name


def folder_named(data: bytes) -> str:
    """Returns the folder that the root file names, or "" unless it is one below the top."""
    text = os.fsdecode(data).removeprefix("\ufeff").strip()
    folder = posixpath.normpath(text.replace("\\", "/"))
    names = set(folder.split("/"))
    if not folder.isprintable() or names & {"", ".", "..", ".git"}:
        return ""
    return folder


def unusable_root() -> CannotCheck:
    """Returns the error for a root file that names no usable folder."""
    advice = "write the project's folder in it, from the top of the repository, such as: apps/shop"
    return CannotCheck(f"{ROOT_PATH} does not name a folder of this repository", advice)


def paths_inside(folder: str, paths: Iterable[str]) -> list[str]:
    """Returns those paths from the top that are in a folder, as paths from that folder."""
    prefix = posixpath.join(folder, "")
    return [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]


class GitTree:
    """A `Tree` of git objects, with any changes laid over it in memory."""

    def __init__(
        self, objects: Objects, cache: Cache, root: str = "", fold: Callable[[str], str] = str
    ) -> None:
        self._objects = objects
        self._fold = fold
        self.cache = cache
        self._root = root
        self.folder = ""  # Where it is in the whole repository.
        # Folders that an overlay touched. Their entries in their parents have no id.
        self._edited: dict[str, dict[str, Entry]] = {}
        # Those that were looked up, so that each path is walked once. Empty for no folder.
        self._folder_ids = {"": root}

    def project_part(self, fallback: str) -> "GitTree":
        """Returns the part of a whole tree that is the project.

        Each tree says itself where the project is, so that one commit can move it. `fallback` is
        the folder for a tree that does not say, such as one from before `init`.
        """
        if self.is_file(CONFIG_PATH):
            return self
        named = self.read(ROOT_PATH)
        folder = fallback if named is None else folder_named(named)
        return self._inside(folder) if folder else self

    def _inside(self, folder: str) -> "GitTree":
        entry = self.entry(folder)
        root = entry.oid if entry and entry.mode == FOLDER else ""
        tree = GitTree(self._objects, self.cache, root, self._fold)
        tree.folder = folder
        for edited, entries in self._edited.items():
            if edited == folder:
                tree._edited[""] = entries
            elif edited.startswith(f"{folder}/"):
                tree._edited[edited.removeprefix(f"{folder}/")] = entries
        return tree

    def with_changes(self, changes: Mapping[str, Entry | None]) -> "GitTree":
        """Returns a copy of the tree with these entries set. None removes a path."""
        tree = GitTree(self._objects, self.cache, self._root, self._fold)
        tree.folder = self.folder
        tree._edited = {folder: dict(entries) for folder, entries in self._edited.items()}
        # Deletions first, since a file may take the place of a folder.
        for path, entry in changes.items():
            if entry is None:
                tree._put(path, None)
        for path, entry in changes.items():
            if entry is not None:
                tree._put(path, entry)
        tree._folder_ids = {"": self._root}  # A file may have taken the place of one.
        return tree

    def entries(self, folder: str) -> Mapping[str, Entry]:
        if folder in self._edited:
            return self._edited[folder]
        if folder not in self._folder_ids:
            entry = self.entry(folder)
            self._folder_ids[folder] = entry.oid if entry and entry.mode == FOLDER else ""
        oid = self._folder_ids[folder]
        return self._objects.entries(oid) if oid else {}

    def entry(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        return self.entries(folder).get(name)

    def file_entry(self, path: str) -> Entry | None:
        """Returns the entry at a path, or None if there is none or it is a folder."""
        entry = self.entry(path)
        if entry and entry.mode != FOLDER:
            return entry
        return None

    def read(self, path: str) -> bytes | None:
        blob = self.blob(path)
        return self._objects.read(blob) if blob else None

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        blob = self.blob(path)
        if not blob:
            return None
        key = parse_key(parser, blob)
        return self.cache.get(key, lambda: parser(self._objects.read(blob)))

    def blob(self, path: str) -> str:
        """Returns the id of a file's content, or "" if there is no such file."""
        entry = self.entry(path)
        if entry and entry.mode not in _NOT_FILES:
            return entry.oid
        return ""

    def files(self, folder: str) -> list[str]:
        entries = self.entries(folder)
        names = [name for name, entry in entries.items() if entry.mode not in _NOT_FILES]
        return [posixpath.join(folder, name) for name in sorted(names)]

    def folders(self, folder: str) -> list[str]:
        entries = self.entries(folder)
        names = [name for name, entry in entries.items() if entry.mode == FOLDER]
        return [posixpath.join(folder, name) for name in sorted(names)]

    def is_file(self, path: str) -> bool:
        return bool(self.blob(path))

    def is_folder(self, path: str) -> bool:
        entry = self.entry(path)
        return entry is not None and entry.mode in _NOT_FILES

    def folded(self, path: str) -> str:
        return self._fold(path)

    def remember(self, places: Sequence[str], inputs: object, compute: Callable[[Tree], T]) -> T:
        """Returns `compute(self)`, cached by the ids of the folders among `places`."""
        folder_ids = {}
        for place in places:
            entry = self.entry(place)
            if entry and entry.mode == FOLDER:
                folder_ids[place] = entry.oid
        # A folder that was edited has no id to be recognised by.
        if not folder_ids or "" in folder_ids.values():
            return compute(self)
        return remembered(self, self.cache, folder_ids, inputs, compute)

    def differences(self, other: "GitTree", folder: str = "") -> Iterator[str]:
        """Yields the files that were added, removed, edited or changed in mode.

        Equal folders are not opened.
        """
        ours = self.entries(folder)
        theirs = other.entries(folder)
        names = {name for name, _ in ours.items() ^ theirs.items()}
        # Two edited folders look equal, since neither has an id.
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
        if not folder:
            return
        if entries:
            self._put(folder, Entry(FOLDER, ""))
        else:
            self._put(folder, None)  # Git has no empty folders.
