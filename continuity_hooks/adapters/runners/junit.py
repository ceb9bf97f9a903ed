"""Reads the JUnit XML that any other runner may write."""

import os
import re
from collections.abc import Sequence
from xml.etree import ElementTree

from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.runs import FAILED, PASSED, SKIPPED, Case


def read_junit(path: str, root: str) -> dict[str, Any]:
    """Returns one file's tests as a report. Raises ValueError or SyntaxError if it is damaged."""
    tests = []
    has_failed = False
    for _, element in ElementTree.iterparse(path):
        element.tag = element.tag.rpartition("}")[2]  # Without its namespace.
        if element.tag == "testcase":
            tests.append(_row_of(element, root))
            element.clear()
        elif element.tag in ("testsuite", "testsuites"):
            # A suite that could not start has an error and no tests.
            has_failed |= _has_failed(element) or _counts_a_failure(element)
    if element.tag not in ("testsuite", "testsuites"):
        raise ValueError("it is not JUnit XML")
    return {"runner": "junit", "is_finished": True, "tests": tests, "has_failed": has_failed}


def repeats(tests: Sequence[Case], recorded: Sequence[Case]) -> bool:
    """Returns whether a file's tests are ones that their runner has reported itself."""
    known = set(map(_likeness, recorded))
    return bool(known) and known.issuperset(map(_likeness, tests))


def _likeness(case: Case) -> tuple[str, bool]:
    """Returns what every reporter says alike: the last word of the name, and whether it failed."""
    return "".join(re.findall(r"\w+", case.name)[-1:]), case.outcome == FAILED


def _row_of(case: ElementTree.Element, root: str) -> list[str]:
    name, bracket, parameters = case.get("name", "").partition("[")
    full_name = "::".join(filter(None, (case.get("classname"), name)))
    file = case.get("file", "")
    return [file and os.path.join(root, file), full_name, bracket + parameters, _outcome_of(case)]


def _outcome_of(case: ElementTree.Element) -> str:
    status = case.get("status", "").lower()
    if _has_failed(case) or status in ("fail", "failed", "error"):
        return FAILED
    if case.find("skipped") is not None or status in ("skipped", "disabled", "notrun"):
        return SKIPPED
    return PASSED


def _has_failed(element: ElementTree.Element) -> bool:
    return any(child.tag in ("failure", "error") for child in element)


def _counts_a_failure(suite: ElementTree.Element) -> bool:
    return any(int(suite.get(name) or 0) for name in ("failures", "errors"))
