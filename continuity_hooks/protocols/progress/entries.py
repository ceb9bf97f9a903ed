"""Applies the entries of the progress tree. Each file is edited in batches, however many wait."""

from collections.abc import Sequence

from continuity_hooks.base.errors import Failure
from continuity_hooks.core.applied_entries import Fold
from continuity_hooks.core.entries import DONE_KIND, NOTE_KIND, NOTE_TEXT, Entry
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import edited_files
from continuity_hooks.protocols.progress.claim_writer import Finishing
from continuity_hooks.protocols.progress.notes import add_notes, list_changed_files
from continuity_hooks.protocols.progress.records.session_log import name_of
from continuity_hooks.tasks.outline import Outline

CHANGED_FILES = "changed"  # A field of a slice's tick, with one path to a line.


def fold(into: Fold, entries: Sequence[Entry]) -> None:
    """Applies waiting entries to the tree: ticks, then notes, records and session logs."""
    ticks = _with_items(into, [entry for entry in entries if entry.kind == DONE_KIND])
    _fold_ticks(into, ticks)
    _fold_notes(into, [entry for entry in entries if entry.kind == NOTE_KIND])
    others = [entry for entry in entries if entry.kind not in (DONE_KIND, NOTE_KIND)]
    if others:
        from continuity_hooks.protocols.progress.records import entries as record_entries

        record_entries.fold_records(into, _with_slices_named(into, others))
        logs = [entry for entry in others if entry.kind == record_entries.SESSION_KIND]
        record_entries.fold_logs(into, logs)


def _with_slices_named(into: Fold, entries: Sequence[Entry]) -> list[Entry]:
    """Returns the entries, with a `Slice` field set on each that points to a slice.

    A blocker cites its slice by the number and the name that the slice has now.
    """
    named = {entry.id: entry for entry in entries if entry.task is None}
    for entry, item in _with_items(into, [entry for entry in entries if entry.task]):
        named[entry.id] = entry._replace(fields={**entry.fields, "Slice": name_of(item)})
    return [named[entry.id] for entry in entries if entry.id in named]


def _with_items(into: Fold, entries: Sequence[Entry]) -> list[tuple[Entry, Item]]:
    """Pairs each entry with its task, and refuses those whose task is gone."""
    if not entries:
        return []
    outline = into.project.load(Outline)
    found = []
    for entry in entries:
        if entry.task is None:
            into.refuse(entry, "it is damaged: it has no usable `task`")
        elif item := outline.follow(entry.task):
            found.append((entry, item))
        else:
            into.refuse(entry, f'its task "{entry.task.title}" is gone')
    return found


def _fold_ticks(into: Fold, ticks: list[tuple[Entry, Item]]) -> None:
    finishing = Finishing(into.project)
    finished = []
    # Subtasks go first, since two machines' clocks need not agree on which tick was earlier.
    for entry, item in sorted(ticks, key=_deepest_first):
        try:
            finishing.finish(item, entry.day)
        except Failure as failure:
            into.refuse(entry, failure.message)
        else:
            finished.append((entry, item))
    into.write(edited_files(into.project.tree, finishing.edits))
    if not into.is_final:
        return
    for entry, item in finished:
        into.report.append(f"{item} is done")
        changed = entry.fields.get(CHANGED_FILES, "").splitlines()
        try:
            into.write(list_changed_files(into.project, item, changed))
        except Failure as failure:
            into.refuse(entry, failure.message)


def _deepest_first(tick: tuple[Entry, Item]) -> int:
    _entry, item = tick
    return -item.depth


def _fold_notes(into: Fold, entries: Sequence[Entry]) -> None:
    by_file: dict[str, list[tuple[Entry, Item]]] = {}
    for entry, item in _with_items(into, entries):
        if item.is_group and entry.fields.get(NOTE_TEXT, "").strip():
            by_file.setdefault(item.path, []).append((entry, item))
        else:
            into.refuse(entry, "it is damaged: a note needs a slice and a `text`")
    if not into.is_final:
        return  # A note would push the tasks below it off their lines, and no reader shows one.
    for noted in by_file.values():
        notes = [(item, entry.fields[NOTE_TEXT]) for entry, item in noted]
        try:
            into.write(add_notes(into.project, notes))
        except Failure as failure:
            into.refuse_all([entry for entry, _place in noted], failure.message)
