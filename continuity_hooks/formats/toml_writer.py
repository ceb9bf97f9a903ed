"""Sets one key of a TOML file, and keeps every other byte."""

import json
import re
from collections.abc import Iterator

from continuity_hooks.base.light_typing import Any
from continuity_hooks.formats.toml import parse_toml

_MARK = "\ufeff"
# Where a value can end: after a closing quote, a bracket or a bare word.
_VALUE_END = re.compile(r"""["'\]]|\w\b""")


def with_value(data: bytes, key: str, value: str | bool | list[str]) -> bytes:
    """`key` is `name` or `table.name`. Raises ValueError if it has no place in the file.

    TOML can spell one key in many ways, and a comment can look like any of them. So each likely
    edit is tried, and the parser says which one changed that key and nothing else.
    """
    table, _, name = key.rpartition(".")
    wanted = parse_toml(data)
    holder = wanted.setdefault(table, {}) if table else wanted
    if holder.get(name) == value:
        return data
    text = data.decode()
    mark = _MARK if text.startswith(_MARK) else ""
    text = text.removeprefix(mark)
    literal = json.dumps(value, ensure_ascii=False)
    if name in holder:
        edits = _replacements(text, name, literal)
    else:
        edits = _insertions(text, table, f"{name} = {literal}")
    holder[name] = value
    for edited in edits:
        if _reads_as(edited, wanted):
            return (mark + edited).encode()
    raise ValueError(f"there is no place for {key} = {literal}")


def _reads_as(text: str, wanted: dict[str, Any]) -> bool:
    try:
        return parse_toml(text.encode()) == wanted
    except ValueError:
        return False


def _replacements(text: str, name: str, literal: str) -> Iterator[str]:
    for assignment in re.finditer(rf"{_spellings(name)}=[ \t]*", text):
        for end in _VALUE_END.finditer(text, assignment.end()):
            yield text[: assignment.end()] + literal + text[end.end() :]


def _insertions(text: str, table: str, line: str) -> Iterator[str]:
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += newline
    if not table:
        for version in re.finditer(rf"(?m)^{_spellings('version')}=.*\n", text):
            yield text[: version.end()] + line + newline + text[version.end() :]
        yield line + newline + text
        return
    for header in re.finditer(rf"\[{_spellings(table)}\].*\n", text):
        yield text[: header.end()] + line + newline + text[header.end() :]
    yield f"{text}{newline}[{table}]{newline}{line}{newline}"
    for inline in re.finditer(rf"{_spellings(table)}=[ \t]*\{{", text):
        yield f"{text[: inline.end()]} {line},{text[inline.end() :]}"
        yield f"{text[: inline.end()]} {line} {text[inline.end() :]}"
    yield f"{table}.{line}{newline}{text}"


def _spellings(name: str) -> str:
    """A pattern for the name, bare or quoted, with the spaces around it."""
    return rf"""[ \t]*["']?{re.escape(name)}["']?[ \t]*"""
