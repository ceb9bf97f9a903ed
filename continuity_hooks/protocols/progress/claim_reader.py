"""Reads the `[!]` flag of a task, and the `files:`, `owner:` and `branch:` lines under it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from continuity_hooks.base import patterns
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import split_at_commas
from continuity_hooks.core.tasks import DOING, Claim, Task
from continuity_hooks.formats.markdown import Item, code_spans, without_arrow_links, without_code

# The " (new)" of "a.ts (new), b.ts", but not the brackets of "Report (final).md".
_BRACKETED_REMARK = re.compile(r"(?m)(?<=\S) +(?:\([^()]*\)|\[[^\[\]]*\])(?=\s*(?:,|$)| \W{1,3} )")
# The "src/a.ts" and the "the handler" of "src/a.ts - the handler", or of "src/a.ts: the handler".
_WITH_REMARK = re.compile(r"(?P<path>\S+?)(?::| (?:[-–—#←→]|--|//|->|<-)) (?P<remark>.*)")
# A word that needs no further word to be a path: "a.ts", "src/", "src/**" or "*.{js,ts}".
_WHOLE_PATH = re.compile(r".*(?:\.[A-Za-z]\w*|[/*}])[;,]?")
# "[!]", unless it is escaped or is the text of a link.
FLAG = re.compile(r"(?<!\\)\[!\](?!\()")
# "files:", "**Owner**:" or "`branch:`"
KEY = re.compile(
    r"[*_`]{0,2}(files?|owner|branch)(?:[*_`]{0,2}\s*:|:)(?:(?:\*\*|__|`)(?=\s|$))?\s*",
    re.IGNORECASE,
)
_NAMES = ("owner", "branch")
# "`BE`", which may be bold.
_TAG = re.compile(r"[*_]{0,2}`([^`]+)`")
_ESCAPE = r"\\(?=[*_\[\]()#])"  # The backslash in "\_".


def listed_in(text: str) -> list[str]:
    """Splits a list at its commas and line ends, and drops what is clearly a remark."""
    text = _BRACKETED_REMARK.sub("", text)
    parts = split_at_commas(text.replace(",\n", ",").replace("\n", ","))
    return [_without_remark(" ".join(part.split())) for part in parts]


def starts_with_path(text: str) -> bool:
    """Tells whether the first word of a text looks like a path or a pattern."""
    first, _, _rest = text.strip().partition(" ")
    return "/" in first or bool(_WHOLE_PATH.fullmatch(first.removesuffix(":")))


def is_unclear(value: str) -> bool:
    """Tells whether a value may be a path among other words.

    `docs/Annual report.md` is clearly one path.
    """
    *earlier, last = value.split()
    if not earlier or any("{" in word and "}" not in word for word in earlier):
        return False
    if any(_WHOLE_PATH.fullmatch(word) or word.endswith(":") for word in earlier):
        return True
    return bool(_WITH_REMARK.fullmatch(value)) and not _WHOLE_PATH.fullmatch(last)


def _without_remark(part: str) -> str:
    found = _WITH_REMARK.fullmatch(part)
    if not found:
        return part
    if _WHOLE_PATH.fullmatch(found["path"]):
        return found["path"]
    # "docs/2025 - report.md" is the name of one file.
    is_folder = "/" in found["path"] and not _WHOLE_PATH.fullmatch(found["remark"])
    return found["path"] if is_folder else part


class Attribute(NamedTuple):
    """A `files:`, `owner:` or `branch:` line under a task, with its values."""

    key: str
    line: int
    values: tuple[str, ...]
    is_in_code: bool


def flag_position(item: Item) -> int | None:
    """Returns where the `[!]` is in an item's text, or None. One in code does not count."""
    if "[!]" not in " ".join(item.lines):
        return None
    flag = FLAG.search(without_code(item.text))
    return flag.start() if flag else None


def is_attribute(text: str) -> bool:
    """Tells whether a line is the `files:`, `owner:` or `branch:` line of a claim."""
    return bool(attribute_key(text))


def attribute_key(text: str) -> str:
    """Returns the key that a line starts with: `files`, `owner` or `branch`.

    Returns "" for any other line, and for prose such as "Owner: ask our lawyer".
    """
    match = KEY.match(text)
    if not match:
        return ""
    key = match[1].lower()
    if key not in _NAMES:
        return "files"
    name, _, _remark = text[match.end() :].partition("(")
    return "" if is_prose(name) else key


def is_prose(text: str) -> bool:
    """Tells whether a text reads as a sentence, and not as a list of paths or names."""
    if code_spans(text):
        return False
    text = without_arrow_links(text)
    parts = listed_in(text) if starts_with_path(text) else text.split(",")
    return any(len(part.split()) > 2 for part in parts)


def tag_of(item: Item) -> str:
    """Returns the tag, such as `BE`, that starts an item's text, or "" if it has none."""
    tag = _TAG.match(item.text)
    return tag[1].strip() if tag else ""


def own_text(item: Item) -> str:
    """Returns an item's text on one line, up to any attribute typed without a bullet."""
    own = item.lines[:1]
    for line in item.lines[1:]:
        if is_attribute(line):
            break
        own.append(line)
    return " ".join(" ".join(own).split())


def attributes(task: Item) -> Iterator[Attribute]:
    """Yields the `files:`, `owner:` and `branch:` lines under a task."""
    yield from _attributes(task.lines[1:], task.line + 1, [])
    for child in task.children:
        if child.mark is not None:
            continue
        nested = []
        if is_attribute(child.text):
            nested = [item for item in child.descendants() if item.mark is None]
        yield from _attributes(child.lines, child.line, nested)


def read_claim(item: Item, task: Task, misplaced: str) -> Claim:
    """Returns the claim on a flagged item, with its flaw if it is malformed.

    `misplaced` says why no claim may stand there, and is empty if one may.
    """
    found = list(attributes(item))
    listed = _values_of("files", found)
    paths = [path_of(value) for value in listed]
    files = [path for path in paths if path]
    files_lines = [attribute.line for attribute in found if attribute.key == "files"]
    branch = _first_value_of("branch", found)
    return Claim(
        task=task,
        owner=_first_value_of("owner", found) or task.tag or branch or "untagged",
        branch=branch.removeprefix("refs/heads/"),
        files=tuple(dict.fromkeys(files)),
        files_line=files_lines[0] if files_lines else item.line,
        flaw=misplaced or _flaw(item, listed, paths) or _unclear_path(found),
    )


def path_of(value: str) -> str | None:
    """Returns a `files:` value as a normalised path, or None if it leaves the repository."""
    return patterns.normalise(_unescaped(value))


def _values_of(key: str, found: list[Attribute]) -> list[str]:
    values: list[str] = []
    for attribute in found:
        if attribute.key == key:
            values += attribute.values
    return values


def _first_value_of(key: str, found: list[Attribute]) -> str:
    values = _values_of(key, found)
    return values[0] if values else ""


def _flaw(item: Item, listed: list[str], paths: list[str | None]) -> str:
    if item.mark != DOING:
        return f"is on a task marked [{item.mark}], not [/]"
    if not listed:
        return "has no `files:` line with a path under it"
    if None in paths:
        value = listed[paths.index(None)]
        return f"lists {value}, which {patterns.fault(value)}"
    return ""


def _unclear_path(found: list[Attribute]) -> str:
    for attribute in found:
        if attribute.key != "files" or attribute.is_in_code:
            continue
        for value in attribute.values:
            if is_unclear(value):
                return f'lists "{value}", which is not clearly one path: put each in backticks'
    return ""


def _attributes(lines: list[str], first_line: int, nested: list[Item]) -> Iterator[Attribute]:
    """Yields the attributes in some lines. Each runs on to the next key.

    The `nested` items belong to the last attribute.
    """
    starts = [at for at, line in enumerate(lines) if is_attribute(line)]
    for start, end in pairwise([*starts, len(lines)]):
        after_key = KEY.sub("", lines[start], count=1)
        wrapped = [line for line in lines[start + 1 : end] if not is_prose(line)]
        texts = ["\n".join([after_key, *wrapped])]
        if end == len(lines):
            texts += ["\n".join(item.lines) for item in nested if not is_prose(item.text)]
        key = attribute_key(lines[start])
        is_in_code = any(map(code_spans, texts))
        yield Attribute(key, first_line + start, _values_in(texts), is_in_code)


def _values_in(texts: list[str]) -> tuple[str, ...]:
    if any(map(code_spans, texts)):
        # Beside code spans, a text of several bare words is a remark.
        texts = [text for text in texts if code_spans(text) or " " not in text.strip()]
    values = []
    for text in texts:
        values += _values(without_arrow_links(text))
    return tuple(values)


def _values(text: str) -> list[str]:
    """Returns the code spans in a text or, if it has none, its comma-separated values.

    Prose may stand between code spans.
    """
    parts = code_spans(text) or listed_in(text)
    return [" ".join(part.split()) for part in parts if part.strip()]


def _unescaped(path: str) -> str:
    """Returns a path without Markdown's escapes, and with Windows' backslashes as slashes."""
    return re.sub(_ESCAPE, "", path).replace("\\", "/")
