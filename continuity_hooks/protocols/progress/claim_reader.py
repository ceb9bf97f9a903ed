"""Reads the `[!]` flag of a task, and the `files:`, `owner:` and `branch:` lines under it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks.base import patterns
from continuity_hooks.core.tasks import DOING, Claim, Task
from continuity_hooks.formats.markdown import Item, code_spans, without_arrow_links, without_code

FLAG = re.compile(r"(?<!\\)\[!\](?!\()")
_KEY = re.compile(
    r"[*_`]{0,2}(files?|owner|branch)(?:[*_`]{0,2}\s*:|:)(?:(?:\*\*|__|`)(?=\s|$))?\s*",
    re.IGNORECASE,
)
_NAMES = ("owner", "branch")
_TAG = re.compile(r"[*_]{0,2}`([^`]+)`")


class Attribute(NamedTuple):
    key: str
    line: int
    values: tuple[str, ...]


def flag_position(item: Item) -> int | None:
    flag = FLAG.search(without_code(item.text)) if "[!]" in item.text else None
    return flag.start() if flag else None


def is_attribute(text: str) -> bool:
    return bool(attribute_key(text))


def attribute_key(text: str) -> str:
    """`files`, `owner` or `branch`; empty for any other line, such as "Owner: ask Bob in finance"."""
    match = _KEY.match(text)
    if not match or match[1].lower() not in _NAMES:
        return "files" if match else ""
    return "" if is_prose(text[match.end() :].partition("(")[0]) else match[1].lower()


def is_prose(text: str) -> bool:
    return not code_spans(text) and any(
        len(part.split()) > 2 for part in without_arrow_links(text).split(",")
    )


def tag_of(item: Item) -> str:
    tag = _TAG.match(item.text)
    return tag[1].strip() if tag else ""


def own_text(item: Item) -> str:
    """What the item says before any `files:` line that was typed without a bullet."""
    end = next((at for at, line in enumerate(item.lines) if at and is_attribute(line)), None)
    return " ".join(" ".join(item.lines[:end]).split())


def attributes(task: Item) -> Iterator[Attribute]:
    yield from _attributes(task.lines[1:], task.line + 1, [])
    for child in task.children:
        if child.mark is None:
            nested = [item for item in child.descendants() if item.mark is None]
            yield from _attributes(
                child.lines, child.line, nested if is_attribute(child.text) else []
            )


def read_claim(item: Item, task: Task, misplaced: str) -> Claim:
    found = list(attributes(item))
    listed = [value for key, _, values in found if key == "files" for value in values]
    files = [patterns.normalise(_unescaped(value)) for value in listed]
    owner, branch = (
        next((a.values[0] for a in found if a.key == key and a.values), "") for key in _NAMES
    )
    if misplaced:
        flaw = misplaced
    elif item.mark != DOING:
        flaw = f"is on a task marked [{item.mark}], not [/]"
    elif not files:
        flaw = "has no `files:` line with a path under it"
    elif None in files:
        flaw = f"lists {listed[files.index(None)]}, which is outside the repository"
    else:
        flaw = ""
    return Claim(
        task=task,
        owner=owner or task.tag or branch or "untagged",
        branch=branch.removeprefix("refs/heads/"),
        files=tuple(dict.fromkeys(filter(None, files))),
        files_line=next((line for key, line, _ in found if key == "files"), item.line),
        flaw=flaw,
    )


def _attributes(lines: list[str], first_line: int, nested: list[Item]) -> Iterator[Attribute]:
    starts = [
        (at, match)
        for at, line in enumerate(lines)
        if (match := _KEY.match(line)) and is_attribute(line)
    ]
    for (at, match), end in zip(starts, [*(at for at, _ in starts[1:]), None], strict=False):
        text = "\n".join(
            [
                lines[at][match.end() :],
                *(line for line in lines[at + 1 : end] if not is_prose(line)),
            ]
        )
        texts = [
            text,
            *("\n".join(item.lines) for item in nested if end is None and not is_prose(item.text)),
        ]
        if any(map(code_spans, texts)):
            texts = [text for text in texts if code_spans(text) or " " not in text.strip()]
        values = tuple(value for text in texts for value in _values(without_arrow_links(text)))
        yield Attribute(attribute_key(lines[at]), first_line + at, values)


def _values(text: str) -> list[str]:
    """Code spans if there are any, since prose may stand between them; else the parts between commas."""
    parts = code_spans(text) or re.split(r"[,\n]", text)
    return [" ".join(part.split()) for part in parts if part.strip()]


def _unescaped(path: str) -> str:
    """Formatters put a backslash before Markdown's punctuation; Windows puts one between names."""
    return re.sub(r"\\(?=[*_\[\]()#])", "", path).replace("\\", "/")
