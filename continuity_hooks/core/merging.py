"""What a protocol's merge driver is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple


class Merged(NamedTuple):
    data: bytes
    is_clean: bool = True


class Sides(NamedTuple):
    base: bytes
    ours: bytes
    theirs: bytes
    path: str  # Empty for a driver that is not told.
    marker_size: int
    by_git: Callable[[bytes, bytes, bytes], Merged]  # Git's own merge of base, ours and theirs.
    is_copy: Callable[[bytes], bool]  # Whether git has these bytes as another file of the folder.
