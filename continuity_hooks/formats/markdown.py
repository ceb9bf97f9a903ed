"""The structure of a Markdown file, with the positions of its bytes, and whether it can be read.

pyromark says what is code, a comment, a heading or a link. Lists and tables are read from the lines
that remain, as their authors mean them. Other folders import all of it from here.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import pyromark

from continuity_hooks.base.lazy import regex
from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.formats.markdown_blocks import (
    Cell,
    Heading,
    Item,
    Line,
    Table,
    header_of,
    read_items,
    read_tables,
)
from continuity_hooks.formats.markdown_inline import (
    ARROW_LINK,
    code_spans,
    plain,
    without_arrow_links,
    without_code,
)
from continuity_hooks.formats.text import split_bom

__all__ = [
    "ARROW_LINK",
    "Cell",
    "Document",
    "Heading",
    "Item",
    "Line",
    "Table",
    "code_spans",
    "header_of",
    "plain",
    "without_arrow_links",
    "without_code",
    "without_frontmatter",
]
# `**Key**:` or `**Key:**`, also with underscores.
_FIELD = re.compile(r" {0,3}(?P<bold>\*\*|__)(?P<key>[\w ]+?)(?::\s*(?P=bold)|(?P=bold)\s*:)")
_STARTS_IN_BOLD = re.compile(rb"(?m)^ {0,3}(?:\*\*|__)")
_CHECKLIST_ITEM = regex(rb"\s*\S{1,10}\s+\[.\] ")  # `- [x] `, after any bullet.
_COMMENT = regex(rb"<!--.*?(?P<closer>-->|\Z)", re.DOTALL)  # To its end, or that of the text.
_FRONTMATTER = regex(rb"\A(?:\xef\xbb\xbf)?---.*?\n---", re.DOTALL)  # With any BOM before it.
_LONE_CARRIAGE_RETURN = re.compile(r"\r(?!\n)")
_NOT_LINE_ENDING = regex(rb"[^\r\n]")
_FENCE_LENGTH = len("```")
_BOX_OR_ROW = regex(r"\[.\] |\|")  # `[x] ` or a table's `|`
_CONFLICT_MARKER = re.compile(rb"(?m)^(?:<{7}|>{7})")
_HIDDEN = "a code fence or comment opens here, never closes, and hides what follows"


class Document:
    """A parsed Markdown file: its lines, headings, links, list items and tables."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_FILE_BYTES:
            data = b""
        _, without_bom = split_bom(data)
        text = _for_parser(without_bom)
        self._source = text.encode()
        self._visible = bytearray(self._source)
        self._starts = [0] + [newline.end() for newline in re.finditer(b"\n", self._source)]
        self.headings: list[Heading] = []
        self.links: list[tuple[int, str]] = []  # The line and the target.
        # The line of each fence or comment that never ends, and what it hides.
        self.unclosed: list[tuple[int, str]] = []
        self._read_events(text)
        self._offset = len(data) - len(without_bom)

    @cached_property
    def lines(self) -> list[Line]:
        """Returns every line, with code blocks and comments blanked."""
        return list(self._each_line())

    def line_matching(self, pattern: re.Pattern[bytes]) -> int | None:
        """Returns the number of the first line that matches, outside code and comments."""
        found = pattern.search(self._visible)
        return self._line_at(found.start()) if found else None

    def field(self, key: str) -> Cell | None:
        """Returns the value of the first `**Key**:` that starts a line. `key` is lower-case."""
        for bold in _STARTS_IN_BOLD.finditer(self._visible):
            line = self._line(self._line_at(bold.start()))
            label = _FIELD.match(line.text)
            if label and label["key"].strip().lower() == key:
                start = line.start + len(label.group().encode())
                return Cell(line.number, start, line.text[label.end() :])
        return None

    def field_text(self, key: str) -> str:
        """Returns a field's value without its markup, or "" if there is no such field."""
        value = self.field(key)
        return plain(value.text) if value else ""

    def items(self) -> list[Item]:
        """Returns every list item, in the order of the file."""
        return read_items(self._each_line(), self.headings)

    def tables(self) -> list[Table]:
        return read_tables(self.lines)

    def entries_under(self, title: str) -> list[str]:
        """Returns the outermost items of the last section whose heading starts with `title`.

        If that section has no items, it returns its lines.
        """
        section = None
        for heading in self.headings:
            if plain(heading.text).lower().startswith(title):
                section = heading
        if section is None:
            return []
        outermost = [item for item in self.items() if item.depth == 0]
        entries = [item.text for item in outermost if section in item.headings]
        if not entries:
            entries = self._prose_under(section)
        return [plain(entry) for entry in entries if entry]

    def _prose_under(self, section: Heading) -> list[str]:
        """Returns the lines up to the next heading, without blanks, rules and underlines."""
        end = len(self.lines)
        for heading in self.headings:
            if heading.line > section.line:
                end = heading.line - 1
                break
        return [line.text for line in self.lines[section.line : end] if line.text.strip(" \t-=")]

    def _read_events(self, text: str) -> None:
        for event, span in pyromark.events_with_range(text):
            if not isinstance(event, dict):
                continue
            if "Start" in event:
                self._note_tag(event["Start"], span["start"], span["end"])
            elif "InlineHtml" in event:
                self._hide_comments(span["start"], span["end"])

    def _note_tag(self, tag: Any, start: int, end: int) -> None:
        """Notes a link or a heading, or hides a code block or the comments in HTML.

        A tag is a bare name, or a dictionary from its name to its details.
        """
        if tag == "HtmlBlock":
            self._hide_comments(start, end)
        elif not isinstance(tag, dict):
            return
        elif "Link" in tag:
            self._note_link(tag["Link"], start)
        elif "Heading" in tag:
            self._note_heading(tag["Heading"], start, end)
        elif "CodeBlock" in tag:
            self._hide_code(tag["CodeBlock"], start, end)

    def _note_link(self, link: Any, start: int) -> None:
        if link["link_type"] not in ("Autolink", "Email"):
            self.links.append((self._line_at(start), link["dest_url"]))

    def _note_heading(self, heading: Any, start: int, end: int) -> None:
        first_line = self._source[start:end].decode().splitlines()[0]
        title = " ".join(first_line.split()).strip("# ")
        level = int(heading["level"].removeprefix("H"))
        self.headings.append(Heading(self._line_at(start), level, title))

    def _hide_code(self, kind: Any, start: int, end: int) -> None:
        source = self._source[start:end]
        if kind == "Indented":
            if _CHECKLIST_ITEM.match(source):
                return  # A checklist that is merely indented is no code.
        elif not _is_closed(source):
            self.unclosed.append((self._line_at(start), source.decode()))
        self._visible[start:end] = _blank(source)

    def _hide_comments(self, start: int, end: int) -> None:
        for comment in _COMMENT.finditer(self._source, start, end):
            self._visible[comment.start() : comment.end()] = _blank(comment.group())
            if not comment["closer"]:
                self.unclosed.append((self._line_at(start), comment.group().decode()))

    def _line_at(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def _each_line(self) -> Iterator[Line]:
        """Returns the lines for one pass, since a list takes many times the file's memory."""
        return map(self._line, range(1, len(self._starts) + 1))

    def _line(self, number: int) -> Line:
        start = self._starts[number - 1]
        end = self._starts[number] - 1 if number < len(self._starts) else None
        text = self._visible[start:end].decode().removesuffix("\r")
        return Line(number, self._offset + start, text)


def without_frontmatter(data: bytes) -> bytes:
    """Returns the file with its frontmatter blanked.

    A YAML comment is then no heading, and positions still hold.
    """
    block = _FRONTMATTER.match(data)
    if block is None:
        return data
    return _blank(block.group()) + data[block.end() :]


def _for_parser(data: bytes) -> str:
    """Returns the text to parse, with lone CRs and no-break spaces after `#` replaced.

    Each replacement has as many bytes as what it replaces, so that positions hold.
    """
    text = _LONE_CARRIAGE_RETURN.sub("\n", data.decode(errors="replace"))
    return text.replace("#\u00a0", "#  ")  # A pasted heading may have a no-break space.


def _is_closed(fenced_code: bytes) -> bool:
    fence = fenced_code[:_FENCE_LENGTH]
    rest = fenced_code[_FENCE_LENGTH:]
    return rest.rstrip().endswith(fence)


def _blank(source: bytes) -> bytes:
    return _NOT_LINE_ENDING.sub(b" ", source)


def open_markdown(data: bytes) -> tuple[Document, tuple[int, str] | None]:
    """Parses a file as far as it can be read. Also returns the line and cause of any fault."""
    document = Document(data)
    return document, _fault(data, document)


def is_text(data: bytes) -> bool:
    """Tells whether a file is UTF-8 text."""
    return _encoding_fault(data) is None


def conflict_line(document: Document) -> int | None:
    """Returns the line of the first conflict marker, if there is one."""
    return document.line_matching(_CONFLICT_MARKER)


def _encoding_fault(data: bytes) -> tuple[int, str] | None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        return number, "it is not UTF-8 text"
    if b"\0" in data:
        return 1, "it is not UTF-8 text: it holds NUL bytes"
    return None


def _fault(data: bytes, document: Document) -> tuple[int, str] | None:
    if len(data) > MAX_FILE_BYTES:
        return 1, TOO_LARGE
    if fault := _encoding_fault(data):
        return fault
    if marked := conflict_line(document):
        return marked, "it holds a conflict marker"
    for number, hidden in document.unclosed:
        if _BOX_OR_ROW.search(hidden):
            return number, _HIDDEN
    return None
