"""How far each list has come, and which of its tasks can start."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.task_lists import finding, item_source
from continuity_hooks.protocols.task_lists.model import Box, load_list


class ListStanding(NamedTuple):
    name: str
    path: str
    done: int
    total: int
    next: Item | None

    @property
    def state(self) -> str:
        if not self.total:
            return "unknown"  # Its tasks may be headings, or prose.
        return "complete" if self.done == self.total else "open"

    @property
    def tally(self) -> str:
        return f"{self.done}/{self.total}" if self.total else "unknown (no boxes)"


def standings(project: Project) -> list[ListStanding]:
    found = []
    for path in finding.list_paths(project):
        boxes = load_list(project, path).boxes
        done = sum(box.is_done for box in boxes)
        ready = ready_in(project, path)
        name = finding.name_of(project, path)
        found.append(ListStanding(name, path, done, len(boxes), ready[0] if ready else None))
    return found


def ready_in(
    project: Project, path: str, claimed: Collection[str] = (), done: Collection[str] = ()
) -> list[Item]:
    """The first free task of the first unfinished section, and those marked parallel beside it.

    `claimed` and `done` hold addresses. A task may be done by an entry, or on another branch.
    """
    boxes = list(load_list(project, path).boxes)
    items = item_source.items(project, path)
    for at, item in enumerate(items):
        if item.address in done:
            boxes[at] = boxes[at]._replace(task=item.task._replace(mark=DONE))
    due = _due(boxes)
    held = _held(boxes, {at for at, item in enumerate(items) if item.address in claimed})
    unfinished = {box.id for box in boxes if not box.is_done}
    ready: list[int] = []
    for at in due:
        box = boxes[at]
        if box.section != boxes[due[0]].section:
            break
        if at in held or unfinished.intersection(box.depends_on) - {box.id}:
            continue
        if ready and not (box.is_parallel and boxes[ready[0]].is_parallel):
            break
        ready.append(at)
    return [items[at] for at in ready]


def _due(boxes: Sequence[Box]) -> list[int]:
    """The open boxes with no open one below them. Optional ones wait until no other is left."""
    unfinished = [at for at, box in enumerate(boxes) if not box.is_done]
    required = [at for at in unfinished if not boxes[at].is_optional]
    candidates = required or unfinished
    parents = {boxes[at].parent for at in candidates}
    return [at for at in candidates if at not in parents]


def _held(boxes: Sequence[Box], taken: set[int]) -> set[int]:
    """A claim covers the boxes below its own too."""
    held = set(taken)
    for at, box in enumerate(boxes):
        if box.parent in held:
            held.add(at)
    return held
