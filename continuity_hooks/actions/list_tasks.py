"""The edits of the `task` verbs, for a task list. `tasks.py` checks them against the claims."""

from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.progress.addresses import find_slice
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.task_lists import PROTOCOL as LISTS
from continuity_hooks.protocols.task_lists import is_in_use
from continuity_hooks.protocols.task_lists.item_source import lists_meant, lists_named
from continuity_hooks.protocols.task_lists.writer import ListEditor
from continuity_hooks.tasks.outline import Outline


class Spot(NamedTuple):
    """Where a task is to go."""

    path: str
    neighbour: Item | None  # It goes after this task. None in a list with no boxes.
    story: str = ""
    is_before: bool = False  # It goes before that task instead.


def is_about_a_list(project: Project, address: str) -> bool:
    """Tells whether a typed address is of a list or of something in one, and not of the tree."""
    if not is_in_use(project):
        return False
    has_tree = bool(project.load(load_progress).phases)
    return ":" in address or not has_tree or bool(lists_named(project, address))


def subject_of_record(project: Project, address: str) -> Item:
    """Returns what a note or a blocker is about: a list's task or unit, or else a slice."""
    if is_about_a_list(project, address):
        return project.load(Outline).find(address)
    return find_slice(project, address)


def spot_at(project: Project, address: str, before: str = "") -> Spot:
    """Returns the place after a list, a story, a section or a task, or before the task `before`."""
    outline = project.load(Outline)
    if ":" in address:
        item = outline.find(address)
        last = outline.children(item)[-1] if item.members else item
        spot = Spot(item.path, last, last.story)
    else:
        [path, *others] = lists_meant(project, address)
        if others:
            raise CannotCheck(f"{address} is ambiguous", f"name a list by its path, as in: {path}")
        tops = [task for task in outline.items_in(LISTS.name, path) if not task.parent]
        spot = Spot(path, tops[-1] if tops else None)
    if not before:
        return spot
    sibling = outline.find(before).boxes[0]
    if sibling.path != spot.path:
        raise Refused(f"{sibling} is not in {spot.path}", "see: continuity status --all")
    return Spot(spot.path, sibling, sibling.story, is_before=True)


def added(proposal: Proposal, spot: Spot, text: str) -> tuple[Proposal, Item]:
    """Returns the proposal with a new task at a spot, and that task."""
    editor = ListEditor(proposal.change.before, spot.path)
    lines = editor.new_task(text, spot.neighbour, spot.story)
    line = _line_before(spot, editor)
    proposal = proposal.with_edits([editor.insert_after(line, lines)])
    return proposal, task_at(proposal.change.after, spot.path, line + 1)


def moved(proposal: Proposal, item: Item, spot: Spot) -> tuple[Proposal, Item]:
    """Returns the proposal with a task moved to a spot, and the task as it is there."""
    project = proposal.change.before
    if spot.neighbour in project.load(Outline).boxes_under(item):
        raise Refused(f"{item} is there already", "see: continuity status --all")
    source, target = ListEditor(project, item.path), ListEditor(project, spot.path)
    lines = target.placed_like(source.lines_of(item), spot.neighbour, spot.story)
    line = _line_before(spot, target)
    proposal = proposal.with_edits([source.remove(item), target.insert_after(line, lines)])
    if spot.path == item.path and item.task.line <= line:
        line -= len(lines)
    return proposal, task_at(proposal.change.after, spot.path, line + 1)


def _line_before(spot: Spot, editor: ListEditor) -> int:
    if spot.neighbour and spot.is_before:
        return spot.neighbour.task.line - 1
    return editor.end_of(spot.neighbour)


def task_at(project: Project, path: str, line: int) -> Item:
    """Returns the task that an edit has put on a line. Raises CannotCheck if none is read there."""
    for item in project.load(Outline).items_of_file(path):
        if item.task.line == line:
            return item
    raise CannotCheck(f"that text would not be read back as a task of {path}", "reword it")
