"""Applies the waiting entries to the files: for a reader, or for good."""

from collections.abc import Sequence

from continuity_hooks.base.lazy import load
from continuity_hooks.core.declaration import Declaration
from continuity_hooks.core.entries import Entry, entry_path, is_tick, read_entries, waiting_paths
from continuity_hooks.core.model import Project
from continuity_hooks.core.overlay import ProposedTree


class Fold:
    """Each protocol's `fold` adds to it what the entries of its kinds come to."""

    def __init__(self, project: Project, is_final: bool) -> None:
        self._start = project
        self.project = project  # With `files` laid over it.
        # If not, it is a reader's view: every task must keep its line, and no number is given out.
        self.is_final = is_final
        self.files: dict[str, bytes] = {}
        self.stuck: dict[str, str] = {}  # Why an entry cannot be read or applied, by its path.
        self.report: list[str] = []

    def write(self, files: dict[str, bytes]) -> None:
        if files:
            self.files = {**self.files, **files}
            self.project = self._start.with_tree(ProposedTree(self._start.tree, self.files))

    def refuse(self, entry: Entry, reason: str) -> None:
        self.stuck[entry_path(entry.id)] = reason

    def refuse_all(self, entries: Sequence[Entry], reason: str) -> None:
        for entry in entries:
            self.refuse(entry, reason)


def applied(project: Project) -> Project:
    """What every reader sees: the files with the entries applied, and each task on its real line.

    Its counts are still those of the files, so drift is judged on `project` itself.
    """
    return project.load(_view).project


def with_ticks(project: Project) -> Project:
    """The same for a reader of boxes alone, which is spared all the other entries."""
    return fold_entries(project, list(filter(is_tick, waiting_paths(project)))).project


def stuck_entries(project: Project) -> dict[str, str]:
    """Why each waiting entry that cannot be read or applied is so, by its path."""
    return project.load(_view).stuck


def fold_entries(project: Project, paths: Sequence[str], is_final: bool = False) -> Fold:
    fold = Fold(project, is_final)
    entries, unreadable = read_entries(project, paths)
    fold.stuck.update(unreadable)
    for protocol in project.layout.protocols:
        own = [entry for entry in entries if _is_for(protocol, entry)]
        if own:
            load(protocol.fold)(fold, own)
    for entry in entries:
        if not any(_is_for(protocol, entry) for protocol in project.layout.protocols):
            fold.refuse(entry, f"this continuity-hooks knows no such `{entry.kind}` entry")
    return fold


def _view(project: Project) -> Fold:
    return fold_entries(project, waiting_paths(project))


def _is_for(protocol: Declaration, entry: Entry) -> bool:
    if entry.task and entry.task.protocol != protocol.name:
        return False
    return entry.kind in protocol.entry_kinds
