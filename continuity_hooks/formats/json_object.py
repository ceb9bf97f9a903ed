"""A JSON file that holds one object: its members with their positions, and splices that keep every other byte."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

from continuity_hooks.base.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_LARGE

_SPACE = re.compile(r"[ \t\r\n]*")


class Member(NamedTuple):
    """Positions count characters of the decoded file."""

    value: Any
    line: int
    key_start: int
    start: int
    end: int


class JsonObject(NamedTuple):
    """With a `problem`, there are no members."""

    members: Mapping[str, Member] = {}
    problem: str = ""
    problem_line: int = 1

    @property
    def values(self) -> dict[str, Any]:
        return {key: member.value for key, member in self.members.items()}

    def line_of(self, key: str) -> int:
        return self.members[key].line if key in self.members else 1


def parse_object(data: bytes) -> JsonObject:
    if len(data) > MAX_FILE_BYTES:
        return JsonObject(problem=TOO_LARGE)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_refuse)
    try:
        text = data.decode()
        text = (
            f" {text[1:]}" if text.startswith("\ufeff") else text
        )  # A space, so that positions hold.
        document = decoder.decode(text)
    except UnicodeDecodeError as error:
        return JsonObject({}, "it is not UTF-8 text", data.count(b"\n", 0, error.start) + 1)
    except json.JSONDecodeError as error:
        return JsonObject(
            {},
            f"it is not valid JSON: {error.msg}" if text.strip() else "it is empty",
            error.lineno,
        )
    except ValueError as error:
        return JsonObject(problem=f"it is not valid JSON: {error}")
    except RecursionError:
        document = None
    else:
        if not isinstance(document, dict):
            return JsonObject(problem="it is not a JSON object")
    if document is None or _is_too_deep(document):
        return JsonObject(problem=f"it nests deeper than {MAX_DEPTH} levels")
    return JsonObject(_members(text, decoder, len(document)))


def set_members(data: bytes, values: Mapping[str, object]) -> bytes:
    """`data` is a valid object. New keys go last, laid out like the others."""
    members, text = parse_object(data).members, data.decode()
    newline = "\r\n" if "\r\n" in text else "\n"
    first = next(iter(members.values()), None)
    gap = text[text.index("{") + 1 : first.key_start] if first else f"{newline}  "
    indent = gap.rpartition("\n")[2] if "\n" in gap else None

    def source(value: object) -> str:
        lines = json.dumps(value, indent=indent, ensure_ascii=False).split("\n")
        return (newline + (indent or "")).join(lines).encode(errors="backslashreplace").decode()

    lead = " " if indent is None else newline + indent
    added = ",".join(
        f"{lead}{source(key)}: {source(value)}"
        for key, value in values.items()
        if key not in members
    )
    if added and members:
        end = max(member.end for member in members.values())
        text = f"{text[:end]},{added}{text[end:]}"
    elif added:
        text = text[: text.index("{") + 1] + added + newline + text[text.index("}") :]
    for key, member in reversed(list(members.items())):
        if key in values and values[key] != member.value:
            text = text[: member.start] + source(values[key]) + text[member.end :]
    return text.encode()


def without_member(data: bytes, key: str) -> bytes:
    members, text = parse_object(data).members, data.decode()
    if key not in members:
        return data
    spans, at = list(members.values()), list(members).index(key)
    if at + 1 < len(spans):
        start, end = spans[at].key_start, spans[at + 1].key_start
    else:
        start, end = (
            (spans[at - 1].end, spans[at].end) if at else (text.index("{") + 1, text.rindex("}"))
        )
    return (text[:start] + text[end:]).encode()


def _members(text: str, decoder: json.JSONDecoder, number: int) -> dict[str, Member]:
    def after(position: int) -> int:
        """Past the next `{`, `:` or `,`, and the space around it."""
        return _skip_space(text, _skip_space(text, position) + 1)

    members, end, line, counted = {}, 0, 1, 0
    for _ in range(number):
        key_start = after(end)
        key, key_end = decoder.raw_decode(text, key_start)
        value, end = decoder.raw_decode(text, start := after(key_end))
        line, counted = line + text.count("\n", counted, key_start), key_start
        members[key] = Member(value, line, key_start, start, end)
    return members


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"it repeats the key `{key}`")
        members[key] = value
    return members


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no JSON value")


def _is_too_deep(document: dict[str, Any]) -> bool:
    level: list[Any] = [document]
    for _ in range(MAX_DEPTH):
        children = (
            child for node in level for child in (node.values() if isinstance(node, dict) else node)
        )
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)
