"""What the merge drivers share: git's arguments, its own merge, and the result's place."""

import os
from typing import NamedTuple

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.git.process import merge_file


class Merging(NamedTuple):
    base_file: str
    our_file: str  # The result goes here.
    their_file: str
    marker_size: str
    path: str

    def sides(self) -> list[bytes]:
        return [storage.read_file(file) or b"" for file in self[:3]]

    def by_git(self) -> bool:
        """True if it is clean."""
        return merge_file(*self[:4])

    def finish(self, merged: bytes | None) -> int:
        """With no result of ours, git's own stands."""
        if merged is None:
            return int(not self.by_git())
        storage.write_private(os.path.abspath(self.our_file), merged)
        return 0


def merging_of(driver: str, arguments: list[str]) -> Merging:
    if len(arguments) != 5 or not arguments[3].isdigit():
        raise CannotCheck(f"usage: continuity {driver} BASE OURS THEIRS MARKER_SIZE PATH")
    return Merging(*arguments)
