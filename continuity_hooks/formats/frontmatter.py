"""YAML frontmatter as text values, and splices that leave every other byte alone."""

import json
import re
from collections.abc import Mapping

from continuity_hooks.formats.frontmatter_values import BLOCK, FLOW, SCALAR, Frontmatter, Value

__all__ = [
    "NONE",
    "Frontmatter",
    "Key",
    "newline_of",
    "parse_frontmatter",
    "quoted",
    "raw_frontmatter",
    "set_values",
]

NONE = "none"
Key = tuple[str, str]  # The parent key, "" at the top, and the key.

_ALWAYS_QUOTED = ("state_head", "state_content")
_UNUSUAL = "the frontmatter is not laid out as plain `key: value` lines"
_COLON = r":(?=\s|$)"  # The one that ends a key, unlike that in `a:b`.


class _Splice:
    """An edit in which `source` takes the place of the text from `start` to `end`."""

    def __init__(self, start: int, end: int, source: str) -> None:
        self.start = start
        self.end = end
        self.source = source


def parse_frontmatter(data: bytes) -> Frontmatter:
    # Slow to import, and the result is cached.
    from continuity_hooks.formats.frontmatter_reader import read_frontmatter

    return read_frontmatter(data)


def raw_frontmatter(data: bytes) -> str:
    """Returns the block's text with LF line endings, valid YAML or not, or "" if there is none.

    It forgives what `parse_frontmatter` reports: blank lines may come first, any bytes and line
    endings will do, and a block that never closes runs to the end of the file.
    """
    from continuity_hooks.formats.frontmatter_block import Handler  # Slow to import.

    text = data.decode("utf-8-sig", "replace").lstrip()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    handler = Handler()
    if not handler.detect(text):
        return ""
    block = handler.block(text)
    if block is None:
        _opening, _, block = text.partition("\n")
    return block


def quoted(text: str) -> str:
    """Returns a one-line YAML scalar that every loader reads back as this text."""
    source = json.dumps(text, ensure_ascii=False)
    if source.isprintable():
        return source
    return "".join(map(_printable, source))


def _printable(char: str) -> str:
    return char if char.isprintable() else f"\\U{ord(char):08x}"


def newline_of(text: str) -> str:
    """Returns the line ending of a text's first line: CRLF, or else LF."""
    first_line, _, _ = text.partition("\n")
    return "\r\n" if first_line.endswith("\r") else "\n"


def set_values(
    data: bytes, front: Frontmatter, values: Mapping[Key, str | int | None]
) -> tuple[bytes, Frontmatter]:
    """Returns the file with each key set to its value, and the file's new frontmatter.

    None removes a top-level key. The new frontmatter may have a `problem`.
    """
    text = data.decode()
    splices: list[_Splice] = []
    swapped: dict[Value, str] = {}
    missing: dict[str, list[str]] = {}
    for (parent, key), new in values.items():
        value = front.find(key, parent)
        if new is None:
            if value:
                splices.append(_removal(text, value))
            continue
        source = _source(key, new)
        if value is None:
            missing.setdefault(parent, []).append(f"{key}: {source}")
        elif value.kind == SCALAR:
            splices.append(_Splice(value.start, value.end, source))
            swapped[value] = str(new)
        else:
            splices.append(_Splice(_after_colon(text, value), value.end, f" {source}"))
    # Keys that join an existing parent go first: new top-level keys may start at the same place.
    for parent in sorted(missing, key=lambda parent: front.find(parent) is None):
        splices += _additions(text, front, parent, missing[parent])
    edited = _spliced(text, splices).encode()
    if len(swapped) == len(splices):
        return edited, _shifted(front, splices, swapped)
    return edited, _read_back(edited, values)


def _source(key: str, new: str | int) -> str:
    if isinstance(new, int):
        return str(new)
    if new == NONE and key not in _ALWAYS_QUOTED:
        return NONE
    return quoted(new)


def _removal(text: str, value: Value) -> _Splice:
    return _Splice(_line_start(text, value.key_start), _line_end(text, value.end), "")


def _additions(text: str, front: Frontmatter, parent: str, entries: list[str]) -> list[_Splice]:
    """Returns the splices that add `key: value` entries under `parent`, and it too if missing."""
    top_indent = _indent_of(text, front.values[0]) if front.values else ""
    if not parent:
        return [_new_lines(text, front.end, top_indent, entries)]
    holder = front.find(parent)
    if holder is None:
        nested = [f"  {entry}" for entry in entries]
        return [_new_lines(text, front.end, top_indent, [f"{parent}:", *nested])]
    children = [value for value in front.values if value.parent == holder.key]
    if holder.kind == FLOW:
        source = ", ".join(entries)
        if children:
            source += ", "
        after_brace = holder.start + 1
        return [_Splice(after_brace, after_brace, source)]
    below = _line_end(text, holder.end)
    if holder.kind == BLOCK and children:
        return [_new_lines(text, below, _indent_of(text, children[0]), entries)]
    cleared = _Splice(_after_colon(text, holder), holder.end, "")
    return [cleared, _new_lines(text, below, top_indent + "  ", entries)]


def _new_lines(text: str, position: int, indent: str, lines: list[str]) -> _Splice:
    newline = newline_of(text)
    return _Splice(position, position, "".join(indent + line + newline for line in lines))


def _spliced(text: str, splices: list[_Splice]) -> str:
    in_order = sorted(splices, key=lambda splice: splice.start)
    for splice in reversed(in_order):
        text = text[: splice.start] + splice.source + text[splice.end :]
    return text


def _shifted(front: Frontmatter, splices: list[_Splice], swapped: dict[Value, str]) -> Frontmatter:
    """Returns the frontmatter after one-line scalars were swapped, without parsing it again."""
    values = []
    for value in front.values:
        shifted = value._replace(
            text=swapped.get(value, value.text),
            key_start=_moved(value.key_start, splices),
            start=_moved(value.start, splices),
            end=_moved(value.end, splices),
        )
        values.append(shifted)
    return Frontmatter(tuple(values), _moved(front.end, splices))


def _moved(position: int, splices: list[_Splice]) -> int:
    growth = 0
    for splice in splices:
        if splice.end <= position:
            growth += len(splice.source) - (splice.end - splice.start)
    return position + growth


def _read_back(data: bytes, values: Mapping[Key, str | int | None]) -> Frontmatter:
    """Parses the edited file, and gives it a problem if a value does not read back as set.

    YAML has layouts, such as `? key`, in which an added line becomes part of something else.
    """
    front = parse_frontmatter(data)
    if front.problem:
        return front
    for (parent, key), new in values.items():
        if new is not None and front.text(key, parent) != str(new):
            return Frontmatter(problem=_UNUSUAL)
    return front


def _after_colon(text: str, value: Value) -> int:
    colon = re.compile(_COLON).search(text, value.key_start, value.end)
    return colon.end() if colon else value.start


def _indent_of(text: str, value: Value) -> str:
    return " " * (value.key_start - _line_start(text, value.key_start))


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _line_end(text: str, position: int) -> int:
    return text.index("\n", position) + 1
