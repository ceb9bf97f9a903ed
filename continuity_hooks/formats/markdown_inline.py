"""Markdown within a line: code spans, links, and the text that a reader sees."""

import re
from collections.abc import Iterator
from functools import lru_cache

from continuity_hooks.base.lazy import regex

ARROW_LINK = regex(r"(?:→|->)\s*\[[^\[\]]*+\]\([^)→>]*+\)")  # → [details](task.md)
_LINK = re.compile(r"\[(?P<label>[^\[\]]*)\]\([^()]*\)")  # [label](target)
_MARKUP = re.compile(r"\\(?P<escaped>[^\w\s]|_)|\*\*|`")  # An escape, bold or a backtick.
_BACKTICKS = re.compile("`+")


@lru_cache(maxsize=2048)  # From one version of a file to the next, nearly every line is the same.
def plain(text: str) -> str:
    """Returns inline Markdown as a reader sees it, without links, bold, backticks or escapes."""
    text = without_arrow_links(text)
    text = _LINK.sub(lambda link: link["label"], text)
    text = _MARKUP.sub(lambda markup: markup["escaped"] or "", text)
    return " ".join(text.split())


def without_arrow_links(text: str) -> str:
    """Returns the text without any link of the form `→ [details](task.md)`."""
    return ARROW_LINK.sub("", text) if "](" in text else text


def code_spans(text: str) -> list[str]:
    """Returns the content of each code span in a text."""
    return [text[start:end].strip("`").strip() for start, end in code_ranges(text)]


def without_code(text: str) -> str:
    """Returns the text with its code spans blanked, so that positions still hold."""
    pieces = []
    copied_to = 0
    for start, end in code_ranges(text):
        pieces.append(text[copied_to:start])
        pieces.append(" " * (end - start))
        copied_to = end
    pieces.append(text[copied_to:])
    return "".join(pieces)


def code_ranges(text: str) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each code span, from some backticks to as many again."""
    if "`" not in text:
        return
    runs = [run.span() for run in _BACKTICKS.finditer(text)]
    # One pass from the right finds every closer. A search from each run would take quadratic time.
    span_ends: dict[int, int | None] = {}
    next_end_by_length: dict[int, int] = {}
    for start, end in reversed(runs):
        span_ends[start] = next_end_by_length.get(end - start)
        next_end_by_length[end - start] = end
    reached = 0
    for start, _ in runs:
        span_end = span_ends[start]
        if span_end is None or start < reached:
            continue
        is_escaped = text.endswith("\\", 0, start)
        if not is_escaped:
            yield start, span_end
            reached = span_end
