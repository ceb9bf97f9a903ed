"""The progress tree as an `ItemSource`. Each phase is a root."""

from collections.abc import Sequence

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.protocols.progress import addresses, order
from continuity_hooks.protocols.progress.addresses import find_item, plan_around, tree_items
from continuity_hooks.protocols.progress.tree import load_progress


def roots(project: Project) -> Sequence[str]:
    """Returns the number of each phase."""
    return list(dict.fromkeys(sheet.phase for sheet in project.load(load_progress).sheets))


def era_of(project: Project, root: str) -> int:
    """Returns 0, since a phase's number is never used again."""
    return 0


def root_now(project: Project, root: str, era: int | None) -> str:
    """Returns the root as it is, since a phase is always known by its number."""
    return root


def roots_near(project: Project, root: str) -> Sequence[str]:
    """Returns every phase, since a task may have moved to any of them."""
    return roots(project)


def items(project: Project, root: str) -> Sequence[Item]:
    """Returns the slices and tasks of one phase."""
    paths = {sheet.path for sheet in project.load(load_progress).sheets if sheet.phase == root}
    return tree_items(project, paths=paths)


def plan(project: Project, root: str) -> Sequence[Item]:
    """Returns the slices and tasks of one phase, without the files that hold only criteria."""
    return addresses.plan_items(project, root)


def criteria_file_of(project: Project, item: Item) -> str:
    """Returns the file of only criteria that a slice has, or that a box is in. Else ""."""
    return addresses.criteria_file_of(project, item)


def items_of_file(project: Project, path: str) -> Sequence[Item]:
    """Returns the slices and tasks of one phase file or slice file."""
    return addresses.items_of_file(project, path)


def find(project: Project, address: str) -> Item | None:
    """Returns the item at a typed address, or None if the address is of a task list.

    Raises CannotCheck if it names no item of the tree, or several.
    """
    if ":" in address:
        return None
    return find_item(project, address)


def awaited(project: Project, item: Item) -> Sequence[Item]:
    """Returns the unfinished tasks of the item's slice that must come before it."""
    return order.awaited(item.task, _slice_of(project, item))


def set_mark(project: Project, item: Item, mark: str) -> Edit:
    """Returns the edit that sets an item's checkbox."""
    from continuity_hooks.protocols.progress.editor import Editor  # Readers need no Markdown.

    editor = Editor(item.path, project.tree.read(item.path) or b"")
    return editor.set_mark(editor.items[item.task.line], mark)


def is_meant_to_fail(project: Project, item: Item) -> bool:
    """Tells whether an item is or is under a QA RED task, whose tests should fail."""
    return order.stage_of(order.governing(item.task, _slice_of(project, item))) == order.RED


def is_meant_to_pass(project: Project, item: Item) -> bool:
    """Tells whether an item is or is under a QA GREEN task."""
    return order.stage_of(order.governing(item.task, _slice_of(project, item))) == order.GREEN


def _slice_of(project: Project, item: Item) -> order.Siblings:
    return plan_around(project, f"{item.address}." if item.is_group else item.address)
