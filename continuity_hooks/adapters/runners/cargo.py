"""Stands in for `cargo test`: passes its output on unchanged, and reads the names in it."""

import json
import os
import re
import subprocess
import threading

from continuity_hooks.adapters.runners.preloads.recorder import Recorder
from continuity_hooks.adapters.runners.summaries import plain_lines
from continuity_hooks.base import posix
from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.runs import FAILED, PASSED, SKIPPED, Counts, add_counts

# With one of these, `cargo test` does something other than run the tests.
_OTHER_JOBS = frozenset(("--no-run", "--list", "--help", "-h"))
_GO_ON = "--no-fail-fast"
_MOST_BYTES = 128 * 2**20
_OUTCOMES = {"ok": PASSED, "FAILED": FAILED, "ignored": SKIPPED}
_TARGET = r"Running (?:unittests )?(?P<file>.+) \(.*/(?P<crate>\w+)-\w+\)|Doc-tests \S+"
_START = r"running \d+ tests?"
_SUMMARY = r"test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored"
# What a test prints can come between the name and the outcome, or before them both.
_TEST = r"test ([\w:#]+|\S+ - .*?\(line \d+\))(?: - should panic| - compile(?: fail)?)? \.\.\. (.*)"
_DOCTEST = r"(\S+) - (.*?) ?\(line \d+\)"


def run_tests(folder: str, arguments: list[str]) -> int:
    """Runs a `cargo` command line, and reports into the run's `folder` if it is `cargo test`."""
    words = [word for word in arguments[1:] if not word.startswith(("-", "+"))]
    if words[:1] not in (["test"], ["t"]) or _OTHER_JOBS & set(arguments):
        posix.become(arguments)
    if os.environ.pop("CONTINUITY_RUN_ALL", "") and _GO_ON not in arguments:
        after_verb = arguments.index(words[0], 1) + 1
        arguments = [*arguments[:after_verb], _GO_ON, *arguments[after_verb:]]
    recorder = Recorder(folder)
    recorder.start("cargo")
    is_merged = os.path.sameopenfile(1, 2)
    output, errors = bytearray(), bytearray()
    stderr = subprocess.STDOUT if is_merged else subprocess.PIPE
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=stderr) as process:
        copier = threading.Thread(target=_copy, args=(process.stderr, 2, errors))
        copier.start()
        _copy(process.stdout, 1, output)
        copier.join()
    status = process.returncode
    recorder.finish(lambda: _report(arguments, status, bytes(errors + output), is_merged))
    return status


def _copy(pipe: Any, stream: int, kept: bytearray) -> None:
    with open(stream, "wb", closefd=False) as copy:
        while pipe and (chunk := pipe.read1()):
            copy.write(chunk)
            copy.flush()
            if len(kept) < _MOST_BYTES:
                kept += chunk


def _report(arguments: list[str], status: int, output: bytes, is_merged: bool) -> dict[str, Any]:
    verdict = {"has_failed": bool(status), "is_cut_short": bool(status)}
    if len(output) >= _MOST_BYTES:
        return verdict
    log = _Log(_sources_by_crate(arguments), is_merged)
    started = 0
    for line in plain_lines(output):
        log.take(line)
        started += bool(re.fullmatch(_START, line))
    if _GO_ON in arguments and started and started == len(log.summaries):
        verdict["is_cut_short"] = False  # Every target was built, and ran to its end.
    if log.is_in_target and not status:  # A test ended the process with exit 0.
        verdict = {"has_failed": True, "is_cut_short": True}
    if not log.summaries and not status:  # A harness of the project's own.
        return verdict
    counts = add_counts(log.summaries)
    outcomes = [outcome for *_, outcome in log.tests]
    if counts == tuple(map(outcomes.count, (PASSED, FAILED, SKIPPED))):
        return {**verdict, "tests": log.tests}
    return {**verdict, "counts": counts}  # As under `-q`, or where output broke a line.


class _Log:
    """Reads the lines of `cargo test`. Unless they are merged, all of stderr comes first."""

    def __init__(self, sources: dict[str, list[str]], is_merged: bool) -> None:
        self.tests: list[list[str]] = []
        self.summaries: list[Counts] = []
        self.is_in_target = False
        self._sources = sources
        self._is_merged = is_merged
        self._announced: list[str] = []
        self._file = ""
        self._is_listing = False  # False in the output of failed tests, which follows the list.

    def take(self, line: str) -> None:
        if target := re.fullmatch(_TARGET, line):
            self._announced.append(self._source_of(target["crate"], target["file"] or ""))
        elif summary := re.match(_SUMMARY, line):
            self.summaries.append(Counts(*map(int, summary.groups())))
            self.is_in_target = self._is_listing = False
        elif re.fullmatch(_START, line):
            self._start_target()
        elif line in ("failures:", "successes:"):
            self._is_listing = False
        elif self._is_listing:
            self._take_test(line)

    def _start_target(self) -> None:
        if self.is_in_target:
            self.summaries.append(Counts(failed=1))  # The one before it never ended.
        self.is_in_target = self._is_listing = True
        announced = self._announced or [""]
        self._file = announced.pop(-1 if self._is_merged else 0)

    def _take_test(self, line: str) -> None:
        if test := re.search(_TEST, line):
            name, line = test.groups()
            file = self._file
            if doctest := re.fullmatch(_DOCTEST, name):
                file, name = self._source_of("", doctest[1]), f"{doctest[2]} (doctest)"
            self.tests.append([file, name, "", ""])
        outcome = re.match(r"(ok|FAILED|ignored)\b", line)
        if outcome and self.tests and not self.tests[-1][-1]:
            self.tests[-1][-1] = _OUTCOMES[outcome[1]]

    def _source_of(self, crate: str, file: str) -> str:
        """Returns the absolute path of a target, which cargo prints from its own package."""
        sources = [path for path in self._sources.get(crate, ()) if path.endswith(f"/{file}")]
        if len(sources) == 1:
            return sources[0]
        return file and os.path.join(*self._sources.get("", ()), file)


def _sources_by_crate(arguments: list[str]) -> dict[str, list[str]]:
    """Returns the root files of the targets of each name, and under "" the workspace's folder."""
    toolchain = [word for word in arguments[1:2] if word.startswith("+")]
    manifest = re.findall(r"\0--manifest-path[=\0]([^\0]+)", "\0".join(arguments))
    command = [arguments[0], *toolchain, "metadata", "--no-deps", "--offline", "--format-version=1"]
    command += [f"--manifest-path={path}" for path in manifest]
    listing = subprocess.run(command, capture_output=True).stdout
    if not listing:
        return {}
    metadata = json.loads(listing)
    sources = {"": [metadata["workspace_root"]]}
    for package in metadata["packages"]:
        for target in package["targets"]:
            sources.setdefault(target["name"].replace("-", "_"), []).append(target["src_path"])
    return sources
