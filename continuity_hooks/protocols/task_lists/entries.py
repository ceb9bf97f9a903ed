"""Applies the ticks that wait for a list. Each changes one mark."""

from collections.abc import Sequence

from continuity_hooks.core.applied_entries import Fold
from continuity_hooks.core.entries import Entry
from continuity_hooks.core.model import edited_files
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.task_lists.item_source import set_mark
from continuity_hooks.tasks.outline import Outline


def fold(into: Fold, entries: Sequence[Entry]) -> None:
    """Ticks the box that each entry points to, and refuses an entry whose task is gone."""
    project = into.project
    outline = project.load(Outline)
    edits = {}
    for entry in entries:
        if entry.task is None:
            continue  # It is no list's, and the progress tree reports it.
        item = outline.follow(entry.task)
        if item is None:
            into.refuse(entry, f'its task "{entry.task.title}" is gone')
        elif item.task.mark != DONE:
            edits[item] = set_mark(project, item, DONE)
    into.write(edited_files(project.tree, edits.values()))
    if into.is_final:
        into.report += [f"{item} is done" for item in edits]
