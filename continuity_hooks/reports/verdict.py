"""Findings, as text or as JSON."""

from collections import Counter

from continuity_hooks.base.light_typing import TextIO
from continuity_hooks.base.wording import count, some
from continuity_hooks.core.model import WARNING, Finding, Verdict
from continuity_hooks.reports.terminal import note, pasteable, show, show_json

MOST_OF_ONE_RULE = 20


def show_findings(verdict: Verdict, stream: TextIO | None = None) -> None:
    """Prints the new findings, then the inherited and the skipped. A clean verdict is silent."""
    _show_new(verdict, stream)
    _show_inherited(verdict, stream)
    _show_skipped(verdict, stream)


def has_lines(verdict: Verdict) -> bool:
    """Tells whether `show_findings` would print anything."""
    return bool(verdict.findings) or not all(entry.is_routine for entry in verdict.skipped)


def show_text(verdict: Verdict, stream: TextIO | None = None) -> None:
    """Prints the findings, and then the line of totals."""
    show_findings(verdict, stream)
    show_totals(verdict, stream)


def show_totals(verdict: Verdict, stream: TextIO | None = None) -> None:
    mark = None if verdict.failed else ("0 errors", "ok")
    show(totals(verdict), stream, mark)


def totals(verdict: Verdict) -> str:
    """Returns the line that says what was checked, and counts its errors and warnings."""
    if verdict.unchecked:
        return f"nothing was checked: {verdict.unchecked}"
    errors = sum(finding.is_error for finding in verdict.findings)
    warnings = len(verdict.findings) - errors
    return f"checked {verdict.scope}: {count(errors, 'error')}, {count(warnings, 'warning')}"


def message_of(finding: Finding) -> str:
    return f"{finding.message} (inherited)" if finding.inherited else finding.message


def place_of(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.line else finding.path


def commit_note(finding: Finding) -> str:
    return f" (commit {finding.commit[:10]})" if finding.commit else ""


def finding_fields(finding: Finding) -> dict[str, object]:
    """Returns a finding as the fields of its JSON object."""
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": message_of(finding),
        "help": finding.all_help,
        "commit": finding.commit,
    }


def show_as_json(verdict: Verdict) -> None:
    skipped = [{"rule": entry.rule, "reason": entry.reason} for entry in verdict.skipped]
    findings = [finding_fields(finding) for finding in verdict.findings]
    unchecked = {"unchecked": verdict.unchecked} if verdict.unchecked else {}
    show_json({"findings": findings, "skipped": skipped, **unchecked})


def show_scope(verdict: Verdict) -> None:
    note(totals(verdict) if verdict.unchecked else f"checked {verdict.scope}")


def _show_new(verdict: Verdict, stream: TextIO | None) -> None:
    seen: Counter[str] = Counter()
    shown = []
    for finding in verdict.findings:
        if finding.inherited:
            continue
        label = f"{finding.severity}[{finding.rule}]"
        seen[label] += 1
        if seen[label] <= MOST_OF_ONE_RULE:
            shown.append((finding, label))
    for position, (finding, label) in enumerate(shown, 1):
        _show_finding(finding, label, stream)
        if position == len(shown) or not _share_their_help(finding, shown[position][0]):
            _show_help(finding, stream)
    for label, number in seen.items():
        left_out = number - MOST_OF_ONE_RULE
        if left_out > 0:
            show(f"{label} and {left_out} more; --format json lists them all", stream)


def _show_finding(finding: Finding, label: str, stream: TextIO | None) -> None:
    heading = f"{label} {place_of(finding)}{commit_note(finding)}"
    if finding.is_brief:
        show(f"{heading}: {finding.message}", stream, (label, finding.severity))
        return
    show(heading, stream, (label, finding.severity))
    show(f"  {finding.message}", stream)


def _share_their_help(finding: Finding, following: Finding) -> bool:
    """Tells whether several lines of help can wait for the next finding, which has the same."""
    is_alike = finding.rule == following.rule and finding.all_help == following.all_help
    return is_alike and bool(finding.more_help) and not following.is_brief


def _show_help(finding: Finding, stream: TextIO | None) -> None:
    for advice in () if finding.is_brief else (finding.help, *finding.more_help):
        show(f"  help: {pasteable(advice)}", stream, ("help:", "title"))


def _show_inherited(verdict: Verdict, stream: TextIO | None) -> None:
    inherited = [finding for finding in verdict.findings if finding.inherited]
    if not inherited:
        return
    rules = list(dict.fromkeys(finding.rule for finding in inherited))
    summary = f"{count(len(inherited), 'inherited finding')} ({some(rules, 3)})"
    show(f"warning: {summary}; see: continuity check --all", stream, ("warning", WARNING))


def _show_skipped(verdict: Verdict, stream: TextIO | None) -> None:
    reasons = dict.fromkeys(entry.reason for entry in verdict.skipped if not entry.is_routine)
    for reason in reasons:
        rules = [entry.rule for entry in verdict.skipped if entry.reason == reason]
        show(f"skipped {some(rules, 9)}: {reason}", stream)
