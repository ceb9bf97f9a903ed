"""Reads what a tool reports (SARIF, JUnit XML, or the protocol's own JSON), and works the score out."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

from continuity_hooks.base.wording import shorten
from continuity_hooks.protocols.quality.model import (
    BEST_SCORE,
    COUNTS,
    DOMAIN_SCORES,
    FAULT_COUNTS,
    MEASURED,
    SCORE,
    TESTS,
    VIOLATIONS,
    Values,
    mistyped,
)

# A file that a linter cannot read hides all its other violations, which would raise the score.
_UNREAD_FILE = ("invalid-syntax", "syntax-error", "io-error", "E902", "E999")
_OUTCOME_OF_STATUS = {
    "fail": "failure",
    "failed": "failure",
    "notrun": "skipped",
    "disabled": "skipped",
}


class Unusable(Exception):
    """The run says nothing about quality. The message says why."""


def read_report(domain: str, data: bytes, status: int) -> Values:
    """Tools exit 1 when they find something, and with more when they break."""
    if status not in (0, 1):
        raise Unusable("was killed" if status < 0 else f"exited {status}")
    start = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        raise Unusable(f"exited {status} and reported nothing")
    values = _junit(domain, start) if start.startswith(b"<") else _json(domain, start)
    if status and not _faults(values) and values.get(SCORE, 100) == 100:
        raise Unusable("exited 1, although its report holds no fault")
    return values


def combine(reports: Sequence[Values]) -> dict[str, Any]:
    """Counts add up, and the score is the mean of the commands' scores."""
    scores = [report[SCORE] for report in reports if SCORE in report]
    if not scores:
        raise Unusable("no command reports a score or violations")
    violations: Counter[str] = Counter()
    for report in reports:
        violations.update(report.get(VIOLATIONS, {}))
    return {
        SCORE: sum(scores) // len(scores),
        DOMAIN_SCORES: {
            name: score
            for report in reports
            for name, score in report.get(DOMAIN_SCORES, {}).items()
        },
        VIOLATIONS: dict(violations),
        **{
            key: sum(r.get(key, 0) for r in reports)
            for key in COUNTS
            if any(key in r for r in reports)
        },
    }


def score_of(violations: int) -> int:
    """It falls by about one for each of the first violations, and unlike 100 - N it still moves past a hundred."""
    return 100 * 100 // (100 + violations)


def _faults(values: Values) -> int:
    return int(
        sum(values.get(VIOLATIONS, {}).values()) + sum(values.get(key, 0) for key in FAULT_COUNTS)
    )


def _json(domain: str, data: bytes) -> Values:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        seen = shorten(data[:200].decode(errors="replace"), 40)
        raise Unusable(f"reported neither JSON nor XML ({error}): {seen}") from None
    if isinstance(document, dict) and "runs" in document:
        try:
            number = _sarif_violations(document["runs"])
        except (AttributeError, TypeError):
            raise Unusable("reported SARIF of an unknown shape") from None
        return {
            SCORE: score_of(number),
            DOMAIN_SCORES: {domain: score_of(number)},
            VIOLATIONS: {domain: number},
        }
    values = (
        {key: document[key] for key in MEASURED if key in document}
        if isinstance(document, dict)
        else {}
    )
    if not values:
        raise Unusable(
            f"reported JSON that is not SARIF and has none of the fields {', '.join(MEASURED)}"
        )
    for problem in filter(None, (mistyped(key, value) for key, value in values.items())):
        raise Unusable(f"reported JSON in which {problem}")
    if scores := values.get(DOMAIN_SCORES):
        return {SCORE: min(sum(scores.values()) // len(scores), BEST_SCORE), **values}
    if values.keys().isdisjoint((SCORE, VIOLATIONS, *FAULT_COUNTS)):
        return values
    score = values.get(SCORE, score_of(_faults(values)))
    return {**values, SCORE: score, DOMAIN_SCORES: {domain: score}}


def _sarif_violations(runs: Any) -> int:
    # In SARIF, only an empty list of results says that a tool looked and found nothing.
    if not runs or not all(isinstance(run.get("results"), list) for run in runs):
        raise Unusable("reported SARIF without results")
    for call in (call for run in runs for call in run.get("invocations") or ()):
        notes = [
            *(call.get("toolExecutionNotifications") or ()),
            *(call.get("toolConfigurationNotifications") or ()),
        ]
        if call.get("executionSuccessful") is False or any(
            note.get("level") == "error" for note in notes
        ):
            raise Unusable("reported that its own run failed")
    for result in (result for run in runs for result in run["results"]):
        if result.get("ruleId") in _UNREAD_FILE and _is_violation(result):
            place = (
                (result.get("locations") or [{}])[0]
                .get("physicalLocation", {})
                .get("artifactLocation", {})
            )
            raise Unusable(
                f"could not read {place.get('uri', 'a file')} ({result['ruleId']}); mend or exclude it"
            )
    return sum(_is_violation(result) for run in runs for result in run["results"])


def _is_violation(result: Any) -> bool:
    is_suppressed = any(
        entry.get("status", "accepted") == "accepted" for entry in result.get("suppressions") or ()
    )
    is_finding = result.get("kind", "fail") == "fail" and result.get("level") != "none"
    return is_finding and not is_suppressed and result.get("baselineState") != "absent"


def _junit(domain: str, data: bytes) -> Values:
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise Unusable(f"reported XML that is not well formed: {error}") from None
    cases = root.findall(".//{*}testcase")
    if (
        root.findall(".//{*}testsuite/{*}error")
        or root.findall("{*}error")
        or not all(c.get("name") for c in cases)
    ):
        raise Unusable("reported a run of tests that broke off")
    outcomes = [
        {
            _OUTCOME_OF_STATUS.get(case.get("status", ""), ""),
            *(child.tag.rpartition("}")[2] for child in case),
        }
        for case in cases
    ]
    failed = sum(not tags.isdisjoint(("failure", "error")) for tags in outcomes)
    passed = sum(tags.isdisjoint(("failure", "error", "skipped")) for tags in outcomes)
    if not passed + failed:
        raise Unusable("reported XML in which no test ran")
    score = 100 * passed // (passed + failed)
    return {
        SCORE: score,
        DOMAIN_SCORES: {domain: score},
        VIOLATIONS: {domain: failed},
        TESTS: len(cases),
    }
