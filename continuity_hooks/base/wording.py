"""Small pieces of the sentences and commands that we show."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """Returns a number with its noun, such as "1 file" or "2 files"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some(names: Sequence[str], most: int = 5) -> str:
    """Joins the first `most` names with commas, and says how many more there are."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most} more"
    return shown


def shorten(text: str, most: int = 80) -> str:
    """Returns a text on one line, cut with "..." to at most `most` characters."""
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    return text[: most - 3].rstrip() + "..."


def duration(seconds: int) -> str:
    """Returns a length of time as "5m", "3h 20m" or, from two days on, "2d 4h"."""
    minutes = seconds // 60
    hours = minutes // 60
    if hours >= 48:
        return f"{hours // 24}d {hours % 24}h"
    if hours >= 1:
        return f"{hours}h {minutes % 60}m"
    return f"{minutes}m"


def slug(text: str) -> str:
    """Returns a text as lower-case words joined by hyphens, for a file's name."""
    spaced = "".join(character if character.isalnum() else " " for character in text.lower())
    words = spaced.split()
    return "-".join(words)[:60].rstrip("-")


def quote(word: str) -> str:
    """Returns a word quoted for a shell, if it needs that."""
    import shlex  # Only a rejection pays for it.

    return shlex.quote(word)


def as_argument(path: str) -> str:
    """Returns a path quoted for one of our commands, which must not take it for an option."""
    return quote(f"./{path}" if path.startswith("-") else path)


def git_on_path(command: str, path: str) -> str:
    """Returns a git command that acts on this path alone, even if it looks like a pattern."""
    has_wildcard = any(character in path for character in "*?[\\")
    if has_wildcard or path.startswith(":"):
        return f"git --literal-pathspecs {command} -- {quote(path)}"
    return f"git {command} -- {quote(path)}"
