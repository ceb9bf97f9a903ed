"""Which tasks can be dispatched next, in whichever files they are listed."""

from collections.abc import Sequence

from continuity_hooks.claims.corrections import with_corrections_open
from continuity_hooks.core.change import Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DOING, DONE, OPEN, Claim
from continuity_hooks.protocols.progress.tree import address_for, load_progress
from continuity_hooks.protocols.task_lists import PROTOCOL as LISTS
from continuity_hooks.protocols.task_lists.paths import list_paths
from continuity_hooks.protocols.task_lists.status import ready_in
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.counterparts import Counterparts
from continuity_hooks.tasks.outline import Outline


def dispatchable(change: Change, live: Sequence[Claim]) -> list[Item]:
    """Returns the open, unclaimed tasks whose turn it is."""
    project = with_corrections_open(change.before, live)
    outline = project.load(Outline)
    marks = _furthest_marks(change, live)
    claimed = _claimed_addresses(change, live)
    blocked = _blocked_by_their_files(project)
    ready = []
    for item in outline.work():
        if item.protocol == LISTS.name or marks[item.address] != OPEN or item.address in claimed:
            continue
        if marks.get(item.parent, OPEN) not in (OPEN, DOING) or item.address.startswith(blocked):
            continue
        if any(below.address in claimed for below in outline.descendants(item)):
            continue
        if all(marks[earlier.address] == DONE for earlier in outline.awaited(item)):
            ready.append(item)
    done = {address for address, mark in marks.items() if mark == DONE}
    for path in list_paths(project):
        ready += ready_in(project, path, claimed, done, change.config)
    return ready


def _blocked_by_their_files(project: Project) -> tuple[str, ...]:
    """Returns how the addresses start in each slice whose own file says that it is blocked."""
    return tuple(
        f"{address_for(phase.phase, item.number)}."
        for phase, item, own in project.load(load_progress).slices()
        if own and own.says_blocked
    )


def done_anywhere(change: Change, live: Sequence[Claim]) -> set[str]:
    """Returns the addresses of the items that are done, here or on the integration branch."""
    return {address for address, mark in _furthest_marks(change, live).items() if mark == DONE}


def _claimed_addresses(change: Change, live: Sequence[Claim]) -> set[str]:
    """Returns the addresses of the claimed tasks. If twins are in doubt, those of both."""
    items = {claim: task_of(claim, change.before) for claim in live}
    addresses = {box.address for item in items.values() if item for box in item.boxes}
    in_doubt = {claim.task_id for claim, item in items.items() if item is None}
    for item in change.before.load(Outline).plan():
        if (item.path, *item.task.key) in in_doubt:
            addresses.add(item.address)
    return addresses


def _furthest_marks(change: Change, live: Sequence[Claim]) -> dict[str, str]:
    """Returns each item's mark by address: the integration branch's, if it is further on."""
    here = with_corrections_open(change.before, live).load(Outline)
    marks = {item.address: here.mark_of(item) for item in here.plan()}
    if change.upstream:
        there = with_corrections_open(change.upstream.tip, live).load(Outline)
        counterparts = Counterparts(there, here)
        for marked in there.plan():
            item = counterparts.find(marked) if there.mark_of(marked) != OPEN else None
            if item and marks.get(item.address) != DONE:
                marks[item.address] = there.mark_of(marked)
    return marks
