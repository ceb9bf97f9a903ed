"""Finds the slice and the task at which to resume work."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE
from continuity_hooks.protocols.progress.model import Slice
from continuity_hooks.protocols.progress.tree import Progress, Sheet


class Position(NamedTuple):
    """The slice and the task at which to resume, with their file and line."""

    phase: str
    slice: str
    title: str
    task: str
    path: str
    line: int
    subtask: str = ""  # The first open one under the task, with its address.


def resume_position(progress: Progress) -> Position | None:
    """Returns where to resume: the first slice with a `[/]`, or else the first open one.

    A blocked slice is stepped over. Returns None if no other is left.
    """
    first_open = None
    for phase, item, own in progress.slices():
        if item.mark in (DONE, BLOCKED) or (own and own.says_blocked):
            continue
        is_begun = item.mark == DOING or item.boxes.first_doing
        if is_begun or (own and own.checklist.boxes.first_doing):
            return _position(phase, item, own)
        if first_open is None:
            first_open = _position(phase, item, own)
    return first_open


def _position(phase: Sheet, item: Slice, own: Sheet | None) -> Position:
    files = [(phase.path, item.boxes)]
    if own:
        files.append((own.path, own.checklist.boxes))
    tasks = [(path, boxes.first_doing) for path, boxes in files]
    tasks += [(path, boxes.first_open) for path, boxes in files]
    for path, task in tasks:
        if task:
            return Position(phase.phase, item.number, item.title, task.text, path, task.line)
    return Position(phase.phase, item.number, item.title, "", phase.path, item.line)
