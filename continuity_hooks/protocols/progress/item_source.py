"""The progress tree as an `ItemSource`. Each phase is a root."""

import re
from collections.abc import Collection, Sequence

from continuity_hooks.base.light_typing import NamedTuple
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
    """Returns the number of each phase."""
    return list(dict.fromkeys(sheet.phase for sheet in project.load(load_progress).sheets))


def root_now(project: Project, root: str) -> str:
    """Returns the root as it is, since a phase is always known by its number."""
    return root


def roots_near(project: Project, root: str) -> Sequence[str]:
    """Returns every phase, since a task may have moved to any of them."""
    return roots(project)


def may_be_reworded(old: str, new: str, neighbours: Collection[str]) -> bool:
    """Tells whether a similar title may be a lost one reworded. In the tree it always may.

    The tree is edited by hand, and not written anew by a tool.
    """
    return True


def items(project: Project, root: str) -> Sequence[Item]:
    """Returns the slices and tasks of one phase."""
    paths = {sheet.path for sheet in project.load(load_progress).sheets if sheet.phase == root}
    return [item_at(project, place) for place in places(project, paths=paths)]


def items_of_file(project: Project, path: str) -> Sequence[Item]:
    """Returns the slices and tasks of one phase file or slice file."""
    return list(project.load(_Items).in_file(path).values())


class _Items:
    """A cache of each file's items, which reads no other slice's file to make them."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sheets = project.load(load_progress).sheets
        self._phase_of = {sheet.path: sheet.phase for sheet in self._sheets}
        self._files: dict[str, dict[Place, Item]] = {}
        self._plans: dict[str, _Plan] = {}

    def in_file(self, path: str) -> dict[Place, Item]:
        if path not in self._phase_of:
            return {}
        if path not in self._files:
            plan = self._plan(self._phase_of[path])
            found = places(self._project, paths={path})
            self._files[path] = {place: _item(place, plan) for place in found}
        return self._files[path]

    def _plan(self, root: str) -> "_Plan":
        if root not in self._plans:
            sheets = [sheet for sheet in self._sheets if sheet.phase == root and not sheet.slice]
            found = places(self._project, paths={sheet.path for sheet in sheets})
            slices = {place.address for place in found if place.is_slice}
            tasks = {(place.slice_address, place.task.title) for place in found if place.task.slice}
            self._plans[root] = _Plan(root, slices, tasks)
        return self._plans[root]


class _Plan(NamedTuple):
    """The slices and tasks that a phase file lists."""

    root: str
    slices: set[str]  # Their addresses.
    tasks: set[tuple[str, str]]  # Each as its slice's address and its title.


def find(project: Project, address: str) -> Item | None:
    """Returns the item at a typed address, or None if the address is of a task list.

    Raises CannotCheck if it names no item of the tree, or several.
    """
    if ":" in address:
        return None
    return item_at(project, find_place(project, address))


def awaited(project: Project, item: Item) -> Sequence[Item]:
    """Returns the unfinished tasks of the item's slice that must come before it."""
    earlier = order.awaited(item.task, _slice_of(project, item))
    return [item_at(project, place) for place in earlier]


def set_mark(project: Project, item: Item, mark: str) -> Edit:
    """Returns the edit that sets an item's checkbox."""
    from continuity_hooks.protocols.progress.editor import Editor  # Readers need no Markdown.

    editor = Editor(item.path, project.tree.read(item.path) or b"")
    return editor.set_mark(editor.items[item.task.line], mark)


def is_meant_to_fail(project: Project, item: Item) -> bool:
    """Tells whether an item is or is under a QA RED task, whose tests should fail."""
    return order.stage_of(order.governing(item.task, _slice_of(project, item))) == order.RED


def _slice_of(project: Project, item: Item) -> Siblings:
    return slice_around(project, f"{item.address}." if item.is_group else item.address)


def item_at(project: Project, place: Place) -> Item:
    """Returns the `Item` for a place."""
    return project.load(_Items).in_file(place.path)[place]


def place_of(project: Project, item: Item) -> Place:
    """Returns the `Place` for an item."""
    [place] = [
        place for place in places(project, paths={item.path}) if place.task.line == item.task.line
    ]
    return place


def _is_work(place: Place, plan: _Plan) -> bool:
    """Tells whether a place is a slice or a real task.

    In a slice's own file, an untagged box is a criterion, and a repeated one is a copy.
    """
    if place.task.slice:
        return True
    if place.slice_address not in plan.slices:
        return False
    if (place.slice_address, place.task.title) in plan.tasks:
        return False
    return bool(place.task.tag) or order.stage_of(place.task) == order.CONTRACT


def _item(place: Place, plan: _Plan) -> Item:
    if place.is_slice:
        parent, name = "", re.sub(_SLICE_LABELS, "", place.task.title)
    else:
        parent, name = place.address.rpartition(".")[0], place.task.title
        if parent == place.slice_address and parent not in plan.slices:
            parent = ""  # A box that stands under no slice.
    return Item(
        protocol=PROTOCOL.name,
        root=plan.root,
        address=place.address,
        parent=parent,
        name=name,
        path=place.path,
        task=place.task,
        is_work=_is_work(place, plan),
    )
