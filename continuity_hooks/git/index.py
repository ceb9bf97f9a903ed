"""Reads and writes the index that git will commit, which in a hook may be a temporary one."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.storage import remove_file
from continuity_hooks.base.wording import some
from continuity_hooks.core.config import ROOT_PATH
from continuity_hooks.git.objects import Entry, object_id
from continuity_hooks.git.process import Git
from continuity_hooks.git.refs import UPSTREAMS
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree, paths_inside

TRIES_WHILE_LOCKED = 50
# Without this, updating a path outside a sparse index's cone makes git commit a corrupt tree.
_UPDATE_INDEX = ("-c", "index.sparse=false", "update-index")
# Tags of `ls-files -v`: the flags by which git is told not to look at a working file.
_SKIP_WORKTREE = "S"
_ASSUME_UNCHANGED = "h"
_BOTH_FLAGS = "s"
_UNWATCHED = (_SKIP_WORKTREE, _ASSUME_UNCHANGED, _BOTH_FLAGS)
_SKIPPED = (_SKIP_WORKTREE, _BOTH_FLAGS)
# What git records of a file's mode: its kind, and whether its owner may run it.
_RECORDED_BITS = 0o170000 | stat.S_IXUSR


class IndexTaken(CannotCheck):
    """The index is locked, as when another agent here is in the middle of a git command."""


def staged_tree(repo: Repository, allow_conflicts: bool = False) -> GitTree:
    """Returns the tree that a commit would hold. Unlike `write-tree`, it locks nothing.

    Nor does it write. Raises CannotCheck on an unresolved conflict, unless `allow_conflicts`.
    """
    changes: dict[str, Entry | None] = {}
    conflicts = []
    for header, path in _staged_rows(repo, repo.git):
        _old_mode, mode, _old_oid, oid, status = header.split()
        if status == "U":
            conflicts.append(path)
        if status in ("D", "U"):
            changes[path] = None
        else:
            changes[path] = Entry(mode, oid)
    if conflicts and not allow_conflicts:
        raise CannotCheck(f"{some(conflicts)}: unresolved conflict", "resolve it, then: git add")
    head = repo.whole_tree(repo.head)
    # Without its root file, CI would find no project. So here, too, that takes the project away.
    fallback = "" if head.is_file(ROOT_PATH) else repo.folder
    return head.with_changes(changes).project_part(fallback)


def is_root_file_staged(repo: Repository) -> bool:
    return bool(repo.whole.git.run("ls-files", "--", ROOT_PATH))


def staged_paths(repo: Repository, index_file: str) -> set[str]:
    """Returns the paths at which a given index file differs from HEAD."""
    git = _git_with_index(repo, index_file)
    paths = [path for _, path in _staged_rows(repo, git)]
    return set(paths_inside(repo.folder, paths))


def start_reading(repo: Repository) -> None:
    """Starts, in the background, the git commands that a check of the index will need."""
    repo.git.start_early(*UPSTREAMS)
    repo.git.start_early(*_diff_index(repo))


def _staged_rows(repo: Repository, git: Git) -> Iterator[tuple[str, str]]:
    """Returns the header, and the path from the top, of each difference from HEAD."""
    fields = git.fields(*_diff_index(repo))
    headers = fields[::2]
    paths = fields[1::2]
    return zip(headers, paths, strict=True)


def _diff_index(repo: Repository) -> tuple[str, ...]:
    base = repo.head or object_id("tree", b"", repo.algorithm)
    options = ("--cached", "-z", "--raw", "--no-renames", "--no-abbrev", "--ita-invisible-in-index")
    return ("diff-index", *options, "--ignore-submodules=none", base, "--")


def unmerged_paths(repo: Repository) -> list[str]:
    paths = set()
    for row in repo.git.fields("ls-files", "--unmerged", "-z"):
        _, _, path = row.partition("\t")
        paths.add(path)
    return sorted(paths)


def unwatched_entries(repo: Repository, paths: Sequence[str] = ()) -> dict[str, str]:
    """Returns the paths whose working file git does not look at, with their `ls-files -v` tag."""
    return unwatched_by(repo.git, paths)


def unwatched_by(git: Git, paths: Sequence[str] = ()) -> dict[str, str]:
    """Returns the unwatched paths and their tags, for a git that may have its own index."""
    tags = {}
    for row in git.fields("ls-files", "-v", "-z", "--", *paths):
        if row.startswith(_UNWATCHED):
            tag, _, path = row.partition(" ")
            tags[path] = tag
    return tags


def skipped_paths(repo: Repository) -> set[str]:
    """Returns the paths that need not be on disk, as in a sparse checkout."""
    return {path for path, tag in unwatched_entries(repo).items() if tag in _SKIPPED}


def store_blob(repo: Repository, data: bytes) -> str:
    """Stores bytes in git exactly as they are, and returns the blob's id."""
    return repo.git.line("hash-object", "-w", "--no-filters", "--stdin", stdin=data)


def stage_entry(repo: Repository, path: str, entry: Entry, tries: int = TRIES_WHILE_LOCKED) -> None:
    """Points the index at a blob. The working file is not read, so unstaged edits stay unstaged."""
    tag = unwatched_entries(repo, [path]).get(path)
    arguments = ["--add", "--cacheinfo", entry.mode, entry.oid, repo.from_top(path)]
    # In the same command, so that nothing can come between the new entry and its flags.
    if tag in _SKIPPED:
        arguments += ["--skip-worktree", f"./{path}"]
    elif tag == _ASSUME_UNCHANGED:
        arguments += ["--assume-unchanged", f"./{path}"]
    if not _update_when_free(repo, arguments, tries):
        raise IndexTaken(
            f"another git command holds index.lock, so {path} was not staged", "try again"
        )
    if tag == _BOTH_FLAGS:  # Git takes one flag at a time.
        repo.git.run(*_UPDATE_INDEX, "--assume-unchanged", "--", path)
    elif tag is None:
        # Records only the file's size and time, without which plumbing would call it modified.
        repo.git.attempt("-c", "index.sparse=false", "add", "--refresh", "--", path)


def _update_when_free(repo: Repository, arguments: Sequence[str], tries: int) -> bool:
    """Runs `update-index`, waiting while the index is locked. Returns False if it stays so."""
    for earlier_tries in range(tries):
        if earlier_tries:
            time.sleep(0.1)
        attempt = repo.git.attempt(*_UPDATE_INDEX, *arguments)
        if attempt.succeeded:
            return True
        if ".lock" not in attempt.errors:
            raise CannotCheck(f"git update-index failed: {attempt.complaint()}")
    return False


def stage_if_on_disk(repo: Repository, path: str, mode: str, data: bytes) -> bool:
    """Stages new content from the working file, if that has it exactly. Returns whether it did.

    This takes one pass over the index in place of three. It also returns False if git did not store
    just that content, because the file is unwatched or was edited meanwhile. The caller must then
    stage it with `stage_entry`.
    """
    oid = repo.blob_id(data)
    object_file = os.path.join(repo.common_dir, "objects", oid[:2], oid[2:])
    # That this file appears is our only proof of what git stored.
    if os.path.exists(object_file):
        return False
    if repo.read_working(path) != data:
        return False
    mode_on_disk = os.lstat(os.path.join(repo.root, path)).st_mode
    if mode_on_disk & _RECORDED_BITS != int(mode, 8) & _RECORDED_BITS:
        return False
    attempt = repo.git.attempt(*_UPDATE_INDEX, "--ignore-skip-worktree-entries", "--", path)
    return attempt.succeeded and os.path.exists(object_file)


@contextmanager
def scratch_index(repo: Repository) -> Iterator[tuple[Git, str]]:
    """Yields a git whose index is a new, temporary file, and that file's path."""
    path = repo.own_path(f"index-{os.getpid()}")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        yield _git_with_index(repo, path), path
    finally:
        remove_file(path)


def _git_with_index(repo: Repository, index_file: str) -> Git:
    git = repo.new_git()
    git.environment["GIT_INDEX_FILE"] = index_file
    return git


def index_version(repo: Repository) -> tuple[int, int]:
    """Returns a value that changes whenever the hook's index is written."""
    status = os.stat(os.path.join(repo.top, os.environ["GIT_INDEX_FILE"]))
    return status.st_ino, status.st_mtime_ns
