"""Adds up the reports of a run's runners, or else the counts in its output.

A report is one JSON object. At a runner's start it holds only `runner`. At its end it gains:

    is_finished    true
    tests          rows of [absolute file, name, parameters, outcome]
    counts         [passed, failed, skipped], in place of `tests` where names are not known
    broken_files   the absolute files that failed to load
    has_failed     the runner's own verdict
    is_cut_short   whether it left tests out after a failure
"""

import json
import os
from functools import cache

from continuity_hooks.adapters.runners.summaries import counts_in_output
from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.runs import (
    FAILED,
    OUTCOMES,
    Case,
    Counts,
    Run,
    add_counts,
    count_outcomes,
)

MAX_REPORTS_BYTES = 128 * 2**20


def read_run(folder: str, root: str, status: int, output: bytes) -> Run:
    """Returns the run that was recorded in `folder`. `output` is the end of what it printed."""
    try:
        parts = _read_parts(folder, root)
    except (OSError, ValueError, TypeError, LookupError, SyntaxError, RecursionError):
        return Run(status, is_damaged=True)
    if not parts:
        return Run(status, counts_in_output(output))
    if not status:
        parts = _with_retries_applied(parts)
    named = [part.tests for part in parts if part.tests is not None]
    counted = [part.counts for part in parts if part.counts is not None]
    return Run(
        status,
        counts=add_counts(counted) if counted else None,
        tests=tuple(case for tests in named for case in tests) if named else None,
        broken_files=tuple(sorted({file for part in parts for file in part.broken_files})),
        runners=tuple(sorted({runner for part in parts for runner in part.runners})),
        is_finished=all(part.is_finished for part in parts),
        is_cut_short=any(part.is_cut_short for part in parts),
        has_runner_failed=any(part.has_runner_failed for part in parts),
    )


def _read_parts(folder: str, root: str) -> list[Run]:
    """Returns one run for each report, oldest first."""
    own, foreign = _files_in(f"{folder}/reports"), _files_in(f"{folder}/junit", ".xml")
    if sum(map(os.path.getsize, own + foreign)) > MAX_REPORTS_BYTES:
        raise ValueError("the reports are too large")
    parts = []
    for path in own:
        with open(path, "rb") as file:
            parts.append(_part_from(json.load(file), root))
    if foreign:
        from continuity_hooks.adapters.runners.junit import read_junit, repeats

        recorded = [case for part in parts for case in part.tests or ()]
        from_xml = [_part_from(read_junit(path, root), root) for path in foreign]
        parts += [part for part in from_xml if not repeats(part.tests or (), recorded)]
    return parts


def _files_in(folder: str, ending: str = "") -> list[str]:
    paths = [f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names]
    files = [path for path in paths if path.lower().endswith(ending) and os.path.isfile(path)]
    return sorted(files, key=lambda path: (os.stat(path).st_mtime_ns, path))


def _part_from(report: dict[str, Any], root: str) -> Run:
    runner = str(report["runner"])
    real_root = os.path.realpath(root)

    @cache
    def from_root(file: str) -> str:
        return os.path.relpath(os.path.realpath(file), real_root) if file else ""

    tests = counts = None
    if "tests" in report:
        tests = tuple(Case(from_root(file), *rest) for file, *rest in report["tests"])
        if not all(map(_is_well_formed, tests)):
            raise ValueError("a row is damaged")
        counts = count_outcomes(tests)
    elif "counts" in report:
        counts = Counts(*map(int, report["counts"]))
    return Run(
        status=0,
        counts=counts,
        tests=tests,
        broken_files=tuple(map(from_root, report.get("broken_files", ()))),
        runners=(runner,),
        is_finished=report.get("is_finished") is True,
        is_cut_short=bool(report.get("is_cut_short")),
        has_runner_failed=bool(report.get("has_failed")),
    )


def _is_well_formed(case: Case) -> bool:
    _, name, parameters, outcome = case
    return isinstance(name, str) and isinstance(parameters, str) and outcome in OUTCOMES


def _with_retries_applied(parts: list[Run]) -> list[Run]:
    """Lets a second run of just the failed tests speak for them, as in `pytest || pytest --lf`."""
    result = parts[:1]
    for part in parts[1:]:
        first = result[-1]
        failed = {case[:3] for case in first.tests or () if case.outcome == FAILED}
        is_retry = failed and failed == {case[:3] for case in part.tests or ()}
        if not is_retry or part.has_failed or first.is_cut_short:
            result.append(part)
            continue
        kept = [case for case in first.tests or () if case.outcome != FAILED]
        tests = (*kept, *(part.tests or ()))
        result[-1] = first._replace(
            tests=tests, counts=count_outcomes(tests), has_runner_failed=False
        )
    return result
