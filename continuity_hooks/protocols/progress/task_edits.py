"""Byte edits that add, reword and take out a task, with all that is written under it."""

import re

from continuity_hooks.core.model import Edit
from continuity_hooks.formats.markdown import Item, without_code
from continuity_hooks.protocols.progress.editor import Editor

# "  - [x] " or "  2. [ ] "
_OPENING = re.compile(r"(?P<indent>[ \t]*)(?P<bullet>\S+)[ \t]+(?:\[[^\]]*\][ \t]*)?")
# What follows a title and is no part of it: a claim's flag, a date, a link or a comment.
_AFTER_TITLE = re.compile(r"\s*(?:(?<!\\)\[!\](?!\()|(?:[—–-] )?✅|→\s*\[|<!--)|\s*\Z")
_TAB_WIDTH = 4


def lines_of(editor: Editor, task: Item) -> list[str]:
    """As they are written, without their line endings."""
    return [editor.source(line) for line in range(task.line, _last_line(editor, task) + 1)]


def remove(editor: Editor, task: Item) -> Edit:
    last = _last_line(editor, task)
    if task.line == 1:
        return editor.replace_lines(1, last, "")
    return editor.replace_lines(task.line - 1, last, editor.source(task.line - 1))


def reword(editor: Editor, task: Item, title: str) -> Edit:
    last = editor.title_lines(task)[-1]
    text = "\n".join(editor.source(line) for line in range(task.line, last + 1))
    opening = _opening(text)
    rest = _AFTER_TITLE.search(without_code(text), opening.end())
    assert rest
    return editor.replace_lines(task.line, last, opening[0] + title + text[rest.start() :])


def insert_before(editor: Editor, sibling: Item, lines: list[str]) -> tuple[Edit, int]:
    """Each of these returns the line that the task then has, too."""
    own = editor.source(sibling.line)
    block = "\n".join([*_styled_like(own, lines), own])
    return editor.replace_lines(sibling.line, sibling.line, block), sibling.line


def insert_after(editor: Editor, sibling: Item, lines: list[str]) -> tuple[Edit, int]:
    last = _last_line(editor, sibling)
    block = "\n".join(_styled_like(editor.source(sibling.line), lines))
    return editor.insert_after(last, block), last + 1


def insert_under(editor: Editor, parent: Item, lines: list[str]) -> tuple[Edit, int]:
    """For a slice that has no task yet."""
    title = [line for line in editor.title_lines(parent) if not _is_link(editor.source(line))]
    bullet = _opening(editor.source(parent.line))["bullet"]
    if bullet not in ("*", "+"):
        bullet = "-"
    block = "\n".join(_styled_like(f"{editor.child_indent(parent)}{bullet} ", lines))
    return editor.insert_after(title[-1], block), title[-1] + 1


def _styled_like(example: str, lines: list[str]) -> list[str]:
    """With the example's indentation and bullet. The lines below keep their depth under it."""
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
    """With comments and code under it, and without the slice's `→ [log](…)` that may follow it."""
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
