"""Merges what git cannot: neighbouring rows of a table, and two appends to one file."""

import re
from collections import Counter
from contextlib import suppress

from continuity_hooks.formats.markdown import header_of, plain
from continuity_hooks.formats.readable import open_markdown

Rows = dict[str, bytes]
_MARKER = rb"(?mi)^(?=<!-- ?appended by)"


class _Conflict(Exception):
    pass


def merge_memory(base: bytes, ours: bytes, theirs: bytes, is_table: bool) -> bytes | None:
    """None if the two sides really disagree."""
    if any(open_markdown(side)[1] for side in (base, ours, theirs)):
        return None
    try:
        return _merge_rows(base, ours, theirs) if is_table else _merge_text(base, ours, theirs)
    except _Conflict:
        return None


def _merge_text(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    if _same(base, ours) or _same(ours, theirs):
        return theirs
    if _same(base, theirs):
        return ours
    if all(re.search(_MARKER, side) for side in (ours, theirs)):
        with suppress(_Conflict):
            return _merge_appends(base, ours, theirs)
    stem = base.rstrip()
    if not stem or not all(
        side.startswith(stem) and side[len(stem) :][:1].isspace() for side in (ours, theirs)
    ):
        raise _Conflict
    short, long = sorted((side[len(stem) :] for side in (ours, theirs)), key=len)
    if _ended(short.strip()) in _ended(long) and _opens_a_block(
        short
    ):  # One side has picked the other's append.
        return stem + long
    first, second = sorted((side[len(stem) :] for side in (ours, theirs)), key=_opens_a_block)
    return (
        stem + long if long.startswith(short) else _ended(stem + first) + second.partition(b"\n")[2]
    )


def _merge_appends(*sides: bytes) -> bytes:
    """After an earlier merge or a cherry-pick, the two sides may have the same appends in another order."""
    base, ours, theirs = (re.split(_MARKER, side) for side in sides)
    old, own, other = (
        Counter(b" ".join(block.split()) for block in blocks) for blocks in (base, ours, theirs)
    )
    if old - own or old - other or not _same(ours[0], theirs[0]):
        raise _Conflict
    merged, new = sides[1], other - own
    for block in theirs:
        if new[key := b" ".join(block.split())] > 0:
            new[key] -= 1
            merged = _ended(
                _ended(merged.rstrip()) + (b"\r\n" if b"\r\n" in merged else b"\n") + block.rstrip()
            )
    return merged


def _opens_a_block(tail: bytes) -> bool:
    """Text that goes on with the last section must stay above a new one."""
    return tail.lstrip().startswith((b"#", b"<!--"))


def _merge_rows(*sides: bytes) -> bytes:
    heads, tables, tails = zip(*map(_split, sides), strict=True)
    rows = (_pick(*(side.get(key, b"") for side in tables)) for key in {**tables[1], **tables[2]})
    return _ended(_pick(*heads)) + b"".join(map(_ended, rows)) + _merge_text(*tails)


def _split(data: bytes) -> tuple[bytes, Rows, bytes]:
    """What is above the rows of the first table that has ids or files, those rows by their first cell, and the rest."""
    lines, document = data.splitlines(keepends=True), open_markdown(data)[0]
    table = next((t for t in document.tables() if {"status", "file"} & set(header_of(t))), None)
    if table is None:
        raise _Conflict
    rows = {plain(cells[0].text).upper(): lines[cells[0].line - 1] for cells in table.rows}
    if len(rows) != len(table.rows):
        raise _Conflict
    first, last = (
        table.delimiter[0].line,
        (table.rows[-1] if table.rows else table.delimiter)[0].line,
    )
    return b"".join(lines[:first]), rows, b"".join(lines[last:])


def _pick(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    if _same(base, theirs) or _same(ours, theirs):
        return ours
    if _same(base, ours):
        return theirs
    raise _Conflict


def _same(first: bytes, second: bytes) -> bool:
    """But for padding, which a formatter changes in a whole table when one cell grows."""
    return _unpadded(first) == _unpadded(second)


def _unpadded(text: bytes) -> list[bytes]:
    return [word if word.strip(b"-:") else b"-" for word in text.replace(b"|", b" | ").split()]


def _ended(text: bytes) -> bytes:
    return (
        text if not text or text.endswith(b"\n") else text + (b"\r\n" if b"\r\n" in text else b"\n")
    )
