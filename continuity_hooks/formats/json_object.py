"""A JSON file that holds one object: its members' positions, and splices that keep the rest."""

import json
import re
from collections.abc import Mapping

from continuity_hooks.base.light_typing import Any, NamedTuple, NoReturn
from continuity_hooks.base.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.formats.text import newline_of, split_bom

_SPACE = re.compile(r"[ \t\r\n]*")  # All that JSON allows between tokens.
_TOO_DEEP = f"it nests deeper than {MAX_DEPTH} levels"


class Member(NamedTuple):
    """A top-level key's value, and its positions, in characters of the decoded file."""

    value: Any
    line: int
    key_start: int
    start: int
    end: int


class JsonObject(NamedTuple):
    """The members of a JSON object. With a `problem`, there are none."""

    members: Mapping[str, Member] = {}
    problem: str = ""
    problem_line: int = 1

    @property
    def values(self) -> dict[str, Any]:
        return {key: member.value for key, member in self.members.items()}

    def line_of(self, key: str) -> int:
        """Returns the number of a key's line, or 1 if the key is missing."""
        return self.members[key].line if key in self.members else 1


def parse_object(data: bytes) -> JsonObject:
    """Returns the members of a file's JSON object, or the problem that prevents that."""
    if len(data) > MAX_FILE_BYTES:
        return JsonObject(problem=TOO_LARGE)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return JsonObject(problem="it is not UTF-8 text", problem_line=line)
    mark, rest = split_bom(text)
    return _parse_text(" " * len(mark) + rest)  # A space, so that positions hold.


def _parse_text(text: str) -> JsonObject:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_refuse)
    try:
        document = decoder.decode(text)
    except json.JSONDecodeError as error:
        problem = f"it is not valid JSON: {error.msg}" if text.strip() else "it is empty"
        return JsonObject(problem=problem, problem_line=error.lineno)
    except ValueError as error:
        return JsonObject(problem=f"it is not valid JSON: {error}")
    except RecursionError:
        return JsonObject(problem=_TOO_DEEP)
    if not isinstance(document, dict):
        return JsonObject(problem="it is not a JSON object")
    if _is_too_deep(document):
        return JsonObject(problem=_TOO_DEEP)
    return JsonObject(_members(text, decoder, len(document)))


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
        children: list[Any] = []
        for node in level:
            children += node.values() if isinstance(node, dict) else node
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)


def _members(text: str, decoder: json.JSONDecoder, count: int) -> dict[str, Member]:
    members = {}
    end = 0
    line = 1
    counted_to = 0
    for _ in range(count):
        key_start = _after_punctuation(text, end)
        key, key_end = decoder.raw_decode(text, key_start)
        start = _after_punctuation(text, key_end)
        value, end = decoder.raw_decode(text, start)
        line += text.count("\n", counted_to, key_start)
        counted_to = key_start
        members[key] = Member(value, line, key_start, start, end)
    return members


def _after_punctuation(text: str, position: int) -> int:
    """Returns the position past the next `{`, `:` or `,`, and the space around it."""
    punctuation = _skip_space(text, position)
    return _skip_space(text, punctuation + 1)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def set_members(data: bytes, values: Mapping[str, object]) -> bytes:
    """Returns the file with these keys set. New keys go last, laid out like the others.

    `data` must be a valid object.
    """
    members = parse_object(data).members
    text = data.decode()
    newline = newline_of(text)
    indent = _indent_of(text, members)
    lead = " " if indent is None else newline + indent
    added = []
    for key, value in values.items():
        if key not in members:
            added.append(
                f"{lead}{_source(key, indent, newline)}: {_source(value, indent, newline)}"
            )
    # The text is edited from its end to its start, so that the positions still to be used hold.
    if added:
        text = _with_last(text, members, ",".join(added), newline)
    for key, member in reversed(list(members.items())):
        if key in values and values[key] != member.value:
            text = text[: member.start] + _source(values[key], indent, newline) + text[member.end :]
    return text.encode()


def _indent_of(text: str, members: Mapping[str, Member]) -> str | None:
    """Returns the members' indentation, or None if the first is on the opening brace's line."""
    if not members:
        return "  "
    first_start = min(member.key_start for member in members.values())
    gap = text[text.index("{") + 1 : first_start]
    _, line_break, indent = gap.rpartition("\n")
    return indent if line_break else None


def _source(value: object, indent: str | None, newline: str) -> str:
    source = json.dumps(value, indent=indent, ensure_ascii=False)
    source = source.replace("\n", newline + (indent or ""))
    return source.encode(errors="backslashreplace").decode()  # UTF-8 has no lone surrogates.


def _with_last(text: str, members: Mapping[str, Member], added: str, newline: str) -> str:
    if not members:
        return text[: text.index("{") + 1] + added + newline + text[text.index("}") :]
    end = max(member.end for member in members.values())
    return f"{text[:end]},{added}{text[end:]}"


def without_member(data: bytes, key: str) -> bytes:
    """Returns the file without a top-level key and its comma."""
    members = parse_object(data).members
    text = data.decode()
    if key not in members:
        return data
    in_order = list(members.values())
    index = list(members).index(key)
    if len(members) == 1:
        start = text.index("{") + 1
        end = text.rindex("}")
    elif index == len(members) - 1:  # The comma before it goes too.
        start = in_order[index - 1].end
        end = members[key].end
    else:
        start = members[key].key_start
        end = in_order[index + 1].key_start
    return (text[:start] + text[end:]).encode()
