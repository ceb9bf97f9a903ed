"""YAML frontmatter as text values with positions, and splices that leave every other byte alone."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from continuity_hooks.base.records import storable

SCALAR, BLOCK, FLOW, OTHER = "scalar", "block", "flow", "other"
NONE = "none"
_ALWAYS_QUOTED = ("state_head", "state_content")
_UNUSUAL = "the frontmatter is not laid out as plain `key: value` lines"
Key = tuple[str, str]  # The parent key, "" at the top, and the key.


@storable
class Value(NamedTuple):
    """Positions count characters of the decoded file."""

    parent: str
    key: str
    kind: str
    text: str
    line: int
    key_start: int
    start: int
    end: int


@storable
class Frontmatter(NamedTuple):
    """The top two levels of the block. With a `problem`, there are no values."""

    values: tuple[Value, ...] = ()
    end: int = 0  # Where the closing `---` starts; 0 if the file has no block.
    problem: str = ""
    problem_line: int = 1

    def find(self, key: str, parent: str = "") -> Value | None:
        matches = [
            value
            for value in self.values
            if (value.parent.lower(), value.key.lower()) == (parent, key)
        ]
        return max(
            matches, key=lambda value: (value.parent, value.key) == (parent, key), default=None
        )

    def text(self, key: str, parent: str = "") -> str:
        value = self.find(key, parent)
        return value.text if value else ""


class _Splice(NamedTuple):
    start: int
    end: int
    source: str


def parse_frontmatter(data: bytes) -> Frontmatter:
    from continuity_hooks.formats.frontmatter_reader import (
        read_frontmatter,  # Slow to import, and cached.
    )

    return read_frontmatter(data)


def quoted(text: str) -> str:
    """A one-line YAML scalar that every loader reads back as this text."""
    source = json.dumps(text, ensure_ascii=False)
    if source.isprintable():
        return source
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in source)


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def set_values(
    data: bytes, front: Frontmatter, values: Mapping[Key, str | int | None]
) -> tuple[bytes, Frontmatter]:
    """Sets each key to its text; None removes a top-level key. The result may have a `problem`."""
    text = data.decode()
    splices: list[_Splice] = []
    replaced: dict[Value, str] = {}
    missing: dict[str, list[str]] = {}
    for (parent, key), new in values.items():
        value = front.find(key, parent)
        if new is None:
            if value:
                splices.append(
                    _Splice(_line_start(text, value.key_start), _line_end(text, value.end), "")
                )
            continue
        source = (
            str(new)
            if isinstance(new, int) or (new == NONE and key not in _ALWAYS_QUOTED)
            else quoted(new)
        )
        if value is None:
            missing.setdefault(parent, []).append(f"{key}: {source}")
        elif value.kind == SCALAR:
            splices.append(_Splice(value.start, value.end, source))
            replaced[value] = str(new)
        else:
            splices.append(_Splice(_after_colon(text, value), value.end, f" {source}"))
    # Keys that join an existing parent go first: new top-level keys may start at the same place.
    for parent in sorted(missing, key=lambda parent: front.find(parent) is None):
        splices += _additions(text, front, parent, missing[parent])
    splices.sort(key=lambda splice: splice.start)
    for splice in reversed(splices):
        text = text[: splice.start] + splice.source + text[splice.end :]
    if len(replaced) == len(splices):
        return text.encode(), _shifted(front, splices, replaced)
    result = parse_frontmatter(text.encode())
    # YAML has layouts, such as `? key`, in which an added line would become part of something else.
    is_read_back = all(
        result.text(key, parent) == str(new)
        for (parent, key), new in values.items()
        if new is not None
    )
    return text.encode(), result if is_read_back or result.problem else Frontmatter(
        problem=_UNUSUAL
    )


def _additions(text: str, front: Frontmatter, parent: str, entries: list[str]) -> list[_Splice]:
    def block(at: int, indent: str, lines: list[str]) -> _Splice:
        return _Splice(at, at, "".join(indent + line + newline_of(text) for line in lines))

    def indent_of(value: Value) -> str:
        return " " * (value.key_start - _line_start(text, value.key_start))

    top = indent_of(front.values[0]) if front.values else ""
    holder = front.find(parent) if parent else None
    if holder is None:
        lines = [f"{parent}:", *(f"  {entry}" for entry in entries)] if parent else entries
        return [block(front.end, top, lines)]
    children = [value for value in front.values if value.parent == holder.key]
    if holder.kind == FLOW:
        return [
            _Splice(
                holder.start + 1, holder.start + 1, ", ".join(entries) + (", " if children else "")
            )
        ]
    if holder.kind == BLOCK and children:
        return [block(_line_end(text, holder.end), indent_of(children[0]), entries)]
    cleared = _Splice(_after_colon(text, holder), holder.end, "")
    return [cleared, block(_line_end(text, holder.end), top + "  ", entries)]


def _shifted(front: Frontmatter, splices: list[_Splice], replaced: dict[Value, str]) -> Frontmatter:
    """What a parse would give after one-line scalars were swapped, without importing the parser."""

    def moved(position: int) -> int:
        return position + sum(
            len(s.source) - (s.end - s.start) for s in splices if s.end <= position
        )

    values = tuple(
        value._replace(
            text=replaced.get(value, value.text),
            key_start=moved(value.key_start),
            start=moved(value.start),
            end=moved(value.end),
        )
        for value in front.values
    )
    return Frontmatter(values, moved(front.end))


def _after_colon(text: str, value: Value) -> int:
    colon = re.compile(r":(?=\s|$)").search(text, value.key_start, value.end)
    return colon.end() if colon else value.start


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _line_end(text: str, position: int) -> int:
    return text.index("\n", position) + 1
