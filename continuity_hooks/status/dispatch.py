"""Which tasks can be dispatched next, in whichever files they are listed."""

from collections import Counter
from collections.abc import Iterable, Sequence

from continuity_hooks.claims.corrections import with_corrections_open
from continuity_hooks.core.change import Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import DOING, DONE, OPEN, Claim
from continuity_hooks.protocols.task_lists import PROTOCOL as LISTS
from continuity_hooks.protocols.task_lists.paths import list_paths
from continuity_hooks.protocols.task_lists.status import ready_in
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline

ItemKey = tuple[object, ...]


def by_key(items: Iterable[Item]) -> dict[ItemKey, Item]:
    """Returns the items by keys that find them again in another state of the project.

    A key does not follow a task that was moved or reworded, but is cheaper than an anchor.
    """
    keys: dict[str, ItemKey] = {}
    twins: Counter[ItemKey] = Counter()
    found = {}
    for item in items:
        key: ItemKey = (item.address,)
        if not item.is_group:
            title = (keys.get(item.parent, item.root), item.name)
            twins[title] += 1
            key = (title, twins[title])
        keys[item.address] = key
        found[key] = item
    return found


def dispatchable(change: Change, live: Sequence[Claim]) -> list[Item]:
    """Returns the open, unclaimed tasks whose turn it is."""
    project = with_corrections_open(change.before, live)
    outline = project.load(Outline)
    marks = _furthest_marks(change, live)
    claimed = _claimed_addresses(change, live)
    ready = []
    for item in outline.work():
        if item.protocol == LISTS.name or marks[item.address] != OPEN or item.address in claimed:
            continue
        if marks.get(item.parent, OPEN) not in (OPEN, DOING):
            continue
        if any(below.address in claimed for below in outline.descendants(item)):
            continue
        if all(marks[earlier.address] == DONE for earlier in outline.awaited(item)):
            ready.append(item)
    done = {address for address, mark in marks.items() if mark == DONE}
    for path in list_paths(project):
        ready += ready_in(project, path, claimed, done)
    return ready


def done_anywhere(change: Change, live: Sequence[Claim]) -> set[str]:
    """Returns the addresses of the items that are done, here or on the integration branch."""
    return {address for address, mark in _furthest_marks(change, live).items() if mark == DONE}


def _claimed_addresses(change: Change, live: Sequence[Claim]) -> set[str]:
    """Returns the addresses of the claimed tasks. If twins are in doubt, those of both."""
    items = {claim: task_of(claim, change.before) for claim in live}
    addresses = {box.address for item in items.values() if item for box in item.boxes}
    in_doubt = {claim.task_id for claim, item in items.items() if item is None}
    for item in change.before.load(Outline).all_items():
        if (item.path, *item.task.key) in in_doubt:
            addresses.add(item.address)
    return addresses


def _furthest_marks(change: Change, live: Sequence[Claim]) -> dict[str, str]:
    """Returns each item's mark by address: the integration branch's, if it is further on."""
    marks_there = {}
    if change.upstream:
        there = with_corrections_open(change.upstream.tip, live).load(Outline)
        marks_there = {key: there.mark_of(item) for key, item in by_key(there.all_items()).items()}
    here = with_corrections_open(change.before, live).load(Outline)
    marks = {}
    for key, item in by_key(here.all_items()).items():
        mark = here.mark_of(item)
        if mark != DONE and marks_there.get(key, OPEN) != OPEN:
            mark = marks_there[key]
        marks[item.address] = mark
    return marks
