"""The structure of a Markdown file, with the positions of its source bytes.

pyromark says what is code, a comment, a heading or a link. Lists nest by their indentation and tables
run over blank lines, which is what their authors mean even where CommonMark would break them up.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from continuity_hooks.base.limits import MAX_FILE_BYTES

_BOM = b"\xef\xbb\xbf"
_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,9}[.)])\s+(.*)")
_BOX = re.compile(r"\[ ?([^\[\]\d]?)\ufe0f? ?\](?![(\[:])\s*")
_FIELD = re.compile(r" {0,3}(\*\*|__)([\w ]+?)(?::\s*\1|\1\s*:)")
ARROW_LINK = re.compile(r"(?:→|->)\s*\[[^\[\]]*+\]\([^)→>]*+\)")
_DELIMITER_CELL = re.compile(r"\s*:?-+:?\s*")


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
        return " ".join(" ".join(self.lines).split())

    @property
    def last_line(self) -> int:
        """Of it and all that is below it."""
        return max(number for item in (self, *self.descendants()) for number in item.numbers)

    def descendants(self) -> Iterator["Item"]:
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


class Document:
    def __init__(self, data: bytes) -> None:
        data = data if len(data) <= MAX_FILE_BYTES else b""
        skipped = len(_BOM) if data.startswith(_BOM) else 0
        text = re.sub(r"\r(?!\n)", "\n", data[skipped:].decode(errors="replace"))
        text = text.replace(
            "#\u00a0", "#  "
        )  # A pasted heading; both are two bytes, so positions hold.
        self._source = text.encode()
        self._starts = [0, *(match.end() for match in re.finditer(b"\n", self._source))]
        self.headings: list[Heading] = []
        self.links: list[tuple[int, str]] = []
        self.unclosed: list[
            tuple[int, str]
        ] = []  # A fence or comment that never ends, and what it hides.
        visible = bytearray(self._source)
        for event, span in pyromark.events_with_range(text):
            if isinstance(event, dict) and "Text" not in event and "End" not in event:
                self._note(event, span["start"], span["end"], visible)
        self.lines = [
            Line(number, skipped + start, line.decode().removesuffix("\r"))
            for number, (start, line) in enumerate(
                zip(self._starts, visible.split(b"\n"), strict=True), 1
            )
        ]

    def _note(self, event: Any, start: int, end: int, visible: bytearray) -> None:
        tag = event.get("Start", "InlineHtml" if "InlineHtml" in event else "")
        name = next(iter(tag)) if isinstance(tag, dict) else tag
        if name not in ("Link", "Heading", "CodeBlock", "HtmlBlock", "InlineHtml"):
            return
        line, source = bisect_right(self._starts, start), self._source[start:end]
        if name == "Link":
            if tag["Link"]["link_type"] not in ("Autolink", "Email"):
                self.links.append((line, tag["Link"]["dest_url"]))
        elif name == "Heading":
            title = " ".join(source.decode().splitlines()[0].split()).strip("# ")
            self.headings.append(Heading(line, int(tag["Heading"]["level"][1]), title))
        elif name == "CodeBlock":
            if tag["CodeBlock"] != "Indented" or not re.match(rb"\s*\S{1,10}\s+\[.\] ", source):
                visible[start:end] = _blank(
                    source
                )  # But a checklist that is merely indented is no code.
            if tag["CodeBlock"] != "Indented" and not source.rstrip()[3:].endswith(source[:3]):
                self.unclosed.append((line, source.decode()))
        else:
            for comment in re.finditer(rb"<!--.*?(-->|\Z)", source, re.DOTALL):
                visible[start + comment.start() : start + comment.end()] = _blank(comment[0])
                if not comment[1]:
                    self.unclosed.append((line, comment[0].decode()))

    def field(self, key: str) -> Cell | None:
        """The value of the first `**Key**:` that starts a line."""
        for line in self.lines:
            match = _FIELD.match(line.text)
            if match and match[2].strip().lower() == key:
                return Cell(
                    line.number, line.start + len(match[0].encode()), line.text[match.end() :]
                )
        return None

    def items(self) -> list[Item]:
        """Every list item, in the order of the file."""
        items: list[Item] = []
        open_items: list[tuple[int, Item]] = []
        sections: tuple[Heading, ...] = ()
        headings = {heading.line: heading for heading in self.headings}
        after_blank = False
        for number, _, text in self.lines:
            words = text.strip()
            indent = len(text[: len(text) - len(text.lstrip())].expandtabs(4))
            if bullet := _BULLET.match(text):
                while open_items and open_items[-1][0] >= indent:
                    open_items.pop()
                box = _BOX.match(bullet[2])
                mark = (box[1].strip().lower() or " ") if box else None
                own_text = bullet[2][box.end() if box else 0 :]
                item = Item(number, len(open_items), mark, [own_text], [number], [], sections)
                if open_items:
                    open_items[-1][1].children.append(item)
                open_items.append((indent, item))
                items.append(item)
            elif heading := headings.get(number):
                sections = (*(outer for outer in sections if outer.level < heading.level), heading)
                open_items.clear()
            elif words and open_items and not ARROW_LINK.match(words):
                holder = _holder_of_line(open_items, indent, after_blank)
                if holder is not None:
                    holder.lines.append(words)
                    holder.numbers.append(number)
            after_blank = not words
        return items

    def entries_under(self, title: str) -> list[str]:
        """The outermost list items, or else the lines, of the last section whose heading starts so."""
        found = [
            heading for heading in self.headings if plain(heading.text).lower().startswith(title)
        ]
        if not found:
            return []
        section = found[-1]
        items = [item.text for item in self.items() if section in item.headings and not item.depth]
        end = next(
            (heading.line - 1 for heading in self.headings if heading.line > section.line), None
        )
        lines = [line.text for line in self.lines[section.line : end] if line.text.strip(" \t-=")]
        return [plain(text) for text in items or lines if text]

    def tables(self) -> list[Table]:
        tables: list[Table] = []
        rows = [_cells(line) for line in self.lines if line.text.strip()]
        in_table = False
        for row, following in zip(rows, [*rows[1:], []], strict=False):
            if row and _is_delimiter(following):
                tables.append(Table(row, following, []))
                in_table = True
            elif not row:
                in_table = False
            elif in_table and not _is_delimiter(row):
                tables[-1].rows.append(row)
        return tables


def header_of(table: Table) -> list[str]:
    return [plain(cell.text).lower() for cell in table.header]


def code_spans(text: str) -> list[str]:
    return [text[start:end].strip("`").strip() for start, end in _code_ranges(text)]


def without_code(text: str) -> str:
    """The text with its code spans blanked, so that positions still hold."""
    pieces, at = [], 0
    for start, end in _code_ranges(text):
        pieces += [text[at:start], " " * (end - start)]
        at = end
    return "".join([*pieces, text[at:]])


def _code_ranges(text: str) -> Iterator[tuple[int, int]]:
    """Each runs from some backticks to the next run of as many."""
    runs = [run.span() for run in re.finditer("`+", text)] if "`" in text else []
    closers, latest = {}, dict[int, int]()
    for start, end in reversed(runs):
        closers[start], latest[end - start] = latest.get(end - start, 0), end
    reached = 0
    for start, _ in runs:
        if start >= reached and closers[start] and text[start - 1 : start] != "\\":
            yield start, (reached := closers[start])


def without_frontmatter(data: bytes) -> bytes:
    """Blanked, so that a YAML comment is no heading and positions still hold."""
    return re.sub(rb"(?s)\A(?:\xef\xbb\xbf)?---.*?\n---", lambda block: _blank(block[0]), data)


def without_arrow_links(text: str) -> str:
    return ARROW_LINK.sub("", text)


def plain(text: str) -> str:
    """Inline source as a reader sees it."""
    text = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", without_arrow_links(text))
    return " ".join(re.sub(r"\\([^\w\s]|_)|\*\*|`", r"\1", text).split())


def _holder_of_line(
    open_items: list[tuple[int, Item]], indent: int, after_blank: bool
) -> Item | None:
    """The item that a line of plain text belongs to. A new paragraph closes the items that are deeper."""
    last_indent, last = open_items[-1]
    if not after_blank and (indent > last_indent or last.lines[-1].rstrip().endswith(",")):
        return last
    holders = [(item_indent, item) for item_indent, item in open_items if item_indent < indent]
    if after_blank:
        open_items[:] = holders
    return holders[-1][1] if holders else None


def _blank(source: bytes) -> bytes:
    return re.sub(rb"[^\r\n]", b" ", source)


def _cells(line: Line) -> list[Cell]:
    pieces = re.split(r"(?<!\\)\|", line.text)
    if len(pieces) == 1:
        return []
    cells, start = [], line.start
    for piece in pieces:
        cells.append(Cell(line.number, start, piece))
        start += len(piece.encode()) + 1
    return cells[0 if pieces[0].strip() else 1 : None if pieces[-1].strip() else -1]


def _is_delimiter(row: list[Cell]) -> bool:
    return bool(row) and all(_DELIMITER_CELL.fullmatch(cell.text) for cell in row)
