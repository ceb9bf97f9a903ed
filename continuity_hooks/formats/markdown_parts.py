"""The parts of a Markdown file. Lines count from 1, and a `start` counts bytes of the file."""

from collections.abc import Iterator

from continuity_hooks.base.light_typing import NamedTuple


class Line(NamedTuple):
    number: int
    start: int
    text: str  # Code blocks and comments are blanked, byte for byte.


class Heading(NamedTuple):
    line: int
    level: int
    text: str


class Item(NamedTuple):
    line: int
    depth: int
    mark: str | None  # What is in the box, " " if nothing; None without a box.
    lines: list[str]
    numbers: list[int]  # Of those lines.
    children: list["Item"]
    headings: tuple[Heading, ...]  # The sections that hold it, outermost first.

    @property
    def text(self) -> str:
        words = " ".join(self.lines).split()
        return " ".join(words)

    @property
    def last_line(self) -> int:
        """Of it and all that is below it."""
        numbers = list(self.numbers)
        for item in self.descendants():
            numbers += item.numbers
        return max(numbers)

    def descendants(self) -> Iterator["Item"]:
        """In the order of the file. It does not recurse, as a list may nest to any depth."""
        pending = self.children[::-1]
        while pending:
            item = pending.pop()
            yield item
            pending += item.children[::-1]


class Cell(NamedTuple):
    line: int
    start: int
    text: str


class Table(NamedTuple):
    header: list[Cell]
    delimiter: list[Cell]
    rows: list[list[Cell]]
