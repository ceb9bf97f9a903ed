"""Notes of what we staged for a commit, in case it is aborted or uses a temporary index."""

import time
from contextlib import suppress

from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.formats.frontmatter import newline_of
from continuity_hooks.git.index import (
    IndexTaken,
    index_version,
    stage_entry,
    staged_tree,
    store_blob,
)
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import allows_empty, is_amending
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import baseline_of, stamp_of
from continuity_hooks.stamp.writer import frontmatter_of, stamped

STAMP = "stamp-attempts.json"
MEASUREMENT = "measurement-attempts.json"
_MOST_ATTEMPTS = 20
_TRIES = 10
_PATH_COMMIT_MARK = "index-lacks-stamp"  # The post-commit shim looks for this file.


class Attempt(NamedTuple):
    """A stamp or a measurement that we staged for a commit on one HEAD."""

    head: str
    path: str
    original: str  # The blob that the committer staged.
    stamped: str
    is_native: bool


def record_attempt(
    repo: Repository, attempt: Attempt, is_path_commit: bool, kind: str = STAMP
) -> None:
    """Notes what we are about to stage. The caller holds the lock."""
    earlier = [other for other in _attempts(repo, kind) if other.head == attempt.head]
    storage.write_record(repo.own_path(kind), {"attempts": [attempt, *earlier][:_MOST_ATTEMPTS]})
    if is_path_commit:
        _write_pending(repo, [(kind, attempt), *_pending(repo)][:_MOST_ATTEMPTS])


def unfinished_attempt(repo: Repository, staged: GitTree, kind: str = STAMP) -> Attempt | None:
    """Returns the attempt on this HEAD whose stamp is still staged, if there is one."""
    head = repo.head or ""
    for attempt in _attempts(repo, kind):
        if attempt.head == head and attempt.stamped == staged.blob(attempt.path):
            # Nothing keeps the original from being pruned.
            return attempt if repo.has_object(attempt.original) else None
    return None


def has_stamped_on_head(repo: Repository) -> bool:
    return any(attempt.head == repo.head for attempt in _attempts(repo, STAMP))


def is_empty_commit(repo: Repository, tree: GitTree) -> bool:
    return not any(repo.tree(repo.head).differences(tree)) and not repo.merge_heads


def refuse_empty_commit(repo: Repository, reason: str) -> None:
    """Refuses a commit that is empty without our leftover, unless amending or allowed.

    Git has counted the leftover as a change by now, and would make an empty commit.
    """
    if not is_amending(repo) and not allows_empty():
        raise Refused(f"nothing to commit: {reason}, now dropped")


def refuse_late_staging(repo: Repository, judged: GitTree, version: object, what_ran: str) -> None:
    """Refuses the commit if something was staged during a run, since no rule has judged it.

    `version` is the index's from before the run.
    """
    if index_version(repo) == version:
        return
    late = list(judged.differences(staged_tree(repo)))
    if late:
        problem = f"{some(late)} was staged while {what_ran} ran, after the rules were checked"
        raise Refused(problem, "commit again")


@storage.starts_again
def drop_stamp(repo: Repository, attempt: Attempt, mode: str) -> None:
    """Takes an aborted commit's stamp out of the index and the working file."""
    with repo.snapshot_lock():
        _drop_from_disk(repo, attempt)
        stage_entry(repo, attempt.path, Entry(mode, attempt.original))


def _drop_from_disk(repo: Repository, attempt: Attempt) -> None:
    """Puts the earlier front matter back, if the working file's is exactly the attempt's."""
    working = repo.read_working(attempt.path)
    if working is None:
        return
    newline = newline_of(working.decode(errors="replace"))
    our_block = _block(repo, repo.objects.read(attempt.stamped), newline)
    original_block = _block(repo, repo.objects.read(attempt.original), newline)
    if working.startswith(our_block):
        restored = original_block + working.removeprefix(our_block)
        repo.write_working(attempt.path, restored, replacing=working)


def ask_to_clear_up(repo: Repository) -> None:
    """Has `post-commit` look for an aborted commit's stamp, which a manager may be hiding now."""
    with repo.snapshot_lock():
        record: dict[str, object] = {"pending": _pending(repo), "is_blocked": True}
        storage.write_record(repo.own_path(_PATH_COMMIT_MARK), record)


@storage.starts_again
def _drop_unstaged_leftovers(repo: Repository) -> None:
    """Takes out of the working files what we wrote for a commit whose index git threw away.

    A hook manager would take that for the user's unstaged edit, and no later commit could be
    stamped.
    """
    if not storage.read_record(repo.own_path(_PATH_COMMIT_MARK)).get("is_blocked"):
        return
    with repo.snapshot_lock():
        staged = staged_tree(repo, allow_conflicts=True)
        for attempt in _still_readable(repo, STAMP):
            original_block = _block(repo, repo.objects.read(attempt.original), "\n")
            if _with_lf(staged.read(attempt.path)).startswith(original_block):
                _drop_from_disk(repo, attempt)
        for attempt in _still_readable(repo, MEASUREMENT):
            if staged.blob(attempt.path) == attempt.original:
                _drop_measurement(repo, attempt)


def _drop_measurement(repo: Repository, attempt: Attempt) -> None:
    working = repo.read_working(attempt.path)
    if working and _with_lf(working) == _with_lf(repo.objects.read(attempt.stamped)):
        newline = newline_of(working.decode(errors="replace")).encode()
        original = _with_lf(repo.objects.read(attempt.original)).replace(b"\n", newline)
        repo.write_working(attempt.path, original, replacing=working)


def _still_readable(repo: Repository, kind: str) -> list[Attempt]:
    """Returns the recorded attempts whose blobs git has not pruned."""
    attempts = _attempts(repo, kind)
    return [one for one in attempts if all(map(repo.has_object, (one.original, one.stamped)))]


def _with_lf(data: bytes | None) -> bytes:
    return (data or b"").replace(b"\r\n", b"\n")


def finish_path_commit(repo: Repository) -> None:
    """Gives the real index what we staged in the temporary one, after `git commit PATH`.

    Another agent's commit may hold the index and be waiting for our lock, so this never waits with
    the lock held. If the index stays taken, that commit's own hook does the rest.
    """
    _drop_unstaged_leftovers(repo)
    for _ in range(_TRIES):
        with repo.snapshot_lock(), suppress(IndexTaken):
            _settle_pending(repo)
            return
        time.sleep(0.1)


def _settle_pending(repo: Repository) -> None:
    repo.forget_head()
    pending = _pending(repo)
    head = repo.tree(repo.head)
    for kind, attempt in pending:
        if head.blob(attempt.path) == attempt.stamped:
            _stage_committed(repo, kind, attempt)
    under_way = [(kind, attempt) for kind, attempt in pending if attempt.head == repo.head]
    _write_pending(repo, under_way)


def _stage_committed(repo: Repository, kind: str, attempt: Attempt) -> None:
    entry = staged_tree(repo, allow_conflicts=True).file_entry(attempt.path)
    if entry is None:
        return
    if entry.oid in (attempt.stamped, attempt.original):
        oid = attempt.stamped
    else:
        merged = _with_committed_values(repo, kind, attempt, repo.objects.read(entry.oid))
        oid = store_blob(repo, merged)
    if oid != entry.oid:
        stage_entry(repo, attempt.path, Entry(entry.mode, oid), tries=1)


def _with_committed_values(repo: Repository, kind: str, attempt: Attempt, data: bytes) -> bytes:
    """Returns a file's staged bytes, with the stamp or measurement that was committed."""
    if kind != STAMP:
        from continuity_hooks.protocols.quality.model import with_values_of

        return with_values_of(data, repo.objects.read(attempt.stamped))
    original = frontmatter_of(repo, repo.objects.read(attempt.original))
    committed = frontmatter_of(repo, repo.objects.read(attempt.stamped))
    return stamped(repo, attempt.path, data, stamp_of(committed), baseline_of(original))


def _pending(repo: Repository) -> list[tuple[str, Attempt]]:
    try:
        record = storage.read_record(repo.own_path(_PATH_COMMIT_MARK))
        return [(kind, Attempt(*fields)) for kind, fields in record.get("pending", ())]
    except (TypeError, ValueError):
        return []


def _write_pending(repo: Repository, pending: list[tuple[str, Attempt]]) -> None:
    if pending:
        storage.write_record(repo.own_path(_PATH_COMMIT_MARK), {"pending": pending})
    else:
        storage.remove_file(repo.own_path(_PATH_COMMIT_MARK))


def _attempts(repo: Repository, kind: str) -> list[Attempt]:
    """Returns the recorded attempts of one kind, newest first."""
    record = storage.read_record(repo.own_path(kind))
    try:
        return [Attempt(*fields) for fields in record.get("attempts", ())]
    except TypeError:
        return []


def _block(repo: Repository, data: bytes, newline: str) -> bytes:
    block = data.decode()[: frontmatter_of(repo, data).end]
    return block.replace("\r\n", "\n").replace("\n", newline).encode()
