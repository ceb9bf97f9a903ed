"""Which lines two versions of a text share, in time that grows in step with their length.

difflib takes cubic time where lines repeat, as blank ones do. So it gets only short stretches.
A long one is first cut at the lines that can be paired without a search.
"""

import difflib
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple

_MOST_COMPARISONS = 10_000  # For one call of difflib.
_MOST_CUTS = 8  # Of one stretch inside another.


class Pair(NamedTuple):
    old: int
    new: int


class Stretch(NamedTuple):
    is_equal: bool
    old: range
    new: range


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[Stretch]:
    """They cover both versions, in order. An equal stretch is one line long."""
    whole = Stretch(False, range(len(old)), range(len(new)))
    return _split(old, new, whole, _MOST_CUTS)


def with_own_endings(merged: bytes, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Gives each line of a merged text the ending that it had, where a version mixes endings.

    A line that the merge rewrote takes the ending of the line that it replaces.
    """
    if not any(0 < data.count(b"\r\n") < data.count(b"\n") for data in (base, ours, theirs)):
        return merged
    *lines, last = merged.split(b"\n")
    texts = [line.removesuffix(b"\r") for line in lines]
    (old, _), (our, replaced), (their, _) = (_endings(texts, data) for data in (base, ours, theirs))
    ending = b"\n"
    pieces = []
    for at, text in enumerate(texts):
        is_theirs = at in their and our.get(at) in (None, old.get(at))
        ending = their[at] if is_theirs else our.get(at) or replaced.get(at) or ending
        pieces += [text, ending]
    return b"".join(pieces) + last


def _endings(texts: list[bytes], source: bytes) -> tuple[dict[int, bytes], dict[int, bytes]]:
    """Returns a source's ending for each text that it has, and for each that replaces a line."""
    *lines, _last = source.split(b"\n")
    old = [line.removesuffix(b"\r").decode("latin-1") for line in lines]
    kept: dict[int, bytes] = {}
    replaced: dict[int, bytes] = {}
    for stretch in stretches(old, [text.decode("latin-1") for text in texts]):
        for old_at, at in zip(stretch.old, stretch.new, strict=False):
            endings = kept if stretch.is_equal else replaced
            endings[at] = b"\r\n" if lines[old_at].endswith(b"\r") else b"\n"
    return kept, replaced


def _split(old: Sequence[str], new: Sequence[str], part: Stretch, cuts: int) -> Iterator[Stretch]:
    old_lines = old[part.old.start : part.old.stop]
    new_lines = new[part.new.start : part.new.stop]
    if len(old_lines) * len(new_lines) <= _MOST_COMPARISONS:
        yield from _cut_at(part, _searched_pairs(old_lines, new_lines))
        return
    pairs = _sure_pairs(old_lines, new_lines) if cuts else []
    for smaller in _cut_at(part, pairs):
        if smaller.is_equal or not pairs:
            yield smaller
        else:
            yield from _split(old, new, smaller, cuts - 1)


def _cut_at(part: Stretch, pairs: list[Pair]) -> Iterator[Stretch]:
    """The pairs count from the start of the part."""
    old_at = new_at = 0
    for pair in pairs:
        if pair != (old_at, new_at):
            yield Stretch(False, part.old[old_at : pair.old], part.new[new_at : pair.new])
        old_at = pair.old + 1
        new_at = pair.new + 1
        yield Stretch(True, part.old[pair.old : old_at], part.new[pair.new : new_at])
    if part.old[old_at:] or part.new[new_at:]:
        yield Stretch(False, part.old[old_at:], part.new[new_at:])


def _searched_pairs(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    pairs = []
    for old_start, new_start, length in matcher.get_matching_blocks():
        pairs += [Pair(old_start + step, new_start + step) for step in range(length)]
    return pairs


def _sure_pairs(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Lines that each side has once; else the common ends; else lines that each has as often."""
    new_places = _places(new)
    unique: list[Pair] = []
    repeated: list[Pair] = []
    for line, places in _places(old).items():
        others = new_places.get(line, [])
        if len(places) == len(others) == 1:
            unique += map(Pair, places, others)
        elif len(places) == len(others):
            repeated += map(Pair, places, others)
    return _in_order(unique) or _common_ends(old, new) or _in_order(repeated)


def _places(lines: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for at, line in enumerate(lines):
        places.setdefault(line, []).append(at)
    return places


def _common_ends(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    shortest = min(len(old), len(new))
    head = 0
    while head < shortest and old[head] == new[head]:
        head += 1
    tail = 0
    while head + tail < shortest and old[-tail - 1] == new[-tail - 1]:
        tail += 1
    first = [Pair(at, at) for at in range(head)]
    last = [Pair(len(old) - back, len(new) - back) for back in range(tail, 0, -1)]
    return first + last


def _in_order(pairs: list[Pair]) -> list[Pair]:
    """The longest run of pairs that rises on both sides."""
    ends: list[Pair] = []  # For each length, the lowest pair that ends a run of it.
    previous: dict[Pair, Pair | None] = {}
    for pair in sorted(pairs):
        length = bisect_left(ends, pair.new, key=lambda end: end.new)
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = []
    step = ends[-1] if ends else None
    while step:
        run.append(step)
        step = previous[step]
    return run[::-1]
