"""Lines for a terminal or a pipe, whatever its encoding and whatever the repository holds."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Sequence

from continuity_hooks.base.light_typing import TextIO

# A word in single quotes, or the "'" that joins two of them around an apostrophe.
_QUOTED = "\"'\"|'[^']*'"
_RED = "1;31"
_YELLOW = "1;33"
_GREEN = "32"
_STYLES = {
    **dict.fromkeys(("error", "failing"), _RED),
    **dict.fromkeys(("warning", "waived", "stale", "unverified", "unproven"), _YELLOW),
    **dict.fromkeys(("ok", "fresh"), _GREEN),
    "title": "1",
}


def prepare_streams() -> None:
    """Makes standard output and error line-buffered, and able to print any character."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()  # A stream that was closed at the start is None.


def printable(line: str) -> str:
    """Returns a line with its control characters escaped, so that they are shown, not obeyed."""
    if line.isprintable():
        return line
    return "".join(_shown(char) for char in line)


def _shown(char: str) -> str:
    return char if char.isprintable() else ascii(char).strip("'")


def pasteable(advice: str) -> str:
    """Returns advice with the control characters in its quoted names spelled for a shell.

    If they were only shown escaped, a pasted command would name other files.
    """
    if advice.isprintable():
        return advice
    return re.sub(_QUOTED, _spelled_for_shell, advice)


def _spelled_for_shell(match: re.Match[str]) -> str:
    quoted = match.group()
    if quoted.isprintable():
        return quoted
    name = quoted[1:-1]
    octal = "".join(_spelled_byte(byte) for byte in os.fsencode(name))
    if name.endswith("\n"):  # Command substitution would drop it.
        return f"$'{octal}'"
    return f"\"$(printf '{octal}')\""


def _spelled_byte(byte: int) -> str:
    char = chr(byte)
    return char if char.isascii() and char.isalnum() else f"\\{byte:03o}"


def show(line: str = "", stream: TextIO | None = None, mark: tuple[str, str] | None = None) -> None:
    """Prints one line, with its control characters escaped.

    `mark` is a part of the line and its style, for a terminal that wants colour.
    """
    if "continuity " in line:
        from continuity_hooks.base.invocation import runnable  # A quiet commit needs none of it.

        line = runnable(line)
    line = printable(line)
    stream = stream or sys.stdout
    if mark and _wants_colour(stream):
        part, style = mark
        line = _coloured(line, printable(part), style)
    print(line, file=stream)


def _wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return is_terminal(stream)


def _coloured(line: str, part: str, style: str) -> str:
    if not part:
        return line
    return line.replace(part, f"\x1b[{_STYLES[style]}m{part}\x1b[0m", 1)


def show_columns(rows: Sequence[Sequence[str]]) -> None:
    """Prints rows in aligned columns. A column that is empty in every row takes no room."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [text.ljust(width) for text, width in zip(row, widths, strict=True) if width]
        show("  ".join(cells).rstrip())


def note(line: str) -> None:
    """Prints a line on standard error, after "continuity:"."""
    show(f"continuity: {line}", sys.stderr)


def show_failure(message: str, help: str = "") -> None:
    """Prints a failure's message and its help on standard error."""
    show(f"continuity: {message}", sys.stderr, ("continuity:", "error"))
    label = "help:"
    for line in help.splitlines():
        show(f"  {label} {line}", sys.stderr)
        label = " " * len(label)


def show_json(fields: dict[str, object]) -> None:
    """Prints fields as a JSON object, with the format's `version` first."""
    show_document({"version": 1, **fields})


def show_document(document: object) -> None:
    """Prints any value as indented JSON."""
    print(json.dumps(document, indent=2))


def show_reply(reply: dict[str, object]) -> None:
    """Prints a reply to an agent's hook runner, as one line of JSON."""
    print(json.dumps(reply))


class Echo:
    """A sink that prints a command's output as it comes, and ends its last line."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._last_byte = b"\n"
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def __enter__(self) -> "Echo":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._last_byte != b"\n":
            show("", self._stream)

    def __call__(self, data: bytes) -> None:
        self._last_byte = data[-1:] or self._last_byte
        if isinstance(self._stream, io.TextIOWrapper):
            self._stream.buffer.write(data)
        else:  # A program that calls us has captured the output, as text.
            self._stream.write(self._decoder.decode(data))
        self._stream.flush()
