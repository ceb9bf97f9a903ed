"""Parses kept between runs, so that a commit need not import the YAML and Markdown libraries."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress

from continuity_hooks.base import records
from continuity_hooks.base.light_typing import Any, TypeVar
from continuity_hooks.base.storage import write_private

T = TypeVar("T")
MAX_BYTES = 1_000_000
# In memory, where a long history would otherwise keep every version of every file.
MAX_ENTRIES = 4000


class Cache:
    """A cache in one file of `key<TAB>JSON` lines, newest first.

    It starts empty if the file is damaged, or was written by other code.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._used: dict[str, Any] = {}
        self._retired: set[str] = set()
        self._code = _code_fingerprint()
        self._stored = self._read()

    def get(self, key: str, compute: Callable[[], T]) -> T:
        """Returns the value under a key, which it computes and keeps if there is none."""
        if key not in self._used:
            stored = self._stored.get(key)
            if stored is None:
                self._keep(key, compute())
            else:
                self._keep(key, records.loads(stored))
        value: T = self._used[key]
        return value

    def find(self, key: str) -> Any:
        """Returns the value under a key, or None if there is none."""
        if key not in self._used and key in self._stored:
            self._keep(key, records.loads(self._stored[key]))
        return self._used.get(key)

    def put(self, key: str, value: object) -> None:
        self._used[key] = value
        self._stored.pop(key, None)

    def copy(self, key: str, new_key: str) -> None:
        """Makes the value under one key known under another key too."""
        if key in self._used:
            self._used[new_key] = self._used[key]
        elif key in self._stored:
            self._used[new_key] = records.loads(self._stored[key])

    def retire(self, *keys: str) -> None:
        """Marks keys as being for this run only, so that they are not saved."""
        self._retired.update(keys)

    def save(self) -> None:
        """Writes the cache if it has anything new. A failure to write is ignored."""
        new_keys = self._used.keys() - self._stored.keys() - self._retired
        if not new_keys:
            return
        body = "\n".join(self._lines_that_fit()).encode()
        with suppress(OSError):  # A cache that cannot be written only costs time.
            write_private(self._path, self._seal(body) + b"\n" + body)

    def _keep(self, key: str, value: object) -> None:
        self._used[key] = value
        if len(self._used) > MAX_ENTRIES:
            entries = list(self._used.items())
            self._used = dict(entries[-MAX_ENTRIES // 2 :])

    def _lines_that_fit(self) -> list[str]:
        """Returns the lines to save, within the size limit. This run's entries come first."""
        lines = []
        room = MAX_BYTES
        for key in self._used | self._stored:
            if key in self._retired:
                continue
            text = self._stored.get(key) or records.dumps(self._used[key])
            size = len(key) + len(text)
            if size <= room:
                room -= size
                lines.append(f"{key}\t{text}")
        return lines

    def _read(self) -> dict[str, str]:
        try:
            with open(self._path, "rb") as file:
                seal, _, body = file.read().partition(b"\n")
        except OSError:
            return {}
        if not body or seal != self._seal(body):
            return {}
        lines = body.decode().split("\n")
        return dict(line.split("\t") for line in lines)

    def _seal(self, body: bytes) -> bytes:
        return b"%x %x" % (self._code, zlib.crc32(body))


def _code_fingerprint() -> int:
    """Returns a checksum of our files' sizes and times, which tells releases apart.

    The version cannot, since installs from a git URL share one number.
    """
    package = os.path.dirname(os.path.dirname(__file__))
    # Only a wheel has that folder. An installer writes every file anew, so one stands for all.
    is_installed = os.path.isdir(os.path.join(package, "shims"))
    files = [__file__] if is_installed else _source_files(package)
    stamps = []
    for file in files:
        status = os.stat(file)
        stamps.append((file, status.st_size, status.st_mtime_ns, status.st_ino))
    return zlib.crc32(repr(stamps).encode())


def _source_files(folder: str) -> list[str]:
    files = []
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            files.append(entry.path)
        elif entry.name != "__pycache__" and entry.is_dir():
            files += _source_files(entry.path)
    return sorted(files)
