"""Findings in the forms that CI services read."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from continuity_hooks import __version__
from continuity_hooks.core.model import ERROR, Finding, Verdict
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.reports.rule_pages import paragraphs
from continuity_hooks.reports.terminal import printable, show, show_document
from continuity_hooks.reports.verdict import totals

MOST_SUMMARY_ROWS = 200  # GitHub drops a summary of more than 1 MB.


def show_github(verdict: Verdict) -> None:
    new = [finding for finding in verdict.findings if not finding.inherited]
    for finding in new:
        properties = {"file": finding.path, "line": str(finding.line or ""), "title": finding.rule}
        listed = ",".join(
            f"{key}={_escaped(value, ':,')}" for key, value in properties.items() if value
        )
        text = f"{_message(finding)}\nhelp: {finding.help}"
        show(f"::{finding.severity} {listed}::{_escaped(text)}")
    for entry in verdict.skipped:
        if not entry.is_routine:
            show(f"::debug::{_escaped(f'skipped {entry.rule}: {entry.reason}')}")
    show(_escaped(totals(verdict)))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as file:
            file.write("".join(f"{line}\n" for line in _summary(verdict, new)))


def show_gitlab(verdict: Verdict) -> None:
    issues = [
        {
            "description": _message(finding),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": "major"
            if finding.severity == ERROR
            else "info"
            if finding.inherited
            else "minor",
            "location": {"path": _text(finding.path), "lines": {"begin": finding.line or 1}},
        }
        for finding, fingerprint in _fingerprinted(verdict)
    ]
    show_document(issues)


def show_sarif(verdict: Verdict) -> None:
    rules = [
        _sarif_rule(name) for name in dict.fromkeys(finding.rule for finding in verdict.findings)
    ]
    results = [
        _sarif_result(finding, fingerprint) for finding, fingerprint in _fingerprinted(verdict)
    ]
    notes = [
        {"level": "note", "message": _sarif_text(f"skipped {e.rule}: {e.reason}")}
        for e in verdict.skipped
    ]
    run = {
        "tool": {"driver": {"name": "continuity-hooks", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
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
    commit = f" (commit {finding.commit[:10]})" if finding.commit else ""
    return _text(finding.message + " (inherited)" * finding.inherited + commit)


def _text(text: str) -> str:
    """A name that is not UTF-8 would make the whole report invalid."""
    return text.encode(errors="backslashreplace").decode()


def _escaped(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", text)


def _summary(verdict: Verdict, new: list[Finding]) -> Iterator[str]:
    def cell(text: str) -> str:
        return re.sub(
            r"[\\`*_\[\]<>|&~$#@:]", lambda match: f"&#{ord(match[0])};", printable(text[:1000])
        )

    yield from ("", "### continuity-hooks", "", cell(totals(verdict)), "")
    yield from ("| Level | Rule | Place | Found | Next |", "|---|---|---|---|---|") if new else ()
    for finding in new[:MOST_SUMMARY_ROWS]:
        place = f"{finding.path}:{finding.line}" if finding.line else finding.path
        yield f"| {' | '.join(map(cell, (finding.severity, finding.rule, place, _message(finding), finding.help)))} |"
    yield ""
    if len(new) > MOST_SUMMARY_ROWS:
        yield f"- {len(new) - MOST_SUMMARY_ROWS} more are in the log"
    if old := len(verdict.findings) - len(new):
        yield f"- {old} inherited; see `continuity check --all`"
    yield from (
        f"- Skipped {entry.rule}: {cell(entry.reason)}"
        for entry in verdict.skipped
        if not entry.is_routine
    )


def _fingerprinted(verdict: Verdict) -> Iterator[tuple[Finding, str]]:
    """The same from run to run, and never the same for two findings, which a forge would show as one."""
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
        "message": _sarif_text(f"{_message(finding)}\nhelp: {finding.help}"),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint[:16]}:1"},
    }


def _sarif_text(text: str) -> dict[str, str]:
    """In SARIF, braces are placeholders and `[text](target)` is a link."""
    return {"text": _text(text).replace("{", "{{").replace("}", "}}").replace("](", "]\\(")}
