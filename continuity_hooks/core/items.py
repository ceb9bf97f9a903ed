"""A task or a group of tasks in its place, as the claims branch and the entries address it."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import Task


class Item(NamedTuple):
    """A task or a group of tasks, with its address and its file."""

    protocol: str
    root: str  # The phase or the list that it is in.
    address: str
    parent: str  # The address of the item above it. Empty at the top.
    name: str  # Its title, without any number or date that may change.
    path: str
    task: Task  # For a group, such as a slice, one with no position.
    declared_files: tuple[str, ...] = ()  # Those that its text names.
    own_files: tuple[str, ...] = ()  # Without those that it only cites. They seed a claim.
    is_work: bool = True  # False for a box that nobody is given, such as an acceptance criterion.
    stands_alone: bool = False  # It can be handed out by itself, whatever is above it.
    is_archived: bool = False
    is_optional: bool = False  # Its list can be complete without it.
    slice_address: str = ""  # Of the slice that it is, or is in. Empty in a list.
    id: str = ""  # As its list has it, such as `T012`.
    heading: str = ""  # Those above it in its list, one to a line.
    text: str = ""  # Its name, with the lines that it is wrapped over. Empty if `name` has all.
    story: str = ""  # Such as `US1`, by its label or its heading.
    members: tuple["Item", ...] = ()  # Given for a unit: a story, a section or a range of a list.

    @property
    def boxes(self) -> tuple["Item", ...]:
        """Returns a unit's tasks, or else the item itself."""
        return self.members or (self,)

    @property
    def required_boxes(self) -> tuple["Item", ...]:
        """Returns the boxes that make the item done: the optional ones only if it has no other."""
        return tuple(box for box in self.boxes if not box.is_optional) or self.boxes

    @property
    def main_files(self) -> set[str]:
        """Returns the first file that each of its tasks works on. Others may be only mentioned."""
        return {path for box in self.boxes for path in box.own_files[:1]}

    @property
    def is_group(self) -> bool:
        return not self.task.position

    @property
    def depth(self) -> int:
        """Returns 0 for a slice, 1 for its tasks, and so on. In a list, ask the `Outline`."""
        return self.address.count(".") - self.slice_address.count(".")

    def is_above(self, other: "Item") -> bool:
        """Tells whether `other` is nested under this item, in one slice of the progress tree."""
        is_in_same_slice = other.slice_address == self.slice_address
        return is_in_same_slice and other.address.startswith(f"{self.address}.")

    def __str__(self) -> str:
        return f"{quote(self.address)} ({shorten(self.task.title, 60)})"


class ItemSource(Protocol):
    """A protocol whose tasks can be claimed on the claims branch."""

    def roots(self, project: Project) -> Sequence[str]: ...

    def era_of(self, project: Project, root: str) -> int:
        """Returns how many earlier lists had this one's name."""

    def root_now(self, project: Project, root: str, era: int | None) -> str:
        """Returns the present name of a phase or list that an earlier state called `root`."""

    def roots_near(self, project: Project, root: str) -> Sequence[str]:
        """Returns the phases or lists to search for a task that has left its place."""

    def items(self, project: Project, root: str) -> Sequence[Item]:
        """Returns the items of a phase or list in order, with the marks in the files."""

    def plan(self, project: Project, root: str) -> Sequence[Item]:
        """Returns those items too, without reading the files that hold only criteria."""

    def criteria_file_of(self, project: Project, item: Item) -> str:
        """Returns the file of only criteria that a group has, or that a box is in. Else ""."""

    def items_of_file(self, project: Project, path: str) -> Sequence[Item]:
        """Returns the items in a file, or none if it belongs to another protocol."""

    def find(self, project: Project, address: str) -> Item | None:
        """Returns the item at an address, or None if the address is another protocol's.

        A wrong address in this protocol's own form is an error.
        """

    def awaited(self, project: Project, item: Item) -> Sequence[Item]:
        """Returns the open tasks that must be done before `item`."""

    def set_mark(self, project: Project, item: Item, mark: str) -> Edit: ...

    def is_meant_to_fail(self, project: Project, item: Item) -> bool:
        """Tells whether the item's work is tests that are written before their code."""

    def is_meant_to_pass(self, project: Project, item: Item) -> bool:
        """Tells whether the item's work is to see those tests pass. Only the tree is asked."""
