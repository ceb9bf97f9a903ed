"""Waivers for one commit. They wait in the worktree, and then travel in that commit's trailers."""

import json
import os
from collections.abc import Iterable, Sequence

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import covers
from continuity_hooks.context.identity import WAIVERS_FILE
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding
from continuity_hooks.core.waivers import CommitWaiver
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_amending
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot

_FROZEN = "frozen-file-edited"


class _Entry(NamedTuple):
    waiver: CommitWaiver
    since: str  # HEAD when it was given, so that no older commit is searched for it.
    is_used: bool = False  # It has lifted a finding, so the next commit carries it in any case.


def give(repo: Repository, rule: str, paths: Sequence[str], reason: str, by: str) -> None:
    """Stores a waiver for each path, in place of any that waits for the same rule and path."""
    kept = [
        entry
        for entry in _waiting_entries(repo)
        if entry.waiver.rule != rule or entry.waiver.path not in paths
    ]
    one_line = " ".join(reason.split())
    new = [CommitWaiver(rule, path, one_line, by, os.urandom(6).hex()) for path in paths]
    _store(repo, [*kept, *(_Entry(waiver, repo.head or "") for waiver in new)])


def waiting(repo: Repository) -> tuple[CommitWaiver, ...]:
    """Returns this worktree's waivers that no commit carries yet."""
    return tuple(entry.waiver for entry in _waiting_entries(repo))


def note_use(repo: Repository, findings: Iterable[Finding]) -> None:
    """Makes the next commit carry each waiver that lifted one of these findings.

    A finding may be about a file that the commit leaves alone, as when a config drops its tests.
    """
    lifted = [finding for finding in findings if finding.is_waived]
    entries = []
    for entry in _waiting_entries(repo):
        paths = [finding.path for finding in lifted if finding.rule == entry.waiver.rule]
        entries.append(entry._replace(is_used=entry.is_used or _covers_any(entry.waiver, paths)))
    _store(repo, entries)


def carried_by(repo: Repository, change: Change, staged: GitTree) -> list[str]:
    """Returns the trailers' values for the waivers that the commit in the making takes with it."""
    parent = repo.resolve("HEAD^") if is_amending(repo) else repo.head
    paths = _written_paths(repo.tree(parent), staged, change)
    unused = [entry.waiver for entry in _waiting_entries(repo) if not entry.is_used]
    return [
        json.dumps(waiver._asdict(), ensure_ascii=False)
        for waiver in dict.fromkeys(change.standing.waivers)
        if waiver not in unused or _covers_any(waiver, paths)
    ]


def kept_by_an_amend(
    repo: Repository, change: Change, waivers: Iterable[CommitWaiver]
) -> tuple[CommitWaiver, ...]:
    """Returns HEAD's waivers, without those on a frozen file that the amend changes again."""
    paths = _written_paths(repo.tree(repo.head), staged_tree(repo, allow_conflicts=True), change)
    return tuple(
        waiver for waiver in waivers if waiver.rule != _FROZEN or not _covers_any(waiver, paths)
    )


def _written_paths(old: GitTree, new: GitTree, change: Change) -> list[str]:
    """Returns the paths that differ. The snapshot counts only if its test command does."""
    paths = list(old.differences(new))
    snapshot = change.after.layout[STATE_FILE]
    if snapshot in paths:
        was, now = (change.after.with_tree(tree).load(load_snapshot) for tree in (old, new))
        if command_of(was) == command_of(now):
            paths.remove(snapshot)
    return paths


def from_trailer(value: str) -> CommitWaiver | None:
    """Returns the waiver in a trailer's value, or None if that is malformed."""
    try:
        return _from_fields(json.loads(value))
    except (ValueError, RecursionError):
        return None


def _from_fields(fields: object) -> CommitWaiver | None:
    if not isinstance(fields, dict):
        return None
    if not all(isinstance(fields.get(name), str) for name in CommitWaiver._fields):
        return None
    return CommitWaiver(*(fields[name] for name in CommitWaiver._fields))


def _covers_any(waiver: CommitWaiver, paths: Iterable[str]) -> bool:
    return any(covers(waiver.path, path) for path in paths)


def _waiting_entries(repo: Repository) -> list[_Entry]:
    """Returns the stored waivers that no commit carries yet. An aborted commit spends none."""
    entries = _stored(repo)
    if not entries or not repo.head:
        return entries
    messages = {since: _messages_since(repo, since) for since in {one.since for one in entries}}
    return [entry for entry in entries if entry.waiver.id not in messages[entry.since]]


def _messages_since(repo: Repository, since: str) -> str:
    """Returns the messages with waivers. The reflog counts, so that a reset revives none."""
    older = [f"^{since}"] if since and repo.has_object(since) else []
    search = ("--format=%B", "--grep=^Continuity-Waiver: ", "--no-show-signature")
    return repo.git.line("log", *search, "HEAD", "--branches", "--reflog", *older, "--")


def _stored(repo: Repository) -> list[_Entry]:
    entries = []
    for fields in storage.read_record(repo.own_path(WAIVERS_FILE)).get("waivers", []):
        if waiver := _from_fields(fields):
            entries.append(_Entry(waiver, fields.get("since", ""), fields.get("is_used", False)))
    return entries


def _store(repo: Repository, entries: list[_Entry]) -> None:
    if not entries:
        storage.remove_file(repo.own_path(WAIVERS_FILE))
        return
    waivers = [
        {**entry.waiver._asdict(), "since": entry.since, "is_used": entry.is_used}
        for entry in entries
    ]
    storage.write_record(repo.own_path(WAIVERS_FILE), {"version": 1, "waivers": waivers})
