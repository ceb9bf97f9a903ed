"""Plain text, whatever its format."""

from collections.abc import Iterable


def is_within(earlier: Iterable[object], later: Iterable[object]) -> bool:
    """Tells whether `later` has all the words or lines of `earlier`, in their order."""
    rest = iter(later)  # Each `in` consumes it up to the match, so the next one looks only beyond.
    return all(part in rest for part in earlier)
