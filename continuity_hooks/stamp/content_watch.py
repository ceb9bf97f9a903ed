"""Tells whether the content stayed as it was for the whole of a run.

Comparing the content afterwards misses what was changed back. The times of files and folders do
not. But no time says who wrote: the command, or another agent in the same checkout. So a path
counts as the command's own only if the run before this one touched it too.
"""

import os
import posixpath
from collections.abc import Iterable

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.context.content import (
    Content,
    WorkingContent,
    content_digest,
    differing_content,
    why_incomplete,
)
from continuity_hooks.context.leftovers import is_by_product, note_reports, without_leftovers
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.config import Config
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.objects import SUBMODULE
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import Difference, working_entries
from continuity_hooks.git.submodules import tracked_entries
from continuity_hooks.git.tree import GitTree

_IF_OWN = "if the command itself does that"


class Disturbance(NamedTuple):
    """What happened to the content while a command ran."""

    doubt: str = ""  # Why the run does not speak for the content, if so.
    litter: tuple[str, ...] = ()  # Untracked files that the command left behind.
    needs_second_run: bool = False  # One that does the same would earn a proof.


class Watch:
    """A record of the content's files just before a run, to compare with just after it."""

    def __init__(
        self, repo: Repository, config: Config, staged: GitTree, content: WorkingContent
    ) -> None:
        self._repo = repo
        self._config = config
        self._staged = staged
        self._content = content
        self._unstaged = {difference.path for difference in content.differences}
        self._uncommitted = self._unstaged.union(repo.tree(repo.head).differences(staged))
        files = self._unstaged.union(_tracked_content(repo, config))
        self._files = {path: self._version(path) for path in files}
        self._folders = {
            folder: (self._version(folder), self._names(folder)) for folder in _folders_of(files)
        }

    def disturbance(self, proofs: Proofs) -> Disturbance:
        """Returns why the run may not speak for the content, and the files that it left."""
        if not self._content.digest:
            return Disturbance(_why_no_digest(self._content.differences))
        # The command, or someone else, may have staged or switched.
        staged = staged_tree(self._repo, allow_conflicts=True)
        edits = []
        appeared = set()
        for difference in self._differences_but_by_products(staged):
            if difference.tracked or difference.path in self._unstaged:
                edits.append(difference)
            else:
                appeared.add(difference.path)
        rewritten = {path for path, then in self._files.items() if self._version(path) != then}
        rewritten = {path for path in rewritten if not is_by_product(path)}
        if not self._is_same_content(staged, edits):
            changed = rewritten.union(self._staged.differences(staged))
            changed = changed or {edit.path for edit in edits}
            return Disturbance(self._why_changed(sorted(changed)))
        return self._unless_own(proofs, appeared, rewritten)

    def _differences_but_by_products(self, staged: GitTree) -> list[Difference]:
        """Returns how the working tree differs now, and notes the reports that the run wrote."""
        differences = differing_content(self._repo, staged, self._config)
        paths = [difference.path for difference in differences]
        written = [path for path in paths if self._version(path) != self._files.get(path)]
        note_reports(self._repo, written)
        return without_leftovers(self._repo, differences)

    def _why_changed(self, paths: list[str]) -> str:
        """Returns the message for files that changed during the run.

        It advises ignoring them: a report with a time in it differs on every run.
        """
        doubt = f"files changed while the command ran: {some(paths)}"
        if any(map(self._staged.is_file, paths)):
            return f"{doubt}; {_IF_OWN}, stop tracking them and ignore them in .gitignore"
        return f"{doubt}; {_IF_OWN}, ignore them in .gitignore"

    def _is_same_content(self, staged: GitTree, edits: list[Difference]) -> bool:
        if not all(edit.mode for edit in edits):
            return False
        on_disk = staged.with_changes(working_entries(self._repo, edits))
        return content_digest(on_disk, self._config, self._repo.algorithm) == self._content.digest

    def _unless_own(self, proofs: Proofs, appeared: set[str], rewritten: set[str]) -> Disturbance:
        """Returns a doubt if the run touched paths that the last run did not.

        It notes the touched paths for the next run.
        """
        visited = {f"{folder or '.'}/" for folder in self._folders if self._had_a_visitor(folder)}
        own = proofs.touched_paths
        # Uncommitted work is what a stash takes away and brings back, and that may happen twice.
        suspect = (rewritten & self._uncommitted) - own
        touched = (appeared | rewritten | visited) - suspect
        if touched != own:
            proofs.record_touched_paths(touched)
        if suspect:
            return Disturbance(
                f"{some(sorted(suspect))} was written while the command ran; {_IF_OWN}, "
                "ignore the file, or verify once while it has no uncommitted change"
            )
        if new := sorted(appeared - own):
            advice = f"{_IF_OWN}, ignore it in .gitignore"
            return Disturbance(f"{some(new)} appeared while the command ran; {advice}")
        if new := sorted(rewritten - own):
            doubt = f"{some(new)} was written while the command ran"
        elif new := sorted(visited - own):
            doubt = f"a file came and went in {some(new)} during the run"
        else:
            return Disturbance(litter=tuple(sorted(appeared)))
        return Disturbance(f"{doubt}; {_IF_OWN}, run it again", needs_second_run=True)

    def _had_a_visitor(self, folder: str) -> bool:
        """Tells whether a file came and went in a folder during the run."""
        then, names = self._folders[folder]
        now = self._version(folder)
        if now == then or now is None or self._names(folder) != names:
            return False
        for name in names:
            version = self._version(posixpath.join(folder, name))
            if version and version.changed >= now.changed:
                return False
        return True

    def _version(self, path: str) -> "_Version | None":
        try:
            status = os.lstat(f"{self._repo.root}/{path}")
        except OSError:
            return None
        return _Version(status.st_ino, status.st_ctime_ns)

    def _names(self, folder: str) -> frozenset[str]:
        try:
            return frozenset(os.listdir(f"{self._repo.root}/{folder}")) - {".git"}
        except OSError:
            return frozenset()


class _Version(NamedTuple):
    inode: int
    changed: int  # Unlike the time of modification, no program can set it back.


def _tracked_content(repo: Repository, config: Config) -> list[str]:
    content = Content(config)
    return [path for mode, path in tracked_entries(repo) if mode != SUBMODULE and path in content]


def _folders_of(files: Iterable[str]) -> set[str]:
    folders = {""}
    for path in files:
        folder, _, _ = path.rpartition("/")
        while folder not in folders:
            folders.add(folder)
            folder, _, _ = folder.rpartition("/")
    return folders


def _why_no_digest(differences: list[Difference]) -> str:
    without_id = [difference for difference in differences if not difference.mode]
    nested = some([difference.path for difference in without_id])
    advice = "commit or ignore them"
    return why_incomplete(without_id) or f"{nested} holds another repository's files; {advice}"
