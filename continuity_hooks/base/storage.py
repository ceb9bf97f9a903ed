"""Whole-file reads and atomic writes."""

import errno
import functools
import json
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from continuity_hooks.base.errors import CannotCheck, ChangedMeanwhile
from continuity_hooks.base.light_typing import TYPE_CHECKING, Any, TypeVar
from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE, oversized

LOCK_SECONDS = 300  # The holder may be waiting for a commit's hooks, or for a remote.
NOTICEABLE_SECONDS = 1.5  # A longer wait says what it is for.
_STARTS = 5

if TYPE_CHECKING:
    from typing import ParamSpec

    P = ParamSpec("P")

T = TypeVar("T")


def read_file(path: str) -> bytes | None:
    """Returns a file's bytes, or None if it is missing."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_text(path: str) -> str:
    """Returns a file of git's or the system's, decoded as file names are, or "" if missing."""
    return os.fsdecode(read_file(path) or b"")


def read_within_limit(path: str) -> bytes | None:
    """Returns a file's bytes, or None if it is missing, or `oversized` if it is too large."""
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
    """Removes a file, if it exists."""
    with suppress(FileNotFoundError):
        os.unlink(path)


def write_private(path: str, data: bytes, mode: int = 0o666) -> None:
    """Writes one of our own files in the git directory. The last writer wins."""
    with _drafted(path, f"{path}.{os.getpid()}.tmp", data, mode) as draft:
        os.replace(draft, path)


def write_output(path: str, data: bytes, git_dir: str) -> None:
    """Writes a file of ours that may lie in the working tree. The last writer wins.

    The draft lies in the git directory, where one that a killed run leaves cannot be committed.
    """
    try:
        with _drafted(path, os.path.join(git_dir, f"continuity.{os.getpid()}.tmp"), data) as draft:
            os.replace(draft, path)
    except OSError:  # That directory is on another file system, or is read-only.
        write_private(path, data)


def read_record(path: str) -> dict[str, Any]:
    """Returns the object in one of our own JSON files, or {} if it is missing or damaged."""
    try:
        record = json.loads(read_file(path) or b"")
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def write_record(path: str, record: dict[str, object]) -> None:
    write_private(path, json.dumps(record).encode())


def real_target(root: str, path: str, follows_link: bool = True) -> str:
    """Returns the real path at which a write to a path of the working tree lands.

    Raises CannotCheck if that is outside the repository, or inside `.git`.
    """
    folder, name = os.path.split(os.path.join(root, path))
    if follows_link:
        target = os.path.realpath(os.path.join(folder, name))
    else:
        target = os.path.join(os.path.realpath(folder), name)
    names = os.path.relpath(target, os.path.realpath(root)).split(os.sep)
    if ".." in names or ".git" in names:
        raise CannotCheck(f"{path} is a link out of the repository, so it was not written")
    return target


def starts_again(writer: "Callable[P, T]") -> "Callable[P, T]":
    """Decorates a writer so that it starts again if a file changed after it was read.

    If a file keeps changing, `ChangedMeanwhile` is raised after a few tries.
    """

    @functools.wraps(writer)
    def patient(*arguments: "P.args", **options: "P.kwargs") -> T:
        for _ in range(_STARTS - 1):
            with suppress(ChangedMeanwhile):
                return writer(*arguments, **options)
        return writer(*arguments, **options)

    return patient


def require_unchanged(path: str, read: bytes | None) -> None:
    """Raises `ChangedMeanwhile` unless a file still holds the bytes that were read."""
    if read_within_limit(path) != read:
        raise ChangedMeanwhile(path)


def write_working_file(target: str, data: bytes, replacing: bytes | None, draft: str) -> None:
    """Replaces a user's file and keeps its permissions. The caller holds the lock.

    No editor takes that lock, so the file must still hold `replacing`, which is what the writer
    read; None if there was no file.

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
        _swap(target, draft, data, replacing, old_mode)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # The worktree is on another file system.
        _swap(target, f"{target}.continuity-tmp", data, replacing, old_mode)


def _swap(target: str, draft: str, data: bytes, replacing: bytes | None, mode: int | None) -> None:
    with _drafted(target, draft, data, kept_mode=mode):
        require_unchanged(target, replacing)
        if replacing is None:
            os.replace(draft, target)
            return
        with open(target, "rb") as old:
            os.replace(draft, target)
            last = old.read()
    if last != replacing:  # It was saved between the check and the rename.
        with _drafted(target, draft, last, kept_mode=mode):
            os.replace(draft, target)
        raise ChangedMeanwhile(target)


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Holds a file lock, which its holder may take again.

    The system releases it when the holder dies, so none is ever left behind.
    """
    import filelock

    lock = filelock.FileLock(path, timeout=LOCK_SECONDS, is_singleton=True)
    try:
        try:
            held = lock.acquire(timeout=min(NOTICEABLE_SECONDS, LOCK_SECONDS))
        except filelock.Timeout:
            print("continuity: waiting for another continuity command to end", file=sys.stderr)
            held = lock.acquire()
        with held:
            yield
    except filelock.Timeout:
        raise CannotCheck(
            f"another continuity command held {path} for {LOCK_SECONDS} seconds"
        ) from None


@contextmanager
def _drafted(
    path: str, draft: str, data: bytes, mode: int = 0o666, kept_mode: int | None = None
) -> Iterator[str]:
    """Writes a draft and yields its path, for the caller to rename.

    The umask applies to `mode`, and not to `kept_mode`.
    """
    for folder in {os.path.dirname(path), os.path.dirname(draft)}:
        os.makedirs(folder, exist_ok=True)
    remove_file(draft)
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with open(descriptor, "wb") as file:
            file.write(data)
        if kept_mode is not None:
            os.chmod(draft, kept_mode)
        yield draft
    except BaseException as error:
        remove_file(draft)
        if isinstance(error, OSError):
            error.filename = path  # The draft's name would mean nothing to the user.
        raise
