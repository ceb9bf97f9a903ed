"""Git objects: one long-lived reader, and the parsing of trees and commits."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.limits import MAX_FILE_BYTES, oversized
from continuity_hooks.base.posix import Child
from continuity_hooks.git.process import Git

FOLDER, SUBMODULE, LINK = "40000", "160000", "120000"


class Entry(NamedTuple):
    mode: str
    oid: str


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: tuple[str, ...]
    author_email: str
    committer: str  # The name and the address.
    time: int
    message: str


class BatchReader:
    """`git cat-file --batch`, which stays open for all our questions."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: Child | None = None

    def start(self) -> Child:
        self._process = self._process or self._git.start(["cat-file", "--batch"], is_quiet=True)
        return self._process

    def lookup(self, revision: str) -> tuple[str, bytes] | None:
        """The id and content of what a revision names."""
        if "\n" in revision:
            return None
        process = self.start()
        requests, answers = process.input, process.output
        with suppress(BrokenPipeError):
            requests.write(os.fsencode(revision) + b"\n")
        header = answers.readline().split()
        if not header:
            self.close()
            raise CannotCheck(
                f"git could not read {revision}", "check the name, then run: git fsck"
            )
        if not header[-1].isdigit():
            return None
        if header[1] == b"blob" and int(header[-1]) > MAX_FILE_BYTES:
            self.close()
            return header[0].decode(), oversized(header[0].decode())
        return header[0].decode(), answers.read(int(header[-1]) + 1)[:-1]

    def read(self, oid: str) -> bytes | None:
        found = self.lookup(oid)
        return found[1] if found else None

    def close(self) -> None:
        if self._process:
            self._process.abandon()
            self._process = None


class Objects:
    """Parsed objects, from any reader."""

    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self.entries = lru_cache(maxsize=2048)(self._entries)
        self.commit = lru_cache(maxsize=None)(self._commit)

    def read(self, oid: str) -> bytes:
        data = self._read(oid)
        if data is None:
            raise CannotCheck(f"the git object {oid} is missing", "run: git fsck")
        return data

    def _entries(self, oid: str) -> dict[str, Entry]:
        rows = re.findall(
            rb"0*(\d+) ([^\0]+)\0(.{%d})" % (len(oid) // 2), self.read(oid), re.DOTALL
        )
        return {os.fsdecode(name): Entry(mode.decode(), raw.hex()) for mode, name, raw in rows}

    def _commit(self, oid: str) -> Commit:
        head, _, message = self.read(oid).decode(errors="replace").partition("\n\n")
        rows = [line.partition(" ") for line in head.split("\n")]
        fields = {key: value for key, _, value in rows}
        author, committer = (
            fields.get(key, "").partition("<")[2].partition(">") for key in _PEOPLE
        )
        seconds = committer[2].strip().partition(" ")[0]
        parents = tuple(value for key, _, value in rows if key == "parent")
        time = int(seconds) if seconds.isdigit() else 0
        return Commit(
            oid,
            fields["tree"],
            parents,
            author[0],
            fields.get("committer", "").partition(">")[0],
            time,
            message,
        )


_PEOPLE = ("author", "committer")


def object_id(kind: str, data: bytes, algorithm: str) -> str:
    """The id that git would give an object."""
    import hashlib

    return hashlib.new(algorithm, b"%s %d\0%s" % (kind.encode(), len(data), data)).hexdigest()
