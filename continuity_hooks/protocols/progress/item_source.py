"""The progress tree as an `ItemSource`. Each phase is a root."""

import re
from collections.abc import Collection, Sequence

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.protocols.progress import PROTOCOL, order
from continuity_hooks.protocols.progress.addresses import (
    Place,
    Siblings,
    find_place,
    places,
    slice_around,
)
from continuity_hooks.protocols.progress.tree import load_progress

# What changes about a slice while it stays the same: its number, its size and the date of its tick.
_SLICE_LABELS = r"(?i)^slice\s+\S+?(?:\s*[:—–-]\s*|\s+(?=\S))|\s*\([SML]\)|\W{0,20}✅.*"


def roots(project: Project) -> Sequence[str]:
    return list(dict.fromkeys(sheet.phase for sheet in project.load(load_progress).sheets))


def root_now(project: Project, root: str) -> str:
    return root


def roots_near(project: Project, root: str) -> Sequence[str]:
    return roots(project)


def may_be_reworded(old: str, new: str, neighbours: Collection[str]) -> bool:
    """A tree is edited by hand, so a title that looks like a lost one is that one."""
    return True


def items(project: Project, root: str) -> Sequence[Item]:
    return list(project.load(_Items).in_phase(root).values())


class _Items:
    """Makes each phase's items once, however many tasks ask."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._phase_of = {sheet.path: sheet.phase for sheet in project.load(load_progress).sheets}
        self._phases: dict[str, dict[Place, Item]] = {}

    def at(self, place: Place) -> Item:
        return self.in_phase(self._phase_of[place.path])[place]

    def in_phase(self, root: str) -> dict[Place, Item]:
        if root not in self._phases:
            paths = {path for path, phase in self._phase_of.items() if phase == root}
            found = places(self._project, paths=paths)
            self._phases[root] = dict(zip(found, _items(found, root), strict=True))
        return self._phases[root]


def find(project: Project, address: str) -> Item | None:
    if ":" in address:
        return None
    return item_at(project, find_place(project, address))


def awaited(project: Project, item: Item) -> Sequence[Item]:
    earlier = order.awaited(item.task, _slice_of(project, item))
    return [item_at(project, place) for place in earlier]


def set_mark(project: Project, item: Item, mark: str) -> Edit:
    from continuity_hooks.protocols.progress.editor import Editor  # Readers need no Markdown.

    editor = Editor(item.path, project.tree.read(item.path) or b"")
    return editor.set_mark(editor.items[item.task.line], mark)


def is_meant_to_fail(project: Project, item: Item) -> bool:
    return order.stage_of(order.governing(item.task, _slice_of(project, item))) == order.RED


def _slice_of(project: Project, item: Item) -> Siblings:
    return slice_around(project, f"{item.address}." if item.is_group else item.address)


def item_at(project: Project, place: Place) -> Item:
    return project.load(_Items).at(place)


def place_of(project: Project, item: Item) -> Place:
    [place] = [
        place for place in places(project, paths={item.path}) if place.task.line == item.task.line
    ]
    return place


def _items(found: list[Place], root: str) -> list[Item]:
    slices = {place.address for place in found if place.is_slice}
    in_phase_file = {(place.slice_address, place.task.title) for place in found if place.task.slice}
    return [_item(place, root, slices, _is_work(place, slices, in_phase_file)) for place in found]


def _is_work(place: Place, slices: set[str], in_phase_file: set[tuple[str, str]]) -> bool:
    """In a slice's own file, an untagged box is a criterion, and a repeated one is a copy."""
    if place.task.slice:
        return True
    if place.slice_address not in slices:
        return False
    if (place.slice_address, place.task.title) in in_phase_file:
        return False
    return bool(place.task.tag) or order.stage_of(place.task) == order.CONTRACT


def _item(place: Place, root: str, slices: set[str], is_work: bool) -> Item:
    if place.is_slice:
        parent, name = "", re.sub(_SLICE_LABELS, "", place.task.title)
    else:
        parent, name = place.address.rpartition(".")[0], place.task.title
        if parent == place.slice_address and parent not in slices:
            parent = ""  # A box that stands under no slice.
    return Item(
        PROTOCOL.name, root, place.address, parent, name, place.path, place.task, is_work=is_work
    )
