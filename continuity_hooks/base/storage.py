"""Whole-file reads and atomic writes."""

import errno
import json
import os
import stat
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


def read_text(path: str) -> str:
    """A file of names, such as git's or the system's. Empty if it is missing."""
    return os.fsdecode(read_file(path) or b"")


def read_within_limit(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = file.read(min(size, MAX_FILE_BYTES) + 1)
            if len(data) > size:  # It grew, or it is a device.
                data += file.read(MAX_FILE_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if len(data) > MAX_FILE_BYTES:
        return oversized((path, size))
    return data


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
    if follows_link:
        target = os.path.realpath(os.path.join(folder, name))
    else:
        target = os.path.join(os.path.realpath(folder), name)
    names = os.path.relpath(target, os.path.realpath(root)).split(os.sep)
    if ".." in names or ".git" in names:
        raise CannotCheck(f"{path} is a link out of the repository, so it was not written")
    return target


def write_working_file(target: str, data: bytes, draft: str) -> None:
    """Replaces a user's file and keeps its permissions. The caller holds the lock.

    The draft lies in the git directory, where one that a killed run leaves cannot be committed
    by mistake.
    """
    old_size = 0
    old_mode = None
    if os.path.exists(target):
        old = os.stat(target)
        old_size = old.st_size
        old_mode = stat.S_IMODE(old.st_mode)
    if max(len(data), old_size) > MAX_FILE_BYTES:
        raise CannotCheck(f"{target} was not written: {TOO_LARGE}")
    try:
        _replace(target, draft, data, kept_mode=old_mode)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # The worktree is on another file system.
        _replace(target, f"{target}.continuity-tmp", data, kept_mode=old_mode)


@contextmanager
def locked(path: str) -> Iterator[None]:
    """A lock that its holder may take again.

    The system releases it when the holder dies, so none is ever left behind.
    """
    import filelock

    try:
        with filelock.FileLock(path, timeout=LOCK_SECONDS, is_singleton=True):
            yield
    except filelock.Timeout:
        raise CannotCheck(
            f"another continuity command held {path} for {LOCK_SECONDS} seconds"
        ) from None


def _replace(
    path: str, draft: str, data: bytes, mode: int = 0o666, kept_mode: int | None = None
) -> None:
    """The umask applies to `mode`, and not to `kept_mode`."""
    for folder in {os.path.dirname(path), os.path.dirname(draft)}:
        os.makedirs(folder, exist_ok=True)
    remove_file(draft)
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with open(descriptor, "wb") as file:
            file.write(data)
        if kept_mode is not None:
            os.chmod(draft, kept_mode)
        os.replace(draft, path)
    except BaseException as error:
        remove_file(draft)
        if isinstance(error, OSError):
            error.filename = path  # The draft's name would mean nothing to the user.
        raise
