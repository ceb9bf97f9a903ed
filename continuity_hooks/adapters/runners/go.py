"""Stands in for `go test`: runs it with `-json`, and prints the events as text again."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict

from continuity_hooks.adapters.runners.preloads.recorder import Recorder
from continuity_hooks.base import posix, storage
from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.runs import FAILED, NOT_RUN, PASSED, SKIPPED

_OUTCOMES = {"run": NOT_RUN, "pass": PASSED, "fail": FAILED, "skip": SKIPPED}
# With one of these, `go test` does something other than run the tests.
_OTHER_JOBS = frozenset(("c", "n", "h", "help", "list", "bench", "fuzz", "C"))
_TEST_FUNCTION = r"(?m)^func ((?:Test|Example|Fuzz)\w*)\("


def run_tests(folder: str, arguments: list[str]) -> int:
    """Runs a `go` command line, and reports into the run's `folder` if it is `go test`."""
    start = 3 if arguments[1:2] == ["-C"] else 1
    flags = _flags_in(arguments[start:] + os.environ.get("GOFLAGS", "").split())
    if arguments[start : start + 1] != ["test"] or flags & _OTHER_JOBS:
        posix.become(arguments)
    recorder = Recorder(folder)
    recorder.start("go")
    events = _Events(is_verbose=bool(flags & {"v", "test.v"}))
    command = [*arguments[: start + 1], "-json", *arguments[start + 1 :]]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            text = events.take(line)
            sys.stdout.buffer.write(line if "json" in flags else text)
            sys.stdout.buffer.flush()
    recorder.finish(lambda: events.report(arguments[:start], process.returncode, flags))
    return process.returncode


def _flags_in(arguments: list[str]) -> set[str]:
    flags = [word for word in arguments if word.startswith("-") and not word.endswith("=false")]
    return {flag.lstrip("-").partition("=")[0] for flag in flags}


class _Events:
    """Follows the events of `go test -json`."""

    def __init__(self, is_verbose: bool) -> None:
        self._is_verbose = is_verbose
        self._outcomes: dict[tuple[str, str], str] = {}  # By package and test.
        self._packages: dict[str, str] = {}
        self._unshown: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._has_panicked = False

    def take(self, line: bytes) -> bytes:
        """Notes one event, and returns the text that `go test` would have printed for it."""
        try:
            event = json.loads(line)
            key = (event.get("Package", ""), event.get("Test", ""))
            action, output = event["Action"], event.get("Output", "")
        except (ValueError, KeyError, AttributeError):
            return line
        package, test = key
        self._has_panicked |= output.startswith("panic: ")
        if action in _OUTCOMES and not test:
            self._packages[package] = _OUTCOMES[action]
        elif action in _OUTCOMES and self._outcomes.get(key) != FAILED:  # `-count` repeats tests.
            self._outcomes[key] = _OUTCOMES[action]
        text = output if self._is_verbose else self._quiet_text(key, action, output)
        return text.encode(errors="replace")

    def _quiet_text(self, key: tuple[str, str], action: str, output: str) -> str:
        """Returns an event's text, but holds a test's output back until it fails."""
        package, test = key
        if not test and output.startswith("FAIL"):  # After a crash, a test has no end.
            unended = [other for other in self._unshown if other[0] == package]
            return "".join("".join(self._unshown.pop(other)) for other in unended) + output
        if not test:
            return "" if output == "PASS\n" else output
        if action in ("pass", "skip", "fail"):
            lines = self._unshown.pop(key, [])
            lines.sort(key=lambda line: not line.lstrip().startswith("--- FAIL"))
            return "".join(lines) if action == "fail" else ""
        if not output.startswith("=== "):
            self._unshown[key].append(output)
        return ""

    def report(self, go: list[str], status: int, flags: set[str]) -> dict[str, Any]:
        folders = _folders_of(go, list(self._packages))
        files = {package: _test_files(folder) for package, folder in folders.items()}
        tests = []
        has_crashed = self._has_panicked
        for (package, test), outcome in self._outcomes.items():
            name, slash, subtest = test.partition("/")
            file = files.get(package, {}).get(name, "")
            if outcome == NOT_RUN:  # It started, and took the process down.
                outcome, has_crashed = FAILED, True
            tests.append([file, name if file else f"{package}::{name}", slash + subtest, outcome])
        started = {package for package, _ in self._outcomes}
        failed = {package for package, outcome in self._packages.items() if outcome == FAILED}
        broken = {file for package in failed - started for file in files.get(package, {}).values()}
        has_stopped = has_crashed or "failfast" in flags or not failed or failed - started
        return {
            "tests": tests,
            "broken_files": sorted(broken),
            "has_failed": bool(status),
            "is_cut_short": bool(status and has_stopped),
        }


def _folders_of(go: list[str], packages: list[str]) -> dict[str, str]:
    command = [*go, "list", "-e", "-find", "-f", "{{.ImportPath}}\t{{.Dir}}", *packages]
    listing = os.fsdecode(subprocess.run(command, capture_output=True).stdout)
    rows = (line.partition("\t") for line in listing.splitlines())
    return {package: folder for package, _, folder in rows if folder}


def _test_files(folder: str) -> dict[str, str]:
    """Returns the file of each test function in a package, which the events do not give."""
    paths = [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.endswith("_test.go")]
    return {
        name: path for path in paths for name in re.findall(_TEST_FUNCTION, storage.read_text(path))
    }
