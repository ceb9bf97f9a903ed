"""Plain text, whatever its format."""

from collections.abc import Iterable

from continuity_hooks.base.light_typing import TypeVar

Text = TypeVar("Text", str, bytes)


def newline_of(text: Text) -> Text:
    """Returns the ending for a new line of a text: the one that most of its lines have."""
    crlf, lf = _spelled_like(text, "\r\n"), _spelled_like(text, "\n")
    return crlf if 2 * text.count(crlf) >= text.count(lf) > 0 else lf


def with_lf(text: Text) -> Text:
    """Returns a text with each CRLF as a plain line feed."""
    return text.replace(_spelled_like(text, "\r\n"), _spelled_like(text, "\n"))


def split_bom(text: Text) -> tuple[Text, Text]:
    """Returns a text's byte order mark, which may be empty, and the rest."""
    mark = _spelled_like(text, "\ufeff")
    return (mark, text[len(mark) :]) if text.startswith(mark) else (text[:0], text)


def saved_like(model: bytes, data: bytes) -> bytes:
    """Returns text that has plain line feeds with a model's line ending and byte order mark."""
    mark, _ = split_bom(model)
    return mark + data.replace(b"\n", newline_of(model))


def _spelled_like(model: Text, text: str) -> Text:
    return text.encode() if isinstance(model, bytes) else text


def is_subsequence(earlier: Iterable[object], later: Iterable[object]) -> bool:
    """Tells whether `later` has all the words or lines of `earlier`, in their order."""
    rest = iter(later)  # Each `in` consumes it up to the match, so the next one looks only beyond.
    return all(part in rest for part in earlier)
