"""A tree with files laid over it that are not written yet."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TypeVar, cast

from continuity_hooks.base.patterns import folders_among
from continuity_hooks.core.model import Tree

T = TypeVar("T")


class ProposedTree(Tree):
    """A file whose content is None is removed."""

    def __init__(self, base: Tree, written: Mapping[str, bytes | None]) -> None:
        self._base, self._written = base, written

    def read(self, path: str) -> bytes | None:
        return self._written[path] if path in self._written else self._base.read(path)

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        if path not in self._written:
            return self._base.parse(path, parser)
        data = self._written[path]
        return None if data is None else cast(T, _parsed(parser, data))

    def files(self, folder: str) -> list[str]:
        paths = {
            *self._base.files(folder),
            *(path for path in self._written if path.rpartition("/")[0] == folder),
        }
        return sorted(path for path in paths if self._written.get(path, b"") is not None)

    def folders(self, folder: str) -> list[str]:
        return sorted({*self._base.folders(folder), *folders_among(self._written, folder)})

    def is_file(self, path: str) -> bool:
        return (
            self._written[path] is not None if path in self._written else self._base.is_file(path)
        )

    def is_folder(self, path: str) -> bool:
        return self._base.is_folder(path) or any(
            file.startswith(f"{path}/") for file in self._written
        )


@lru_cache(
    maxsize=64
)  # A proposal is built in steps, and most steps leave most files as they were.
def _parsed(parser: Callable[[bytes], object], data: bytes) -> object:
    return parser(data)
