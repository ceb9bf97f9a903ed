"""A private copy of the staged files and of what git ignores, in which the tests can run.

Nothing is linked to the checkout, since a build would write through the link. Every mention of the
checkout's path is turned to the copy's, or an editable install would import the checkout's code.
"""

import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from continuity_hooks.adapters.runners.recording import private_folder, scripts_of
from continuity_hooks.base.errors import CannotCheck, describe
from continuity_hooks.git import copies
from continuity_hooks.git.repository import Repository
from continuity_hooks.stamp.suite import Suite, Unisolated

MAX_FILES = 50_000
MAX_BYTES = 2**30
# The files of an environment that hold its path: programs, editable installs and build plans.
_HOLDS_PATHS = (
    r"(?:/\.?bin/[^/]+|\.pth|\.egg-link|/_+editable[^/]*|/direct_url\.json|/pyvenv\.cfg|/\.env[^/]*"
    r"|/CMakeCache\.txt|\.cmake|\.make|/Makefile2?|\.ninja)$"
)
_LARGEST_REWRITTEN = 2**20
# These point a Python environment at the folder that they run in.
_INSTALLS = r"\b(?:pip3? install|uv pip|poetry|pipenv|pdm|hatch|setup\.py develop)\b|--active\b"


class ScratchCopy:
    """The copy at `top` of the checkout at `repo.top`."""

    def __init__(self, repo: Repository, top: str) -> None:
        self._repo = repo
        self._top = top
        spellings = {repo.top, os.path.realpath(repo.top)}
        self._mention = re.compile(rf"(?:{'|'.join(map(re.escape, spellings))})(?![\w.-])")

    def fill(self, ignored: Iterable[str]) -> None:
        repo = self._repo
        copies.check_out_staged(repo, self._top)
        for path in copies.staged_files_with(repo, repo.top):
            self._rewrite(path)
        for path in copies.staged_links(repo):
            self._turn_link(path)
        for path in ignored:
            with suppress(FileNotFoundError):  # Such as a cache that another program has cleared.
                self._copy(path)

    def add_working_files(self, paths: Iterable[str]) -> None:
        """Makes these paths of the project as they are in the working tree."""
        for path in map(self._repo.from_top, paths):
            with suppress(FileNotFoundError):
                os.unlink(f"{self._top}/{path}")
            if os.path.lexists(f"{self._repo.top}/{path}"):
                self._copy(path)
                # A build goes by times, and Python trusts its cache within one second.
                soon = time.time() + 1
                os.utime(f"{self._top}/{path}", (soon, soon), follow_symlinks=False)

    def moved(self, suite: Suite) -> Suite:
        """Returns the suite as it runs in the copy."""
        environment = {name: self._turned(value) for name, value in suite.environment.items()}
        if os.path.exists(f"{self._top}/Cargo.toml") or "CARGO_TARGET_DIR" in environment:
            environment["CARGO_TARGET_DIR"] = f"{self._top}/target"
        return suite._replace(
            command=self._turned(suite.command),
            folder=os.path.join(self._top, self._repo.folder),
            environment=environment,
            forbidden=os.path.realpath(self._repo.top),
        )

    def _copy(self, path: str) -> None:
        target = f"{self._top}/{path}"
        if os.path.lexists(target):
            return
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copy2(f"{self._repo.top}/{path}", target, follow_symlinks=False)
        if os.path.islink(target):
            self._turn_link(path)
        elif re.search(_HOLDS_PATHS, f"/{path}"):
            self._rewrite(path)

    def _turn_link(self, path: str) -> None:
        """Points a link at the copy if it led into the checkout, and else at where it led."""
        link = f"{self._top}/{path}"
        if os.path.islink(link):
            beside = os.path.dirname(f"{self._repo.top}/{path}")
            target = os.path.normpath(os.path.join(beside, os.readlink(link)))
            if not self._mention.match(target) and self._mention.match(os.path.realpath(target)):
                target = os.path.realpath(target)
            os.unlink(link)
            os.symlink(self._turned(target), link)

    def _rewrite(self, path: str) -> None:
        target = f"{self._top}/{path}"
        if os.path.islink(target) or os.path.getsize(target) > _LARGEST_REWRITTEN:
            return
        with open(target, "rb") as file:
            text = os.fsdecode(file.read())
        if "\0" not in text and self._mention.search(text):
            with open(target, "wb") as file:
                file.write(os.fsencode(self._turned(text)))

    def _turned(self, text: str) -> str:
        return self._mention.sub(lambda _: self._top, text)


@contextmanager
def scratch_copy(repo: Repository, suite: Suite) -> Iterator[ScratchCopy]:
    """Yields a copy for a suite, and removes it. Raises Unisolated if none can be made."""
    ignored = _ignored_files(repo)
    _refuse_shared_environment(repo, suite, ignored)
    folder = private_folder(suite.environment)
    try:
        copy = ScratchCopy(repo, f"{folder}/{os.path.basename(repo.top)}")
        try:
            copy.fill(ignored)
        except (OSError, CannotCheck) as error:
            raise Unisolated(f"it could not be made ({describe(error)})") from None
        yield copy
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _refuse_shared_environment(repo: Repository, suite: Suite, ignored: list[str]) -> None:
    """Raises `Unisolated` if the command could change a Python environment elsewhere.

    An environment outside the checkout is not copied, and must not be pointed at the copy.
    """
    named = [suite.environment.get(name, "") for name in ("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV")]
    of_uv, active = (os.path.isabs(path) and not path.startswith(f"{repo.top}/") for path in named)
    has_own = not active and any(path.endswith("/pyvenv.cfg") for path in ignored)
    if of_uv or (not has_own and re.search(_INSTALLS, scripts_of(suite.command, suite.folder))):
        raise Unisolated("the command could change a Python environment outside the checkout")


def _ignored_files(repo: Repository) -> list[str]:
    """Returns the files to copy beside the staged ones, without what the tests can rebuild."""
    files = []
    size = 0
    pending = copies.paths_beside_the_index(repo)
    while pending:
        path = pending.pop()
        absolute = f"{repo.top}/{path}"
        with suppress(FileNotFoundError, PermissionError):
            if os.path.isdir(absolute) and not os.path.islink(absolute):
                pending += [f"{path}/{name}" for name in _names_to_copy(absolute)]
            elif os.path.isfile(absolute) or os.path.islink(absolute):
                size += os.lstat(absolute).st_size
                files.append(path)
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise Unisolated(f"git ignores over {MAX_FILES:,} files or {MAX_BYTES // 2**30} GB")
    return files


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
