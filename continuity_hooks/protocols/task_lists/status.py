"""How far each list has come, which of its tasks can start, and what `resume` says of that."""

from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.claims.frozen import frozen_paths, is_shared
from continuity_hooks.core.config import Config
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Reader, Row, Section
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.task_lists import item_source, paths
from continuity_hooks.protocols.task_lists.model import Box, load_list
from continuity_hooks.protocols.task_lists.unread_lines import is_beside, stray_lists, stray_notes
from continuity_hooks.tasks.claimed import task_of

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
        if self.state == "unknown" and not self.unread:
            return f"{tally}, but not all of it was read"
        if self.unread:
            return f"{tally} and {len(self.unread)} not read (no box at line {self.unread[0]})"
        return tally


def standings(
    project: Project,
    claimed: Collection[str] = (),
    done: Collection[str] = (),
    config: Config | None = None,
) -> list[ListStanding]:
    """Returns the standing of each list. No address in `claimed` or `done` is next."""
    found = []
    stray = stray_lists(project)
    for path in paths.list_paths(project):
        task_list = load_list(project, path)
        ready = ready_in(project, path, claimed, done, config)
        standing = ListStanding(
            name=paths.name_of(project, path),
            path=path,
            done=sum(box.is_done for box in task_list.boxes),
            total=len(task_list.boxes),
            next=ready[0] if ready else None,
            unread=task_list.unread,
            has_problem=bool(task_list.problem) or any(is_beside(other, path) for other in stray),
        )
        found.append(standing)
    return found


def ready_in(
    project: Project,
    path: str,
    claimed: Collection[str] = (),
    done: Collection[str] = (),
    config: Config | None = None,
) -> list[Item]:
    """Returns the stories or tasks of a list that can start now, side by side.

    `claimed` and `done` hold addresses. A task may be done by an entry, or on another branch.
    `config` says which files no claim locks.
    """
    task_list = load_list(project, path)
    boxes = list(task_list.boxes)
    items = item_source.items(project, path)
    for at, item in enumerate(items):
        if item.address in done:
            boxes[at] = boxes[at]._replace(task=item.task._replace(mark=DONE))
        elif config and not boxes[at].is_done:
            boxes[at] = boxes[at]._replace(own_files=_lockable(item.own_files, config))
    due = _due(boxes)
    held = _held(boxes, {at for at, item in enumerate(items) if item.address in claimed})
    if not due or not boxes[due[0]].story or len({box.story for box in boxes} - {""}) < 2:
        return [items[at] for at in _ready_tasks(boxes, due, held, held.intersection(due))]
    from continuity_hooks.tasks.units import Units  # Many lists have no stories.

    units = Units([item._replace(task=box.task) for item, box in zip(items, boxes, strict=True)])
    ready = _ready_stories(boxes, due, held, task_list.story_order)
    return [units.of(items[at] for at in places) for places in ready]


def _lockable(files: Sequence[str], config: Config) -> tuple[str, ...]:
    frozen = frozen_paths(config)
    return tuple(path for path in files if path not in frozen and not is_shared(path, config))


def _ready_stories(
    boxes: Sequence[Box], due: list[int], held: set[int], order: Sequence[tuple[str, str]]
) -> list[list[int]]:
    """Returns the open boxes of each story that can start, up to the first task of no story.

    A story that is being handed out task by task goes on in that way.
    """
    unfinished: dict[str, list[int]] = {}
    for at, box in enumerate(boxes):
        if not box.is_done:
            unfinished.setdefault(box.story, []).append(at)
    waiting = {boxes[at].story for at in due}
    open_ids = {box.id: box.story for box in boxes if not box.is_done}
    busy = held.intersection(due)
    ready: list[list[int]] = []
    for story in dict.fromkeys(takewhile(bool, (boxes[at].story for at in due))):
        own = unfinished[story]
        if any(later == story != earlier and earlier in waiting for later, earlier in order):
            continue
        if held.intersection(own):
            own_due = [at for at in due if boxes[at].story == story]
            offered = [[at] for at in _ready_tasks(boxes, own_due, held, busy)]
        else:
            needed = {open_ids.get(name, story) for at in own for name in boxes[at].depends_on}
            is_free = needed <= {story} and not _collide(boxes, own, busy)
            offered = [own] if is_free else []
        ready += offered
        busy.update(at for places in offered for at in places)
    return ready


def _collide(boxes: Sequence[Box], story: Collection[int], others: Collection[int]) -> bool:
    """Tells whether a story and some other boxes would lock the same file."""

    def locked(places: Collection[int]) -> set[str]:
        main = {path for at in places for path in boxes[at].own_files[:1] if "/" not in path}
        return main | _files_of(boxes, places)

    return not locked(story).isdisjoint(locked(others))


def _ready_tasks(boxes: Sequence[Box], due: list[int], held: set[int], busy: set[int]) -> list[int]:
    """Returns the first free task of the first unfinished section, and those parallel to it."""
    unfinished = {box.id for box in boxes if not box.is_done}
    taken = _files_of(boxes, busy)
    ready: list[int] = []
    for at in due:
        box = boxes[at]
        if box.section != boxes[due[0]].section:
            break
        if at in held or unfinished.intersection(box.depends_on) - {box.id}:
            continue
        if ready and not (box.is_parallel and boxes[ready[0]].is_parallel):
            break
        if taken.isdisjoint(_files_of(boxes, [at])):
            ready.append(at)
            taken |= _files_of(boxes, [at])
    return ready


def _files_of(boxes: Sequence[Box], places: Iterable[int]) -> set[str]:
    """Returns the files that some boxes would lock, so that no other can be claimed with them.

    A name with no folder does not count, since it is often just cited.
    """
    named = {path for at in places for path in boxes[at].own_files}
    return {path for path in named if "/" in path and not path.endswith("/")}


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
    held = filter(None, (task_of(claim, reader.project) for claim in reader.claims))
    claimed = {box.address for item in held for box in item.boxes}
    lists = standings(reader.project, claimed, reader.done_elsewhere(), reader.config)
    unfinished_first = sorted(lists, key=lambda standing: _STATES.index(standing.state))
    lines = [summary_line(standing) for standing in unfinished_first]
    problems = stray_notes(reader.project)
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
