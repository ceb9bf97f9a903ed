"""Makes commits of a few files, and of nothing else that is staged or on disk."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from continuity_hooks.base import posix, storage
from continuity_hooks.git.index import (
    TRIES_WHILE_LOCKED,
    IndexTaken,
    scratch_index,
    stage_entry,
    staged_tree,
    store_blob,
)
from continuity_hooks.git.objects import FILE, Entry
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_replaying

# A scratch index must stand alone, and hold every path.
_PLAIN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
# What `git commit PATH` makes once it has `index.lock`, with its process id: next-index-4711.lock
_COMMITS_OWN_LOCK = r"next-index-(\d+)\.lock"


def commit_paths(
    repo: Repository, paths: Sequence[str], message: str, versions: Mapping[str, bytes]
) -> tuple[bool, str]:
    """Commits only these paths with a real `git commit`, hooks and all.

    Each goes as `versions` has it, or else as it is on disk. Returns whether the commit was made,
    and what git and the hooks said.
    """
    is_midway = repo.merge_heads or is_replaying(repo)  # Git refuses a commit of paths then.
    if not versions.keys().isdisjoint(paths) and not is_midway:
        return _commit_versions(repo, paths, message, versions)
    staged = staged_tree(repo)
    untracked = [path for path in paths if not staged.is_file(path)]
    new = [path for path in untracked if repo.read_working(path) is not None]
    if new:
        repo.git.run("add", "--intent-to-add", "--", *new)
    start = repo.resolve("HEAD")
    is_made, output = _commit_when_free(repo, paths, message)
    if is_made:
        _stage_what_hooks_changed(repo, start)
    elif new:
        repo.git.attempt("update-index", "--force-remove", "--", *new)
    return is_made, output


def _commit_versions(
    repo: Repository, paths: Sequence[str], message: str, versions: Mapping[str, bytes]
) -> tuple[bool, str]:
    """Does as `git commit PATH` does, with its locks, but not only with what is on disk."""
    index = os.path.join(repo.git_dir, "index")
    with _locked_copy(index) as locked, _own_index(repo, index) as git:
        repo.forget_head()
        start, staged = repo.tree(repo.head), staged_tree(repo)
        git.run("read-tree", "--reset", "HEAD")
        git.run("update-index", "--add", "--remove", "--", *paths)
        for path in versions.keys() & set(paths):
            oid = git.line("hash-object", "-w", f"--path={path}", "--stdin", stdin=versions[path])
            mode = (staged.entry(path) or Entry(FILE, "")).mode
            git.run("update-index", "--cacheinfo", mode, oid, repo.from_top(path))
        status, output = git.as_user("commit", "-q", "-m", message)
        if status == 0:
            repo.forget_head()
            changed = start.differences(repo.tree(repo.head))
            by_hooks = [path for path in changed if staged.entry(path) == start.entry(path)]
            git.environment["GIT_INDEX_FILE"] = locked
            git.run("reset", "-q", "--", *paths, *by_hooks)
            os.replace(locked, index)
        else:
            os.unlink(locked)
    return status == 0, output


@contextmanager
def _locked_copy(index: str) -> Iterator[str]:
    """Takes git's lock on the index, and yields its path. It holds a copy of the index.

    The caller renames or removes it, unless it fails.
    """
    lock = f"{index}.lock"
    for _ in range(TRIES_WHILE_LOCKED):
        with suppress(FileExistsError):
            os.close(os.open(lock, os.O_CREAT | os.O_EXCL, 0o666))
            break
        time.sleep(0.2)
    else:
        raise IndexTaken("another git command holds index.lock", "try again")
    try:
        shutil.copy2(index, lock)
        yield lock
    except BaseException:
        storage.remove_file(lock)
        raise


@contextmanager
def _own_index(repo: Repository, index: str) -> Iterator[Git]:
    """Yields a git with a copy of the index, under the name by which hooks know such a commit."""
    path = os.path.join(repo.git_dir, f"next-index-{os.getpid()}.lock")
    git = repo.new_git()
    git.environment = repo.git.environment | {"GIT_INDEX_FILE": path}
    try:
        shutil.copy2(index, path)
        yield git
    finally:
        storage.remove_file(path)


def _stage_what_hooks_changed(repo: Repository, start: str | None) -> None:
    """Gives the real index what a formatter staged in the temporary one of `git commit PATH`.

    A file that has changed on disk since then is left as it is.
    """
    repo.forget_head()
    head = repo.tree(repo.head)
    staged = staged_tree(repo, allow_conflicts=True)
    for path in repo.tree(start).differences(head):
        entry = head.file_entry(path)
        if entry is None or entry == staged.entry(path):
            continue
        if repo.git.attempt("hash-object", "--", path).output.strip() == entry.oid.encode():
            with suppress(IndexTaken):  # The commit is made, and must not be reported as failed.
                stage_entry(repo, path, entry)


def _commit_when_free(repo: Repository, paths: Sequence[str], message: str) -> tuple[bool, str]:
    pathspecs = [f":(literal){path}" for path in paths]
    for _ in range(TRIES_WHILE_LOCKED):
        status, output = repo.git.as_user("commit", "-q", "-m", message, "--", *pathspecs)
        if status == 0 or "index.lock" not in output:
            break
        time.sleep(0.2)  # Another agent in this checkout is in the middle of its own commit.
    return status == 0, output


def remove_dead_commits_locks(repo: Repository) -> bool:
    """Removes the locks that a killed `git commit PATH` left. Returns whether there were any.

    An `index.lock` that is younger than that commit's own lock is someone else's, and stays.
    """
    has_found = False
    index_lock = os.path.join(repo.git_dir, "index.lock")
    for entry in list(os.scandir(repo.git_dir)):
        own_lock = re.fullmatch(_COMMITS_OWN_LOCK, entry.name)
        if not own_lock or posix.is_running(int(own_lock[1])):
            continue
        with suppress(FileNotFoundError):
            if os.stat(index_lock).st_mtime_ns <= entry.stat().st_mtime_ns:
                storage.remove_file(index_lock)
        storage.remove_file(entry.path)
        has_found = True
    return has_found


def commit_on_top(
    repo: Repository, parent: str | None, files: Mapping[str, bytes | None], message: str
) -> str:
    """Makes a commit of these files on a parent, and returns its id. No branch has it yet.

    A file whose content is None is removed. It touches neither the index nor the working tree, and
    runs no hook.
    """
    tree = repo.tree(parent)
    rows = []
    for name, data in files.items():
        entry = tree.entry(name)
        path = os.path.join(tree.folder, name)
        if data is not None:
            rows.append(f"{entry.mode if entry else FILE} {store_blob(repo, data)}\t{path}\0")
        elif entry:
            rows.append(f"0 {entry.oid}\t{path}\0")
    with scratch_index(repo) as (git, _):
        git.run(*_PLAIN_INDEX, "read-tree", parent or "--empty")
        listing = os.fsencode("".join(rows))
        git.run(*_PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=listing)
        root = git.line(*_PLAIN_INDEX, "write-tree")
    parents = ["-p", parent] if parent else []
    # Unlike `git commit`, this command does not read that setting for itself.
    signing = ["-S"] if repo.config("commit.gpgSign", "--bool") == "true" else []
    return repo.git.line("commit-tree", root, *parents, *signing, "-m", message)
