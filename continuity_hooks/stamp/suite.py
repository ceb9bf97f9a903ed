"""Runs the test command in any folder, and says what the run shows."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from continuity_hooks.adapters.runners.recorders import (
    may_import_from,
    recording,
    watch_search_paths,
)
from continuity_hooks.adapters.runners.reports import read_run
from continuity_hooks.adapters.runners.summaries import counts_in_output, plain_lines
from continuity_hooks.base import posix, storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote
from continuity_hooks.core.runs import Run

Sink = Callable[[bytes], object]
MAX_LOG_BYTES = 16 * 2**20
# It has the recorders lift `--bail` and its like, or one failure would hide the others.
RUN_ALL = {"CONTINUITY_RUN_ALL": "1"}
_KEPT_BYTES = 65536
_NOT_RUN = {126: "could not be run", 127: "was not found"}


class Suite(NamedTuple):
    """The test command, and where and how to run it."""

    command: str
    folder: str
    environment: Mapping[str, str]
    records_tests: bool = True
    forbidden: str = ""  # For a scratch copy: the checkout, whose code must be out of reach.


class Unisolated(Exception):
    """A scratch copy cannot speak for its content. The text says why."""


class Tail:
    """Keeps the end of a command's output, and passes all of it on."""

    def __init__(self, echo: Sink = len) -> None:
        self._echo = echo
        self.data = b""

    def add(self, data: bytes) -> None:
        self._echo(data)
        self.data = (self.data + data)[-_KEPT_BYTES:]


def last_line(output: bytes) -> str:
    """Returns the last line of output that is not blank. It is for a terminal, never a file."""
    return "".join(plain_lines(output)[-1:])


def run_suite(
    suite: Suite, seconds: float | None, echo: Sink, on_wait: Callable[[], object] = tuple
) -> Run | None:
    """Runs the command with its tests recorded. Returns None if time ran out."""
    tail = Tail(echo)
    with recording(suite.command, suite.folder, suite.environment, suite.records_tests) as setup:
        if suite.forbidden:
            watch_search_paths(setup)
        status = posix.run_shell(
            setup.command, suite.folder, setup.environment, seconds, tail.add, on_wait
        )
        if status is None:
            return None
        if suite.forbidden and may_import_from(setup, suite.forbidden):
            raise Unisolated("a Python outside the checkout imports the checkout's code")
        if not suite.records_tests:
            return Run(status, counts_in_output(tail.data))
        return read_run(setup.folder, suite.folder, status, tail.data)


def why_not_run(run: Run) -> str:
    """Returns why the command never got to give a verdict, or "" if it did."""
    if run.status < 0 or run.status in _NOT_RUN:
        return f"the command {_NOT_RUN.get(run.status, 'was killed')} (exit {run.status})"
    return ""


def why_no_pass(command: str, run: Run) -> str:
    """Returns why a run that shows no failure is no pass either. "" for a pass or a failure."""
    if run.has_failed:
        return ""
    if run.is_damaged:
        return "a test report is damaged or too large, so the result is unknown"
    if run.counts and not run.counts.passed:
        return "every test was skipped" if run.counts.skipped else "the command ran no test"
    if run.runners:
        return ""
    problem, remedy = masking_of(command)
    return problem and f"{problem}, and no test runner reported; a lead can run: {remedy}"


def masking_of(command: str) -> tuple[str, str]:
    """Returns how a command can hide a failure, and the command that mends it. "" if it cannot."""
    if not any(character in command for character in "|;\n"):
        return "", ""
    from continuity_hooks.adapters.runners.masked_failures import masking_part

    part = masking_part(command)
    if not part:
        return "", ""
    problem = f"`{part}` can hide a failure"
    if not part.startswith("| "):
        return problem, f"continuity init --verify 'THE COMMAND WITHOUT {part}'"
    strict = f"bash -o pipefail -c {quote(command)}"
    return problem, f"continuity init --verify {quote(strict)}"


@contextmanager
def logging_to(path: str, echo: Sink) -> Iterator[Sink]:
    """Yields a sink that writes a log only its owner can read. A long log loses its middle."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    storage.remove_file(path)  # A run that is still writing keeps the old file to itself.
    overflow = Tail()
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb", buffering=0) as file:

        def write(data: bytes) -> None:
            echo(data)
            if file.tell() >= MAX_LOG_BYTES:
                overflow.add(data)
                return
            with suppress(OSError):  # A full disk must not decide the run.
                file.write(data)

        yield write
        if overflow.data:
            with suppress(OSError):
                file.write(b"\n[output left out]\n" + overflow.data)
