"""Writes a stamp into the staged snapshot and into the working one, each on its own bytes."""

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.base.storage import starts_again
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, parse_frontmatter
from continuity_hooks.git.index import stage_entry, stage_if_on_disk, store_blob
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import parse_key
from continuity_hooks.protocols.snapshot.model import (
    Baseline,
    Stamp,
    baseline_of,
    parse_prose,
    with_stamp,
)
from continuity_hooks.stamp.baseline import was_typed


class Unstampable(Refused):
    """The error for a file that cannot take a stamp. The file is left as it is."""


def frontmatter_of(repo: Repository, data: bytes) -> Frontmatter:
    key = parse_key(parse_frontmatter, repo.blob_id(data))
    return repo.cache.get(key, lambda: parse_frontmatter(data))


def stamped(
    repo: Repository, path: str, data: bytes, stamp: Stamp, replacing: Baseline | None = None
) -> bytes:
    """Returns a snapshot's bytes with the stamp written in.

    A baseline that was typed over `replacing` is someone's work, and stays.
    """
    front = frontmatter_of(repo, data)
    if not front.end:
        problem = front.problem or "the file has no frontmatter"
        raise Unstampable(f"{path}:{front.problem_line}: {problem}")
    if replacing and was_typed(repo, baseline_of(front), replacing):
        stamp = stamp._replace(baseline=baseline_of(front)._replace(content=NONE))
    result, result_front = with_stamp(data, front, stamp)
    if result_front.problem:
        problem = "the stamp's keys must be plain `key: value` lines that no alias refers to"
        raise Unstampable(f"{path}: {problem}")
    _cache_result(repo, repo.blob_id(data), repo.blob_id(result), result_front)
    return result


def _cache_result(repo: Repository, old_id: str, new_id: str, front: Frontmatter) -> None:
    """Caches the parse of the stamped bytes, from which the next commit starts."""
    repo.cache.get(parse_key(parse_frontmatter, new_id), lambda: front)
    repo.cache.copy(parse_key(parse_prose, old_id), parse_key(parse_prose, new_id))
    if new_id != old_id:  # Or every commit would make the cache longer.
        repo.cache.retire(parse_key(parse_frontmatter, old_id), parse_key(parse_prose, old_id))


@starts_again
def stamp_working_file(
    repo: Repository, path: str, stamp: Stamp, replacing: Baseline | None
) -> None:
    """Writes the stamp into the file on disk. The caller holds the lock.

    A file that a sparse checkout leaves out stays out.
    """
    data = repo.read_working(path)
    if data is not None:
        repo.write_working(path, stamped(repo, path, data, stamp, replacing), replacing=data)


def stage_bytes(repo: Repository, path: str, mode: str, data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise Unstampable(f"{path} was not staged: {TOO_LARGE}")
    if not stage_if_on_disk(repo, path, mode, data):
        stage_entry(repo, path, Entry(mode, store_blob(repo, data)))
