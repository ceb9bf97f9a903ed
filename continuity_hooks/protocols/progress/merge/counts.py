"""Merges counts and statuses, as far as the one file that a driver sees allows."""

import re

from continuity_hooks.core.model import apply_edits
from continuity_hooks.protocols.progress.merge.units import without_derived
from continuity_hooks.protocols.progress.model import Index, Spot, parse_checklist, parse_index
from continuity_hooks.protocols.progress.values import (
    Tally,
    correct_count,
    correct_status,
    read_count,
    tally,
)

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def merge_derived_line(base: str, ours: str, theirs: str) -> str | None:
    """Merges a field or a row that both sides changed, by adding up their gains.

    Returns None if they also changed its other words in different ways.
    """
    base_words = without_derived(base)
    their_words = without_derived(theirs)
    if len({base_words, without_derived(ours), their_words}) == 3:
        return None
    line = ours if their_words == base_words else theirs
    if "last updated" in base_words.lower():
        return _with_later_date(line, ours, theirs)
    truth = _with_both_gains(_count_in(base), _count_in(ours), _count_in(theirs))
    if truth is None:
        return line
    separator = _separator(line)
    return separator.join(_corrected(value, truth) for value in line.split(separator))


def _with_later_date(line: str, ours: str, theirs: str) -> str:
    """Returns the line with its date replaced by the later of the two sides' dates."""
    dates = [_DATE.search(side) for side in (ours, theirs)]
    latest = max((date[0] for date in dates if date), default="")
    return _DATE.sub(latest, line, count=1)


def _with_both_gains(base: Tally | None, ours: Tally | None, theirs: Tally | None) -> Tally | None:
    if base is None or ours is None or theirs is None:
        return None
    done = max(ours.done + theirs.done - base.done, 0)
    total = max(ours.total + theirs.total - base.total, 0)
    return Tally(min(done, total), total, begun=done > 0)


def _count_in(line: str) -> Tally | None:
    for value in line.split(_separator(line)):
        if count := read_count(value):
            done, total = count
            return Tally(done, total, begun=done > 0)
    return None


def _separator(line: str) -> str:
    """Returns the character that divides a row's cells, or a field's name from its value."""
    return "|" if line.lstrip().startswith("|") else ":"


def recounted(data: bytes, base: bytes) -> bytes:
    """Returns a merged phase file or index, with its counts recomputed.

    A phase file's header is computed from its boxes. The index's total is computed from its rows,
    but only if it was their sum in the base.
    """
    checklist = parse_checklist(data)
    if checklist.slices:
        truth = tally([item.mark for item in checklist.slices])
        return _with_corrected(data, [checklist.progress, checklist.status], truth)
    index = parse_index(data)
    total = _sum_of_rows(index)
    if total and _is_sum_of_rows(parse_index(base)):
        return _with_corrected(data, [index.overall], total)
    return data


def _with_corrected(data: bytes, spots: list[Spot | None], truth: Tally) -> bytes:
    edits = [spot.replaced_by(_corrected(spot.text, truth)) for spot in spots if spot]
    return apply_edits(data, edits)


def _corrected(text: str, truth: Tally) -> str:
    padding = ""
    if text.endswith("  "):
        padding = "right"
    elif text.startswith("  "):
        padding = "left"
    spot = Spot(0, 0, text, padding)
    correction = correct_count(spot, truth) or correct_status(spot, truth)
    return correction.text if correction else text


def _sum_of_rows(index: Index) -> Tally | None:
    cells = [row.progress for row in index.rows if row.number and row.progress]
    if not cells:
        return None
    done = total = 0
    for cell in cells:
        count = read_count(cell.text)
        if count is None:
            return None
        row_done, row_total = count
        done += row_done
        total += row_total
    return Tally(done, total, begun=done > 0)


def _is_sum_of_rows(index: Index) -> bool:
    rows = _sum_of_rows(index)
    if rows is None or index.overall is None:
        return False
    return read_count(index.overall.text) == (rows.done, rows.total)
