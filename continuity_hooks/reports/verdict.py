"""Findings, as text or as JSON."""

from collections import Counter

from continuity_hooks.model import ERROR, Finding, Verdict
from continuity_hooks.reports.terminal import note, show, show_json
from continuity_hooks.wording import count, some

MOST_OF_ONE_RULE = 20


def show_findings(verdict: Verdict) -> None:
    """Prints nothing for a clean verdict."""
    shown: Counter[tuple[str, str]] = Counter()
    for finding in verdict.findings:
        if not finding.inherited:
            shown[finding.severity, finding.rule] += 1
            if shown[finding.severity, finding.rule] <= MOST_OF_ONE_RULE:
                _show_finding(finding)
    for (severity, rule), number in shown.items():
        if number > MOST_OF_ONE_RULE:
            show(f"{severity}[{rule}] and {number - MOST_OF_ONE_RULE} more; --format json lists them all")
    if old := [finding.rule for finding in verdict.findings if finding.inherited]:
        rules = some(list(dict.fromkeys(old)), 3)
        show(f"warning: {count(len(old), 'inherited finding')} ({rules}); see: continuity check --all")
    for reason in dict.fromkeys(entry.reason for entry in verdict.skipped if not entry.is_routine):
        show(f"skipped {some([entry.rule for entry in verdict.skipped if entry.reason == reason], 9)}: {reason}")


def show_text(verdict: Verdict) -> None:
    show_findings(verdict)
    errors = sum(finding.severity == ERROR for finding in verdict.findings)
    totals = f"{count(errors, 'error')}, {count(len(verdict.findings) - errors, 'warning')}"
    show(f"checked {verdict.scope}: {totals}")


def show_as_json(verdict: Verdict) -> None:
    findings = [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            "path": finding.path,
            "line": finding.line,
            "message": finding.message + " (inherited)" * finding.inherited,
            "help": finding.help,
            "commit": finding.commit,
        }
        for finding in verdict.findings
    ]
    show_json(
        {"findings": findings, "skipped": [{"rule": entry.rule, "reason": entry.reason} for entry in verdict.skipped]}
    )


def show_scope(verdict: Verdict) -> None:
    note(f"checked {verdict.scope}")


def _show_finding(finding: Finding) -> None:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    commit = f" (commit {finding.commit[:10]})" if finding.commit else ""
    show(f"{finding.severity}[{finding.rule}] {place}{commit}")
    show(f"  {finding.message}")
    show(f"  help: {finding.help}")
