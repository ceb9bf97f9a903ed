"""Findings in the forms that CI services read."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from continuity_hooks import __version__
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.reports.review import as_markdown
from continuity_hooks.reports.rule_pages import paragraphs
from continuity_hooks.reports.terminal import show, show_document
from continuity_hooks.reports.verdict import commit_note, message_of, totals
from continuity_hooks.review.summary import Review


def show_github(verdict: Verdict, review: Review | None = None) -> None:
    """Prints new findings as GitHub annotations, and adds them to the job's summary."""
    new = [finding for finding in verdict.findings if not finding.inherited]
    for finding in new:
        show(_annotation(finding))
    for entry in verdict.skipped:
        if not entry.is_routine:
            show("::debug::" + _escaped(f"skipped {entry.rule}: {entry.reason}"))
    show(("::warning::" if verdict.unchecked else "") + _escaped(totals(verdict)))
    summary_path = os.environ.get("GITHUB_STEP_SUMMARY")
    if summary_path:
        with open(summary_path, "a", encoding="utf-8") as file:
            file.write(f"\n{as_markdown(review, verdict)}\n")


def show_gitlab(verdict: Verdict) -> None:
    """Prints the findings as a GitLab Code Quality report."""
    issues = [
        _gitlab_issue(finding, fingerprint) for finding, fingerprint in _fingerprinted(verdict)
    ]
    if verdict.unchecked:  # GitLab shows an empty report as "no findings".
        notice = Finding(CONFIG_PATH, None, totals(verdict), "", rule="nothing-checked")
        issues.append(_gitlab_issue(notice.as_warning(), notice.rule))
    show_document(issues)


def show_sarif(verdict: Verdict) -> None:
    """Prints the findings as a SARIF 2.1.0 log."""
    names = dict.fromkeys(finding.rule for finding in verdict.findings)
    rules = [_sarif_rule(name) for name in names]
    results = [
        _sarif_result(finding, fingerprint) for finding, fingerprint in _fingerprinted(verdict)
    ]
    notes = [
        {"level": "note", "message": _sarif_text(f"skipped {entry.rule}: {entry.reason}")}
        for entry in verdict.skipped
    ]
    if verdict.unchecked:
        notes.append({"level": "warning", "message": _sarif_text(totals(verdict))})
    invocation = {"executionSuccessful": not verdict.unchecked, "toolExecutionNotifications": notes}
    run = {
        "tool": {"driver": {"name": "continuity-hooks", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": results,
    }
    show_document(
        {
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [run],
        }
    )


def _message(finding: Finding) -> str:
    return _text(message_of(finding) + commit_note(finding))


def _message_with_help(finding: Finding) -> str:
    return "\nhelp: ".join((_message(finding), finding.help, *finding.more_help))


def _text(text: str) -> str:
    """Escapes what is not UTF-8 in a text, which would make the whole report invalid."""
    return text.encode(errors="backslashreplace").decode()


def _annotation(finding: Finding) -> str:
    """Returns a finding as `::error file=a.md,line=3,title=RULE::MESSAGE` or the like."""
    properties = {"file": finding.path, "line": str(finding.line or ""), "title": finding.rule}
    pairs = [f"{key}={_escaped(value, ':,')}" for key, value in properties.items() if value]
    return f"::{finding.severity} {','.join(pairs)}::{_escaped(_message_with_help(finding))}"


def _escaped(text: str, separators: str = "") -> str:
    """Escapes a text for a workflow command.

    The percent sign goes first, since the other escapes add some.
    """
    for char in "%\r\n" + separators:
        text = text.replace(char, f"%{ord(char):02X}")
    return text


def _gitlab_issue(finding: Finding, fingerprint: str) -> dict[str, object]:
    return {
        "description": _message(finding),
        "check_name": finding.rule,
        "fingerprint": fingerprint,
        "severity": _gitlab_severity(finding),
        "location": {"path": _text(finding.path), "lines": {"begin": finding.line or 1}},
    }


def _gitlab_severity(finding: Finding) -> str:
    if finding.is_error:
        return "major"
    return "info" if finding.inherited else "minor"


def _fingerprinted(verdict: Verdict) -> Iterator[tuple[Finding, str]]:
    """Yields each finding with a fingerprint that is the same from run to run.

    No two findings share one, or a forge would show them as one.
    """
    seen: Counter[str] = Counter()
    for finding in verdict.findings:
        key = ascii((finding.rule, finding.path, finding.identity))
        seen[key] += 1
        yield finding, hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()[:32]


def _sarif_rule(name: str) -> dict[str, object]:
    summary, *details = paragraphs(all_rules()[name])
    page = {"text": " ".join([summary, *details])}
    return {
        "id": name,
        "shortDescription": {"text": summary},
        "fullDescription": page,
        "help": page,
    }


def _sarif_result(finding: Finding, fingerprint: str) -> dict[str, object]:
    line = finding.line or 1
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path))},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
    }
    return {
        "ruleId": finding.rule,
        "level": "note" if finding.inherited else finding.severity,
        "message": _sarif_text(_message_with_help(finding)),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint[:16]}:1"},
    }


def _sarif_text(text: str) -> dict[str, str]:
    """Returns a SARIF message, escaped so that braces and `[text](target)` stay text."""
    return {"text": _text(text).replace("{", "{{").replace("}", "}}").replace("](", "]\\(")}
