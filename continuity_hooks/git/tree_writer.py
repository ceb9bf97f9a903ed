"""Stores a tree that differs from another in a few paths, at a cost that goes by those paths.

An index would do, but git reads and writes all of it.
"""

import os
from collections.abc import Mapping

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.posix import Child
from continuity_hooks.git.objects import FOLDER, SUBMODULE, Entry
from continuity_hooks.git.repository import Repository

Changes = Mapping[str, Entry | None]  # By path from the top. None removes a file.
_KINDS = {FOLDER: "tree", SUBMODULE: "commit"}


def store_tree(repo: Repository, commit: str | None, changes: Changes) -> str:
    """Stores a commit's files with these changes, and returns the tree's id."""
    base = repo.objects.commit(commit).tree if commit else ""
    if base and not changes:
        return base
    maker = repo.git.start(["mktree", "-z", "--missing", "--batch"], is_quiet=True)
    try:
        return _store(maker, _changed_folder(repo, maker, base, changes))
    finally:
        maker.abandon()


def _changed_folder(repo: Repository, maker: Child, oid: str, changes: Changes) -> dict[str, Entry]:
    """Returns a folder's entries after the changes, having stored the folders inside it."""
    entries = dict(repo.objects.entries(oid)) if oid else {}
    folders: dict[str, dict[str, Entry | None]] = {}
    for path, entry in changes.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = entry
        elif entry:
            entries[name] = entry
        elif not _folder_id(entries, name):
            entries.pop(name, None)
    for name, inside in folders.items():
        old = _folder_id(entries, name)
        if inner := _changed_folder(repo, maker, old, inside):
            entries[name] = Entry(FOLDER, _store(maker, inner))
        elif old:
            del entries[name]
    return entries


def _folder_id(entries: Mapping[str, Entry], name: str) -> str:
    entry = entries.get(name)
    return entry.oid if entry and entry.mode == FOLDER else ""


def _store(maker: Child, entries: Mapping[str, Entry]) -> str:
    rows = [
        f"{mode} {_KINDS.get(mode, 'blob')} {oid}\t{name}\0"
        for name, (mode, oid) in entries.items()
    ]
    maker.input.write(os.fsencode("".join(rows)) + b"\0")
    oid = maker.output.readline().decode().strip()
    if not oid:
        raise CannotCheck("git mktree failed", "check that the git directory can be written")
    return oid
