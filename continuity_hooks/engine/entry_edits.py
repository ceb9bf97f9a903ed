"""The edit that a change's new entries stand for, as a change of its own."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.claims.corrections import live_corrections, with_corrections_open
from continuity_hooks.core.applied_entries import fold_entries
from continuity_hooks.core.change import Change
from continuity_hooks.core.entries import is_tick, waiting_paths
from continuity_hooks.core.model import Finding


class EntryEdit(NamedTuple):
    """The change that some new entries would make, and the paths of those entries."""

    change: Change  # By the same author: from the files with all other entries applied.
    entries: list[str]

    def blamed(self, finding: Finding) -> Finding:
        """Returns the finding with advice that names the entry.

        The rule's own advice is for a box or a line, which nobody has touched.
        """
        paths = [path for path in self.entries if is_tick(path)] or self.entries
        advice = f"leave out the entry that stands for this: {some(paths)}"
        return finding._replace(help=advice, more_help=())


def edit_of_entries(change: Change) -> EntryEdit | None:
    """Returns the edit that a change's new entries stand for, or None if they do nothing."""
    written = set(change.paths)
    waiting = waiting_paths(change.after)
    new = [path for path in waiting if path in written]
    if not new:
        return None
    others = [path for path in waiting if path not in written]
    if all(map(is_tick, new)):
        others = list(filter(is_tick, others))  # No record bears on a tick.
    project = with_corrections_open(change.after, live_corrections(change))
    before = fold_entries(project, others).project
    fold = fold_entries(before, new)
    if not fold.files:
        return None
    paths = tuple(sorted(fold.files))
    edit = change.with_diff(before=before, after=fold.project, paths=paths, merge=None)
    return EntryEdit(edit._replace(green=None, rerun=""), new)
