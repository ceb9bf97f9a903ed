"""The working tree as a `Tree`."""

import os
import posixpath
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from continuity_hooks.base.patterns import folders_among
from continuity_hooks.core.model import Tree
from continuity_hooks.git.index import unwatched_entries
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import parse_key

T = TypeVar("T")


class DiskTree(Tree):
    """Files that a sparse checkout leaves out are still the project's, so they come from the index."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._contents: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        """Each file is read once, so that positions from a parse fit the bytes that a writer is given."""
        if path not in self._contents:
            data = self._repo.read_working(path)
            if data is None and path in self._left_out:
                data = self._repo.git.run("cat-file", "blob", f":0:{path}")
            self._contents[path] = data
        return self._contents[path]

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        data = self.read(path)
        if data is None:
            return None
        return self._repo.cache.get(
            parse_key(parser, self._repo.blob_id(data)), lambda: parser(data)
        )

    def files(self, folder: str) -> list[str]:
        paths = {path for path in self._left_out if path.rpartition("/")[0] == folder}
        if os.path.isdir(self._absolute(folder)):
            paths.update(
                posixpath.join(folder, e.name)
                for e in os.scandir(self._absolute(folder))
                if e.is_file()
            )
        return sorted(paths)

    def folders(self, folder: str) -> list[str]:
        paths = folders_among(self._left_out, folder)
        if os.path.isdir(self._absolute(folder)):
            entries = os.scandir(self._absolute(folder))
            paths.update(
                posixpath.join(folder, e.name) for e in entries if e.is_dir(follow_symlinks=False)
            )
        return sorted(paths)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self._absolute(path)) or path in self._left_out

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self._absolute(path)) or any(
            p.startswith(f"{path}/") for p in self._left_out
        )

    @cached_property
    def _left_out(self) -> frozenset[str]:
        return frozenset(path for path, tag in unwatched_entries(self._repo).items() if tag in "Ss")

    def _absolute(self, path: str) -> str:
        return os.path.join(self._repo.root, path)
