"""How far each list has come, which of its tasks can start, and what `resume` says of that."""

from collections.abc import Collection, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Reader, Row, Section
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.task_lists import item_source, paths
from continuity_hooks.protocols.task_lists.model import Box, load_list
from continuity_hooks.tasks.outline import located

_MOST_LINES = 8
_STATES = ("open", "unknown", "complete")


class ListStanding(NamedTuple):
    """How far one list has come, and which of its tasks is next."""

    name: str
    path: str
    done: int
    total: int
    next: Item | None
    unread: tuple[int, ...]  # The lines of the tasks that have no box.
    has_problem: bool

    @property
    def state(self) -> str:
        """Returns "open", "complete", or "unknown" if some tasks may not have been read."""
        if self.done < self.total:
            return "open"
        if not self.total or self.unread or self.has_problem:
            return "unknown"  # Its tasks may be headings, or prose, or hidden.
        return "complete"

    @property
    def tally(self) -> str:
        """Returns the count to show, such as "3/7", with a note of any tasks not read."""
        if not self.total:
            return "unknown (no boxes)"
        tally = f"{self.done}/{self.total}"
        if self.unread:
            return f"{tally} and {len(self.unread)} not read (no box at line {self.unread[0]})"
        return tally


def standings(project: Project, claimed: Collection[str] = ()) -> list[ListStanding]:
    """Returns the standing of each list. A task at an address in `claimed` is not next."""
    found = []
    for path in paths.list_paths(project):
        task_list = load_list(project, path)
        ready = ready_in(project, path, claimed)
        standing = ListStanding(
            name=paths.name_of(project, path),
            path=path,
            done=sum(box.is_done for box in task_list.boxes),
            total=len(task_list.boxes),
            next=ready[0] if ready else None,
            unread=task_list.unread,
            has_problem=bool(task_list.problem),
        )
        found.append(standing)
    return found


def ready_in(
    project: Project, path: str, claimed: Collection[str] = (), done: Collection[str] = ()
) -> list[Item]:
    """Returns the tasks of a list that can start now.

    These are the first free task of the first unfinished section, and those marked parallel beside
    it. `claimed` and `done` hold addresses. A task may be done by an entry, or on another branch.
    """
    boxes = list(load_list(project, path).boxes)
    items = item_source.items(project, path)
    for at, item in enumerate(items):
        if item.address in done:
            boxes[at] = boxes[at]._replace(task=item.task._replace(mark=DONE))
    due = _due(boxes)
    held = _held(boxes, {at for at, item in enumerate(items) if item.address in claimed})
    unfinished = {box.id for box in boxes if not box.is_done}
    busy = held.intersection(due)
    ready: list[int] = []
    for at in due:
        box = boxes[at]
        if box.section != boxes[due[0]].section:
            break
        if at in held or unfinished.intersection(box.depends_on) - {box.id}:
            continue
        if ready and not (box.is_parallel and boxes[ready[0]].is_parallel):
            break
        if not any(_share_a_file(box, boxes[other]) for other in (*ready, *busy)):
            ready.append(at)
    return [items[at] for at in ready]


def _share_a_file(first: Box, second: Box) -> bool:
    """Tells whether two boxes name the same file, so that only one can be claimed.

    A name with no folder does not count, since it is often just cited.
    """
    shared = set(first.files).intersection(second.files)
    return any("/" in path and not path.endswith("/") for path in shared)


def _due(boxes: Sequence[Box]) -> list[int]:
    """Returns the indexes of the open boxes that have no open box below them.

    Optional ones wait until no other is left.
    """
    unfinished = [at for at, box in enumerate(boxes) if not box.is_done]
    required = [at for at in unfinished if not boxes[at].is_optional]
    candidates = required or unfinished
    parents = {boxes[at].parent for at in candidates}
    return [at for at in candidates if at not in parents]


def _held(boxes: Sequence[Box], taken: set[int]) -> set[int]:
    """Returns the indexes of the claimed boxes, and of all the boxes below them."""
    held = set(taken)
    for at, box in enumerate(boxes):
        if box.parent in held:
            held.add(at)
    return held


def lists_section(reader: Reader) -> Section:
    """Returns the part of `resume` that is about the lists, unfinished ones first."""
    claimed = {located(claim, reader.project).address for claim in reader.claims}
    lists = standings(reader.project, claimed)
    unfinished_first = sorted(lists, key=lambda standing: _STATES.index(standing.state))
    lines = [summary_line(standing) for standing in unfinished_first]
    problems = []
    for standing in lists:
        task_list = load_list(reader.project, standing.path)
        if task_list.problem:
            problems.append(f"{standing.path}:{task_list.problem_line}: {task_list.problem}")
    fields = [list_fields(standing) for standing in lists]
    return Section([Row("Lists", lines, _MOST_LINES)], fields, problems)


def summary_line(standing: ListStanding) -> str:
    line = f"{standing.name} {standing.tally}"
    return f"{line}; next: {standing.next}" if standing.next else line


def list_fields(standing: ListStanding) -> dict[str, object]:
    """Returns a list's standing as the fields of its JSON object."""
    upcoming = None
    if standing.next:
        upcoming = {"task": standing.next.address, "title": standing.next.task.title}
    return {
        "name": standing.name,
        "path": standing.path,
        "done": standing.done,
        "total": standing.total,
        "state": standing.state,
        "next": upcoming,
        "unread_lines": list(standing.unread),
    }
