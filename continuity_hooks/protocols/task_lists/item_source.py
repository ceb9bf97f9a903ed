"""The lists as an `ItemSource`. Each is a root, and an address is `LIST:ID`."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import some
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import DOING, DONE
from continuity_hooks.protocols.task_lists import PROTOCOL
from continuity_hooks.protocols.task_lists import paths as list_paths
from continuity_hooks.protocols.task_lists.model import (
    NO_PARENT,
    Box,
    box_edits,
    load_list,
    usual_tick,
)
from continuity_hooks.protocols.task_lists.unread_lines import unread_in

_TESTS_FIRST = r"(?i)\bfailing tests?\b|\btests?\b.*\b(?:must|should) fail\b"
_MENDS_TESTS = r"(?i)\b(?:fix|mend|repair)\b.{0,40}\bfailing tests?\b|\bfailing tests? pass\b"
_MOST_CHOICES = 20


def roots(project: Project) -> Sequence[str]:
    """Returns the path of each list that is not archived."""
    return list_paths.list_paths(project)


def era_of(project: Project, root: str) -> int:
    """Returns how many lists of this one's name were archived before it."""
    archived = list_paths.archived_namesakes(project, root)
    return archived.index(root) if root in archived else len(archived)


def root_now(project: Project, root: str, era: int | None) -> str:
    """Returns a list's path now, after any renumbering or archiving of its folder."""
    archived = list_paths.archived_namesakes(project, root)
    if era is not None and 0 <= era < len(archived):
        return archived[era]  # Any list at its old path is a new one.
    return list_paths.path_now(project, root)


def roots_near(project: Project, root: str) -> Sequence[str]:
    """Returns only the list itself, so that no task is followed to another list.

    Lists that were made from one template share many titles.
    """
    return [root]


def items_of_file(project: Project, path: str) -> Sequence[Item]:
    return items(project, path) if list_paths.is_list(project, path) else []


def plan(project: Project, root: str) -> Sequence[Item]:
    """Returns every item, since a list keeps no criteria apart."""
    return items(project, root)


def criteria_file_of(project: Project, item: Item) -> str:
    """Returns "", since a list keeps no criteria apart."""
    return ""


def items(project: Project, root: str) -> Sequence[Item]:
    """Returns an item for each box of one list."""
    boxes = load_list(project, root).boxes
    if not boxes:
        return []
    name = list_paths.name_of(project, root)
    addresses = [f"{name}:{box_id}" for box_id in _unique_ids(boxes)]
    found = []
    for box, address in zip(boxes, addresses, strict=True):
        item = Item(
            protocol=PROTOCOL.name,
            root=root,
            address=address,
            parent="" if box.parent == NO_PARENT else addresses[box.parent],
            name=box.text.partition("\n")[0],
            path=root,
            task=box.task,
            declared_files=box.files,
            own_files=box.own_files,
            story=box.story,
            id=box.id,
            heading=box.heading,
            text=box.text,
            stands_alone=True,
            is_optional=box.is_optional,
            is_archived=list_paths.is_archived(root),
        )
        found.append(item)
    return found


def _unique_ids(boxes: Sequence[Box]) -> list[str]:
    """Returns a unique id for each box: `T002@9c41e` if its id is repeated, `@9c41e` for none.

    A count would come to mean another box whenever one was added above it. Only boxes that read the
    same in the same section are counted, as in `@9c41e-2`.
    """
    totals = Counter(box.id.casefold() for box in boxes)
    seen: Counter[str] = Counter()
    ids = []
    for box in boxes:
        if box.id and totals[box.id.casefold()] == 1:
            ids.append(box.id)
            continue
        keyed = f"{box.id}@{box.key}"
        seen[keyed.casefold()] += 1
        count = seen[keyed.casefold()]
        ids.append(keyed if count == 1 else f"{keyed}-{count}")
    return ids


def find(project: Project, address: str) -> Item | None:
    """Returns the task or the unit at `LIST:NAME`, or None if the address has no colon.

    NAME is a task's id, a story's label, a heading, or ids and ranges such as `T002..T004,T009`.
    Raises CannotCheck if it names nothing, or several things.
    """
    if ":" not in address:
        return None
    name, typed = _split(project, address)
    paths = lists_meant(project, name)
    lists = [items(project, path) for path in paths]
    matches = [item for tasks in lists for item in _with_id(typed, tasks)]
    if not matches:
        matches = [unit for tasks in lists for unit in _units_meant(name, typed, tasks)]
    return _the_one(matches, name, typed, unread_in(project, paths[0]))


def _split(project: Project, address: str) -> tuple[str, str]:
    """Splits an address after its list's name. A path or a heading may have a colon of its own."""
    name, _, typed = address.rpartition(":")
    if ":" in name and not lists_named(project, name):
        name, _, typed = address.partition(":")
    return name, typed


def _the_one(matches: Sequence[Item], name: str, typed: str, unread: str = "") -> Item:
    if not matches:
        raise CannotCheck(
            f"{name} has no task {typed}".rstrip(), unread or "see: continuity status"
        )
    if len(matches) > 1:
        choices = some([str(item) for item in matches], _MOST_CHOICES)
        raise CannotCheck(f"{name}:{typed} is ambiguous", f"name one of: {choices}")
    return matches[0]


def _with_id(typed: str, tasks: Sequence[Item]) -> list[Item]:
    wanted = typed.strip().removesuffix(".").replace("–", "-").casefold()
    return [item for item in tasks if wanted and wanted in _ids_of(item)]


def _units_meant(name: str, typed: str, tasks: Sequence[Item]) -> list[Item]:
    from continuity_hooks.tasks.units import Units  # Most readers name one task.

    units = Units(tasks)
    if ".." not in typed and (named := units.named(typed)):
        return named
    if ".." not in typed and "," not in typed:
        return []
    members: list[Item] = []
    for part in typed.split(","):
        ends = [_the_one(_with_id(end, tasks), name, end) for end in part.split("..", 1)]
        run = units.between(*ends) if len(ends) == 2 else ends
        if not run:
            raise CannotCheck(f"{ends[0]} comes after {ends[1]}", "name the earlier one first")
        members += run
    return [units.of(members)]


def _ids_of(item: Item) -> tuple[str, str]:
    """Returns an item's id as its address has it, and as the list has it."""
    _, _, unique = item.address.casefold().rpartition(":")
    written, _, _ = unique.partition("@")
    return unique, written


def lists_named(project: Project, name: str) -> list[str]:
    """Returns the paths of the lists that a typed name or path may mean."""
    path = posixpath.normpath(name)
    for candidate in (path, f"{path}/{list_paths.USUAL_NAME}"):
        if "/" in candidate and list_paths.is_list(project, candidate):
            return [candidate]
    return [other for other in roots(project) if path in (list_paths.short_name(other), other)]


def lists_meant(project: Project, name: str) -> list[str]:
    """Returns the paths of the lists that have a typed name. Raises CannotCheck if none has."""
    if named := lists_named(project, name):
        return named
    names = [list_paths.name_of(project, other) for other in roots(project)]
    advice = f"the lists here are: {some(names, _MOST_CHOICES)}" if names else "there are none here"
    raise CannotCheck(f"there is no list {name}", advice)


def awaited(project: Project, item: Item) -> Sequence[Item]:
    """Returns no tasks: a list's order is prose, which guides `next` and binds nobody."""
    return ()


def set_mark(project: Project, item: Item, mark: str) -> Edit:
    """Returns the edit that sets a box's mark, in the list's own spelling."""
    boxes = load_list(project, item.path).boxes
    spellings = {DONE: usual_tick(boxes), DOING: "-"}
    data = project.tree.read(item.path) or b""
    [edit] = box_edits(item.path, data, {item.task.line: spellings.get(mark, mark)})
    return edit


def tick_edits(project: Project, tasks: Sequence[Item]) -> list[Edit]:
    """Returns the edits that tick some boxes of one list."""
    if not tasks:
        return []
    path = tasks[0].path
    tick = usual_tick(load_list(project, path).boxes)
    return box_edits(path, project.tree.read(path) or b"", {task.task.line: tick for task in tasks})


def is_meant_to_fail(project: Project, item: Item) -> bool:
    """Tells whether a task's title says that it writes failing tests. For a unit, each must."""
    titles = [box.task.title for box in item.boxes]
    return all(re.search(_TESTS_FIRST, one) and not re.search(_MENDS_TESTS, one) for one in titles)
