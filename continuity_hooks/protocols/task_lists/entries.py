"""Applies the ticks and notes that wait for a list."""

from collections.abc import Sequence

from continuity_hooks.base.errors import Failure
from continuity_hooks.core.applied_entries import Fold
from continuity_hooks.core.entries import NOTE_KIND, NOTE_TEXT, Entry
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, edited_files
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.task_lists.item_source import set_mark
from continuity_hooks.tasks.outline import Outline


def fold(into: Fold, entries: Sequence[Entry]) -> None:
    """Ticks each entry's box or adds its note, and refuses an entry whose task is gone."""
    project = into.project
    outline = project.load(Outline)
    edits = {}
    notes = []
    for entry in entries:
        if entry.task is None:
            continue  # It is no list's, and the progress tree reports it.
        item = outline.follow(entry.task)
        if item is None:
            into.refuse(entry, f'its task "{entry.task.title}" is gone')
        elif entry.kind == NOTE_KIND:
            notes += _note_edits(into, entry, item)
        elif item.task.mark != DONE:
            edits[item] = set_mark(project, item, DONE)
    into.write(edited_files(project.tree, [*edits.values(), *notes]))
    if into.is_final:
        into.report += [f"{item} is done" for item in edits]


def _note_edits(into: Fold, entry: Entry, item: Item) -> list[Edit]:
    """Returns the edit that adds a note. A reader's view gets none, so that no line moves."""
    text = entry.fields.get(NOTE_TEXT, "")
    if not text.strip():
        into.refuse(entry, f"it is damaged: it has no usable `{NOTE_TEXT}`")
    elif into.is_final:
        from continuity_hooks.protocols.task_lists.writer import ListEditor  # Only `sync` writes.

        try:
            return [ListEditor(into.project, item.path).note(item, text)]
        except Failure as failure:
            into.refuse(entry, failure.message)
    return []
