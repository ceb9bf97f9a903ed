"""Applies the waiting entries to the files: for a reader, or for good."""

from collections.abc import Sequence

from continuity_hooks.base.lazy import load
from continuity_hooks.core.declaration import Declaration
from continuity_hooks.core.entries import Entry, entry_path, is_tick, read_entries, waiting_paths
from continuity_hooks.core.model import Project
from continuity_hooks.core.overlay import ProposedTree


class Fold:
    """The result of applying entries, which each protocol's `fold` function adds to."""

    def __init__(self, project: Project, is_final: bool) -> None:
        self._start = project
        self.project = project  # With `files` laid over it.
        # If not, it is a reader's view: every task must keep its line, and no number is given out.
        self.is_final = is_final
        self.files: dict[str, bytes] = {}
        self.stuck: dict[str, str] = {}  # Why an entry cannot be read or applied, by its path.
        self.report: list[str] = []

    def write(self, files: dict[str, bytes]) -> None:
        """Records new contents for some files, and updates `project` to show them."""
        if files:
            self.files = {**self.files, **files}
            self.project = self._start.with_tree(ProposedTree(self._start.tree, self.files))

    def refuse(self, entry: Entry, reason: str) -> None:
        """Records why an entry cannot be applied."""
        self.stuck[entry_path(entry.id)] = reason

    def refuse_all(self, entries: Sequence[Entry], reason: str) -> None:
        for entry in entries:
            self.refuse(entry, reason)


def applied(project: Project) -> Project:
    """Returns the project as readers see it, with the waiting entries applied.

    Each task stays on its real line. The counts are still those of the files, so drift is judged on
    `project` itself.
    """
    return project.load(_view).project


def with_ticks(project: Project) -> Project:
    """Returns the project with only the waiting ticks applied, which is cheaper than all."""
    return fold_entries(project, list(filter(is_tick, waiting_paths(project)))).project


def stuck_entries(project: Project) -> dict[str, str]:
    """Returns the reason why each stuck entry cannot be read or applied, by its path."""
    return project.load(_view).stuck


def fold_entries(project: Project, paths: Sequence[str], is_final: bool = False) -> Fold:
    """Applies the entries at `paths` in memory, and returns the result. Writes nothing."""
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
