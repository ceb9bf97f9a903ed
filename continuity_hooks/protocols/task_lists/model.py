"""A list as it is read, and the edit of one box."""

import re
from collections.abc import Sequence

from continuity_hooks.base import lazy
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import DONE, Task

NO_PARENT = -1
NOTE = "- Note: "  # How `continuity note` starts a line under a task.
# The first box of a line, such as `[ ]` or `[ x]`.
_BOX = rb"\[(?P<inside>[^\]]*)\]"


@storable
class Box(NamedTuple):
    """One checkbox of a list: its task, and what its text says of files and order."""

    task: Task
    id: str  # As written, such as "T012" or "2.1". It may be empty, or another box's too.
    key: str  # A short hash, for the address of a box whose id does not tell it from others.
    inside: str  # What stands between its brackets.
    parent: int  # The place in the list of the box that it is under.
    section: int  # The line of the heading above it.
    heading: str  # That heading and those above it, one to a line.
    text: str  # Its title without labels, and the lines that the title is wrapped over.
    files: tuple[str, ...]  # Those that its text names.
    own_files: tuple[str, ...]  # Without those that it only cites.
    story: str  # Such as "US1", by its label or else by a heading above it.
    last_line: int  # Of its text and its notes, without the boxes under it.
    depends_on: tuple[str, ...]  # The ids that its text says must come first.
    is_parallel: bool
    is_optional: bool  # By Kiro's star, or because it is struck out.

    @property
    def is_done(self) -> bool:
        return self.task.mark == DONE


@storable
class TaskList(NamedTuple):
    """The boxes of one list, and what could not be read in it."""

    boxes: tuple[Box, ...] = ()
    problem: str = ""  # Why some boxes may be missed.
    problem_line: int = 0
    unread: tuple[int, ...] = ()  # The lines of the tasks that have no box that we know.
    story_order: tuple[tuple[str, str], ...] = ()  # Each story with one that it says it needs.

    def box_on(self, line: int) -> Box:
        return next(box for box in self.boxes if box.task.line == line)


def parse_list(data: bytes) -> TaskList:
    # A parse is cached, so most commits need no Markdown.
    task_list: TaskList = lazy.load("protocols.task_lists.reader:read_list")(data)
    return task_list


def load_list(project: Project, path: str) -> TaskList:
    """Returns the list at a path, which is empty if there is no such file."""
    return project.tree.parse(path, parse_list) or TaskList()


def box_edits(path: str, data: bytes, insides: dict[int, str]) -> list[Edit]:
    """Returns the edits that put a new text between the brackets of each given line's box."""
    edits = []
    start = 0
    for number, line in enumerate(data.splitlines(keepends=True), start=1):
        box = re.search(_BOX, line) if number in insides else None
        if box:
            first, last = box.span("inside")
            edits.append(Edit(path, start + first, start + last, insides[number].encode()))
        start += len(line)
    return edits


def usual_tick(boxes: Sequence[Box]) -> str:
    """Returns `X` if most of a list's ticks are capitals, as Spec Kit's are, or else `x`."""
    insides = [box.inside for box in boxes]
    return "X" if insides.count("X") > insides.count("x") else "x"
