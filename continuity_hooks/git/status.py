"""How the working tree differs from the index."""

import os
import stat
from collections.abc import Callable, Iterator

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.index import store_blob, unwatched_entries
from continuity_hooks.git.objects import EXECUTABLE, FILE, LINK, SUBMODULE, Entry
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree, paths_inside

ABSENT = "000000"
# The kinds of row in `git status --porcelain=v2`.
CHANGED = "1"
UNMERGED = "u"
_UNTRACKED = "?"
_FIELDS_BEFORE_PATH = {CHANGED: 8, UNMERGED: 10, _UNTRACKED: 1}
_UNCOMMITTED = ("status", "--porcelain=v1", "-z", "--no-renames", "--untracked-files=all")
EVERY_DIFFERENCE = (
    *("status", "--porcelain=v2", "-z", "--no-renames"),
    *("--untracked-files=all", "--ignore-submodules=none"),
)
_SIDE_BY_SIDE = 8


class Difference(NamedTuple):
    """A path at which the working tree differs from the index."""

    path: str
    mode: str  # Of the working file. Empty for a nested repository with uncommitted content.
    tracked: bool
    is_left_out: bool = False  # By a sparse checkout; or, with no mode, a missing submodule.


def unstaged_differences(
    repo: Repository, staged: GitTree, matters: Callable[[str], bool]
) -> list[Difference]:
    """Returns the edited, deleted and untracked paths for which `matters` holds.

    Those that git was told not to look at are included.
    """
    differences = _reported_differences(repo, matters)
    differences += _unwatched_differences(repo, staged, matters)
    if staged.is_file(".gitmodules") or _has_submodules_above(repo):
        from continuity_hooks.git.submodules import missing_submodules

        for path in filter(matters, missing_submodules(repo)):
            differences.append(Difference(path, mode="", tracked=True, is_left_out=True))
    return differences


def _has_submodules_above(repo: Repository) -> bool:
    return bool(repo.folder) and os.path.isfile(os.path.join(repo.top, ".gitmodules"))


def _only_the_project(repo: Repository) -> tuple[str, ...]:
    """Returns the pathspec that limits a command to the project's folder.

    There is none at the top, since with a pathspec git does not use its cache of untracked files.
    """
    return ("--", ".") if repo.folder else ()


def status_rows(repo: Repository) -> Iterator[tuple[str, list[str], str]]:
    """Yields the kind, the fields and the path of each row of `git status --porcelain=v2`."""
    for row in repo.git.fields(*EVERY_DIFFERENCE, *_only_the_project(repo)):
        kind, _, _ = row.partition(" ")
        if kind not in _FIELDS_BEFORE_PATH:
            continue
        *fields, name = row.split(" ", _FIELDS_BEFORE_PATH[kind])
        name = name.removeprefix(repo.from_top(""))
        path = name.rstrip("/")  # A nested repository is listed as a folder.
        if path == name or not is_own_worktree(repo, path):
            yield kind, fields, path


def _reported_differences(repo: Repository, matters: Callable[[str], bool]) -> list[Difference]:
    differences = []
    for kind, fields, path in status_rows(repo):
        if not matters(path):
            continue
        if kind == CHANGED:
            difference = _unstaged_part(path, fields)
        else:
            difference = Difference(path, mode_on_disk(repo, path), tracked=kind == UNMERGED)
        if difference:
            differences.append(difference)
    return differences


def is_own_worktree(repo: Repository, folder: str) -> bool:
    """Tells whether a folder is another worktree of this clone.

    Coding agents keep worktrees inside the checkout. Each is content of its own.
    """
    absolute = os.path.join(repo.root, folder)
    pointer_file = os.path.join(absolute, ".git")
    if not os.path.isfile(pointer_file):
        return False
    pointer = storage.read_text(pointer_file)
    git_dir = os.path.join(absolute, pointer.removeprefix("gitdir: ").rstrip("\r\n"))
    return os.path.dirname(os.path.realpath(git_dir)) == os.path.join(repo.common_dir, "worktrees")


def _unstaged_part(path: str, fields: list[str]) -> Difference | None:
    """Returns a changed path's difference, or None if all of its change is staged."""
    _kind, states, submodule, _head_mode, _index_mode, working_mode, *_ = fields
    # The index's state, then the working file's. A dot is no change.
    if states.endswith("."):
        return None
    # The last two letters stand for edited and for untracked files in a submodule.
    if not submodule.endswith(".."):
        return Difference(path, mode="", tracked=True)
    return Difference(path, working_mode, tracked=True)


def _unwatched_differences(
    repo: Repository, staged: GitTree, matters: Callable[[str], bool]
) -> list[Difference]:
    """Returns the differences of the unwatched files, on which git reports nothing."""
    suspects = []
    for path in unwatched_entries(repo):
        if matters(path):
            mode = mode_on_disk(repo, path)
            suspects.append(Difference(path, mode, tracked=True, is_left_out=mode == ABSENT))
    comparable = [suspect for suspect in suspects if suspect.mode]
    entries = working_entries(repo, comparable)
    return [
        suspect for suspect in suspects if entries.get(suspect.path) != staged.entry(suspect.path)
    ]


def working_entries(
    repo: Repository, differences: list[Difference], stores: bool = False
) -> dict[str, Entry | None]:
    """Returns the entries that `git add` would make for these paths, and may store their blobs."""
    entries: dict[str, Entry | None] = {}
    files = []
    for difference in differences:
        path = difference.path
        if difference.mode == ABSENT:
            entries[path] = None
        elif difference.mode == LINK:
            entries[path] = _link_entry(repo, path, stores)
        elif difference.mode == SUBMODULE:
            entries[path] = _submodule_entry(repo, path)
        else:
            files.append(difference)
    ids = _file_ids(repo, [file.path for file in files], stores)
    for file, oid in zip(files, ids, strict=True):
        entries[file.path] = Entry(file.mode, oid)
    return entries


def _link_entry(repo: Repository, path: str, stores: bool) -> Entry:
    target = os.fsencode(os.readlink(os.path.join(repo.root, path)))
    return Entry(LINK, store_blob(repo, target) if stores else repo.blob_id(target))


def _submodule_entry(repo: Repository, path: str) -> Entry:
    submodule = Git(os.path.join(repo.root, path))
    submodule.environment = repo.environment_for_commands()
    return Entry(SUBMODULE, submodule.line("rev-parse", "HEAD"))


def _file_ids(repo: Repository, paths: list[str], stores: bool) -> list[str]:
    """Returns the blob id of each working file.

    Git computes them, because it may filter a file or change its line endings.
    """
    if not paths:
        return []
    names = b"".join(_c_quoted(repo.from_top(path)) + b"\n" for path in paths)
    options = ("-w", "--stdin-paths") if stores else ("--stdin-paths",)
    return repo.git.line("-c", "core.safecrlf=false", "hash-object", *options, stdin=names).split()


def uncommitted_paths(repo: Repository) -> list[str]:
    """Returns the project's staged, unstaged and untracked paths."""
    rows = repo.git.fields(*_UNCOMMITTED, *_only_the_project(repo))
    return paths_inside(repo.folder, _paths_of(rows))


def uncommitted_in_each(repo: Repository, folders: list[str]) -> dict[str, list[str]]:
    """Returns the uncommitted paths of the worktree at each folder, reading several at once."""
    # Without the variables that would point each git at this worktree.
    local = os.environ.keys() - repo.environment_for_commands().keys()
    environment = {key: value for key, value in repo.git.environment.items() if key not in local}
    found = {}
    for first in range(0, len(folders), _SIDE_BY_SIDE):
        batch = [Git(folder) for folder in folders[first : first + _SIDE_BY_SIDE]]
        for git in batch:
            git.environment = environment
            git.start_early(*_UNCOMMITTED)
        for git in batch:
            found[git.folder] = paths_inside(repo.folder, _paths_of(git.fields(*_UNCOMMITTED)))
    return found


def _paths_of(rows: list[str]) -> list[str]:
    return sorted({row[len("XY ") :] for row in rows})


def is_dirty(repo: Repository, folder: str) -> bool:
    """Tells whether a folder has any staged, unstaged or untracked change."""
    options = ("--porcelain", "--no-renames", "--untracked-files=all")
    return bool(repo.git.run("status", *options, "--", folder))


def mode_on_disk(repo: Repository, path: str) -> str:
    """Returns git's mode for what is at a path, or "" if it is neither a file nor a link.

    A path with nothing at it gives `ABSENT`.
    """
    absolute = os.path.join(repo.root, path)
    if os.path.islink(absolute):
        return LINK
    if not os.path.exists(absolute):
        return ABSENT
    if not os.path.isfile(absolute):
        return ""
    if os.stat(absolute).st_mode & stat.S_IXUSR:
        return EXECUTABLE
    return FILE


def _c_quoted(path: str) -> bytes:
    """Returns a path quoted as one line that git reads back unchanged."""
    escaped = bytearray()
    for byte in os.fsencode(path):
        if byte < ord(" ") or byte in b'"\\':
            escaped += b"\\%03o" % byte
        else:
            escaped.append(byte)
    return b'"%s"' % escaped
