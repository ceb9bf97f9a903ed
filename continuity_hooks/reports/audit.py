"""The output of `audit`."""

from continuity_hooks.base.wording import count, shorten
from continuity_hooks.core.model import ERROR, WARNING, Finding
from continuity_hooks.judging.audit import Audit, Record
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.reports.verdict import finding_fields

WAIVED = "waived"
MOST_EXAMPLES = 3


def show_text(audit: Audit) -> None:
    for record in audit.records:
        show(
            f"{record.name} ({record.role}): {count(record.commits, 'commit')}, {_totals(record.findings)}",
            mark=(record.name, "title"),
        )
        for kind in (ERROR, WAIVED, WARNING):
            by_rule: dict[str, list[Finding]] = {}
            for finding in record.findings:
                if _kind(finding) == kind:
                    by_rule.setdefault(finding.rule, []).append(finding)
            for rule, findings in sorted(by_rule.items(), key=lambda pair: -len(pair[1])):
                show(
                    f"  {kind}[{rule}] {count(len(findings), 'time')}",
                    mark=(f"{kind}[{rule}]", kind),
                )
                for finding in findings[: -MOST_EXAMPLES - 1 : -1]:
                    show(
                        f"    {str(finding.commit)[:10]} {finding.path}: {shorten(finding.message, 120)}"
                    )
    for entry, number in audit.skipped.items():
        show(f"skipped {entry.rule} in {count(number, 'commit')}: {entry.reason}")
    if audit.idle_commits:
        show(
            f"{count(audit.idle_commits, 'commit')} had no config and no protocol's files, so no rule applied"
        )
    show(
        f"audited {audit.scope}: {_totals([finding for record in audit.records for finding in record.findings])}"
    )


def show_as_json(audit: Audit) -> None:
    skipped = [
        {"rule": entry.rule, "reason": entry.reason, "commits": n}
        for entry, n in audit.skipped.items()
    ]
    agents = list(map(_record_fields, audit.records))
    show_json(
        {
            "scope": audit.scope,
            "agents": agents,
            "idle_commits": audit.idle_commits,
            "skipped": skipped,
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
    errors, warnings, waived = (
        sum(_kind(f) == kind for f in findings) for kind in (ERROR, WARNING, WAIVED)
    )
    return f"{count(errors, 'error')}, {count(warnings, 'warning')}, {waived} waived"
