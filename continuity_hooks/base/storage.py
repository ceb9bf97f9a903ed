"""Whole-file reads and atomic writes."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE, oversized

LOCK_SECONDS = 300  # The holder may be waiting for a commit's hooks, or for a remote.


def read_file(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_within_limit(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = file.read(min(size, MAX_FILE_BYTES) + 1)
            data += (
                file.read(MAX_FILE_BYTES) if size < len(data) else b""
            )  # It grew, or it is a device.
    except (FileNotFoundError, NotADirectoryError):
        return None
    return data if len(data) <= MAX_FILE_BYTES else oversized((path, size))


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


def real_target(root: str, path: str, follows_link: bool = True) -> str:
    """Where a write to a path of the working tree lands."""
    folder, name = os.path.split(os.path.join(root, path))
    target = (
        os.path.realpath(os.path.join(folder, name))
        if follows_link
        else os.path.join(os.path.realpath(folder), name)
    )
    if {"..", ".git"} & set(os.path.relpath(target, os.path.realpath(root)).split(os.sep)):
        raise CannotCheck(f"{path} is a link out of the repository, so it was not written")
    return target


def write_working_file(target: str, data: bytes, draft: str) -> None:
    """Replaces a user's file and keeps its permissions. The caller holds the lock.

    The draft lies in the git directory, where one that a killed run leaves cannot be committed by mistake.
    """
    old = os.stat(target) if os.path.exists(target) else None
    if max(len(data), old.st_size if old else 0) > MAX_FILE_BYTES:
        raise CannotCheck(f"{target} was not written: {TOO_LARGE}")
    mode = old.st_mode & 0o7777 if old else None
    try:
        _replace(target, draft, data, 0o666, mode)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _replace(
            target, f"{target}.continuity-tmp", data, 0o666, mode
        )  # The worktree is on another file system.


@contextmanager
def locked(path: str) -> Iterator[None]:
    """The system releases the lock when its holder dies, so none is ever left behind. A holder may take it again."""
    import filelock

    try:
        with filelock.FileLock(path, timeout=LOCK_SECONDS, is_singleton=True):
            yield
    except filelock.Timeout:
        raise CannotCheck(
            f"another continuity command held {path} for {LOCK_SECONDS} seconds"
        ) from None


def _replace(path: str, draft: str, data: bytes, mode: int, kept_mode: int | None = None) -> None:
    for folder in {os.path.dirname(path), os.path.dirname(draft)}:
        os.makedirs(folder, exist_ok=True)
    remove_file(draft)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
        if kept_mode is not None:
            os.chmod(draft, kept_mode)
        os.replace(draft, path)
    except BaseException as error:
        remove_file(draft)
        if isinstance(error, OSError):
            error.filename = path  # The draft's name would mean nothing to the user.
        raise
