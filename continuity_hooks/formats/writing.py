"""Writes into Markdown: a user's text as text, and one section at a time."""

import re
from collections.abc import Callable, Mapping, Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.formats.markdown import (
    Document,
    Heading,
    Table,
    header_of,
    plain,
    without_code,
    without_frontmatter,
)

# A flag, a tag or comment, a cell's border, and a link into the repository, which nothing would keep alive.
_ANYWHERE = re.compile(r"(?<!\\)\\*+(?:\[!\]|<(?=[!/a-zA-Z])|\||(?<=\])\((?!https?:))")
# A bullet, a heading, a quote, a rule, a fence, a box, a link definition, a slice or a field.
_AT_THE_START = re.compile(
    r"(?i)(?:\d{1,9}(?=[.)](?: |$))|(?=[-+*•](?: |$)|#+(?: |$)|>|<{7}|([-=*_])(?: ?\1){2}|```|~~~"
    r"|\[.{0,3}\](?!\()|\[[^\]]*\]:"
    r"|\[?(?:\*\*|__) ?(?:slice|status|progress|overall)\b))"
)


def inline(text: str) -> str:
    """One line that cannot open a row, a box, a claim, a field, a fence or a comment. Emphasis and code still work."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    outside_code = line if line.startswith("```") else without_code(line)
    chars = list(line)
    for match in _ANYWHERE.finditer(outside_code):
        # A backslash of the user's own would cancel ours, so it is doubled.
        backslashes = len(match[0]) - len(match[0].lstrip("\\"))
        chars[match.start()] = "\\" * (backslashes + 1) + chars[match.start()]
    line = "".join(chars)
    start = _AT_THE_START.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line


def gist(text: str) -> str:
    """Equal for a text and what `inline` makes of it, whatever its emphasis or punctuation."""
    return re.sub(r"[\W_]+", "", text).casefold() or text.replace("\\", "")


def cell(text: str) -> str:
    """In a table, a `|` splits the row even inside a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", inline(text))


def bullets(texts: list[str]) -> str:
    return "".join(f"- {text}\n" for text in texts)


class Page:
    """A Markdown file that is being edited. Callers write `\\n`; the file keeps its own line endings."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self._newline = "\r\n" if b"\r\n" in data else "\n"
        self._indexed: bytes | None = None
        self._starts: list[int] = []
        if len(data) > MAX_FILE_BYTES:
            raise CannotCheck(f"{path}: {TOO_LARGE}", "split it")
        try:
            data.decode()
        except UnicodeDecodeError:
            raise CannotCheck(f"{path} is not UTF-8 text", "save it as UTF-8") from None

    def document(self) -> Document:
        document = Document(without_frontmatter(self.data))
        for line, _ in document.unclosed:
            raise CannotCheck(
                f"{self.path}:{line}: a code fence or comment never closes, and would hide the new text"
            )
        return document

    def append(self, block: str) -> None:
        """After a blank line."""
        self.document()
        tail = self.data[-4:].replace(b"\r", b"")
        gap = (
            ""
            if not self.data or tail.endswith(b"\n\n")
            else "\n"
            if tail.endswith(b"\n")
            else "\n\n"
        )
        self.data += self._encoded(gap + block)

    def splice(self, first_line: int, end_line: int, text: str) -> None:
        """Replaces whole lines, up to but without `end_line`."""
        start, end = (self._offset(line) for line in (first_line, end_line))
        is_unterminated = start == len(self.data) and self.data and not self.data.endswith(b"\n")
        self.data = (
            self.data[:start] + self._encoded("\n" * bool(is_unterminated) + text) + self.data[end:]
        )

    def add_rows(
        self, table: Table, rows: Sequence[Mapping[str, str]], columns: Sequence[str] = ()
    ) -> None:
        """Each row gives its cells by column name; any other column stays empty."""
        end = (table.rows[-1] if table.rows else table.delimiter)[0].line + 1
        lines = (
            f"| {' | '.join(row.get(column, '') for column in columns or header_of(table))} |\n"
            for row in rows
        )
        if rows:
            self.splice(end, end, "".join(lines))

    def text(self, first_line: int, end_line: int) -> str:
        return (
            self.data[self._offset(first_line) : self._offset(end_line)]
            .decode()
            .replace("\r\n", "\n")
        )

    def section(self, title: str, nested: bool = False) -> tuple[int, int] | None:
        """The lines under a heading, without the blank ones at the end. With `nested`, its subsections too."""
        document = self.document()
        # "Done (12)" is the section Done. "Done criteria" is not.
        is_it = re.compile(rf"\W*{re.escape(title)}(?:$|\s*[^\w\s])", re.IGNORECASE).match
        found = (
            heading
            for heading in document.headings
            if heading.level > 1 and is_it(plain(heading.text))
        )
        heading = min(found, key=lambda heading: (heading.level, len(heading.text)), default=None)
        return self.body(heading, document, nested) if heading else None

    def body(self, heading: Heading, document: Document, nested: bool) -> tuple[int, int]:
        following = (
            h.line
            for h in document.headings
            if h.line > heading.line and (h.level <= heading.level or not nested)
        )
        first, end = heading.line + 1, next(following, len(document.lines) + 1)
        first += (
            not self.text(heading.line, first).lstrip("\ufeff ").startswith("#")
        )  # Its underline.
        while end > first and not self.text(end - 1, end).strip():
            end -= 1
        return first, end

    def edit_section(self, title: str, edit: Callable[[str], str], nested: bool = False) -> None:
        """A section that is missing is added at the end."""
        span = self.section(title, nested)
        if span is None:
            self.append(f"## {title}\n{edit('')}")
            return
        old = self.text(*span)
        old += "\n" * (bool(old) and not old.endswith("\n"))
        if (new := edit(old)) != old:
            self.splice(*span, new)

    def set_fields(self, fields: Mapping[str, str]) -> None:
        """A field that is missing goes below the last of these that is there, or below the title."""
        for key, value in fields.items():
            document = self.document()
            if found := document.field(key.lower()):
                kept = found.text[len(found.text.rstrip()) :] if found.text.strip() else ""
                end = found.start + len(found.text.encode())
                self.data = (
                    self.data[: found.start] + f" {inline(value)}{kept}".encode() + self.data[end:]
                )
            else:
                above = [spot.line for name in fields if (spot := document.field(name.lower()))]
                line = max(above or [heading.line for heading in document.headings[:1]] or [0]) + 1
                self.splice(line, line, "\n" * (not above) + f"**{key}**: {inline(value)}\n")

    def add_entries(self, title: str, texts: Sequence[str]) -> None:
        """As bullets at the end of a section, but for those that it has."""

        def edit(old: str) -> str:
            known = set(map(gist, old.splitlines()))
            return old + bullets(
                [inline(text) for text in dict.fromkeys(texts) if gist(text) not in known]
            )

        self.edit_section(title, edit)

    def replace_entries(self, title: str, texts: Sequence[str]) -> None:
        """The bullets of a section. Its prose stays."""

        def edit(old: str) -> str:
            listed = {number for item in Document(old.encode()).items() for number in item.numbers}
            prose = "".join(
                line for number, line in enumerate(old.splitlines(True), 1) if number not in listed
            )
            return prose + bullets([inline(text) for text in texts])

        self.edit_section(title, edit)

    def _offset(self, line: int) -> int:
        if self._indexed is not self.data:
            first = len("\ufeff".encode()) if self.data.startswith("\ufeff".encode()) else 0
            self._starts = [
                first,
                *(match.end() for match in re.finditer(rb"\r\n|\r|\n", self.data)),
            ]
            self._indexed = self.data
        return self._starts[line - 1] if line <= len(self._starts) else len(self.data)

    def _encoded(self, text: str) -> bytes:
        return text.replace("\n", self._newline).encode()
