"""How the working tree differs from the index."""

import os
from collections.abc import Callable
from typing import NamedTuple

from continuity_hooks.git.index import unwatched_entries
from continuity_hooks.git.objects import LINK, SUBMODULE, Entry
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree

_ABSENT = "000000"
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Difference(NamedTuple):
    path: str
    mode: str  # Of the working file. Empty for a nested repository with uncommitted content.
    tracked: bool
    is_left_out: bool = False  # By a sparse checkout.


def unstaged_differences(
    repo: Repository, staged: GitTree, matters: Callable[[str], bool]
) -> list[Difference]:
    """Edited, deleted and untracked paths, also those that git was told not to look at."""
    found = []
    options = (
        "--porcelain=v2",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignore-submodules=none",
    )
    for row in repo.git.fields("status", *options):
        *fields, path = row.split(" ", _FIELDS_BEFORE_PATH.get(row[0], 0))
        if not fields or not matters(path.rstrip("/")):
            continue
        if row[0] != "1":
            found.append(Difference(path.rstrip("/"), _mode_on_disk(repo, path), row[0] == "u"))
        elif fields[1][1] != ".":
            is_dirty_submodule = fields[2][2:] != ".."
            found.append(Difference(path, "" if is_dirty_submodule else fields[5], True))
    unwatched = [path for path in unwatched_entries(repo) if matters(path)]
    suspects = [Difference(path, _mode_on_disk(repo, path), True) for path in unwatched]
    entries = working_entries(repo, [suspect for suspect in suspects if suspect.mode])
    differing = (
        suspect for suspect in suspects if entries.get(suspect.path) != staged.entry(suspect.path)
    )
    return found + [suspect._replace(is_left_out=suspect.mode == _ABSENT) for suspect in differing]


def working_entries(repo: Repository, differences: list[Difference]) -> dict[str, Entry | None]:
    """The entries that `git add` would make. Nothing is stored."""
    entries: dict[str, Entry | None] = {}
    files = []
    for path, mode, *_ in differences:
        absolute = os.path.join(repo.root, path)
        if mode == _ABSENT:
            entries[path] = None
        elif mode == LINK:
            entries[path] = Entry(mode, repo.blob_id(os.fsencode(os.readlink(absolute))))
        elif mode == SUBMODULE:
            submodule = Git(absolute)
            submodule.environment = repo.environment_for_commands()
            entries[path] = Entry(mode, submodule.line("rev-parse", "HEAD"))
        else:
            files.append((path, mode))
    if files:
        names = b"".join(_c_quoted(path) + b"\n" for path, _ in files)
        ids = repo.git.line(
            "-c", "core.safecrlf=false", "hash-object", "--stdin-paths", stdin=names
        ).split()
        entries.update(
            (path, Entry(mode, oid)) for (path, mode), oid in zip(files, ids, strict=True)
        )
    return entries


def uncommitted_paths(repo: Repository) -> list[str]:
    rows = repo.git.fields(
        "status", "--porcelain=v1", "-z", "--no-renames", "--untracked-files=all"
    )
    return sorted({row[3:] for row in rows})


def is_dirty(repo: Repository, folder: str) -> bool:
    return bool(
        repo.git.run("status", "--porcelain", "--no-renames", "--untracked-files=all", "--", folder)
    )


def _mode_on_disk(repo: Repository, path: str) -> str:
    absolute = os.path.join(repo.root, path)
    if os.path.islink(absolute):
        return LINK
    if os.path.isfile(absolute):
        return "100755" if os.stat(absolute).st_mode & 0o100 else "100644"
    return "" if os.path.exists(absolute) else _ABSENT


def _c_quoted(path: str) -> bytes:
    escaped = (
        b"\\%03o" % byte if byte < 32 or byte in b'"\\' else bytes([byte])
        for byte in os.fsencode(path)
    )
    return b'"' + b"".join(escaped) + b'"'
