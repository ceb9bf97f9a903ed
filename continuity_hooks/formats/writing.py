"""Writes into Markdown: a user's text as text, and one section at a time."""

import re
from collections.abc import Callable

from continuity_hooks.errors import CannotCheck
from continuity_hooks.formats.markdown import Document, Heading, plain, without_code, without_frontmatter

_STRUCTURE = re.compile(r"\[!\]|<(?=[!/a-zA-Z])|\||^(?:[-+*#>\[~_=]|```)|(?<=\])\(")


def inline(text: str) -> str:
    """One line that cannot open a row, a box, a claim, a field, a link, a fence or a comment."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    outside_code = line[:3] + without_code(line)[3:]
    for match in reversed(list(_STRUCTURE.finditer(outside_code))):
        line = f"{line[: match.start()]}\\{line[match.start() :]}"
    return line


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
        try:
            data.decode()
        except UnicodeDecodeError:
            raise CannotCheck(f"{path} is not UTF-8 text", "save it as UTF-8") from None

    def document(self) -> Document:
        document = Document(without_frontmatter(self.data))
        for line, _ in document.unclosed:
            raise CannotCheck(f"{self.path}:{line}: a code fence or comment never closes, and would hide the new text")
        return document

    def append(self, block: str) -> None:
        """After a blank line."""
        self.document()
        tail = self.data[-4:].replace(b"\r", b"")
        gap = "" if not self.data or tail.endswith(b"\n\n") else "\n" if tail.endswith(b"\n") else "\n\n"
        self.data += self._encoded(gap + block)

    def splice(self, first_line: int, end_line: int, text: str) -> None:
        """Replaces whole lines, up to but without `end_line`."""
        start, end = (self._offset(line) for line in (first_line, end_line))
        is_unterminated = start == len(self.data) and self.data and not self.data.endswith(b"\n")
        self.data = self.data[:start] + self._encoded("\n" * bool(is_unterminated) + text) + self.data[end:]

    def text(self, first_line: int, end_line: int) -> str:
        return self.data[self._offset(first_line) : self._offset(end_line)].decode().replace("\r\n", "\n")

    def section(self, title: str) -> tuple[int, int] | None:
        """The lines under the first heading that starts with a title, without the blank ones at the end."""
        document = self.document()
        found = (h for h in document.headings if re.match(rf"\W*{re.escape(title)}", plain(h.text), re.IGNORECASE))
        heading = next((heading for heading in found if heading.level > 1), None)
        return self.body(heading, document) if heading else None

    def body(self, heading: Heading, document: Document) -> tuple[int, int]:
        following = (h.line for h in document.headings if h.line > heading.line and h.level <= heading.level)
        first, end = heading.line + 1, next(following, len(document.lines) + 1)
        first += not self.text(heading.line, first).lstrip("\ufeff ").startswith("#")  # Its underline.
        while end > first and not self.text(end - 1, end).strip():
            end -= 1
        return first, end

    def edit_section(self, title: str, edit: Callable[[str], str]) -> None:
        """A section that is missing is added at the end."""
        span = self.section(title)
        if span is None:
            self.append(f"## {title}\n{edit('')}")
            return
        old = self.text(*span)
        old += "\n" * (bool(old) and not old.endswith("\n"))
        if (new := edit(old)) != old:
            self.splice(*span, new)

    def _offset(self, line: int) -> int:
        if self._indexed is not self.data:
            first = len("\ufeff".encode()) if self.data.startswith("\ufeff".encode()) else 0
            self._starts = [first, *(match.end() for match in re.finditer(rb"\r\n|\r|\n", self.data))]
            self._indexed = self.data
        return self._starts[line - 1] if line <= len(self._starts) else len(self.data)

    def _encoded(self, text: str) -> bytes:
        return text.replace("\n", self._newline).encode()
