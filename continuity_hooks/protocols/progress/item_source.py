"""The progress tree as an `ItemSource`. Each phase is a root."""

import re
from collections.abc import Sequence

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.protocols.progress import PROTOCOL, order
from continuity_hooks.protocols.progress.addresses import Place, find_place, places
from continuity_hooks.protocols.progress.tree import load_progress

# What changes about a slice while it stays the same: its number, its size and the date of its tick.
_SLICE_LABELS = r"(?i)^slice\s+\S+?(?:\s*[:—–-]\s*|\s+(?=\S))|\s*\([SML]\)|\W{0,20}✅.*"


def roots(project: Project) -> Sequence[str]:
    return list(dict.fromkeys(sheet.phase for sheet in project.load(load_progress).sheets))


def items(project: Project, root: str) -> Sequence[Item]:
    paths = {sheet.path for sheet in project.load(load_progress).sheets if sheet.phase == root}
    found = places(project, paths=paths)
    slices = {place.address for place in found if place.is_slice}
    return [_item(place, root, slices) for place in found]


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


def _slice_of(project: Project, item: Item) -> list[Place]:
    own = place_of(project, item)
    nearby = places(project, item.address)
    return [place for place in nearby if place.slice_address == own.slice_address]


def item_at(project: Project, place: Place) -> Item:
    [sheet] = [sheet for sheet in project.load(load_progress).sheets if sheet.path == place.path]
    [item] = [
        item
        for item in items(project, sheet.phase)
        if (item.path, item.task.line) == (place.path, place.task.line)
    ]
    return item


def place_of(project: Project, item: Item) -> Place:
    [place] = [
        place for place in places(project, paths={item.path}) if place.task.line == item.task.line
    ]
    return place


def _item(place: Place, root: str, slices: set[str]) -> Item:
    if place.is_slice:
        parent, name = "", re.sub(_SLICE_LABELS, "", place.task.title)
    else:
        parent, name = place.address.rpartition(".")[0], place.task.title
        if parent == place.slice_address and parent not in slices:
            parent = ""  # A box that stands under no slice.
    return Item(PROTOCOL.name, root, place.address, parent, name, place.path, place.task)
