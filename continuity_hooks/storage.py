"""Whole-file reads and atomic writes."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from continuity_hooks.errors import CannotCheck

LOCK_SECONDS = 300  # The holder may be waiting for a commit's hooks, or for a remote.


def read_file(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def remove_file(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def write_private(path: str, data: bytes, mode: int = 0o666) -> None:
    """Writes one of our own files in the git directory. The last writer wins."""
    _replace(path, f"{path}.{os.getpid()}.tmp", data, mode)


def read_record(path: str) -> dict[str, Any]:
    """One of our own JSON files; empty if it is missing or damaged."""
    try:
        record = json.loads(read_file(path) or b"")
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def write_record(path: str, record: dict[str, object]) -> None:
    write_private(path, json.dumps(record).encode())


def write_working_file(root: str, path: str, data: bytes, follows_link: bool = True) -> None:
    """Replaces a user's file and keeps its permissions. The caller holds the lock."""
    folder, name = os.path.split(os.path.join(root, path))
    target = (
        os.path.realpath(os.path.join(folder, name)) if follows_link else os.path.join(os.path.realpath(folder), name)
    )
    if not target.startswith(os.path.join(os.path.realpath(root), "")):
        raise CannotCheck(f"{path} is a link out of the repository, so it was not written")
    kept_mode = os.stat(target).st_mode & 0o7777 if os.path.exists(target) else None
    # One fixed name: the next write clears what a killed one left.
    _replace(target, f"{target}.continuity-tmp", data, 0o666, kept_mode)


@contextmanager
def locked(path: str) -> Iterator[None]:
    """The system releases the lock when its holder dies, so none is ever left behind. A holder may take it again."""
    import filelock

    try:
        with filelock.FileLock(path, timeout=LOCK_SECONDS, is_singleton=True):
            yield
    except filelock.Timeout:
        raise CannotCheck(f"another continuity command held {path} for {LOCK_SECONDS} seconds") from None


def _replace(path: str, draft: str, data: bytes, mode: int, kept_mode: int | None = None) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    remove_file(draft)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
        if kept_mode is not None:
            os.chmod(draft, kept_mode)
        os.replace(draft, path)
    except BaseException:
        remove_file(draft)
        raise
