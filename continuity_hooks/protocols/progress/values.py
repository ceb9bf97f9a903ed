"""The derived values, counts and statuses: how to read one, and how to rewrite it in its own style."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from continuity_hooks.core.tasks import DOING, DONE
from continuity_hooks.protocols.progress.model import Spot

NOT_STARTED, IN_PROGRESS, COMPLETE = "not-started", "in-progress", "complete"

_FRACTION = re.compile(
    r"(?<![\d/])(\d{1,9})\s*(?:/|of)\s*(\d{1,9})(?![\d/])[\s*_`]*([a-z]*)", re.IGNORECASE
)
_BARE = ("", "complete", "completed", "done")
# Only right after the fraction, and not of something else, as in "40% of the criteria".
_PERCENT = re.compile(
    r"\W{0,40}(?:completed?|done)?\W{0,40}?(\d{1,9}(?:[.,]\d{1,9})?)\s?%(?!\s*(?!complete|done)[a-z])",
    re.I,
)
# A known word with more words after it, as in "done except the audit", is an unknown status.
_STATUS = re.compile(
    r"[\W_]*?(?:(not[\s_-]*started)|(in[\s_-]*progress)|(completed?|done))(?![\s_]+[a-z]|-?[a-z])",
    re.IGNORECASE,
)


class Tally(NamedTuple):
    done: int
    total: int
    begun: bool

    @property
    def percent(self) -> int:
        """Rounded half up."""
        return (200 * self.done + self.total) // (2 * self.total) if self.total else 0

    @property
    def status(self) -> str:
        return (
            COMPLETE if self.done == self.total > 0 else IN_PROGRESS if self.begun else NOT_STARTED
        )


class Correction(NamedTuple):
    found: str
    expected: str
    text: str  # The whole value or cell, mended.


def tally(marks: Sequence[str]) -> Tally:
    return Tally(marks.count(DONE), len(marks), DONE in marks or DOING in marks)


def is_count(spot: Spot) -> bool:
    return bool(_FRACTION.search(spot.text))


def _fraction_of(unit: str, text: str) -> re.Match[str] | None:
    """The fraction that is of this unit; else, for slices, a bare one at the start. Any other is prose."""
    fractions = list(_FRACTION.finditer(text))
    of_unit = (fraction for fraction in fractions if fraction[3].lower() in (unit, f"{unit}s"))
    bare = (
        fraction
        for fraction in fractions[:1]
        if fraction[3].lower() in _BARE and not any(map(str.isalpha, text[: fraction.start()]))
    )
    return next(of_unit, None) or (next(bare, None) if unit == "slice" else None)


def read_count(text: str) -> tuple[int, int] | None:
    count = _fraction_of("slice", text)
    return (int(count[1]), int(count[2])) if count else None


def correct_count(spot: Spot, truth: Tally, unit: str = "slice") -> Correction | None:
    count = _fraction_of(unit, spot.text)
    if not count:
        return None
    percent = _PERCENT.match(spot.text, count.end())
    is_right = (int(count[1]), int(count[2])) == (truth.done, truth.total)
    if is_right and (not percent or _is_acceptable(percent[1], truth)):
        return None
    found, expected = f"{count[1]}/{count[2]}", f"{truth.done}/{truth.total}"
    spans = [(*count.span(1), str(truth.done)), (*count.span(2), str(truth.total))]
    if percent:
        found, expected = f"{found} ({percent[1]}%)", f"{expected} ({truth.percent}%)"
        spans.append((*percent.span(1), str(truth.percent)))
    return Correction(found, expected, rewritten(spot, spans))


def correct_status(spot: Spot, truth: Tally) -> Correction | None:
    """Only a contradiction is corrected: a phase may be in progress before any slice is."""
    word = _STATUS.match(spot.text)
    if not word or not word.lastindex:
        return None
    contradictions = (truth.begun, truth.status == COMPLETE, truth.done < truth.total)
    if not contradictions[word.lastindex - 1]:
        return None
    mended = rewritten(spot, [(*word.span(word.lastindex), truth.status)])
    return Correction(word[word.lastindex], truth.status, mended)


def _is_acceptable(percent: str, truth: Tally) -> bool:
    floor, remainder = divmod(100 * truth.done, truth.total or 1)
    return floor <= float(percent.replace(",", ".")) <= floor + bool(remainder)


def rewritten(spot: Spot, spans: list[tuple[int, int, str]]) -> str:
    text = spot.text
    for start, end, new in reversed(spans):
        text = text[:start] + new + text[end:]
    width = len(spot.text)
    if spot.padding == "right":
        return (text.rstrip(" ") + " " * text.endswith(" ")).ljust(width)
    if spot.padding == "left":
        return (" " * text.startswith(" ") + text.lstrip(" ")).rjust(width)
    return text
