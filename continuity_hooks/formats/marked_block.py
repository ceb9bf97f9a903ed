"""Our lines in someone else's text file, between two comments. The rest keeps its bytes."""

import codecs
import re

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.text import newline_of

_FIRST = "continuity-hooks: begin, for {names}. `continuity install` rewrites this block."
_LAST = "continuity-hooks: end"
# Either comment, alone on its line, which may be the first after a byte order mark.
_MARK = re.compile(
    rb"(?im)^(?:\xef\xbb\xbf)?(?P<line>[ \t]*(?:<!--|#) ?continuity-hooks: "
    rb"(?:begin, for (?P<names>[\w ]*)|end\b)[^\n]*\n?)"
)


class Block(NamedTuple):
    """Our lines in a file, and the bytes that they span with their two comments."""

    names: list[str]  # Of those it was written for. It goes when the last of them does.
    text: str
    start: int
    end: int


def find_block(path: str, data: bytes) -> Block | None:
    """Returns our block in a file, or None. Raises CannotCheck if its comments do not pair up."""
    match list(_MARK.finditer(data)):
        case []:
            return None
        case [first, last] if first["names"] is not None and last["names"] is None:
            text = data[first.end() : last.start()].decode(errors="replace")
            return Block(first["names"].decode().split(), text, first.start("line"), last.end())
        case marks:
            line = data.count(b"\n", 0, marks[-1].start()) + 1
            problem = f"{path}:{line}: the continuity-hooks comments are not one begin and one end"
            raise CannotCheck(problem, "delete those comments and our lines between them")


def with_block(path: str, data: bytes, names: list[str], text: str) -> bytes:
    """Returns the file with our block in place of the old one, or else added at its end.

    A new block comes after one line break of its own.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise CannotCheck(f"{path} is not UTF-8 text", "save it as UTF-8")
    newline = newline_of(data)
    first = _comment(path, _FIRST.format(names=" ".join(sorted(names))))
    lines = [first, *text.splitlines(), _comment(path, _LAST)]
    block = b"".join(line.encode() + newline for line in lines)
    if old := find_block(path, data):
        return data[: old.start] + block + data[old.end :]
    if not data:
        return block
    return data + newline + block


def without_block(path: str, data: bytes) -> bytes:
    """Returns the file without our block, and without the line break that came with it."""
    block = find_block(path, data)
    if not block:
        return data
    before = data[: block.start]
    after = data[block.end :]
    if not after or before.endswith((b"\n\n", b"\n\r\n")):
        before = before.removesuffix(b"\n").removesuffix(b"\r")
    return before + after


def _comment(path: str, text: str) -> str:
    if path.endswith(("ignore", "attributes")):
        return f"# {text}"
    return f"<!-- {text} -->"
