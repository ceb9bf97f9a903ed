"""Where to resume."""

from typing import NamedTuple

from continuity_hooks.core.tasks import BLOCKED, DOING, DONE
from continuity_hooks.protocols.progress.model import Note, Slice
from continuity_hooks.protocols.progress.tree import Progress, Sheet


class Position(NamedTuple):
    phase: str
    slice: str
    title: str
    task: str
    path: str
    line: int


def resume_position(progress: Progress) -> Position | None:
    """The first `[/]`, else the next open item. A blocked slice is stepped over."""
    unfinished = [
        (phase, item, own)
        for phase, item, own in progress.slices()
        if item.mark not in (DONE, BLOCKED)
    ]
    begun = [
        (phase, item, own)
        for phase, item, own in unfinished
        if item.mark == DOING or item.boxes.first_doing or (own and own.checklist.boxes.first_doing)
    ]
    return _position(*(begun or unfinished)[0]) if unfinished else None


def _position(phase: Sheet, item: Slice, own: Sheet | None) -> Position:
    places = [(phase.path, item.boxes), *([(own.path, own.checklist.boxes)] if own else [])]
    tasks = [(path, boxes.first_doing) for path, boxes in places] + [
        (path, boxes.first_open) for path, boxes in places
    ]
    path, task = next(
        ((path, task) for path, task in tasks if task), (phase.path, Note(item.line, ""))
    )
    return Position(phase.phase, item.number, item.title, task.text, path, task.line)
