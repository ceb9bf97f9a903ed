"""Byte edits to the items of one checklist, in the file's own bullets, indentation and line endings."""

import re

from continuity_hooks.core.model import Edit
from continuity_hooks.formats.markdown import ARROW_LINK, Document, Item, without_code
from continuity_hooks.protocols.progress.claim_reader import (
    FLAG,
    attribute_key,
    is_attribute,
    is_prose,
)

_ITEM_START = re.compile(r"(\s*)(\S+)(\s+)(\[[^\]]*\])?")


class Editor:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self._data = path, data
        self.document = Document(data)
        self.items = {item.line: item for item in self.document.items()}
        self._newline = "\r\n" if b"\r\n" in data else "\n"

    def source(self, line: int) -> str:
        start, end = self._span(line)
        return self._data[start:end].decode()

    def title_lines(self, item: Item) -> list[int]:
        """The item's first line, and those that it wraps onto."""
        lines = [item.line]
        for number, text in zip(item.numbers[1:], item.lines[1:], strict=True):
            if number != lines[-1] + 1 or is_attribute(text):
                break
            lines.append(number)
        return lines

    def attribute_lines(self, task: Item, *keys: str) -> list[int]:
        """The lines of a task's `files:`, `owner:` and `branch:`; or only of some of them. Prose among them is not."""
        lines = []
        for item in (task, *(child for child in task.children if child.mark is None)):
            key = ""
            for number, text in list(zip(item.numbers, item.lines, strict=True))[item is task :]:
                key = attribute_key(text) or (key if number - 1 in item.numbers else "")
                lines += (
                    [number]
                    if key and key in (keys or [key]) and (is_attribute(text) or not is_prose(text))
                    else []
                )
            if item is not task and item.line in lines:
                lines += [
                    number
                    for below in item.descendants()
                    if below.mark is None and not is_prose(below.text)
                    for number in below.numbers
                ]
        return sorted(lines)

    def set_mark(self, item: Item, mark: str) -> Edit:
        start = _ITEM_START.match(self._visible(item.line))
        assert start and start[4]
        return self._edit(item.line, *start.span(4), f"[{mark}]")

    def append(self, line: int, text: str) -> Edit:
        """Before any trailing spaces, comment or `→ [log](…)`."""
        visible = self._visible(line).rstrip()
        links = [
            link.start() for link in ARROW_LINK.finditer(visible) if link.end() == len(visible)
        ]
        end = len(visible[: links[0]].rstrip() if links else visible)
        return self._edit(line, end, end, text)

    def remove_flag(self, item: Item) -> list[Edit]:
        edits = []
        for line in item.numbers:
            text = self._visible(line)
            start = _ITEM_START.match(text) if line == item.line else None
            for flag in FLAG.finditer(without_code(text), start.end() if start else 0):
                if text.strip() == flag[0]:
                    edits += self.remove_lines([line])
                else:
                    edits.append(
                        self._edit(
                            line, flag.start() - text[: flag.start()].endswith(" "), flag.end(), ""
                        )
                    )
        return edits

    def remove_lines(self, lines: list[int]) -> list[Edit]:
        """A `→ [log](…)` on one of them is the slice's, and stays."""
        edits = []
        for line in lines:
            text = self._visible(line)
            if link := ARROW_LINK.search(text):
                edits.append(self._edit(line, len(text) - len(text.lstrip()), link.start(), ""))
            else:
                edits.append(Edit(self.path, self._span(line - 1)[1], self._span(line)[1], b""))
        return edits

    def remove_date(self, item: Item) -> list[Edit]:
        dates = (
            (line, re.search(r"(?: [—–-])? ✅(?: \d{4}-\d\d-\d\d)?", self._visible(line)))
            for line in item.numbers
        )
        return [self._edit(line, *date.span(), "") for line, date in dates if date]

    def child_indent(self, task: Item) -> str:
        start = self._start_of_a_child(task)
        return (
            start[1]
            if task.children
            else start[1] + ("\t" if "\t" in start[1] else " " * (len(start[2]) + 1))
        )

    def add_children(self, task: Item, after: int, texts: list[str]) -> Edit:
        bullet = self._start_of_a_child(task)[2]
        prefix = self.child_indent(task) + (bullet if bullet in ("*", "+") else "-")
        return self.insert_after(after, "".join(f"{prefix} {text}\n" for text in texts))

    def insert_after(self, line: int, lines: str) -> Edit:
        end = self._span(line)[1]
        return Edit(
            self.path,
            end,
            end,
            ("\n" + lines.removesuffix("\n")).replace("\n", self._newline).encode(),
        )

    def _start_of_a_child(self, task: Item) -> re.Match[str]:
        """Or of the task itself, if it has none."""
        start = _ITEM_START.match(
            self._visible(task.children[0].line if task.children else task.line)
        )
        assert start
        return start

    def _visible(self, line: int) -> str:
        return self.document.lines[line - 1].text

    def _span(self, line: int) -> tuple[int, int]:
        start = self.document.lines[line - 1].start
        return start, start + len(self._visible(line).encode())

    def _edit(self, line: int, start: int, end: int, text: str) -> Edit:
        origin, visible = self._span(line)[0], self._visible(line)
        first, last = (origin + len(visible[:at].encode()) for at in (start, end))
        return Edit(self.path, first, last, text.encode())
