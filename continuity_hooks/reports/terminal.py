"""Lines for a terminal or a pipe, whatever its encoding and whatever the repository holds."""

import io
import json
import sys
from collections.abc import Sequence
from typing import TextIO


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)


def show(line: str = "", stream: TextIO | None = None) -> None:
    """Prints exactly one line: a control character in a path or a title is shown, not obeyed."""
    if not line.isprintable():
        line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    print(line, file=stream or sys.stdout)


def show_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        show("  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True) if width).rstrip())


def note(line: str) -> None:
    show(f"continuity: {line}", sys.stderr)


def show_failure(message: str, help: str = "") -> None:
    note(message)
    for at, line in enumerate(help.splitlines()):
        show(f"  {'      ' if at else 'help: '}{line}", sys.stderr)


def show_json(document: dict[str, object]) -> None:
    print(json.dumps({"version": 1, **document}, indent=2))
