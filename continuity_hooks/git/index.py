"""Reads and writes the index that git will commit, which in a hook may be a temporary one."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.storage import remove_file
from continuity_hooks.base.wording import some
from continuity_hooks.git.objects import Entry, object_id
from continuity_hooks.git.process import Git
from continuity_hooks.git.refs import UPSTREAMS
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree

TRIES_WHILE_LOCKED = 50
# Without this, updating a path outside a sparse index's cone makes git commit a corrupt tree.
_UPDATE_INDEX = ("-c", "index.sparse=false", "update-index")


class IndexTaken(CannotCheck):
    """Another agent in this checkout is in the middle of a git command."""


def staged_tree(repo: Repository, allow_conflicts: bool = False) -> GitTree:
    """The tree that a commit would hold. Unlike `write-tree`, this takes no lock and writes nothing."""
    fields = repo.git.fields(*diff_index(repo))
    changes: dict[str, Entry | None] = {}
    conflicts = []
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, oid, status = header.split()
        if status == "U":
            conflicts.append(path)
        changes[path] = None if status in "DU" else Entry(mode, oid)
    if conflicts and not allow_conflicts:
        raise CannotCheck(f"{some(conflicts)}: unresolved conflict", "resolve it, then: git add")
    return repo.tree(repo.head).with_changes(changes)


def start_reading(repo: Repository) -> None:
    """What a check of the index is going to ask."""
    repo.git.start_early(*UPSTREAMS)
    repo.git.start_early(*diff_index(repo))


def diff_index(repo: Repository) -> tuple[str, ...]:
    options = ("--cached", "-z", "--raw", "--no-renames", "--no-abbrev", "--ita-invisible-in-index")
    return (
        "diff-index",
        *options,
        "--ignore-submodules=none",
        repo.head or object_id("tree", b"", repo.algorithm),
        "--",
    )


def unmerged_paths(repo: Repository) -> list[str]:
    return sorted(
        {row.partition("\t")[2] for row in repo.git.fields("ls-files", "--unmerged", "-z")}
    )


def unwatched_entries(repo: Repository, paths: Sequence[str] = ()) -> dict[str, str]:
    """Paths whose working file git does not look at, with their `ls-files -v` tag."""
    rows = repo.git.fields("ls-files", "-v", "-z", "--", *paths)
    return {row[2:]: row[0] for row in rows if row[0] in "Ssh"}


def store_blob(repo: Repository, data: bytes) -> str:
    return repo.git.line("hash-object", "-w", "--no-filters", "--stdin", stdin=data)


def stage_entry(repo: Repository, path: str, entry: Entry, tries: int = TRIES_WHILE_LOCKED) -> None:
    """Points the index at a blob. It never reads the working file, so unstaged edits stay unstaged."""
    tag = unwatched_entries(repo, [path]).get(path, "H")
    update: tuple[str, ...] = (*_UPDATE_INDEX, "--cacheinfo", entry.mode, entry.oid, path)
    # In the same command, so that nothing can come between the new entry and its flags.
    update += ("--skip-worktree", f"./{path}") * (tag in "Ss")
    update += ("--assume-unchanged", f"./{path}") * (tag == "h")
    while (result := repo.git.attempt(*update))[0]:
        if ".lock" not in result[2]:
            raise CannotCheck(f"git update-index failed: {' '.join(result[2].splitlines()[:3])}")
        if not (tries := tries - 1):
            raise IndexTaken(
                f"another git command holds index.lock, so {path} was not staged", "try again"
            )
        time.sleep(0.1)
    if tag == "s":  # Git takes one flag at a time.
        repo.git.run(*_UPDATE_INDEX, "--assume-unchanged", "--", path)
    if tag == "H":
        # Records only the file's size and time, without which plumbing would call it modified.
        repo.git.attempt("-c", "index.sparse=false", "add", "--refresh", "--", path)


def stage_if_on_disk(repo: Repository, path: str, mode: str, data: bytes) -> bool:
    """One pass over the index in place of three, for new content that the working file has exactly.

    If git did not store just that content, because the file is unwatched or was edited meanwhile, this is false, and
    the caller must stage it with `stage_entry`.
    """
    oid, file = repo.blob_id(data), os.path.join(repo.root, path)
    stored = os.path.join(repo.common_dir, "objects", oid[:2], oid[2:])
    if (
        os.path.exists(stored)
        or repo.read_working(path) != data
        or os.lstat(file).st_mode & 0o170100 != int(mode, 8) & 0o170100
    ):
        return False
    return not repo.git.attempt(*_UPDATE_INDEX, "--ignore-skip-worktree-entries", "--", path)[
        0
    ] and os.path.exists(stored)


@contextmanager
def scratch_index(repo: Repository) -> Iterator[tuple[Git, str]]:
    """A git whose index is a new file, and that file's path."""
    git, path = Git(repo.root), repo.own_path(f"index-{os.getpid()}")
    git.environment["GIT_INDEX_FILE"] = path
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        yield git, path
    finally:
        remove_file(path)


def index_version(repo: Repository) -> tuple[int, int]:
    """Changes whenever the index is written."""
    status = os.stat(os.path.join(repo.root, os.environ["GIT_INDEX_FILE"]))
    return status.st_ino, status.st_mtime_ns
