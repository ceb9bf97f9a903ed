"""A private copy of the checkout, with what git ignores, in which any tree can be tested.

Nothing is linked to the checkout, since a build would write through the link. Every mention of the
checkout's path is turned to the copy's, or an editable install would import the checkout's code.
"""

import os
import re
import shutil
import time
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from continuity_hooks.adapters.runners.recorders import private_folder, scripts_of
from continuity_hooks.base.errors import CannotCheck, describe
from continuity_hooks.base.patterns import is_at_or_below
from continuity_hooks.base.removal import removed_in_the_end
from continuity_hooks.core.runs import Run
from continuity_hooks.git import copies
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.objects import SUBMODULE
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.stamp.scratch_contents import Contents, contents_of
from continuity_hooks.stamp.suite import Suite, Unisolated

OUT_OF_TIME = "the time for it ran out"
# The files of an environment that hold its path: programs, editable installs and build plans.
_HOLDS_PATHS = (
    r"(?:/\.?bin/[^/]+|\.pth|\.egg-link|/_+editable[^/]*|/direct_url\.json|/pyvenv\.cfg|/\.env[^/]*"
    r"|/CMakeCache\.txt|\.cmake|\.make|/Makefile2?|\.ninja)$"
)
_LARGEST_REWRITTEN = 2**20
# Tests behind one of these may run in a container or a server that has the checkout's files.
_ELSEWHERE = r"\b(?:docker|podman|kubectl|vagrant|ssh|localhost|playwright|cypress)\b|127\.0\.0\.1"
_MAY_REACH_THE_CHECKOUT = "the command may test the checkout, through a container or a server"
# What a run leaves in these is kept for the next: they are large, and their tools keep them fresh.
_SELF_MENDING = (".git", "node_modules", "site-packages")

Version = tuple[int, int]  # A file's time and size.


class ScratchCopy:
    """The copy of a checkout in a private folder. It starts with the staged files."""

    def __init__(self, repo: Repository, folder: str, outside: Sequence[str]) -> None:
        """`outside` are the folders beyond the checkout that are copied with it."""
        self._repo = repo
        self._top = f"{folder}/copy/{os.path.basename(repo.top)}"
        self._temporary = f"{folder}/tmp"
        self._tree = staged_tree(repo, allow_conflicts=True)
        self._versions: dict[str, Version] = {}  # Of its files, as they were before any run.
        places = {
            path: f"{folder}/{at}/{os.path.basename(path)}" for at, path in enumerate(outside)
        }
        places[repo.top] = self._top
        self._places = places | {os.path.realpath(old): new for old, new in places.items()}
        longest_first = sorted(self._places, key=len, reverse=True)
        self._mention = re.compile(rf"(?:{'|'.join(map(re.escape, longest_first))})(?![\w.-])")

    def fill(self, contents: Contents, deadline: float | None) -> None:
        repo = self._repo
        os.mkdir(self._temporary)
        copies.check_out_staged(repo, self._top)
        for path in (*copies.staged_files_with(repo, repo.top), *copies.staged_links(repo)):
            self._turn_mentions(path)
        for source in contents.files:
            if deadline is not None and time.monotonic() > deadline:
                raise Unisolated(OUT_OF_TIME)
            self._copy(source)
        self._versions = dict(self._present_versions())

    def keep_working_files(self, paths: Iterable[str]) -> None:
        """Stores the project's files as they are on disk, so that a tree may hold them."""
        with _as_unisolated():
            copies.store_working_files(self._repo, self._top, map(self._repo.from_top, paths))

    def check_out(self, tree: GitTree) -> None:
        """Undoes what earlier runs wrote, and makes the project's files those of a tree."""
        paths = list(self._tree.differences(tree))
        entries = [side.file_entry(path) for path in paths for side in (self._tree, tree)]
        if any(entry and entry.mode == SUBMODULE for entry in entries):
            raise Unisolated("a submodule differs")
        changes = {self._repo.from_top(path): tree.file_entry(path) for path in paths}
        with _as_unisolated():
            disturbed = self._remove_what_runs_wrote()
            for path in changes:
                self._remove(path)
            written = copies.check_out_changes(self._repo, self._top, changes, disturbed)
            for path in written:
                self._turn_mentions(path)
            for path in disturbed.difference(written, changes):
                self._copy(f"{self._repo.top}/{path}")
            self._tree = tree
            self._versions = dict(self._present_versions())

    def overwrite(self, files: Mapping[str, bytes]) -> None:
        """Replaces some of the project's files until the next `check_out`."""
        for path, data in files.items():
            target = f"{self._top}/{self._repo.from_top(path)}"
            if not os.path.islink(target):
                with _as_unisolated(), open(target, "wb") as file:
                    file.write(data)

    def moved(self, suite: Suite) -> Suite:
        """Returns the suite as it runs in the copy."""
        environment = {name: self._turned(value) for name, value in suite.environment.items()}
        environment["TMPDIR"] = self._temporary  # Jest, for one, keeps compiled sources there.
        if os.path.exists(f"{self._top}/Cargo.toml") or "CARGO_TARGET_DIR" in environment:
            environment["CARGO_TARGET_DIR"] = f"{self._top}/target"
        return suite._replace(
            command=self._turned(suite.command),
            folder=os.path.join(self._top, self._repo.folder),
            environment=environment,
            forbidden=os.path.realpath(self._repo.top),
        )

    def _remove_what_runs_wrote(self) -> set[str]:
        """Removes each file that is new or changed. Returns those that must be put back."""
        present = dict(self._present_versions())
        for path, version in present.items():
            if self._versions.get(path) != version:
                self._remove(path)
        return {path for path, version in self._versions.items() if present.get(path) != version}

    def _present_versions(self) -> Iterator[tuple[str, Version]]:
        pending = [self._top]
        while pending:
            entries = list(os.scandir(pending.pop()))
            if any(entry.name in ("pyvenv.cfg", ".rustc_info.json") for entry in entries):
                continue  # A Python environment, or Cargo's build folder.
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    status = entry.stat(follow_symlinks=False)
                    yield entry.path[len(self._top) + 1 :], (status.st_mtime_ns, status.st_size)
                elif entry.name not in _SELF_MENDING:
                    pending.append(entry.path)

    def _remove(self, path: str) -> None:
        """Removes a file, and the folders that this empties: Python takes those for packages."""
        target = f"{self._top}/{path}"
        folder = os.path.dirname(target)
        if os.path.realpath(folder) == folder:  # Or a link would lead out of the copy.
            with suppress(OSError):
                os.unlink(target)
                os.removedirs(folder)

    def _copy(self, source: str) -> None:
        target = self._turned(source)
        if os.path.lexists(target):
            return
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with suppress(FileNotFoundError):  # Such as a cache that another program has cleared.
            shutil.copy2(source, target, follow_symlinks=False)
            if os.path.islink(target):
                self._turn_link(source, target)
            elif re.search(_HOLDS_PATHS, source):
                self._rewrite(target)

    def _turn_mentions(self, path: str) -> None:
        """Points a tracked file or link at the copy."""
        target = f"{self._top}/{path}"
        if os.path.islink(target):
            self._turn_link(f"{self._repo.top}/{path}", target)
        elif os.path.isfile(target):
            self._rewrite(target)

    def _turn_link(self, source: str, link: str) -> None:
        """Points a link at the copy if it led into the checkout, and else at where it led."""
        target = os.path.normpath(os.path.join(os.path.dirname(source), os.readlink(link)))
        if not self._mention.match(target) and self._mention.match(os.path.realpath(target)):
            target = os.path.realpath(target)
        os.unlink(link)
        os.symlink(self._turned(target), link)

    def _rewrite(self, target: str) -> None:
        if os.path.getsize(target) > _LARGEST_REWRITTEN:
            return
        with open(target, "rb") as file:
            text = os.fsdecode(file.read())
        if "\0" not in text and self._mention.search(text):
            with open(target, "wb") as file:
                file.write(os.fsencode(self._turned(text)))

    def _turned(self, text: str) -> str:
        return self._mention.sub(lambda mention: self._places[mention[0]], text)


@contextmanager
def scratch_copy(
    repo: Repository, suite: Suite, deadline: float | None = None, left_out: Container[str] = ()
) -> Iterator[ScratchCopy]:
    """Yields a copy for a suite, and removes it. Raises Unisolated if none can be made.

    It lacks the ignored files whose absolute paths are `left_out`.
    """
    require_isolable(suite)
    contents = contents_of(repo, suite)
    contents = contents._replace(files=[path for path in contents.files if path not in left_out])
    temporary = os.path.realpath(suite.environment.get("TMPDIR") or "/")
    is_inside = is_at_or_below(temporary, os.path.realpath(repo.top))
    folder = private_folder({} if is_inside else suite.environment)
    with removed_in_the_end(folder):
        with _as_unisolated():
            copy = ScratchCopy(repo, folder, contents.outside)
            copy.fill(contents, deadline)
        yield copy


def require_isolable(suite: Suite) -> None:
    """Raises `Unisolated` if we could not tell whether a copy's run reads the checkout."""
    if not suite.records_tests:  # The preload is what sees a way back into the checkout.
        raise Unisolated("verify.record_tests is false")
    if re.search(_ELSEWHERE, suite.command):
        raise Unisolated(_MAY_REACH_THE_CHECKOUT)


def require_run_here(suite: Suite, run: Run) -> None:
    """Raises `Unisolated` if no runner reported, and a script may have run the tests elsewhere."""
    if not run.runners and re.search(_ELSEWHERE, scripts_of(suite.command, suite.folder)):
        raise Unisolated(_MAY_REACH_THE_CHECKOUT)


@contextmanager
def _as_unisolated() -> Iterator[None]:
    try:
        yield
    except (OSError, CannotCheck) as error:
        raise Unisolated(f"it could not be made ({describe(error)})") from None
