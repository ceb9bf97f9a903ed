"""Merges the text of a list line by line, where git sees a conflict between neighbouring lines."""

from collections.abc import Mapping, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.line_diff import stretches


class Conflict(Exception):
    """The two sides disagree about a line."""


class Line(NamedTuple):
    """A line with text, and the blank lines and stray dashes after it."""

    key: str  # What it is known by in every version.
    text: bytes
    padding: bytes = b""


class _Side(NamedTuple):
    kept: dict[int, Line]  # By the place of the base's line.
    added: dict[int, list[Line]]  # By the place of the base's line that they come before.


def read_lines(data: bytes, keys: Mapping[int, str]) -> list[Line]:
    """Splits a list into lines. `keys` names its tasks, by line number."""
    texts = [("\n", b"")]  # It takes any padding at the top.
    paddings: list[list[bytes]] = [[]]
    for number, text in enumerate(data.splitlines(keepends=True), start=1):
        if text.strip() in (b"", b"-"):
            paddings[-1].append(text)
        else:
            texts.append((keys.get(number) or text.strip().decode(errors="replace"), text))
            paddings.append([])
    pairs = zip(texts, paddings, strict=True)
    return [Line(key, text, b"".join(padding)) for (key, text), padding in pairs]


def merge_lines(base: Sequence[Line], ours: Sequence[Line], theirs: Sequence[Line]) -> bytes:
    """Returns the merged text, or raises `Conflict`. Where both sides padded a line, ours holds."""
    our_side, their_side = _aligned(base, ours), _aligned(base, theirs)
    merged = []
    for at, line in enumerate(base):
        merged += _kept(line, our_side.kept.get(at), their_side.kept.get(at))
        merged += _added(our_side, their_side, at + 1)
    if any(line.text and not line.text.endswith((b"\n", b"\r")) for line in merged[:-1]):
        raise Conflict  # It would be joined to the next line.
    return b"".join(line.text + line.padding for line in merged)


def _aligned(base: Sequence[Line], lines: Sequence[Line]) -> _Side:
    side = _Side({}, {})
    for is_equal, old, new in stretches([line.key for line in base], [line.key for line in lines]):
        if is_equal:
            side.kept[old.start] = lines[new.start]
        else:
            side.added[old.stop] = [lines[at] for at in new]
    return side


def _kept(base: Line, ours: Line | None, theirs: Line | None) -> list[Line]:
    if ours is None or theirs is None:
        survivor = ours or theirs
        if survivor and survivor.text != base.text:
            raise Conflict
        return []
    if base.text not in (ours.text, theirs.text) and ours.text != theirs.text:
        raise Conflict
    text = theirs.text if ours.text == base.text else ours.text
    padding = theirs.padding if ours.padding == base.padding else ours.padding
    return [Line(base.key, text, padding)]


def _added(ours: _Side, theirs: _Side, at: int) -> list[Line]:
    """Returns what the sides put before the base's line `at`."""
    our_lines, their_lines = ours.added.get(at, []), theirs.added.get(at, [])
    if [line.text for line in our_lines] == [line.text for line in their_lines]:
        return our_lines
    if our_lines and their_lines:
        raise Conflict
    other = theirs if our_lines else ours
    if at - 1 not in other.kept:
        raise Conflict  # They may belong to the line above, which is gone.
    return our_lines or their_lines
