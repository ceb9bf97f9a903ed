"""Lines for a terminal or a pipe, whatever its encoding and whatever the repository holds."""

import io
import json
import os
import re
import sys
from collections.abc import Sequence
from typing import TextIO

_RED, _YELLOW, _GREEN = "1;31", "1;33", "32"
_STYLES = {
    **dict.fromkeys(("error", "failing"), _RED),
    **dict.fromkeys(("warning", "waived", "stale", "unverified", "unproven"), _YELLOW),
    **dict.fromkeys(("ok", "fresh"), _GREEN),
    "title": "1",
}


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()  # A stream that was closed at the start is None.


def printable(line: str) -> str:
    """One line, in which a control character from a path or a title is shown and not obeyed."""
    return (
        line
        if line.isprintable()
        else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    )


def pasteable(advice: str) -> str:
    """A quoted name with a control character would be shown escaped, and the command would miss it."""

    def spelled(quoted: re.Match[str]) -> str:
        if quoted[0].isprintable():
            return quoted[0]
        octal = "".join(
            chr(b) if chr(b).isalnum() and b < 128 else f"\\{b:03o}"
            for b in os.fsencode(quoted[0][1:-1])
        )
        return f"$'{octal}'" if quoted[0].endswith("\n'") else f"\"$(printf '{octal}')\""

    return advice if advice.isprintable() else re.sub("\"'\"|'[^']*'", spelled, advice)


def show(line: str = "", stream: TextIO | None = None, mark: tuple[str, str] | None = None) -> None:
    """`mark` is a part of the line and its style, for a terminal that wants colour."""
    line, stream = printable(line), stream or sys.stdout
    if (
        mark
        and mark[0]
        and is_terminal(stream)
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb"
    ):
        part = printable(mark[0])
        line = line.replace(part, f"\x1b[{_STYLES[mark[1]]}m{part}\x1b[0m", 1)
    print(line, file=stream)


def show_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        show(
            "  ".join(
                text.ljust(width) for text, width in zip(row, widths, strict=True) if width
            ).rstrip()
        )


def note(line: str) -> None:
    show(f"continuity: {line}", sys.stderr)


def show_failure(message: str, help: str = "") -> None:
    show(f"continuity: {message}", sys.stderr, ("continuity:", "error"))
    for at, line in enumerate(help.splitlines()):
        show(f"  {'      ' if at else 'help: '}{line}", sys.stderr)


def show_json(fields: dict[str, object]) -> None:
    show_document({"version": 1, **fields})


def show_document(document: object) -> None:
    print(json.dumps(document, indent=2))


def show_reply(reply: dict[str, object]) -> None:
    """To an agent's hook runner."""
    print(json.dumps(reply))


class Echo:
    """Passes a command's output on as it comes, and ends its last line."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._last_byte = stream, b"\n"

    def __enter__(self) -> "Echo":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._last_byte != b"\n":
            show("", self._stream)

    def __call__(self, data: bytes) -> None:
        self._last_byte = data[-1:] or self._last_byte
        self._stream.buffer.write(data)
        self._stream.buffer.flush()
