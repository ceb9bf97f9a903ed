"""Writes into a Markdown file, one section, field or row at a time. A user's text stays text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.formats.markdown import (
    Cell,
    Document,
    Heading,
    Table,
    header_of,
    plain,
    without_frontmatter,
)
from continuity_hooks.formats.markdown_inline import without_code
from continuity_hooks.formats.text import newline_of, split_bom, with_lf

_ANYWHERE = re.compile(
    r"""
    (?<!\\) (?P<backslashes>\\*+)
    (?: \[!\]                    # A claim's flag.
      | <(?=[!/a-zA-Z])          # A tag or a comment.
      | \|                       # A cell's border.
      | (?<=\]) \( (?!https?:)   # A link into the repository, which nothing would keep alive.
    )
    """,
    re.VERBOSE,
)
# It ends where the backslash must go: after a list's number, or else before everything.
_AT_THE_START = re.compile(
    r"""
    \d{1,9} (?= [.)] (?:[ ]|$) )       # A numbered item.
    | (?= [-+*•] (?:[ ]|$)             # A bullet.
        | \#+ (?:[ ]|$)                # A heading.
        | >                            # A quote.
        | <{7}                         # A conflict marker.
        | ([-=*_]) (?:[ ]?\1){2}       # A rule.
        | ``` | ~~~                    # A fence.
        | \[ .{0,3} \] (?!\()          # A box.
        | \[ [^\]]* \]:                # A link definition.
        | \[? (?:\*\*|__) [ ]? (?:slice|status|progress|overall) \b   # A slice or a field.
      )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BORDER = re.compile(r"(?<!\\)\|")  # A `|` that is not escaped.
_PUNCTUATION = re.compile(r"[\W_]+")  # All but letters and digits.
__all__ = ["Page", "bullets", "cell", "gist", "inline"]
_LINE_ENDING = re.compile(rb"\r\n|\r|\n")


def inline(text: str) -> str:
    """Returns a user's text as one line that is safe to write into Markdown.

    It cannot open a row, a box, a claim, a field, a fence or a comment. Emphasis and code still
    work.
    """
    line = _escaped_within(_on_one_line(text))
    start = _AT_THE_START.match(line)
    if start is None:
        return line
    return line[: start.end()] + "\\" + line[start.end() :]


def _on_one_line(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())


def _escaped_within(line: str) -> str:
    # Backticks that would open a fence get escaped, and then shield nothing.
    outside_code = line if line.startswith("```") else without_code(line)
    chars = list(line)
    for match in _ANYWHERE.finditer(outside_code):
        # A backslash of the user's own would cancel ours, so it is doubled.
        escape = match["backslashes"] + "\\"
        chars[match.start()] = escape + chars[match.start()]
    return "".join(chars)


def cell(text: str) -> str:
    """Returns a user's text as a safe table cell, with `|` escaped even inside a code span."""
    return _BORDER.sub(r"\\|", inline(text))


def gist(text: str) -> str:
    """Returns a text's letters and digits in lower case, as a key to compare texts by.

    It is the same for a text and for what `inline` makes of it.
    """
    letters = _PUNCTUATION.sub("", text).casefold()
    return letters or text.replace("\\", "")


def bullets(texts: list[str]) -> str:
    return "".join(f"- {text}\n" for text in texts)


class Page:
    """A Markdown file that is being edited. Callers write LF; the file keeps its line endings."""

    def __init__(self, path: str, data: bytes) -> None:
        if len(data) > MAX_FILE_BYTES:
            raise CannotCheck(f"{path}: {TOO_LARGE}", "split it")
        try:
            data.decode()
        except UnicodeDecodeError:
            raise CannotCheck(f"{path} is not UTF-8 text", "save it as UTF-8") from None
        self.path = path
        self.data = data
        self._newline = newline_of(data).decode()
        self._starts: list[int] = []  # Of the lines in `_indexed`.
        self._indexed: bytes | None = None

    def document(self) -> Document:
        """Parses the page as it is now. Raises CannotCheck if a fence or comment is open."""
        document = Document(without_frontmatter(self.data))
        if document.unclosed:
            line, _hidden = document.unclosed[0]
            cause = "a code fence or comment never closes, and would hide the new text"
            raise CannotCheck(f"{self.path}:{line}: {cause}")
        return document

    def append(self, block: str) -> None:
        """Adds a block at the end of the page, after a blank line."""
        self.document()  # Refuses a file whose end is hidden.
        tail = self.data[-len(b"\r\n\r\n") :].replace(b"\r", b"")
        if not self.data or tail.endswith(b"\n\n"):
            gap = ""
        elif tail.endswith(b"\n"):
            gap = "\n"
        else:
            gap = "\n\n"
        self.data += self._encoded(gap + block)

    def splice(self, first_line: int, end_line: int, text: str) -> None:
        """Replaces whole lines, up to but without `end_line`."""
        self.splice_all([(first_line, end_line, text)])

    def splice_all(self, splices: Iterable[tuple[int, int, str]]) -> None:
        """Makes several splices, each by the line numbers from before any of them."""
        pieces = []
        copied = 0
        for first_line, end_line, text in sorted(splices):
            start = self._offset(first_line)
            if start == len(self.data) and self.data and not self.data.endswith(b"\n"):
                text = "\n" + text  # The last line had no ending.
            pieces += [self.data[copied:start], self._encoded(text)]
            copied = max(copied, self._offset(end_line))
        self.data = b"".join([*pieces, self.data[copied:]])

    def add_rows(
        self, table: Table, rows: Sequence[Mapping[str, str]], columns: Sequence[str] = ()
    ) -> None:
        """Adds rows at the end of a table.

        Each row gives its cells by column name, and any other column stays empty.
        """
        if not rows:
            return
        columns = columns or header_of(table)
        lines = []
        for row in rows:
            cells = " | ".join(row.get(column, "") for column in columns)
            lines.append(f"| {cells} |\n")
        last_row = table.rows[-1] if table.rows else table.delimiter
        below = last_row[0].line + 1
        self.splice(below, below, "".join(lines))

    def text(self, first_line: int, end_line: int) -> str:
        """Returns the lines up to but without `end_line`, with LF line endings."""
        source = self.data[self._offset(first_line) : self._offset(end_line)]
        return with_lf(source.decode())

    def section(self, title: str, nested: bool = False) -> tuple[int, int] | None:
        """Returns the `body` of the section with this title, or None if there is none.

        Of several, it takes the outermost, and then the one with the shortest heading.
        """
        document = self.document()
        # "Done (12)" is the section Done. "Done criteria" is not.
        titled = re.compile(rf"\W*{re.escape(title)}(?:$|\s*[^\w\s])", re.IGNORECASE)
        sections = [heading for heading in document.headings if heading.level > 1]
        found = [heading for heading in sections if titled.match(plain(heading.text))]
        if not found:
            return None
        best = min(found, key=lambda heading: (heading.level, len(heading.text)))
        return self.body(best, document, nested)

    def body(self, heading: Heading, document: Document, nested: bool) -> tuple[int, int]:
        """Returns the first line under a heading, and the one after its last with text.

        With `nested`, the heading's subsections belong to it.
        """
        first = heading.line + 1
        is_underlined = not self.text(heading.line, first).lstrip("\ufeff ").startswith("#")
        if is_underlined:
            first += 1
        end = _end_of_section(heading, document, nested)
        while end > first and not self.text(end - 1, end).strip():
            end -= 1
        return first, end

    def edit_section(self, title: str, edit: Callable[[str], str], nested: bool = False) -> None:
        """Replaces a section's body with `edit(body)`. A missing section is added last."""
        span = self.section(title, nested)
        if span is None:
            self.append(f"## {title}\n{edit('')}")
            return
        old = self.text(*span)
        if old and not old.endswith("\n"):
            old += "\n"
        new = edit(old)
        if new != old:
            self.splice(*span, new)

    def set_fields(self, fields: Mapping[str, str]) -> None:
        """Sets the value of each `**Key**:` field.

        A field that is missing goes below the last of these that is there, or below the title.
        """
        for key, value in fields.items():
            document = self.document()
            if field := document.field(key.lower()):
                self._replace_field(field, value)
            else:
                self._add_field(document, f"**{key}**: {inline(value)}\n", below=fields)

    def _replace_field(self, field: Cell, value: str) -> None:
        source = f" {inline(value)}"
        old_value = field.text.rstrip()
        if old_value:
            source += field.text.removeprefix(old_value)  # Trailing spaces may be a line break.
        end = field.start + len(field.text.encode())
        self.data = self.data[: field.start] + source.encode() + self.data[end:]

    def _add_field(self, document: Document, source: str, below: Iterable[str]) -> None:
        fields = [document.field(key.lower()) for key in below]
        lines = [field.line for field in fields if field]
        if lines:
            above = max(lines)
        else:
            above = document.headings[0].line if document.headings else 0
            source = "\n" + source
        self.splice(above + 1, above + 1, source)

    def add_entries(self, title: str, texts: Sequence[str]) -> None:
        """Adds a bullet at the end of a section for each text that it does not have."""

        def edit(old: str) -> str:
            known = {gist(line) for line in old.splitlines()}
            new = [text for text in dict.fromkeys(texts) if gist(text) not in known]
            return old + bullets([inline(text) for text in new])

        self.edit_section(title, edit)

    def replace_entries(self, title: str, texts: Sequence[str]) -> None:
        """Replaces the bullets of a section. Its prose stays."""

        def edit(old: str) -> str:
            return _without_items(old) + bullets([inline(text) for text in texts])

        self.edit_section(title, edit)

    def _offset(self, line: int) -> int:
        if self._indexed is not self.data:
            self._starts = _line_starts(self.data)
            self._indexed = self.data
        if line > len(self._starts):
            return len(self.data)
        return self._starts[line - 1]

    def _encoded(self, text: str) -> bytes:
        return text.replace("\n", self._newline).encode()


def _line_starts(data: bytes) -> list[int]:
    mark, _ = split_bom(data)
    return [len(mark)] + [ending.end() for ending in _LINE_ENDING.finditer(data)]


def _end_of_section(heading: Heading, document: Document, nested: bool) -> int:
    for other in document.headings:
        if other.line <= heading.line:
            continue
        if not nested or other.level <= heading.level:
            return other.line
    return len(document.lines) + 1


def _without_items(text: str) -> str:
    listed: set[int] = set()
    for item in Document(text.encode()).items():
        listed.update(item.numbers)
    lines = text.splitlines(keepends=True)
    return "".join(line for number, line in enumerate(lines, 1) if number not in listed)
