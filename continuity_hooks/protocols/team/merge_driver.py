"""Merges in the team memory what git cannot: neighbouring rows, and two appends to one file."""

import posixpath
import re
from collections import Counter
from contextlib import suppress

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.formats.markdown import Table, header_of, open_markdown, plain
from continuity_hooks.formats.text import newline_of

_MARKER = rb"(?mi)^(?=<!-- ?appended by)"  # The start of a line that opens an append.


class _Parts(NamedTuple):
    """A file, cut around the rows of its table."""

    above: bytes
    rows: dict[str, bytes]  # By their first cell.
    below: bytes


class _Conflict(Exception):
    pass


def merge_memory(base: bytes, ours: bytes, theirs: bytes, is_table: bool) -> bytes | None:
    """Returns the merge of a memory file, or None if a side is unreadable or they disagree."""
    for side in (base, ours, theirs):
        _document, fault = open_markdown(side)
        if fault:
            return None
    try:
        if is_table:
            return _merge_rows(_split(base), _split(ours), _split(theirs))
        return _merge_text(base, ours, theirs)
    except _Conflict:
        return None


def _merge_text(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    if _same(base, ours) or _same(ours, theirs):
        return theirs
    if _same(base, theirs):
        return ours
    if re.search(_MARKER, ours) and re.search(_MARKER, theirs):
        with suppress(_Conflict):
            return _merge_appends(base, ours, theirs)
    stem = base.rstrip()
    return _join_tails(stem, [_tail(stem, ours), _tail(stem, theirs)])


def _tail(stem: bytes, side: bytes) -> bytes:
    """Returns what a side adds to the end of the base.

    Raises _Conflict unless it kept all of the base, and its last word whole.
    """
    tail = side[len(stem) :]
    if not stem or not side.startswith(stem) or not tail[:1].isspace():
        raise _Conflict
    return tail


def _join_tails(stem: bytes, tails: list[bytes]) -> bytes:
    short, long = sorted(tails, key=len)
    is_cherry_picked = _opens_a_block(short) and _ended(short.strip()) in _ended(long)
    if is_cherry_picked or long.startswith(short):
        return stem + long
    first, second = sorted(tails, key=_opens_a_block)
    _end_of_stem, _, new_lines = second.partition(b"\n")
    return _ended(stem + first) + new_lines


def _merge_appends(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Returns our file, with the marked appends that only they have added at its end.

    After a merge or a cherry-pick, the two sides may have the same appends in another order.
    """
    our_blocks = re.split(_MARKER, ours)
    their_blocks = re.split(_MARKER, theirs)
    old = Counter(map(_words, re.split(_MARKER, base)))
    own = Counter(map(_words, our_blocks))
    other = Counter(map(_words, their_blocks))
    is_base_kept = old <= own and old <= other
    if not is_base_kept or not _same(our_blocks[0], their_blocks[0]):
        raise _Conflict
    merged = ours
    lacking = other - own
    for block in their_blocks:
        if lacking[_words(block)] > 0:
            lacking[_words(block)] -= 1
            merged = _with_block(merged, block)
    return merged


def _words(block: bytes) -> bytes:
    return b" ".join(block.split())


def _with_block(text: bytes, block: bytes) -> bytes:
    """Returns a text with a block added after one blank line."""
    return _ended(_ended(text.rstrip()) + newline_of(text) + block.rstrip())


def _opens_a_block(tail: bytes) -> bool:
    """Tells whether added text starts with a heading or a marker.

    Text that goes on with the last section must stay above a new one.
    """
    return tail.lstrip().startswith((b"#", b"<!--"))


def _merge_rows(base: _Parts, ours: _Parts, theirs: _Parts) -> bytes:
    merged = _ended(_pick(base.above, ours.above, theirs.above))
    for key in {**ours.rows, **theirs.rows}:
        row = _pick(base.rows.get(key, b""), ours.rows.get(key, b""), theirs.rows.get(key, b""))
        merged += _ended(row)
    return merged + _merge_text(base.below, ours.below, theirs.below)


def _split(data: bytes) -> _Parts:
    table = _table_of_tasks_or_files(data)
    lines = data.splitlines(keepends=True)
    delimiter_line = table.delimiter[0].line
    last_line = delimiter_line
    rows = {}
    for first_cell, *_ in table.rows:
        last_line = first_cell.line
        rows[plain(first_cell.text).upper()] = lines[first_cell.line - 1]
    if len(rows) != len(table.rows):
        raise _Conflict
    return _Parts(b"".join(lines[:delimiter_line]), rows, b"".join(lines[last_line:]))


def _table_of_tasks_or_files(data: bytes) -> Table:
    document, _fault = open_markdown(data)
    for table in document.tables():
        if {"status", "file"} & set(header_of(table)):
            return table
    raise _Conflict


def _pick(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    if _same(base, theirs) or _same(ours, theirs):
        return ours
    if _same(base, ours):
        return theirs
    raise _Conflict


def _same(first: bytes, second: bytes) -> bool:
    """Tells whether two texts are the same apart from padding.

    A formatter changes the padding of a whole table when one cell grows.
    """
    return _unpadded(first) == _unpadded(second)


def _unpadded(text: bytes) -> list[bytes]:
    """Returns a text's words, with a rule of any length, such as `:---`, as one dash."""
    words = text.replace(b"|", b" | ").split()
    return [word if word.strip(b"-:") else b"-" for word in words]


def _ended(text: bytes) -> bytes:
    if not text or text.endswith(b"\n"):
        return text
    return text + newline_of(text)


def merge(sides: Sides) -> Merged:
    """Merges a memory file by rows or by appends. If that fails, git's merge stands."""
    is_table = posixpath.basename(sides.path).lower() in ("registry.md", "index.md")
    # This goes before git's own merge, which would share a marker or a field that two appends
    # both happen to have.
    merged = merge_memory(sides.base, sides.ours, sides.theirs, is_table)
    if merged is None:
        return sides.by_git(sides.base, sides.ours, sides.theirs)
    return Merged(merged)
