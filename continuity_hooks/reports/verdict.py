"""Findings, as text or as JSON."""

from collections import Counter
from typing import TextIO

from continuity_hooks.base.wording import count, some
from continuity_hooks.core.model import ERROR, WARNING, Finding, Verdict
from continuity_hooks.reports.terminal import note, pasteable, show, show_json

MOST_OF_ONE_RULE = 20


def show_findings(verdict: Verdict, stream: TextIO | None = None) -> None:
    """Prints nothing for a clean verdict."""
    shown: Counter[tuple[str, str]] = Counter()
    for finding in verdict.findings:
        if not finding.inherited:
            shown[finding.severity, finding.rule] += 1
            if shown[finding.severity, finding.rule] <= MOST_OF_ONE_RULE:
                _show_finding(finding, stream)
    for (severity, rule), number in shown.items():
        if number > MOST_OF_ONE_RULE:
            show(
                f"{severity}[{rule}] and {number - MOST_OF_ONE_RULE} more; --format json lists them all",
                stream,
            )
    if old := [finding.rule for finding in verdict.findings if finding.inherited]:
        line = (
            f"warning: {count(len(old), 'inherited finding')} ({some(list(dict.fromkeys(old)), 3)})"
        )
        show(f"{line}; see: continuity check --all", stream, ("warning", WARNING))
    for reason in dict.fromkeys(entry.reason for entry in verdict.skipped if not entry.is_routine):
        show(
            f"skipped {some([entry.rule for entry in verdict.skipped if entry.reason == reason], 9)}: {reason}",
            stream,
        )


def show_text(verdict: Verdict, stream: TextIO | None = None) -> None:
    show_findings(verdict, stream)
    show(totals(verdict), stream, None if verdict.failed else ("0 errors", "ok"))


def totals(verdict: Verdict) -> str:
    errors = sum(finding.severity == ERROR for finding in verdict.findings)
    return f"checked {verdict.scope}: {count(errors, 'error')}, {count(len(verdict.findings) - errors, 'warning')}"


def finding_fields(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message + " (inherited)" * finding.inherited,
        "help": finding.help,
        "commit": finding.commit,
    }


def show_as_json(verdict: Verdict) -> None:
    skipped = [{"rule": entry.rule, "reason": entry.reason} for entry in verdict.skipped]
    show_json({"findings": list(map(finding_fields, verdict.findings)), "skipped": skipped})


def show_scope(verdict: Verdict) -> None:
    note(f"checked {verdict.scope}")


def _show_finding(finding: Finding, stream: TextIO | None) -> None:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    commit = f" (commit {finding.commit[:10]})" if finding.commit else ""
    label = f"{finding.severity}[{finding.rule}]"
    show(f"{label} {place}{commit}", stream, (label, finding.severity))
    show(f"  {finding.message}", stream)
    show(f"  help: {pasteable(finding.help)}", stream, ("help:", "title"))
