"""A tree with files laid over it that are not written yet."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from continuity_hooks.base.light_typing import Any, TypeVar
from continuity_hooks.base.patterns import folders_among
from continuity_hooks.core.model import Tree

T = TypeVar("T")


class ProposedTree(Tree):
    """A tree with unwritten files laid over it. A file whose content is None is removed."""

    def __init__(self, base: Tree, written: Mapping[str, bytes | None]) -> None:
        self._base = base
        self._written = written

    def read(self, path: str) -> bytes | None:
        return self._written[path] if path in self._written else self._base.read(path)

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        if path not in self._written:
            return self._base.parse(path, parser)
        data = self._written[path]
        if data is None:
            return None
        parsed: T = parse_once(parser, data)
        return parsed

    def files(self, folder: str) -> list[str]:
        written_here = [path for path in self._written if path.rpartition("/")[0] == folder]
        removed = {path for path, data in self._written.items() if data is None}
        return sorted({*self._base.files(folder), *written_here} - removed)

    def folders(self, folder: str) -> list[str]:
        return sorted({*self._base.folders(folder), *folders_among(self._written, folder)})

    def folded(self, path: str) -> str:
        return self._base.folded(path)

    def is_file(self, path: str) -> bool:
        if path in self._written:
            return self._written[path] is not None
        return self._base.is_file(path)

    def is_folder(self, path: str) -> bool:
        if self._base.is_folder(path):
            return True
        return any(file.startswith(f"{path}/") for file in self._written)


@lru_cache(maxsize=64)
def parse_once(parser: Callable[[bytes], object], data: bytes) -> Any:
    """Returns `parser(data)`, and keeps the latest results in memory.

    A proposal is built in steps that leave most files alone, and is then read back from the disk.
    """
    return parser(data)
