"""The edit that takes one path out of a claim, however its `files:` lines are laid out."""

import re
from collections.abc import Iterator

from continuity_hooks.core.model import Edit
from continuity_hooks.formats.markdown_inline import ARROW_LINK, code_ranges, code_spans
from continuity_hooks.protocols.progress.claim_reader import KEY, path_of
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.path_lists import listed_in

Span = tuple[int, int]
_BULLET = r"\s*(?:(?:[-*+]|\d+[.)])\s+)?"  # "  - ", "1. ", or the indent of a wrapped line.
# What commas divide, from its first word on. One in "*.{js,ts}" or "(new, small)" does not count.
_BARE_VALUE = r"(?=[^,\s])(?:\([^()]*\)|\{[^{}]*\}|[^,])+"
_COMMA_AFTER = r"\s*,\s*"


def drop_path(editor: Editor, task_line: int, path: str) -> list[Edit]:
    """Removes its first mention, with one comma. Empty if the claim does not list it."""
    lines = editor.attribute_lines(editor.items[task_line], "files")
    for line in lines:
        text = editor.visible(line)
        values = list(_values_in(text))
        for start, end in values:
            if path not in _paths_in(text[start:end]):
                continue
            if len(values) == 1 and not _heads_a_list(editor, line, lines):
                return editor.remove_lines([line])
            return [editor.remove_text(line, *_with_its_comma(text, (start, end), values))]
    return []


def _values_in(text: str) -> Iterator[Span]:
    start = _after_bullet(text)
    if key := KEY.match(text, start):
        start = key.end()
    listed = ARROW_LINK.sub(lambda link: " " * len(link[0]), text[start:])
    spans = list(code_ranges(listed))
    if not spans:
        spans = [value.span() for value in re.finditer(_BARE_VALUE, listed)]
    for first, last in spans:
        yield (start + first, start + first + len(listed[first:last].rstrip()))


def _paths_in(value: str) -> list[str | None]:
    """A bare value may have a remark, which goes with it."""
    return [path_of(text) for text in code_spans(value) or listed_in(value)]


def _after_bullet(text: str) -> int:
    bullet = re.match(_BULLET, text)
    return bullet.end() if bullet else 0


def _heads_a_list(editor: Editor, line: int, lines: list[int]) -> bool:
    """Whether the paths on the lines below depend on this one's `files:`."""
    below = [other for other in lines if other > line]
    if not below or not _has_key(editor.visible(line)):
        return False
    return not _has_key(editor.visible(below[0]))


def _has_key(text: str) -> bool:
    return KEY.match(text, _after_bullet(text)) is not None


def _with_its_comma(text: str, value: Span, values: list[Span]) -> Span:
    start, end = value
    if comma := re.match(_COMMA_AFTER, text[end:]):
        return (start, end + comma.end())
    before = text[:start].rstrip()
    if value == values[0]:
        return value
    return (len(before.removesuffix(",")), end)
