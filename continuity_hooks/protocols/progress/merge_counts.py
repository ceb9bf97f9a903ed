"""Counts and statuses in a merge. A driver sees one file, so it does what that file allows."""

from continuity_hooks.core.model import apply_edits
from continuity_hooks.protocols.progress.merge_units import without_derived
from continuity_hooks.protocols.progress.model import Index, Spot, parse_checklist, parse_index
from continuity_hooks.protocols.progress.values import (
    Tally,
    correct_count,
    correct_status,
    read_count,
    tally,
)


def merge_derived_line(base: str, ours: str, theirs: str) -> str | None:
    """A field or a row that both sides changed: their gains add up. None if their other words clash."""
    forms = [without_derived(line) for line in (base, ours, theirs)]
    if len(set(forms)) == 3:
        return None
    if "last updated" in forms[0].lower():
        return max(ours, theirs)
    line = theirs if forms[2] != forms[0] else ours
    counts = [
        next(filter(None, map(read_count, _values(side))), None) for side in (base, ours, theirs)
    ]
    if not (counts[0] and counts[1] and counts[2]):
        return line
    done, total = (max(counts[1][at] + counts[2][at] - counts[0][at], 0) for at in (0, 1))
    truth = Tally(min(done, total), total, done > 0)
    separator = "|" if line.lstrip().startswith("|") else ":"
    return separator.join(_corrected(value, truth) for value in line.split(separator))


def recounted(data: bytes, base: bytes) -> bytes:
    """A phase file's header from its boxes; the index's total from its rows, if it was their sum before."""
    checklist, index = parse_checklist(data), parse_index(data)
    if checklist.slices:
        truth = tally([item.mark for item in checklist.slices])
        spots = [checklist.progress, checklist.status]
    elif (total := _sum_of_rows(index)) and _is_sum_of_rows(parse_index(base)):
        truth, spots = total, [index.overall]
    else:
        return data
    return apply_edits(
        data, [spot.replaced_by(_corrected(spot.text, truth)) for spot in spots if spot]
    )


def _values(line: str) -> list[str]:
    return line.split("|" if line.lstrip().startswith("|") else ":")


def _corrected(text: str, truth: Tally) -> str:
    spot = Spot(
        0, 0, text, "right" if text.endswith("  ") else "left" if text.startswith("  ") else ""
    )
    correction = correct_count(spot, truth) or correct_status(spot, truth)
    return correction.text if correction else text


def _sum_of_rows(index: Index) -> Tally | None:
    counts = [read_count(row.progress.text) for row in index.rows if row.number and row.progress]
    if not counts or None in counts:
        return None
    done, total = (sum(count[at] for count in counts if count) for at in (0, 1))
    return Tally(done, total, done > 0)


def _is_sum_of_rows(index: Index) -> bool:
    total = _sum_of_rows(index)
    return bool(total and index.overall and read_count(index.overall.text) == total[:2])
