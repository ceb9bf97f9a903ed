"""What a protocol's merge driver is given, and what it gives back."""

from collections.abc import Callable

from continuity_hooks.base.light_typing import NamedTuple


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


def as_conflict(ours: bytes, theirs: bytes, marker_size: int) -> bytes:
    """Both versions whole, between git's markers."""
    lines = [
        b"<" * marker_size + b" ours",
        ours.removesuffix(b"\n"),
        b"=" * marker_size,
        theirs.removesuffix(b"\n"),
        b">" * marker_size + b" theirs",
    ]
    return b"\n".join(lines) + b"\n"
