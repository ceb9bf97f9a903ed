"""JSON with comments, as some clients allow in their settings."""

import re
from collections.abc import Callable

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.formats.json_object import parse_object

# Strings are matched too, so that the `//` of a link is not taken for a comment.
_STRING_OR_COMMENT = re.compile(
    rb'(?s)"(?:[^"\\]|\\.)*+"?'
    rb"|(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))"
)
_NOT_A_LINE_END = re.compile(rb"[^\r\n]")


def without_comments(data: bytes) -> bytes:
    """Returns the JSON with each comment turned into spaces, so that all else keeps its place."""
    return _STRING_OR_COMMENT.sub(_blanked, data)


def _blanked(match: re.Match[bytes]) -> bytes:
    if match["comment"]:
        return _NOT_A_LINE_END.sub(b" ", match["comment"])
    return match.group()


def edit_around_comments(path: str, data: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    """Applies an edit that knows only plain JSON, and refuses if that would cost a comment."""
    plain = without_comments(data)
    edited = edit(plain)
    start = _same_at_start(plain, edited)
    same_at_end = _same_at_start(plain[start:][::-1], edited[start:][::-1])
    result = (
        data[:start] + edited[start : len(edited) - same_at_end] + data[len(data) - same_at_end :]
    )
    is_same_json = parse_object(without_comments(result)).values == parse_object(edited).values
    if not is_same_json or _comments(result) != _comments(data):
        problem = f"{path} has a comment where it must be rewritten, so it was left as it is"
        raise CannotCheck(problem, "move the comments in and around `hooks` to the top of the file")
    return result


def _same_at_start(one: bytes, other: bytes) -> int:
    """Counts the bytes at the start of two strings that are the same."""
    length = 0
    while length < min(len(one), len(other)) and one[length] == other[length]:
        length += 1
    return length


def _comments(data: bytes) -> list[bytes]:
    return [match["comment"] for match in _STRING_OR_COMMENT.finditer(data) if match["comment"]]
