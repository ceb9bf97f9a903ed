"""The parts of a Markdown file, and how its lists and tables are read."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

from continuity_hooks.base.lazy import regex
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.markdown_inline import ARROW_LINK, plain

_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,9}[.)])\s+(?P<text>.*)")  # `- text` or `1. text`
# `[x]`, `[]` or `[ x ]`, also with an emoji as the mark. Not `[1]`, and not the link `[x](y)`.
_BOX = re.compile(r"\[ ?(?P<mark>[^\[\]\d]?)\ufe0f? ?\](?![(\[:])\s*")
_BORDER = regex(r"(?<!\\)\|")  # A `|` that is not escaped.
_DELIMITER_CELL = regex(r"\s*:?-+:?\s*")  # `---` or `:-:`


class Line(NamedTuple):
    """One line of a file, with the position of its first byte."""

    number: int
    start: int
    text: str  # Code blocks and comments are blanked, byte for byte.


class Heading(NamedTuple):
    line: int
    level: int
    text: str


class Item(NamedTuple):
    """A list item, with its own lines and the items nested under it."""

    line: int
    depth: int
    mark: str | None  # What is in the box, " " if nothing; None without a box.
    lines: list[str]
    numbers: list[int]  # Of those lines.
    children: list["Item"]
    headings: tuple[Heading, ...]  # The sections that hold it, outermost first.

    @property
    def text(self) -> str:
        """Returns the item's own lines as one line, without its bullet and its box."""
        words = " ".join(self.lines).split()
        return " ".join(words)

    @property
    def last_line(self) -> int:
        """Returns the number of the last line of the item and of all under it."""
        numbers = list(self.numbers)
        for item in self.descendants():
            numbers += item.numbers
        return max(numbers)

    def descendants(self) -> Iterator["Item"]:
        """Yields every item under this one, in the order of the file.

        It does not recurse, as a list may nest to any depth.
        """
        pending = self.children[::-1]
        while pending:
            item = pending.pop()
            yield item
            pending += item.children[::-1]


class Cell(NamedTuple):
    """A table's cell or a field's value, with the position of its first byte."""

    line: int
    start: int
    text: str


class Table(NamedTuple):
    header: list[Cell]
    delimiter: list[Cell]
    rows: list[list[Cell]]


def read_items(lines: Iterable[Line], headings: list[Heading]) -> list[Item]:
    """Returns every list item, in the order of the file."""
    heading_at = {heading.line: heading for heading in headings}
    outline = _Outline()
    after_blank = False
    for number, _, text in lines:
        words = text.strip()
        if bullet := _BULLET.match(text):
            outline.add_item(number, _indent_of(text), bullet["text"])
        elif number in heading_at:
            outline.open_section(heading_at[number])
        elif words and outline.open_items and not ARROW_LINK.match(words):
            outline.add_text(number, _indent_of(text), words, after_blank)
        after_blank = not words
    return outline.items


def _indent_of(text: str) -> int:
    margin = text[: len(text) - len(text.lstrip())]
    return len(margin.expandtabs(4))


class _Outline:
    """The items so far, and those that the next line may belong to."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.open_items: list[Item] = []  # Outermost first.
        self._indents: list[int] = []  # Of the open items.
        self._sections: tuple[Heading, ...] = ()

    def open_section(self, heading: Heading) -> None:
        outer = [section for section in self._sections if section.level < heading.level]
        self._sections = (*outer, heading)
        self._close_from(0)

    def add_item(self, number: int, indent: int, text: str) -> None:
        self._close_from(indent)
        mark = None
        if box := _BOX.match(text):
            mark = box["mark"].strip().lower() or " "
            text = text[box.end() :]
        depth = len(self.open_items)
        item = Item(number, depth, mark, [text], [number], [], self._sections)
        if self.open_items:
            self.open_items[-1].children.append(item)
        self.open_items.append(item)
        self._indents.append(indent)
        self.items.append(item)

    def add_text(self, number: int, indent: int, words: str, after_blank: bool) -> None:
        """Adds a line without a bullet to the item that holds it, if any does.

        A new paragraph closes the items that it is not inside.
        """
        if after_blank:
            self._close_from(indent)
        holder = self._holder(indent, after_blank)
        if holder is not None:
            holder.lines.append(words)
            holder.numbers.append(number)

    def _holder(self, indent: int, after_blank: bool) -> Item | None:
        """Returns the innermost open item that a line is indented under.

        If the line above ends in a comma, the line goes on with that item whatever its indent.
        """
        if not after_blank:
            last = self.open_items[-1]
            if last.lines[-1].rstrip().endswith(","):
                return last
        holders = bisect_left(self._indents, indent)
        return self.open_items[holders - 1] if holders else None

    def _close_from(self, indent: int) -> None:
        while self._indents and self._indents[-1] >= indent:
            self._indents.pop()
            self.open_items.pop()


def read_tables(lines: list[Line]) -> list[Table]:
    tables: list[Table] = []
    rows = [_cells(line) for line in lines if line.text.strip()]
    rows.append([])  # So that the last row has one that follows it.
    in_table = False
    for row, following in pairwise(rows):
        if not row:
            in_table = False
        elif _is_delimiter(following):
            tables.append(Table(header=row, delimiter=following, rows=[]))
            in_table = True
        elif in_table and not _is_delimiter(row):
            tables[-1].rows.append(row)
    return tables


def header_of(table: Table) -> list[str]:
    """Returns the names of a table's columns, as plain text in lower case."""
    return [plain(cell.text).lower() for cell in table.header]


def _cells(line: Line) -> list[Cell]:
    """Returns the cells of a line, which are none if it is no row."""
    pieces = _BORDER.split(line.text)
    if len(pieces) == 1:
        return []
    cells = []
    start = line.start
    for piece in pieces:
        cells.append(Cell(line.number, start, piece))
        start += len(piece.encode()) + 1
    # The outer borders are optional. The space outside them is no cell.
    if not pieces[0].strip():
        del cells[0]
    if not pieces[-1].strip():
        del cells[-1]
    return cells


def _is_delimiter(row: list[Cell]) -> bool:
    return bool(row) and all(_DELIMITER_CELL.fullmatch(cell.text) for cell in row)
