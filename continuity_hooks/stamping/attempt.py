"""Notes of the stamps and measurements that were staged, for when a commit is aborted or uses a temporary index."""

from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks import storage
from continuity_hooks.formats.frontmatter import newline_of
from continuity_hooks.git.index import stage_entry, staged_tree
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import baseline_of
from continuity_hooks.protocols.snapshot.stamp import stamp_of
from continuity_hooks.stamping.writer import frontmatter_of, stage_bytes, stamped

STAMP, MEASUREMENT = "stamp-attempts.json", "measurement-attempts.json"
_MOST_ATTEMPTS = 20
_PATH_COMMIT_MARK = "index-lacks-stamp"  # The post-commit shim looks for this file.


class Attempt(NamedTuple):
    head: str
    path: str
    original: str  # The blob that the committer staged.
    stamped: str
    is_native: bool


def record_attempt(repo: Repository, attempt: Attempt, is_path_commit: bool, kind: str = STAMP) -> None:
    earlier = [other for other in _attempts(repo, kind) if other.head == attempt.head]
    storage.write_record(repo.own_path(kind), {"attempts": [attempt, *earlier][:_MOST_ATTEMPTS]})
    if is_path_commit:
        storage.write_private(repo.own_path(_PATH_COMMIT_MARK), b"")


def unfinished_attempt(repo: Repository, staged: GitTree, kind: str = STAMP) -> Attempt | None:
    """The attempt whose stamp is what is staged now, on the same HEAD."""
    for attempt in _attempts(repo, kind):
        if (attempt.head, attempt.stamped) == (repo.head or "", staged.blob(attempt.path)):
            return attempt if repo.has_object(attempt.original) else None  # Nothing keeps it from being pruned.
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


def unfinished_path_commit(repo: Repository) -> Iterator[tuple[str, Attempt, Entry]]:
    """After `git commit PATH`: what the commit has and the real index lacks. The lock is held meanwhile."""
    mark = repo.own_path(_PATH_COMMIT_MARK)
    if storage.read_file(mark) is None:
        return
    for kind in (STAMP, MEASUREMENT):
        attempt = next(iter(_attempts(repo, kind)), None)
        if attempt and repo.tree(repo.head).blob(attempt.path) == attempt.stamped:
            with repo.snapshot_lock():
                entry = staged_tree(repo, allow_conflicts=True).file_entry(attempt.path)
                if entry and entry.oid != attempt.stamped:
                    yield kind, attempt, entry
        storage.remove_file(repo.own_path(kind))  # Or a later path commit would take it for its own.
    storage.remove_file(mark)


def copy_stamp_to_index(repo: Repository, attempt: Attempt, entry: Entry) -> None:
    data, original, committed = map(repo.objects.read, (entry.oid, attempt.original, attempt.stamped))
    if entry.oid != attempt.original:
        stamp, replacing = (stamp_of(frontmatter_of(repo, committed)), frontmatter_of(repo, original))
        committed = stamped(repo, attempt.path, data, stamp, baseline_of(replacing))
    stage_bytes(repo, attempt.path, entry.mode, committed)


def _attempts(repo: Repository, kind: str) -> list[Attempt]:
    """Newest first."""
    try:
        return [Attempt(*fields) for fields in storage.read_record(repo.own_path(kind)).get("attempts", ())]
    except TypeError:
        return []


def _block(repo: Repository, data: bytes, newline: str) -> bytes:
    block = data.decode()[: frontmatter_of(repo, data).end]
    return block.replace("\r\n", "\n").replace("\n", newline).encode()
