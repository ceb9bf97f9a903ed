"""Byte edits to one checklist's items, in the file's own bullets, indentation and line endings."""

import re

from continuity_hooks.core.model import Edit
from continuity_hooks.formats.markdown import ARROW_LINK, Item, without_code
from continuity_hooks.formats.text import newline_of
from continuity_hooks.protocols.progress.claim_reader import (
    FLAG,
    attribute_key,
    is_attribute,
    is_prose,
)
from continuity_hooks.protocols.progress.fields import open_checklist

# "  - [x]", or "  1. " with no box.
_ITEM_START = re.compile(r"(?P<indent>\s*)(?P<bullet>\S+)\s+(?P<box>\[[^\]]*\])?")
_DATE = re.compile(r"(?: [—–-])? ✅(?: \d{4}-\d\d-\d\d)?")  # " — ✅ 2025-01-31"
# "  - [x] " or "  2. [ ] "
_OPENING = re.compile(r"(?P<indent>[ \t]*)(?P<bullet>\S+)[ \t]+(?:\[[^\]]*\][ \t]*)?")
# What follows a title and is no part of it: a claim's flag, a date, a link or a comment.
_AFTER_TITLE = re.compile(r"\s*(?:(?<!\\)\[!\](?!\()|(?:[—–-] )?✅|→\s*\[|<!--)|\s*\Z")
_TAB_WIDTH = 4


def _attribute_lines_of(item: Item, keys: tuple[str, ...], skip: int = 0) -> list[int]:
    """Returns the numbers of an item's own lines, after the first `skip`, that are attributes.

    A value may wrap onto the next line, but not over a gap.
    """
    lines = []
    key = ""
    for number, text in zip(item.numbers[skip:], item.lines[skip:], strict=True):
        if is_attribute(text):
            key = attribute_key(text)
        elif number - 1 not in item.numbers:
            key = ""
        elif is_prose(text):
            continue
        if key and (not keys or key in keys):
            lines.append(number)
    return lines


def _nested_value_lines(attribute: Item) -> list[int]:
    lines: list[int] = []
    for below in attribute.descendants():
        if below.mark is None and not is_prose(below.text):
            lines += below.numbers
    return lines


class Editor:
    """A parsed checklist file, whose methods return edits. It writes nothing itself."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._data = data
        self.document, _, items = open_checklist(data)
        self.items = {item.line: item for item in items}
        self._newline = newline_of(data).decode()

    def source(self, line: int) -> str:
        """Returns a line's text from the file's own bytes, without its line ending."""
        return self._data[self._start(line) : self._end(line)].decode()

    def title_lines(self, item: Item) -> list[int]:
        """Returns the numbers of the item's first line and of those that it wraps onto."""
        lines = [item.line]
        for number, text in zip(item.numbers[1:], item.lines[1:], strict=True):
            if number != lines[-1] + 1 or is_attribute(text):
                break
            lines.append(number)
        return lines

    def attribute_lines(self, task: Item, *keys: str) -> list[int]:
        """Returns the numbers of a task's `files:`, `owner:` and `branch:` lines.

        With `keys`, only those attributes count. Lines of prose among them are left out.
        """
        lines = _attribute_lines_of(task, keys, skip=1)
        for child in task.children:
            if child.mark is not None:
                continue
            own = _attribute_lines_of(child, keys)
            lines += own
            if child.line in own:
                lines += _nested_value_lines(child)
        return sorted(lines)

    def set_mark(self, item: Item, mark: str) -> Edit:
        start = self._start_of(item)
        assert start["box"]
        return self._edit(item.line, *start.span("box"), f"[{mark}]")

    def append(self, line: int, text: str) -> Edit:
        """Returns the edit that adds text at the end of a line.

        The text goes before any trailing spaces, comment or `→ [log](…)`.
        """
        visible = self.visible(line).rstrip()
        end = len(visible)
        for link in ARROW_LINK.finditer(visible):
            if link.end() == len(visible):
                end = len(visible[: link.start()].rstrip())
        return self._edit(line, end, end, text)

    def remove_flag(self, item: Item) -> list[Edit]:
        """Returns the edits that remove an item's `[!]` flag, but not a `[!]` box."""
        edits = []
        for line in item.numbers:
            text = self.visible(line)
            # The item's box may be `[!]` too, which means blocked.
            box = _ITEM_START.match(text) if line == item.line else None
            after_box = box.end() if box else 0
            for flag in FLAG.finditer(without_code(text), after_box):
                if text.strip() == flag[0]:
                    edits += self.remove_lines([line])
                    continue
                before = text[: flag.start()].removesuffix(" ")
                edits.append(self._edit(line, len(before), flag.end(), ""))
        return edits

    def remove_lines(self, lines: list[int]) -> list[Edit]:
        """Returns the edits that remove these lines.

        A `→ [log](…)` on one of them belongs to the slice, and stays.
        """
        edits = []
        for line in lines:
            text = self.visible(line)
            if link := ARROW_LINK.search(text):
                indent = len(text) - len(text.lstrip())
                edits.append(self._edit(line, indent, link.start(), ""))
            else:
                edits.append(Edit(self.path, self._end(line - 1), self._end(line), b""))
        return edits

    def remove_text(self, line: int, start: int, end: int) -> Edit:
        return self._edit(line, start, end, "")

    def remove_date(self, item: Item) -> list[Edit]:
        """Returns the edits that remove the `✅ DATE` from an item."""
        edits = []
        for line in item.numbers:
            if date := _DATE.search(self.visible(line)):
                edits.append(self._edit(line, *date.span(), ""))
        return edits

    def child_indent(self, task: Item) -> str:
        """Returns the indentation that a new child of the task should have."""
        if task.children:
            return self._start_of(task.children[0])["indent"]
        start = self._start_of(task)
        if "\t" in start["indent"]:
            return start["indent"] + "\t"
        return start["indent"] + " " * (len(start["bullet"]) + 1)

    def add_children(self, task: Item, after: int, texts: list[str]) -> Edit:
        """Returns the edit that adds a bullet under a task for each text, after a line."""
        example = task.children[0] if task.children else task
        bullet = self._start_of(example)["bullet"]
        if bullet not in ("*", "+"):
            bullet = "-"
        prefix = self.child_indent(task) + bullet
        return self.insert_after(after, "".join(f"{prefix} {text}\n" for text in texts))

    def insert_after(self, line: int, lines: str) -> Edit:
        """Returns the edit that inserts lines after a line, in the file's line endings."""
        end = self._end(line)
        text = "\n" + lines.removesuffix("\n")
        return Edit(self.path, end, end, text.replace("\n", self._newline).encode())

    def replace_lines(self, first: int, last: int, lines: str) -> Edit:
        """Returns the edit that replaces a run of lines. The last line's ending stays."""
        text = lines.replace("\n", self._newline)
        return Edit(self.path, self._start(first), self._end(last), text.encode())

    def _start_of(self, item: Item) -> re.Match[str]:
        start = _ITEM_START.match(self.visible(item.line))
        assert start
        return start

    def visible(self, line: int) -> str:
        """Returns a line's text as the parser sees it, with code blocks and comments blank."""
        return self.document.lines[line - 1].text

    def _start(self, line: int) -> int:
        return self.document.lines[line - 1].start

    def _end(self, line: int) -> int:
        return self._start(line) + len(self.visible(line).encode())

    def _edit(self, line: int, start: int, end: int, text: str) -> Edit:
        """Returns the edit that replaces a part of a line.

        `start` and `end` count characters of the line, where an `Edit` counts bytes.
        """
        visible = self.visible(line)
        first = self._start(line) + len(visible[:start].encode())
        last = self._start(line) + len(visible[:end].encode())
        return Edit(self.path, first, last, text.encode())


def lines_of(editor: Editor, task: Item) -> list[str]:
    """Returns the lines of a task and of all under it, as written, without line endings."""
    return [editor.source(line) for line in range(task.line, _last_line(editor, task) + 1)]


def remove(editor: Editor, task: Item) -> Edit:
    """Returns the edit that removes a task and all under it."""
    last = _last_line(editor, task)
    if task.line == 1:
        return editor.replace_lines(1, last, "")
    return editor.replace_lines(task.line - 1, last, editor.source(task.line - 1))


def reword(editor: Editor, task: Item, title: str) -> Edit:
    """Returns the edit that replaces a task's title. Its flag, date, link or comment stays."""
    last = editor.title_lines(task)[-1]
    text = "\n".join(editor.source(line) for line in range(task.line, last + 1))
    opening = _opening(text)
    rest = _AFTER_TITLE.search(without_code(text), opening.end())
    assert rest
    return editor.replace_lines(task.line, last, opening[0] + title + text[rest.start() :])


def insert_before(editor: Editor, sibling: Item, lines: list[str]) -> tuple[Edit, int]:
    """Returns the edit that inserts a task before a sibling, and the task's new line number."""
    own = editor.source(sibling.line)
    block = "\n".join([*_styled_like(own, lines), own])
    return editor.replace_lines(sibling.line, sibling.line, block), sibling.line


def insert_after(editor: Editor, sibling: Item, lines: list[str]) -> tuple[Edit, int]:
    """Returns the edit that inserts a task after a sibling, and the task's new line number."""
    last = _last_line(editor, sibling)
    block = "\n".join(_styled_like(editor.source(sibling.line), lines))
    return editor.insert_after(last, block), last + 1


def insert_under(editor: Editor, parent: Item, lines: list[str]) -> tuple[Edit, int]:
    """Returns the edit that gives a slice its first task, and that task's line number."""
    title = [line for line in editor.title_lines(parent) if not _is_link(editor.source(line))]
    bullet = _opening(editor.source(parent.line))["bullet"]
    if bullet not in ("*", "+"):
        bullet = "-"
    block = "\n".join(_styled_like(f"{editor.child_indent(parent)}{bullet} ", lines))
    return editor.insert_after(title[-1], block), title[-1] + 1


def _styled_like(example: str, lines: list[str]) -> list[str]:
    """Returns a task's lines with the example's indentation and bullet.

    The lines below the first keep their depth under it.
    """
    first, *below = lines
    old = _opening(first)
    new = _opening(example)
    new_start = new["indent"] + new["bullet"]
    styled = [new_start + first[old.end("bullet") :]]
    shift = _width(new_start) - _width(old["indent"] + old["bullet"])
    for line in below:
        if shift and line.strip():
            line = " " * max(_indent_of(line) + shift, 0) + line.lstrip(" \t")
        styled.append(line)
    return styled


def _last_line(editor: Editor, task: Item) -> int:
    """Returns the number of a task's last line, counting comments and code under it.

    The slice's `→ [log](…)`, which may follow the task, is not counted.
    """
    indent = _indent_of(editor.source(task.line))
    last = task.line
    parsed_end = task.last_line
    for line in range(task.line + 1, len(editor.document.lines) + 1):
        text = editor.source(line)
        if not text.strip():
            continue
        is_deeper = _indent_of(text) > indent
        if line > parsed_end and not is_deeper:
            break
        is_the_slices = _is_link(text) and (not is_deeper or "slices/" in text)
        if not is_the_slices:
            last = line
    return last


def _is_link(text: str) -> bool:
    return text.lstrip().startswith("→")


def _opening(text: str) -> re.Match[str]:
    opening = _OPENING.match(text)
    assert opening
    return opening


def _indent_of(line: str) -> int:
    return _width(line[: len(line) - len(line.lstrip(" \t"))])


def _width(text: str) -> int:
    return len(text.expandtabs(_TAB_WIDTH))
