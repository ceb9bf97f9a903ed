"""Small pieces of the sentences and commands that we show."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shorten(text: str, most: int = 80) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 3].rstrip() + "..."


def duration(seconds: int) -> str:
    minutes = seconds // 60
    if minutes >= 48 * 60:
        return f"{minutes // 1440}d {minutes % 1440 // 60}h"
    return f"{minutes // 60}h {minutes % 60}m" if minutes >= 60 else f"{minutes}m"


def slug(text: str) -> str:
    """Lower case and hyphens, as a file's name."""
    words = "".join(char if char.isalnum() else " " for char in text.lower()).split()
    return "-".join(words)[:60].rstrip("-")


def quote(word: str) -> str:
    import shlex  # Only a rejection pays for it.

    return shlex.quote(word)


def git_on_path(command: str, path: str) -> str:
    """A git command that acts on this path alone, even if its name looks like a pattern."""
    is_magic = path.startswith(":") or any(character in path for character in "*?[\\")
    return f"git {'--literal-pathspecs ' if is_magic else ''}{command} -- {quote(path)}"
