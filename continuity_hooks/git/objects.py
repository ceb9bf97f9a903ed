"""Git objects: one long-lived reader, and the parsing of trees and commits."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.limits import MAX_FILE_BYTES, oversized
from continuity_hooks.base.posix import Child
from continuity_hooks.git.process import Git

FOLDER = "40000"
SUBMODULE = "160000"
LINK = "120000"
FILE = "100644"
EXECUTABLE = "100755"
# A row of a tree object: the mode, a space, the name, a NUL, and the id in so many raw bytes.
_TREE_ROW = rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})"


class Entry(NamedTuple):
    """The mode and the id of one row of a git tree."""

    mode: str
    oid: str


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: tuple[str, ...]
    author_email: str
    author_time: int
    committer: str  # The name and the address.
    time: int
    message: str


class BatchReader:
    """One `git cat-file --batch` process, which stays open for all our questions."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: Child | None = None

    def start(self) -> Child:
        if self._process is None:
            self._process = self._git.start(["cat-file", "--batch"], is_quiet=True)
        return self._process

    def lookup(self, revision: str) -> tuple[str, bytes] | None:
        """Returns the id and content of what a revision names, or None if it names nothing."""
        if "\n" in revision:
            return None
        process = self.start()
        with suppress(BrokenPipeError):
            process.input.write(os.fsencode(revision) + b"\n")
        header = process.output.readline().split()
        if not header:
            self.close()
            raise CannotCheck(
                f"git could not read {revision}", "check the name, then run: git fsck"
            )
        # It is `ID KIND SIZE`, or the revision and a word such as `missing`.
        if not header[-1].isdigit():
            return None
        raw_oid, kind, raw_size = header
        oid = raw_oid.decode()
        size = int(raw_size)
        if kind == b"blob" and size > MAX_FILE_BYTES:
            self.close()  # Which spares us reading past it.
            return oid, oversized(oid)
        content = process.output.read(size)
        process.output.read(1)  # A line break follows it.
        return oid, content

    def read(self, oid: str) -> bytes | None:
        found = self.lookup(oid)
        if found is None:
            return None
        _, content = found
        return content

    def close(self) -> None:
        if self._process:
            self._process.abandon()
            self._process = None


class Objects:
    """A cache of parsed trees and commits, over any reader of raw objects."""

    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self.entries = lru_cache(maxsize=2048)(self._entries)
        self.commit = lru_cache(maxsize=None)(self._commit)

    def read(self, oid: str) -> bytes:
        """Returns an object's content. Raises CannotCheck if the object is missing."""
        data = self._read(oid)
        if data is None:
            raise CannotCheck(f"the git object {oid} is missing", "run: git fsck")
        return data

    def _entries(self, oid: str) -> dict[str, Entry]:
        id_bytes = len(oid) // 2
        rows = re.findall(_TREE_ROW % id_bytes, self.read(oid))
        return dict(map(_named_entry, rows))

    def _commit(self, oid: str) -> Commit:
        text = self.read(oid).decode(errors="replace")
        head, _, message = text.partition("\n\n")
        fields = {}
        parents = []
        for line in head.split("\n"):
            key, _, value = line.partition(" ")
            if key == "parent":
                parents.append(value)
            else:
                fields[key] = value
        signature = fields.get("committer", "")
        committer, _, _ = signature.partition(">")
        return Commit(
            oid=oid,
            tree=fields["tree"],
            parents=tuple(parents),
            author_email=email_in(fields.get("author", "")),
            author_time=_time_in(fields.get("author", "")),
            committer=committer,
            time=_time_in(signature),
            message=message,
        )


@lru_cache(maxsize=8192)  # From one commit to the next, nearly every row of a folder is the same.
def _named_entry(row: tuple[bytes, bytes, bytes]) -> tuple[str, Entry]:
    mode, name, raw_id = row
    return os.fsdecode(name), Entry(mode.decode(), raw_id.hex())


def email_in(signature: str) -> str:
    """Returns the address in a signature of the form `NAME <EMAIL> SECONDS ZONE`."""
    _, _, after_name = signature.partition("<")
    email, _, _ = after_name.partition(">")
    return email


def _time_in(signature: str) -> int:
    _, _, after_name = signature.partition("<")
    _, _, date = after_name.partition(">")
    seconds, _, _ = date.strip().partition(" ")
    return int(seconds) if seconds.isdigit() else 0


def object_id(kind: str, data: bytes, algorithm: str) -> str:
    """Returns the id that git would give an object."""
    import hashlib

    digest = hashlib.new(algorithm, f"{kind} {len(data)}\0".encode())
    digest.update(data)
    return digest.hexdigest()
