"""Progress bars."""

import sys
import time

from continuity_hooks.base.light_typing import TextIO
from continuity_hooks.reports.terminal import is_terminal

_REDRAW_SECONDS = 0.1


def bar(done: int, total: int, stream: TextIO | None = None, width: int = 20) -> str:
    """Returns a progress bar, which is full only when all is done and empty only when none is."""
    stream = stream or sys.stdout
    filled = 0
    if total and done > 0:
        filled = max(width * done // total, 1)
        filled = min(filled, width)
    empty = width - filled
    if is_terminal(stream) and "utf" in (stream.encoding or "").lower():
        return f"[{'█' * filled}{'░' * empty}]"
    return f"[{'#' * filled}{'-' * empty}]"


class Meter:
    """A progress bar on standard error, if that is a terminal. It is erased at the end."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._drawn_at = 0.0
        self._width = 0

    def __enter__(self) -> "Meter":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)

    def update(self, done: int, total: int) -> None:
        if time.monotonic() - self._drawn_at > _REDRAW_SECONDS and is_terminal(sys.stderr):
            line = f"{bar(done, total, sys.stderr)} {done}/{total} {self._unit}"
            self._drawn_at = time.monotonic()
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
