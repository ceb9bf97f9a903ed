"""Finds a title again among its siblings, after others were added, removed, moved or reworded."""

import re
from collections.abc import Sequence

_LEAST_LIKENESS = 0.6
_CLEAR_LEAD = 0.15  # By how much the best likeness must beat the next.
_COMPARED_CHARACTERS = 200


def follow_title(old: Sequence[str], chosen: int, new: Sequence[str]) -> int | None:
    """Where `old[chosen]` is in `new`. None if that would be a guess."""
    title = old[chosen]
    twins_then = _places_of(title, old)
    twins_now = _places_of(title, new)
    if not twins_now:
        return _reworded(old, chosen, new) if len(twins_then) == 1 else None
    rank = twins_then.index(chosen)
    if len(twins_now) == len(twins_then):
        return twins_now[rank]
    # A twin came or went. Those that still follow the same neighbour have kept their order.
    shared = set(old) & set(new) - {title}
    neighbour = _neighbour(old, chosen, shared)
    run_then = [at for at in twins_then if _neighbour(old, at, shared) == neighbour]
    run_now = [at for at in twins_now if _neighbour(new, at, shared) == neighbour]
    if len(run_now) == len(run_then):
        return run_now[run_then.index(chosen)]
    return twins_now[rank] if len(twins_now) > len(twins_then) else None


def _places_of(title: str, titles: Sequence[str]) -> list[int]:
    return [at for at, other in enumerate(titles) if other == title]


def _neighbour(titles: Sequence[str], at: int, among: set[str]) -> str | None:
    for title in reversed(titles[:at]):
        if title in among:
            return title
    return None


def _reworded(old: Sequence[str], chosen: int, new: Sequence[str]) -> int | None:
    """A title that was there already is never a rewording, and each must be the other's best."""
    old_titles, new_titles = set(old), set(new)
    added = {at: title for at, title in enumerate(new) if title not in old_titles}
    gone = {at: title for at, title in enumerate(old) if title not in new_titles}
    found = _most_alike(old[chosen], added)
    if found is None or _most_alike(new[found], gone) != chosen:
        return None
    return found


def _most_alike(title: str, candidates: dict[int, str]) -> int | None:
    scores = {at: _likeness(title, other) for at, other in candidates.items()}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if not ranked or scores[ranked[0]] < _LEAST_LIKENESS:
        return None
    if len(ranked) > 1 and scores[ranked[0]] - scores[ranked[1]] < _CLEAR_LEAD:
        return None
    return ranked[0]


def _likeness(first: str, second: str) -> float:
    import difflib  # Only a reworded title pays for it.

    first, second = (title[:_COMPARED_CHARACTERS].casefold() for title in (first, second))
    # "Part 2" and "Part 6" look alike, and are different tasks.
    if not _one_has_all_of_the_other(r"\d+", first, second):
        return 0
    likeness = difflib.SequenceMatcher(None, first, second).ratio()
    if likeness and _one_has_all_of_the_other(r"\w+", first, second):
        return max(likeness, _LEAST_LIKENESS + likeness / 4)  # Words were only added or dropped.
    return likeness


def _one_has_all_of_the_other(pattern: str, first: str, second: str) -> bool:
    ours, theirs = set(re.findall(pattern, first)), set(re.findall(pattern, second))
    return ours <= theirs or theirs <= ours
