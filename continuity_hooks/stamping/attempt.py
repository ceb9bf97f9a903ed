"""Notes of the stamps and measurements that were staged, for when a commit is aborted or uses a temporary index."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from continuity_hooks.base import storage
from continuity_hooks.formats.frontmatter import newline_of
from continuity_hooks.git.index import IndexTaken, stage_entry, staged_tree, store_blob
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import baseline_of
from continuity_hooks.protocols.snapshot.stamp import stamp_of
from continuity_hooks.stamping.writer import frontmatter_of, stamped

STAMP, MEASUREMENT = "stamp-attempts.json", "measurement-attempts.json"
_MOST_ATTEMPTS, _TRIES = 20, 10
_PATH_COMMIT_MARK = "index-lacks-stamp"  # The post-commit shim looks for this file.


class Attempt(NamedTuple):
    head: str
    path: str
    original: str  # The blob that the committer staged.
    stamped: str
    is_native: bool


def record_attempt(
    repo: Repository, attempt: Attempt, is_path_commit: bool, kind: str = STAMP
) -> None:
    """The caller holds the lock."""
    earlier = [other for other in _attempts(repo, kind) if other.head == attempt.head]
    storage.write_record(repo.own_path(kind), {"attempts": [attempt, *earlier][:_MOST_ATTEMPTS]})
    if is_path_commit:
        _write_pending(repo, [(kind, attempt), *_pending(repo)][:_MOST_ATTEMPTS])


def unfinished_attempt(repo: Repository, staged: GitTree, kind: str = STAMP) -> Attempt | None:
    """The attempt whose stamp is what is staged now, on the same HEAD."""
    for attempt in _attempts(repo, kind):
        if (attempt.head, attempt.stamped) == (repo.head or "", staged.blob(attempt.path)):
            return (
                attempt if repo.has_object(attempt.original) else None
            )  # Nothing keeps it from being pruned.
    return None


def drop_stamp(repo: Repository, attempt: Attempt, mode: str) -> None:
    """Takes back a stamp that is all there is to commit."""
    original, ours = repo.objects.read(attempt.original), repo.objects.read(attempt.stamped)
    with repo.snapshot_lock():
        working = repo.read_working(attempt.path)
        if working is not None:
            newline = newline_of(working.decode(errors="replace"))
            old, new = (_block(repo, data, newline) for data in (ours, original))
            if working.startswith(old):
                repo.write_working(attempt.path, new + working.removeprefix(old))
        stage_entry(repo, attempt.path, Entry(mode, attempt.original))


def finish_path_commit(repo: Repository, merge: Callable[[str, Attempt, bytes], bytes]) -> None:
    """After `git commit PATH`, the real index lacks what we staged. `merge` adds that to a file with staged edits.

    Another agent's commit may hold the index and be waiting for our lock, so this never waits with the lock held. If
    the index stays taken, that commit's own hook does the rest.
    """
    for _ in range(_TRIES):
        with repo.snapshot_lock(), suppress(IndexTaken):
            repo.forget_head()
            pending, head = _pending(repo), repo.tree(repo.head)
            for kind, attempt in (
                pair for pair in pending if head.blob(pair[1].path) == pair[1].stamped
            ):
                entry = staged_tree(repo, allow_conflicts=True).file_entry(attempt.path)
                if entry and entry.oid not in (attempt.stamped, attempt.original):
                    oid = store_blob(repo, merge(kind, attempt, repo.objects.read(entry.oid)))
                else:
                    oid = attempt.stamped
                if entry and entry.oid != oid:
                    stage_entry(repo, attempt.path, Entry(entry.mode, oid), tries=1)
            _write_pending(
                repo, [pair for pair in pending if pair[1].head == repo.head]
            )  # Those are under way.
            return
        time.sleep(0.1)


def with_committed_stamp(repo: Repository, attempt: Attempt, data: bytes) -> bytes:
    original, committed = (
        frontmatter_of(repo, repo.objects.read(oid)) for oid in (attempt.original, attempt.stamped)
    )
    return stamped(repo, attempt.path, data, stamp_of(committed), baseline_of(original))


def _pending(repo: Repository) -> list[tuple[str, Attempt]]:
    try:
        return [
            (k, Attempt(*f))
            for k, f in storage.read_record(repo.own_path(_PATH_COMMIT_MARK)).get("pending", ())
        ]
    except (TypeError, ValueError):
        return []


def _write_pending(repo: Repository, pending: list[tuple[str, Attempt]]) -> None:
    if pending:
        storage.write_record(repo.own_path(_PATH_COMMIT_MARK), {"pending": pending})
    else:
        storage.remove_file(repo.own_path(_PATH_COMMIT_MARK))


def _attempts(repo: Repository, kind: str) -> list[Attempt]:
    """Newest first."""
    try:
        return [
            Attempt(*fields)
            for fields in storage.read_record(repo.own_path(kind)).get("attempts", ())
        ]
    except TypeError:
        return []


def _block(repo: Repository, data: bytes, newline: str) -> bytes:
    block = data.decode()[: frontmatter_of(repo, data).end]
    return block.replace("\r\n", "\n").replace("\n", newline).encode()
