"""`continuity merge-WORD BASE OURS THEIRS MARKER_SIZE [PATH]`, which git runs to merge a file."""

import os
import posixpath

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.declaration import MergeDriver
from continuity_hooks.core.protocol_parts import Merged, Sides, as_conflict
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.formats.line_diff import with_own_endings
from continuity_hooks.git.process import Git, merge_file

DRIVERS = {
    f"merge-{protocol.merge_driver.word}": protocol.merge_driver
    for protocol in PROTOCOLS
    if protocol.merge_driver
}


class _Call(NamedTuple):
    """The arguments that git gives a merge driver."""

    base_file: str
    our_file: str  # The result goes here.
    their_file: str
    marker_size: str
    path: str = ""

    def by_git(self, base: bytes, ours: bytes, theirs: bytes) -> Merged:
        return Merged(*merge_file(base, ours, theirs, self.marker_size))

    def is_copy(self, data: bytes) -> bool:
        from continuity_hooks.git.activity import paths_with_blob
        from continuity_hooks.git.repository import open_repository

        with open_repository() as repo:
            folder = posixpath.dirname(self.path)  # Git gives the path from the top.
            paths = paths_with_blob(repo.whole, repo.blob_id(data), folder)
        return any(path != self.path for path in paths)


def run(command: str, arguments: list[str]) -> int:
    if command not in DRIVERS:
        raise CannotCheck(f"invalid choice of command: `{command}`", "continuity --help")
    driver = DRIVERS[command]
    call = _parse(command, driver, arguments)
    sides = Sides(
        base=_read(call.base_file),
        ours=_read(call.our_file),
        theirs=_read(call.their_file),
        path=call.path,
        marker_size=int(call.marker_size),
        by_git=call.by_git,
        is_copy=call.is_copy,
        settled=_settled_titles,
    )
    git_dir = _git_dir()
    # If we die, git takes this file as it is. With our side alone it would look like a result.
    _write(call.our_file, as_conflict(sides.ours, sides.theirs, sides.marker_size), git_dir)
    merged: Merged = load(driver.merge)(sides)
    data = with_own_endings(merged.data, sides.base, sides.ours, sides.theirs)
    _write(call.our_file, data, git_dir)
    return 0 if merged.is_clean else 1


def _settled_titles() -> dict[str, str]:
    """Returns the successors that a lead has named, here or on the integration branch."""
    from continuity_hooks.context.here import integration_branch_by
    from continuity_hooks.git.refs import branch_tips
    from continuity_hooks.git.repository import open_repository
    from continuity_hooks.tasks.successors import settled_titles

    try:
        with open_repository() as repo:
            tips = branch_tips(repo, integration_branch_by(repo, [repo.head]))
            titles = {}
            for commit in (*(tip.commit for tip in reversed(tips)), repo.head):
                titles.update(settled_titles(repo.tree(commit)))
            return titles
    except CannotCheck:
        return {}


def _parse(command: str, driver: MergeDriver, arguments: list[str]) -> _Call:
    wanted = ["BASE", "OURS", "THEIRS", "MARKER_SIZE"]
    if driver.takes_path:
        wanted.append("PATH")
    if len(arguments) == len(wanted):
        call = _Call(*arguments)
        if call.marker_size.isdecimal():
            return call
    raise CannotCheck(f"usage: continuity {command} {' '.join(wanted)}")


def _read(file: str) -> bytes:
    return storage.read_file(file) or b""


def _git_dir() -> str:
    """Returns the git directory, or the current folder if run outside a repository."""
    attempt = Git(os.getcwd()).attempt("rev-parse", "--absolute-git-dir")
    return os.fsdecode(attempt.output).removesuffix("\n") or os.getcwd()


def _write(file: str, data: bytes, git_dir: str) -> None:
    if data != _read(file):
        storage.write_output(os.path.abspath(file), data, git_dir)
