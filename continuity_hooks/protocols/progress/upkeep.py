"""What follows the work when a verb edits the tree: the marks of progress, and `Last updated`.

No rule asks for these, since the protocol's own steps leave them until a slice closes.
"""

import re
from collections.abc import Iterator

from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import DOING, OPEN
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.fields import field, open_document
from continuity_hooks.protocols.progress.model import Boxes, Slice, Spot
from continuity_hooks.protocols.progress.rollup import phase_tally
from continuity_hooks.protocols.progress.tree import Progress, Sheet, load_progress
from continuity_hooks.protocols.progress.values import IN_PROGRESS, NOT_STARTED, with_status

_DATE = r"\d{4}-\d\d-\d\d"
_NO_WORK = (0, False)


def status_edits(before: Project, after: Project) -> Iterator[Edit]:
    """Yields the edits that mark each slice that a verb has begun, and its phase, in progress.

    A slice whose only work was given up is marked as open again. Any other keeps its mark.
    """
    old = {
        (phase.path, item.number): _work(item, own)
        for phase, item, own in before.load(load_progress).slices()
    }
    return _edits_since(old, after)


def overdue_status_edits(project: Project) -> Iterator[Edit]:
    """Yields the edits that mark each begun slice, and its phase, whenever its work came in."""
    slices = project.load(load_progress).slices()
    return _edits_since({(phase.path, item.number): _NO_WORK for phase, item, _ in slices}, project)


def _edits_since(old: dict[tuple[str, str], tuple[int, bool]], after: Project) -> Iterator[Edit]:
    progress = after.load(load_progress)
    for phase in progress.phases:
        marks = {}
        for item in phase.checklist.slices:
            own = progress.slice_files.get((phase.phase, item.number))
            mark = _mark_after(item, old.get((phase.path, item.number)), _work(item, own))
            if mark != item.mark:
                marks[item] = mark
                yield from _status_edit(own, mark == DOING) if own else ()
        if marks:
            yield from _phase_edits(after, progress, phase, marks)


def _work(item: Slice, own: Sheet | None) -> tuple[int, bool]:
    """Returns how many of a slice's boxes are done, and whether any is under way."""
    files = (item.boxes, own.checklist.boxes if own else Boxes())
    done = sum(boxes.total - boxes.open for boxes in files)
    return done, any(boxes.first_doing for boxes in files)


def _mark_after(item: Slice, old: tuple[int, bool] | None, new: tuple[int, bool]) -> str:
    if old in (None, new) or item.mark not in (OPEN, DOING):
        return item.mark
    return DOING if any(new) else OPEN


def _phase_edits(
    project: Project, progress: Progress, phase: Sheet, marks: dict[Slice, str]
) -> Iterator[Edit]:
    editor = Editor(phase.path, project.tree.read(phase.path) or b"")
    for item, mark in marks.items():
        yield editor.set_mark(editor.items[item.line], mark)
    slices = [item._replace(mark=marks.get(item, item.mark)) for item in phase.checklist.slices]
    marked = phase._replace(checklist=phase.checklist._replace(slices=tuple(slices)))
    is_begun = phase_tally(marked).begun
    yield from _status_edit(phase, is_begun)
    for row, listed in progress.rows:
        if listed is phase:
            yield from _edit_of(progress.index_path, row.status, is_begun)


def _status_edit(sheet: Sheet, is_begun: bool) -> Iterator[Edit]:
    return _edit_of(sheet.path, sheet.checklist.status, is_begun)


def _edit_of(path: str, status: Spot | None, is_begun: bool) -> Iterator[Edit]:
    if status and (text := with_status(status, IN_PROGRESS if is_begun else NOT_STARTED)):
        yield status.replaced_by(text, path)


def date_edits(project: Project, path: str, today: str) -> Iterator[Edit]:
    """Yields the edit that brings a file's `Last updated` to today, if it has an earlier date."""
    document, _unreadable = open_document(project.tree.read(path) or b"")
    spot = field(document, "last updated")
    date = re.search(_DATE, spot.text) if spot else None
    if spot and date and date[0] < today:
        yield spot.replaced_by(spot.text.replace(date[0], today, 1), path)
