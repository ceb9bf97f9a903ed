"""Works a score out of what a tool reports: SARIF, JUnit or Cobertura XML, or the state's JSON."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.wording import shorten
from continuity_hooks.formats.text import split_bom
from continuity_hooks.protocols.quality.model import (
    BEST_SCORE,
    COUNTS,
    COVERAGE,
    DOMAIN_SCORES,
    FAULT_COUNTS,
    MEASURED,
    SCORE,
    TESTS,
    VIOLATIONS,
    Values,
    is_percent,
    mistyped,
)

# A file that a linter cannot read hides all its other violations, which would raise the score.
_UNREAD_FILE = ("invalid-syntax", "syntax-error", "io-error", "E902", "E999")
# Their JUnit reports list violations, and not tests.
_LINTERS = {"mypy", "ruff", "flake8", "org.eslint"}
_TYPE_ERROR = r"(?m)^.+: error: "  # "fares.py:3: error: Wrong type"
_FILE_NAME = r"\S+\.(?:[cm]?[jt]sx?|py)"  # "src/fares.test.ts"
_OUTCOME_OF_STATUS = {
    "fail": "failure",
    "failed": "failure",
    "notrun": "skipped",
    "disabled": "skipped",
}


class Unusable(Exception):
    """The error for a run that says nothing about quality. Its message says why."""


def read_report(domain: str, data: bytes, status: int) -> Values:
    """Returns the values in one tool's report. Raises Unusable if it cannot be trusted.

    Tools exit 1 when they find something, and with more when they break.
    """
    if status not in (0, 1):
        raise Unusable("was killed" if status < 0 else f"exited {status}")
    _, report = split_bom(data)
    report = report.lstrip()
    if not report:
        raise Unusable(f"exited {status} and reported nothing")
    values = _from_xml(domain, report) if report.startswith(b"<") else _json(domain, report)
    is_faultless = not _faults(values) and values.get(SCORE, BEST_SCORE) == BEST_SCORE
    if status and is_faultless:
        raise Unusable("exited 1, although its report holds no fault")
    return values


def combine(reports: Sequence[Values]) -> dict[str, Any]:
    """Combines several reports: counts add up, the score is the mean, coverage is the lowest."""
    scores = [report[SCORE] for report in reports if SCORE in report]
    if not scores:
        raise Unusable("no command reports a score or violations")
    domain_scores: dict[str, int] = {}
    violations: Counter[str] = Counter()
    for report in reports:
        domain_scores.update(report.get(DOMAIN_SCORES, {}))
        violations.update(report.get(VIOLATIONS, {}))
    combined = {
        SCORE: sum(scores) // len(scores),
        DOMAIN_SCORES: domain_scores,
        VIOLATIONS: dict(violations),
    }
    for key in COUNTS:
        counts = [report[key] for report in reports if key in report]
        if counts:
            combined[key] = sum(counts)
    for key in COVERAGE:
        if percentages := [report[key] for report in reports if key in report]:
            combined[key] = min(percentages)
    return combined


def require_no_lost_tests(reports: Sequence[Values], earlier: Values) -> None:
    """Raises Unusable if a run still fails, but has fewer tests and failures than before.

    It may just have stopped, or left some tests out.
    """
    of_tests = [report for report in reports if TESTS in report]
    now = sum(report[TESTS] for report in of_tests)
    if now >= earlier.get(TESTS, 0):
        return
    for report in of_tests:
        for domain, failures in report.get(VIOLATIONS, {}).items():
            if 0 < failures < earlier.get(VIOLATIONS, {}).get(domain, 0):
                raise Unusable(
                    f"{domain} still fails, and the run has {now} tests of {earlier[TESTS]}, so it "
                    "may have broken off; if they were removed on purpose, a lead runs: "
                    "continuity quality accept --reason 'TEXT'"
                )


def score_of(violations: int) -> int:
    """Returns the score for a number of violations: about one less for each of the first.

    Unlike 100 - N, it still moves past a hundred.
    """
    return 100 * 100 // (100 + violations)


def _faults(values: Values) -> int:
    violations: int = sum(values.get(VIOLATIONS, {}).values())
    others: int = sum(values.get(key, 0) for key in FAULT_COUNTS)
    return violations + others


def _json(domain: str, data: bytes) -> Values:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        seen = shorten(data[:200].decode(errors="replace"), 40)
        raise Unusable(f"reported neither JSON nor XML ({error}): {seen}") from None
    fields = document if isinstance(document, dict) else {}
    if "runs" in fields:
        return _sarif(domain, fields["runs"])
    return _scored(domain, _measured(fields))


def _measured(fields: Values) -> Values:
    """Returns the protocol's fields in a report. Raises Unusable if it has none, or a bad one."""
    values = {key: fields[key] for key in MEASURED if key in fields}
    values |= {key: fields[key] for key in COVERAGE if is_percent(fields.get(key))}
    if not values:
        wanted = ", ".join((*MEASURED, *COVERAGE))
        raise Unusable(f"reported JSON that is not SARIF and has none of the fields {wanted}")
    for key, value in values.items():
        if problem := mistyped(key, value):
            raise Unusable(f"reported JSON in which {problem}")
    return values


def _scored(domain: str, values: Values) -> Values:
    """Returns the values with the scores that the tool left out, if they can be worked out."""
    if scores := values.get(DOMAIN_SCORES):
        mean = sum(scores.values()) // len(scores)
        return {SCORE: min(mean, BEST_SCORE), **values}
    if values.keys().isdisjoint((SCORE, VIOLATIONS, *FAULT_COUNTS)):
        return values
    score = values.get(SCORE, score_of(_faults(values)))
    return {**values, SCORE: score, DOMAIN_SCORES: {domain: score}}


def _sarif(domain: str, runs: Any) -> Values:
    try:
        violations = _sarif_violations(runs)
    except (AttributeError, TypeError):
        raise Unusable("reported SARIF of an unknown shape") from None
    return _of_violations(domain, violations)


def _of_violations(domain: str, violations: int) -> Values:
    score = score_of(violations)
    return {SCORE: score, DOMAIN_SCORES: {domain: score}, VIOLATIONS: {domain: violations}}


def _sarif_violations(runs: Any) -> int:
    # In SARIF, only an empty list of results says that a tool looked and found nothing.
    if not runs or not all(isinstance(run.get("results"), list) for run in runs):
        raise Unusable("reported SARIF without results")
    for run in runs:
        if any(map(_has_failed, run.get("invocations") or ())):
            raise Unusable("reported that its own run failed")
    violations: list[Any] = []
    for run in runs:
        violations += [result for result in run["results"] if _is_violation(result)]
    for violation in violations:
        rule = violation.get("ruleId")
        if rule in _UNREAD_FILE:
            raise Unusable(f"could not read {_file_of(violation)} ({rule}); mend or exclude it")
    return len(violations)


def _has_failed(invocation: Any) -> bool:
    notes = [
        *(invocation.get("toolExecutionNotifications") or ()),
        *(invocation.get("toolConfigurationNotifications") or ()),
    ]
    if invocation.get("executionSuccessful") is False:
        return True
    return any(note.get("level") == "error" for note in notes)


def _file_of(result: Any) -> str:
    locations = result.get("locations") or [{}]
    artifact = locations[0].get("physicalLocation", {}).get("artifactLocation", {})
    return str(artifact.get("uri", "a file"))


def _is_violation(result: Any) -> bool:
    is_suppressed = any(
        entry.get("status", "accepted") == "accepted" for entry in result.get("suppressions") or ()
    )
    is_finding = result.get("kind", "fail") == "fail" and result.get("level") != "none"
    return is_finding and not is_suppressed and result.get("baselineState") != "absent"


def _from_xml(domain: str, data: bytes) -> Values:
    root = _xml(data)
    return _cobertura(root) if root.tag == "coverage" else _junit(domain, root)


def _cobertura(root: ElementTree.Element) -> Values:
    try:
        percent = round(100 * float(root.get("line-rate", "")), 1)
    except ValueError:
        percent = -1
    if not is_percent(percent):
        raise Unusable("reported coverage without a `line-rate` from 0 to 1")
    return {COVERAGE[0]: percent}


def _junit(domain: str, root: ElementTree.Element) -> Values:
    cases = _test_cases(root)
    if _is_a_linters(root):
        return _of_violations(domain, sum(map(_violations_in, cases)))
    _require_loaded(cases)
    outcomes = Counter(map(_outcome, cases))
    ran = outcomes["passed"] + outcomes["failure"]
    if not ran:
        raise Unusable("reported XML in which no test ran")
    score = BEST_SCORE * outcomes["passed"] // ran
    return {
        SCORE: score,
        DOMAIN_SCORES: {domain: score},
        VIOLATIONS: {domain: outcomes["failure"]},
        TESTS: len(cases),
    }


def _is_a_linters(root: ElementTree.Element) -> bool:
    suites = [root, *root.findall("{*}testsuite")]
    names = {suite.get(key) for suite in suites for key in ("name", "package")}
    return not _LINTERS.isdisjoint(names)


def _violations_in(case: ElementTree.Element) -> int:
    """Counts the violations in a linter's test case. mypy lists all its errors in one."""
    rule = case.get("name", "").rpartition(".")[2]
    if rule in _UNREAD_FILE:
        raise Unusable(f"could not read {case.get('classname', 'a file')} ({rule})")
    faults = [*case.findall("{*}failure"), *case.findall("{*}error")]
    return sum(len(re.findall(_TYPE_ERROR, fault.text or "")) or 1 for fault in faults)


def _require_loaded(cases: list[ElementTree.Element]) -> None:
    """Raises Unusable if a test file did not load.

    Such a file is reported as one failed test, with the file's name.
    """
    for case in cases:
        name = case.get("name", "")
        is_a_file = name == case.get("classname") and re.fullmatch(_FILE_NAME, name)
        if is_a_file and _outcome(case) == "failure":
            raise Unusable(f"could not load {name}, so its tests did not run")


def _xml(data: bytes) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise Unusable(f"reported XML that is not well formed: {error}") from None


def _test_cases(root: ElementTree.Element) -> list[ElementTree.Element]:
    cases = root.findall(".//{*}testcase")
    suite_errors = root.findall(".//{*}testsuite/{*}error") + root.findall("{*}error")
    if suite_errors or not all(case.get("name") for case in cases):
        raise Unusable("reported a run of tests that broke off")
    return cases


def _outcome(case: ElementTree.Element) -> str:
    """Returns "passed", "failure" or "skipped", from a case's children or its `status`."""
    marks = {_OUTCOME_OF_STATUS.get(case.get("status", ""))}
    for child in case:
        _namespace, _, tag = child.tag.rpartition("}")
        marks.add(tag)
    if marks & {"failure", "error"}:
        return "failure"
    return "skipped" if "skipped" in marks else "passed"
