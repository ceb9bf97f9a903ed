"""The derived values, counts and statuses: how to read one, and rewrite it in its own style."""

import re
from collections.abc import Sequence

from continuity_hooks.base.lazy import regex
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.tasks import DOING, DONE
from continuity_hooks.protocols.progress.model import Spot

NOT_STARTED = "not-started"
IN_PROGRESS = "in-progress"
COMPLETE = "complete"
# "2/5 slices" or "2 of 5"
_FRACTION = regex(
    r"(?<![\d/])(?P<done>\d{1,9})\s*(?:/|of)\s*(?P<total>\d{1,9})(?![\d/])[\s*_`]*(?P<unit>[a-z]*)",
    re.IGNORECASE,
)
_BARE = ("", "complete", "completed", "done")
# Only right after the fraction, and not of something else, as in "40% of the criteria".
_PERCENT = regex(
    r"\W{0,40}(?:completed?|done)?\W{0,40}?"
    r"(?P<percent>\d{1,9}(?:[.,]\d{1,9})?)\s?%(?!\s*(?!complete|done)[a-z])",
    re.IGNORECASE,
)
# A known word with more words after it, as in "done except the audit", is an unknown status.
_STATUS = regex(
    r"[\W_]*?(?P<word>(?P<not_started>not[\s_-]*started)|(?P<begun>in[\s_-]*progress)"
    r"|completed?|done)(?![\s_]+[a-z]|-?[a-z])",
    re.IGNORECASE,
)


class Tally(NamedTuple):
    """How many things are done, out of how many, and whether any is begun."""

    done: int
    total: int
    begun: bool

    @property
    def percent(self) -> int:
        """Returns the percentage that is done, rounded half up."""
        return (200 * self.done + self.total) // (2 * self.total) if self.total else 0

    @property
    def status(self) -> str:
        if self.total > 0 and self.done == self.total:
            return COMPLETE
        return IN_PROGRESS if self.begun else NOT_STARTED


class Correction(NamedTuple):
    """A wrong value, the right one, and the mended text."""

    found: str
    expected: str
    text: str  # The whole value or cell, mended.


def tally(marks: Sequence[str]) -> Tally:
    """Counts the marks that are done, and all the marks."""
    return Tally(marks.count(DONE), len(marks), DONE in marks or DOING in marks)


def is_count(spot: Spot) -> bool:
    """Tells whether a value holds a fraction, such as `2/5` or `2 of 5`."""
    return bool(_FRACTION.search(spot.text))


def _fraction_of(unit: str, text: str) -> re.Match[str] | None:
    """Returns the fraction in a text that counts this unit, or None.

    For slices, a bare fraction at the start will do. Any other is prose.
    """
    fractions = list(_FRACTION.finditer(text))
    for fraction in fractions:
        if fraction["unit"].lower() in (unit, f"{unit}s"):
            return fraction
    if unit != "slice" or not fractions:
        return None
    first = fractions[0]
    follows_words = any(map(str.isalpha, text[: first.start()]))
    if follows_words or first["unit"].lower() not in _BARE:
        return None
    return first


def read_count(text: str) -> tuple[int, int] | None:
    """Returns the slices done and the total that a text gives, or None if it gives none."""
    count = _fraction_of("slice", text)
    if not count:
        return None
    return int(count["done"]), int(count["total"])


def correct_count(spot: Spot, truth: Tally, unit: str = "slice") -> Correction | None:
    """Returns the correction of a count and its percentage, or None if none is needed."""
    count = _fraction_of(unit, spot.text)
    if not count:
        return None
    percent = _PERCENT.match(spot.text, count.end())
    is_right = int(count["done"]) == truth.done and int(count["total"]) == truth.total
    if is_right and (not percent or _is_acceptable(percent["percent"], truth)):
        return None
    found = f"{count['done']}/{count['total']}"
    expected = f"{truth.done}/{truth.total}"
    spans = [(*count.span("done"), str(truth.done)), (*count.span("total"), str(truth.total))]
    if percent:
        found += f" ({percent['percent']}%)"
        expected += f" ({truth.percent}%)"
        spans.append((*percent.span("percent"), str(truth.percent)))
    return Correction(found, expected, rewritten(spot, spans))


def correct_status(spot: Spot, truth: Tally) -> Correction | None:
    """Returns the correction of a status that contradicts the tally, or else None.

    A phase may be in progress before any slice is, so that is no contradiction.
    """
    status = _STATUS.match(spot.text)
    if not status or not _contradicts(status, truth):
        return None
    mended = rewritten(spot, [(*status.span("word"), truth.status)])
    return Correction(status["word"], truth.status, mended)


def with_status(spot: Spot, word: str) -> str:
    """Returns a value with another status. "" if it means that already, or is an unknown one."""
    status = _STATUS.match(spot.text)
    if not status or status["begun" if word == IN_PROGRESS else "not_started"]:
        return ""
    return rewritten(spot, [(*status.span("word"), word)])


def _contradicts(status: re.Match[str], truth: Tally) -> bool:
    if status["not_started"]:
        return truth.begun
    if status["begun"]:
        return truth.status == COMPLETE
    return truth.done < truth.total


def _is_acceptable(percent: str, truth: Tally) -> bool:
    """Tells whether a written percentage is the true one, rounded up or down."""
    floor, remainder = divmod(100 * truth.done, truth.total or 1)
    ceiling = floor + 1 if remainder else floor
    return floor <= float(percent.replace(",", ".")) <= ceiling


def rewritten(spot: Spot, spans: list[tuple[int, int, str]]) -> str:
    """Returns a spot's text with each span replaced.

    A padded cell keeps its width, and a space beside its border.
    """
    text = spot.text
    for start, end, new in reversed(spans):
        text = text[:start] + new + text[end:]
    width = len(spot.text)
    if spot.padding == "right":
        margin = " " if text.endswith(" ") else ""
        return (text.rstrip(" ") + margin).ljust(width)
    if spot.padding == "left":
        margin = " " if text.startswith(" ") else ""
        return (margin + text.lstrip(" ")).rjust(width)
    return text
