"""The output of `audit`."""

from collections import Counter

from continuity_hooks.base.wording import count, shorten
from continuity_hooks.check.audit import Audit, Record
from continuity_hooks.core.model import ERROR, WARNING, Finding
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.reports.verdict import finding_fields

WAIVED = "waived"
MOST_EXAMPLES = 3


def show_text(audit: Audit) -> None:
    findings: list[Finding] = []
    for record in audit.records:
        _show_record(record)
        findings += record.findings
    for entry, number in audit.skipped.items():
        show(f"skipped {entry.rule} in {count(number, 'commit')}: {entry.reason}")
    if audit.idle_commits:
        idle = count(audit.idle_commits, "commit")
        show(f"{idle} had no config and no protocol's files, so no rule applied")
    if audit.unchecked:
        show(f"nothing was checked in {audit.scope}: {audit.unchecked}")
    else:
        show(f"audited {audit.scope}: {_totals(findings)}")


def _show_record(record: Record) -> None:
    commits = count(record.commits, "commit")
    heading = f"{record.name} ({record.role}): {commits}, {_totals(record.findings)}"
    show(heading, mark=(record.name, "title"))
    for kind in (ERROR, WAIVED, WARNING):
        of_kind = [finding for finding in record.findings if _kind(finding) == kind]
        rules = Counter(finding.rule for finding in of_kind)
        for rule, number in rules.most_common():
            label = f"{kind}[{rule}]"
            show(f"  {label} {count(number, 'time')}", mark=(label, kind))
            _show_examples([finding for finding in of_kind if finding.rule == rule])


def _show_examples(findings: list[Finding]) -> None:
    for finding in reversed(findings[-MOST_EXAMPLES:]):
        show(f"    {str(finding.commit)[:10]} {finding.path}: {shorten(finding.message, 120)}")


def show_as_json(audit: Audit) -> None:
    skipped = [
        {"rule": entry.rule, "reason": entry.reason, "commits": number}
        for entry, number in audit.skipped.items()
    ]
    agents = [_record_fields(record) for record in audit.records]
    show_json(
        {
            "scope": audit.scope,
            "agents": agents,
            "idle_commits": audit.idle_commits,
            "skipped": skipped,
            "unchecked": audit.unchecked or None,
        }
    )


def _record_fields(record: Record) -> dict[str, object]:
    findings = [
        {**finding_fields(finding), "waived": finding.is_waived} for finding in record.findings
    ]
    return {
        "name": record.name,
        "role": record.role,
        "commits": record.commits,
        "findings": findings,
    }


def _kind(finding: Finding) -> str:
    return WAIVED if finding.is_waived else finding.severity


def _totals(findings: list[Finding]) -> str:
    kinds = Counter(_kind(finding) for finding in findings)
    errors = count(kinds[ERROR], "error")
    warnings = count(kinds[WARNING], "warning")
    return f"{errors}, {warnings}, {kinds[WAIVED]} waived"
