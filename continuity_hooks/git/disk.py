"""The working tree as a `Tree`."""

import os
import posixpath
from collections.abc import Callable
from functools import cached_property

from continuity_hooks.base.light_typing import TypeVar
from continuity_hooks.base.patterns import folders_among
from continuity_hooks.core.model import Tree
from continuity_hooks.core.overlay import parse_once
from continuity_hooks.git.index import skipped_paths
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import parse_key

T = TypeVar("T")


class DiskTree(Tree):
    """The files on disk, and those that a sparse checkout leaves out, read from the index."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._contents: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        """Returns a file's content, or None if there is no such file.

        Each file is read once, so that a parse's positions fit the bytes that a writer gets.
        """
        if path not in self._contents:
            data = self._repo.read_working(path)
            if data is None and path in self._left_out:
                data = self._repo.git.run("cat-file", "blob", f":0:{self._repo.from_top(path)}")
            self._contents[path] = data
        return self._contents[path]

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        data = self.read(path)
        if data is None:
            return None
        key = parse_key(parser, self._repo.blob_id_at(path, data))
        parsed: T = self._repo.cache.get(key, lambda: parse_once(parser, data))
        return parsed

    def files(self, folder: str) -> list[str]:
        paths = {path for path in self._left_out if posixpath.dirname(path) == folder}
        for entry in self._listing(folder):
            if entry.is_file():
                paths.add(posixpath.join(folder, entry.name))
        return sorted(paths)

    def folders(self, folder: str) -> list[str]:
        paths = folders_among(self._left_out, folder)
        for entry in self._listing(folder):
            if entry.is_dir(follow_symlinks=False):
                paths.add(posixpath.join(folder, entry.name))
        return sorted(paths)

    def is_file(self, path: str) -> bool:
        if os.path.isfile(self._absolute(path)) or path in self._left_out:
            return True
        if not os.path.lexists(self._absolute(path)):
            # A writer that was told so must not take a file that appears later for the one it read.
            self._contents.setdefault(path, None)
        return False

    def is_folder(self, path: str) -> bool:
        if os.path.isdir(self._absolute(path)):
            return True
        return any(file.startswith(f"{path}/") for file in self._left_out)

    def folded(self, path: str) -> str:
        return self._repo.folded(path)

    @cached_property
    def _left_out(self) -> set[str]:
        return skipped_paths(self._repo)

    def _listing(self, folder: str) -> list[os.DirEntry[str]]:
        absolute = self._absolute(folder)
        if not os.path.isdir(absolute):
            return []
        return list(os.scandir(absolute))

    def _absolute(self, path: str) -> str:
        return os.path.join(self._repo.root, path)
