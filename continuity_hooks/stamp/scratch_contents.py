"""What a scratch copy holds besides the tracked files, and how large it may be."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob

from continuity_hooks.adapters.runners.recorders import scripts_of
from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import is_at_or_below
from continuity_hooks.git import copies
from continuity_hooks.git.repository import Repository
from continuity_hooks.stamp.suite import Suite, Unisolated

MAX_FILES = 100_000
MAX_BYTES = 2 * 2**30
# These point a Python environment at the folder that they run in.
_INSTALLS = r"\b(?:pip3? install|uv pip|poetry|pipenv|pdm|hatch|setup\.py develop)\b|--active\b"
_MAY_CHANGE_AN_ENVIRONMENT = "the command could change a Python environment outside the checkout"


class Contents(NamedTuple):
    """The absolute paths of the files to copy, and of the folders beyond the checkout."""

    files: list[str]
    outside: list[str]


def contents_of(repo: Repository, suite: Suite) -> Contents:
    """Returns what to copy for a suite. Raises `Unisolated` if that is too much, or not enough."""
    beside = [f"{repo.top}/{path}" for path in copies.paths_beside_the_index(repo)]
    linked = [os.path.realpath(path) for path in beside if os.path.islink(path)]
    elsewhere = [*filter(os.path.isdir, linked), *_environments_to_copy(repo, suite)]
    outside = sorted({path for path in elsewhere if _is_apart(repo, path)})
    budget = _Budget()
    for path in copies.tracked_paths(repo):
        budget.spend(f"{repo.top}/{path}")
    files = list(filter(budget.spend, _files_in([*beside, *outside])))
    _refuse_shared_environment(repo, suite, files)
    return Contents(files, outside)


class _Budget:
    """Counts the files and bytes of a copy, and refuses as soon as they are too many."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0

    def spend(self, path: str) -> bool:
        """Counts a file, and returns whether it is there."""
        try:
            self._bytes += os.lstat(path).st_size
        except OSError:
            return False
        self._files += 1
        if self._files > MAX_FILES or self._bytes > MAX_BYTES:
            limit = f"{MAX_FILES:,} files or {MAX_BYTES // 2**30} GB"
            raise Unisolated(f"with what git ignores, it would hold over {limit}")
        return True


def _environments_to_copy(repo: Repository, suite: Suite) -> Iterator[str]:
    """Yields the Python environments that uv would change, or that import the checkout."""
    of_uv = suite.environment.get("UV_PROJECT_ENVIRONMENT", "")
    if of_uv:
        of_uv = os.path.normpath(os.path.join(repo.root, of_uv))
        is_foreign = os.path.exists(of_uv) and not os.path.isfile(f"{of_uv}/pyvenv.cfg")
        if is_foreign or is_at_or_below(repo.top, of_uv):
            raise Unisolated(_MAY_CHANGE_AN_ENVIRONMENT)
        yield of_uv
    active = os.path.normpath(suite.environment.get("VIRTUAL_ENV", ""))
    if os.path.isabs(active) and _has_installed(active, repo.top):
        yield active


def _has_installed(environment: str, top: str) -> bool:
    packages = f"{escape(environment)}/lib/*/site-packages"
    pointers = [*glob(f"{packages}/*.pth"), *glob(f"{packages}/__editable__*.py")]
    return any(top in storage.read_text(path) for path in pointers)


def _is_apart(repo: Repository, folder: str) -> bool:
    """Tells whether a folder neither lies in the checkout nor holds it."""
    ends = [os.path.realpath(folder), os.path.realpath(repo.top)]
    return os.path.commonpath(ends) not in ends


def _refuse_shared_environment(repo: Repository, suite: Suite, files: list[str]) -> None:
    """Raises `Unisolated` if the command may install into an environment that is not copied."""
    active = suite.environment.get("VIRTUAL_ENV", "")
    is_outside = os.path.isabs(active) and not active.startswith(f"{repo.top}/")
    marker = f"{os.path.normpath(active)}/pyvenv.cfg" if is_outside else "/pyvenv.cfg"
    has_own = any(path.endswith(marker) for path in files)
    if not has_own and re.search(_INSTALLS, scripts_of(suite.command, suite.folder)):
        raise Unisolated(_MAY_CHANGE_AN_ENVIRONMENT)


def _files_in(pending: list[str]) -> Iterator[str]:
    """Yields the files and links at or below some paths, without what the tests can rebuild."""
    while pending:
        path = pending.pop()
        with suppress(FileNotFoundError, PermissionError):
            if os.path.isdir(path) and not os.path.islink(path):
                pending += [f"{path}/{name}" for name in _names_to_copy(path)]
            elif os.path.isfile(path) or os.path.islink(path):
                yield path


def _names_to_copy(folder: str) -> list[str]:
    names = os.listdir(folder)
    is_cache = "CACHEDIR.TAG" in names and "pyvenv.cfg" not in names
    is_own_bytecode = folder.endswith("/__pycache__") and "/site-packages/" not in folder
    if is_cache or is_own_bytecode or _is_worktree(folder, names):
        return []
    return [name for name in names if name != ".git"]


def _is_worktree(folder: str, names: list[str]) -> bool:
    if ".git" not in names or not os.path.isfile(f"{folder}/.git"):
        return False
    with open(f"{folder}/.git", "rb") as pointer:
        return os.path.dirname(pointer.read().strip()).endswith(b"/worktrees")
