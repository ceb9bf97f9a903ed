"""Tests as a review shows them: by name, with the file and the line to open."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.run_comparison import short_name
from continuity_hooks.core.runs import FAILED, PASSED, Case
from continuity_hooks.formats.suites import Declared
from continuity_hooks.review.sides import Sides

UNLOADED = "did not load"  # Any new or renamed function earns that, so it is weak evidence.
GIVEN_UP = "new, failed, and then removed"
# A definition's name, or the text that a call starts with.
_NAME = (
    r"""\b(?:def|class|fn|func|mod)\s+(?P<word>\w+)"""
    r"""|\(\s*(["'`])(?P<text>(?:\\.|[^\\]){1,500}?)\2"""
)


class Named(NamedTuple):
    """A test without its parameters, which can hold secrets."""

    label: str
    name: str
    path: str
    line: int | None = None
    detail: str = ""


def declared_case(path: str, test: Declared) -> Case:
    """Returns a test of the source under the name that its runner gives it."""
    separator = "::" if path.endswith((".py", ".rs")) else " > "
    return Case(path, separator.join((*test.groups, test.name)), "", PASSED)


class Namer:
    """Finds each test in the files that some work ends with."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._lines_by_name = cache(self._read_names)

    def named(self, cases: Iterable[Case], detail: str = "") -> list[Named]:
        """Returns the tests in order, with one entry for all the rows of each."""
        distinct = {case.label: case for case in cases}
        return [self._located(case, detail) for case in distinct.values()]

    def _located(self, case: Case, detail: str) -> Named:
        if not case.name and case.outcome == FAILED:
            return Named(case.label, "", case.file, None, UNLOADED)
        path = case.file
        if not self._sides.work.tree.is_file(path):  # Go and Cargo name no file.
            path = self._declaring_files.get(short_name(case.name), path)
        return Named(case.label, case.name, path, self._line_of(path, case.name), detail)

    def _line_of(self, path: str, name: str) -> int | None:
        """Returns the first line with the test's own name that follows those of its groups."""
        lines = self._lines_by_name(path)
        *groups, own = re.split(" > |::", name)
        start = 0
        for group in groups:
            start = next((line for line in lines.get(group, ()) if line >= start), start)
        candidates = lines.get(own) or lines.get(short_name(name), [])
        return next((line for line in candidates if line >= start), None)

    def _read_names(self, path: str) -> dict[str, list[int]]:
        work = self._sides.work
        data = work.files.read(path) if work.tree.is_file(path) else None
        lines = defaultdict(list)
        for number, line in enumerate((data or b"").splitlines(), 1):
            for found in re.finditer(_NAME, line.decode(errors="replace")):
                lines[found["word"] or found["text"].replace("\\", "")].append(number)
        return lines

    @cached_property
    def _declaring_files(self) -> dict[str, str]:
        return {short_name(test.name): path for path, test in self._sides.suite.after}
