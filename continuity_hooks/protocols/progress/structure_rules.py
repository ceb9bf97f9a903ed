"""Rules on the shape of the progress tree, which only a person can mend."""

from collections.abc import Iterator

from continuity_hooks.base.wording import count, shorten
from continuity_hooks.core.change import State
from continuity_hooks.core.model import WARNING, Finding
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.model import Note
from continuity_hooks.protocols.progress.tree import (
    address_for,
    link_target,
    load_progress,
    unlisted_slice_files,
)
from continuity_hooks.protocols.progress.values import is_count

CRITERIA_FOR_OWN_FILE = 3
_TICK_OR_REOPEN = "tick the box below if it is done, or reopen this one"


def _left_open(path: str, note: Note) -> Finding:
    line, title, child = note
    message = f'"{shorten(title)}" is done, but "{child}" below it is open'
    return Finding(path, line, message, _TICK_OR_REOPEN, ("left open", path, title))


def done_with_open_children(state: State) -> Iterator[Finding]:
    """A task or a slice is ticked while a box under it is not.

    Nobody looks under a tick, so the open work would never be picked up again. Open criteria in a
    slice's own file only warn, because people defer those on purpose.
    """
    progress = state.project.load(load_progress)
    for sheet in progress.sheets:
        for note in sheet.checklist.done_tasks_left_open:
            yield _left_open(sheet.path, note)
        if sheet.slice:
            for note in sheet.checklist.done_criteria_left_open:
                yield _left_open(sheet.path, note).as_warning()
    for phase, item, own in progress.slices():
        if own and item.mark == DONE and own.checklist.boxes.open:
            message = f"slice {item.number} is done, but {own.path} still has an open box"
            yield Finding(phase.path, item.line, message, _TICK_OR_REOPEN, severity=WARNING)


def unindexed_phase(state: State) -> Iterator[Finding]:
    """The phases in `index.md` do not match the phase files.

    A phase file has no row, a row has no file, or the index is gone while phase files remain. A
    session starts from the index, so it never finds a phase that is missing there.

    The rows are read from the table that has a `Phase` column. Each is matched to its file by its
    number or its link.
    """
    progress = state.project.load(load_progress)
    path = progress.index_path
    if progress.overview is None:
        if progress.phases:
            yield Finding(
                path, None, "there are phase files, but no index", "restore it, or write one"
            )
        return
    if progress.overview.unreadable:
        return
    indexed = {phase.path for _, phase in progress.rows if phase}
    for phase in progress.phases:
        if phase.path not in indexed:
            message = f"phase {phase.phase} has no row in {path}"
            yield Finding(phase.path, None, message, "add one to the table that has a Phase column")
    for row, sheet in progress.rows:
        if sheet is None:
            expected = (
                f"{state.project.layout[PROGRESS_FOLDER]}/phases/phase-{row.number.zfill(2)}.md"
            )
            message = f"the row of phase {row.number} has no file"
            yield Finding(path, row.line, message, f"add {expected}, or remove the row")


def unlisted_slice(state: State) -> Iterator[Finding]:
    """A slice file has no line in its phase file, or is a second file for one slice.

    Counts and `continuity resume` go by the lines in the phase file. So this file's work is in no
    total, and nobody is sent to it. `continuity fix` counts those lines too, so add the missing one
    before you run it.
    """
    for path, reason in unlisted_slice_files(state.project):
        advice = "give it a slice's line of its own, then: continuity fix; or remove the file"
        yield Finding(path, None, reason, advice)


def duplicate_slice(state: State) -> Iterator[Finding]:
    """Two slices of one phase have the same number.

    Both would be counted, and both would share one slice file. `03` and `3` are the same number,
    but `3a` is a different one.
    """
    for phase in state.project.load(load_progress).phases:
        if phase.checklist.unreadable:
            continue
        seen = set()
        for item in phase.checklist.slices:
            if item.number in seen:
                message = f"slice {item.number} occurs more than once in phase {phase.phase}"
                yield Finding(phase.path, item.line, message, "renumber or remove one of them")
            seen.add(item.number)


def unreadable_progress_file(state: State) -> Iterator[Finding]:
    """The index, a phase file or a slice file cannot be read.

    Nothing else can be checked in such a file, and `continuity fix` writes nothing until it is
    repaired. The causes are:

    - It holds conflict markers from a merge.
    - It has a code fence or a comment that never closes.
    - It has a count that is not written as `DONE/TOTAL`.
    - It is not UTF-8, is over 16 MB, or nests lists more than 64 deep.
    """
    progress = state.project.load(load_progress)
    unreadable = dict(progress.unreadable())
    for path, note in unreadable.items():
        advice = _how_to_repair(state.project.tree.read(path) or b"")
        yield Finding(path, note.line, note.text, advice, ("unreadable", path, note.detail))
    counts = [(phase.path, phase.checklist.progress) for phase in progress.phases]
    counts += [(progress.index_path, row.progress) for row, phase in progress.rows if phase]
    if progress.overview:
        counts.append((progress.index_path, progress.overview.overall))
    for path, spot in counts:
        if spot and path not in unreadable and not is_count(spot):
            message = f'the count "{shorten(spot.text)}" cannot be read'
            yield Finding(
                path,
                spot.line,
                message,
                "write it as DONE/TOTAL, such as 0/0, then: continuity fix",
            )


def _how_to_repair(data: bytes) -> str:
    from continuity_hooks.formats.markdown import is_text  # A passing commit parses no Markdown.

    return "repair it by hand" if is_text(data) else "save it as UTF-8"


def finished_slice_unticked(state: State) -> Iterator[Finding]:
    """Every box of a slice is done, but the slice itself is not ticked.

    That means the boxes under it in the phase file, and those in the slice's own file. The slice
    may be waiting for review, so this only warns.
    """
    for phase, item, own in state.project.load(load_progress).slices():
        parts = [item.boxes, own.checklist.boxes] if own else [item.boxes]
        has_boxes = any(part.total for part in parts)
        has_open_boxes = any(part.open for part in parts)
        if item.mark != DONE and has_boxes and not has_open_boxes:
            message = f"all the boxes of slice {item.number} are done, but it is not ticked"
            advice = f"if it is finished: continuity done {address_for(phase.phase, item.number)}"
            yield Finding(phase.path, item.line, message, advice)


def unknown_checkbox(state: State) -> Iterator[Finding]:
    """A checkbox holds a mark that has no meaning here.

    The marks are `[ ]` for open, `[/]` for in progress, `[x]` for done and `[!]` for blocked. A box
    with any other mark counts as open.
    """
    for sheet in state.project.load(load_progress).sheets:
        for line, title, mark in sheet.checklist.unknown_marks:
            message = f'"{shorten(title)}" has the unknown mark [{mark}], which counts as open'
            yield Finding(sheet.path, line, message, "use [ ], [/], [x], or [!] for blocked")


def broken_link(state: State) -> Iterator[Finding]:
    """A link in a progress file points to a path that is not in the repository.

    The links in the index, the phase files and the slice files are checked. Web addresses and
    anchors are not.
    """
    progress = state.project.load(load_progress)
    tree = state.project.tree
    sources = [(sheet.path, sheet.checklist.links) for sheet in progress.sheets]
    if progress.overview:
        sources.append((progress.index_path, progress.overview.links))
    for path, links in sources:
        for link in links:
            target = link_target(path, link.text)
            is_inside = target.partition("/")[0] not in ("", ".", "..") and "\0" not in target
            if is_inside and not tree.is_file(target) and not tree.is_folder(target):
                message = f"the link to {link.text} leads nowhere"
                yield Finding(path, link.line, message, f"add {target}, or correct the link")


def slice_file_granularity(state: State) -> Iterator[Finding]:
    """A large slice has no file of its own, or a small slice has one.

    A slice should have its own file if it has three or more criteria, and not otherwise. Its
    criteria are those in its own file. If it has no file, they are the boxes directly under it.
    """
    for phase, item, own in state.project.load(load_progress).slices():
        criteria = item.boxes.criteria
        if own and own.checklist.boxes.criteria:
            criteria = own.checklist.boxes.criteria
        if not own and criteria >= CRITERIA_FOR_OWN_FILE:
            name = f"phase-{phase.phase.zfill(2)}-slice-{item.number.zfill(2)}.md"
            message = f"slice {item.number} has {criteria} criteria and no file of its own"
            yield Finding(
                phase.path,
                item.line,
                message,
                f"add {state.project.layout[PROGRESS_FOLDER]}/slices/{name}",
            )
        elif own and criteria < CRITERIA_FOR_OWN_FILE and not own.checklist.unreadable:
            message = (
                f"slice {item.number} has a file of its own for {count(criteria, 'checkbox item')}"
            )
            yield Finding(own.path, None, message, f"keep them in {phase.path} instead")
