"""A review as text, as Markdown or as JSON."""

import re

from continuity_hooks.base.light_typing import TextIO
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.reports.review_facts import Fact, facts_of
from continuity_hooks.reports.terminal import printable, show, show_json
from continuity_hooks.reports.verdict import (
    commit_note,
    finding_fields,
    message_of,
    place_of,
    show_findings,
    show_totals,
    totals,
)
from continuity_hooks.review.summary import Review
from continuity_hooks.review.tests import SuiteReview

MOST_SUMMARY_ROWS = 200  # GitHub drops a summary of more than 1 MB.
_MOST_CELL_CHARACTERS = 1000
# What GitHub would read as formatting, a table's edge, a mention, a reference or an emoji. An
# underscore inside a word is none of those, and nor is a colon before a space or a line's number.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?! |\d+(?: |$))")


def show_review(
    review: Review, verdict: Verdict, shown: Verdict | None = None, stream: TextIO | None = None
) -> None:
    """Prints what needs attention, then the findings, and then the rest of a review.

    `shown` is the part of the verdict to print, if the reader has seen some of it.
    """
    facts = facts_of(review)
    for fact in facts:
        if fact.is_urgent:
            show_fact(fact, stream)
    show_findings(_without_waived(verdict if shown is None else shown, review), stream)
    for fact in facts:
        if not fact.is_urgent:
            show_fact(fact, stream)
    show_totals(verdict, stream)


def _without_waived(verdict: Verdict, review: Review) -> Verdict:
    """Returns the verdict without the findings that only repeat a line of the review's waivers."""
    listed = {(waiver.rule, waiver.path) for waiver in review.waivers}
    kept = [
        one for one in verdict.findings if not one.is_waived or (one.rule, one.path) not in listed
    ]
    return verdict._replace(findings=tuple(kept))


def show_fact(fact: Fact, stream: TextIO | None = None) -> None:
    """Prints one line. It starts with our label, so a CI runner cannot take it for a command."""
    show(f"{fact.label}: {fact.text}", stream, (fact.label, "warning") if fact.is_urgent else None)


def show_review_as_json(review: Review, verdict: Verdict) -> None:
    tasks = [
        {
            "task": task.item.address,
            "title": task.item.name,
            "change": task.change,
            "missing_files": list(task.missing_files),
        }
        for task in review.tasks
    ]
    show_json(
        {
            "scope": verdict.scope,
            "tasks": tasks,
            "untouched_tasks": [task.item.address for task in review.tasks if task.untouched_files],
            "stubs": [stub._asdict() for stub in review.stubs],
            "tests": _test_fields(review.tests),
            "findings": [finding_fields(finding) for finding in verdict.findings],
            "waivers": [waiver._asdict() for waiver in review.waivers],
            **({"unchecked": verdict.unchecked} if verdict.unchecked else {}),
        }
    )


def _test_fields(tests: SuiteReview) -> dict[str, object]:
    fields: dict[str, object] = {}
    for name, record in (("before", tests.before), ("after", tests.after)):
        fields[name] = None if record.counts is None else record.counts._asdict()
    for name, answer in tests.answers.items():
        labels = (test.label for test in answer.tests or ())
        fields[name] = None if answer.tests is None else list(dict.fromkeys(labels))
    skipped = [test.label for test in tests.added_skipped]
    fields["added_skipped"] = None if tests.added.tests is None else skipped
    fields["edited"] = [test.label for test in tests.edited]
    fields["removed"] = [test.label for test in tests.removed]
    fields["notes"] = {name: answer.note for name, answer in tests.answers.items() if answer.note}
    return fields


def as_markdown(review: Review | None, verdict: Verdict) -> str:
    """Returns a review and its findings, as a job's summary or a request's text takes them."""
    facts = facts_of(review)[:MOST_SUMMARY_ROWS] if review else []
    lines = ["### continuity-hooks", "", _cell(totals(verdict)), ""]
    lines += _fact_table("Look at this", [fact for fact in facts if fact.is_urgent])
    lines += _finding_lines(verdict)
    lines += _fact_table("This work", [fact for fact in facts if not fact.is_urgent])
    return "\n".join(lines).rstrip()


def _fact_table(title: str, facts: list[Fact]) -> list[str]:
    rows = [f"| {fact.label} | {_cell(fact.text)} |" for fact in facts]
    return [f"| {title} | |", "|---|---|", *rows, ""] if rows else []


def _finding_lines(verdict: Verdict) -> list[str]:
    new = [finding for finding in verdict.findings if not finding.inherited]
    lines = []
    if new:
        lines += ["| Level | Rule | Place | Found | Next |", "|---|---|---|---|---|"]
        lines += [*map(_finding_row, new[:MOST_SUMMARY_ROWS]), ""]
    notes = []
    if len(new) > MOST_SUMMARY_ROWS:
        notes.append(f"- {len(new) - MOST_SUMMARY_ROWS} more are in the log")
    if inherited := len(verdict.findings) - len(new):
        notes.append(f"- {inherited} inherited; see `continuity check --all`")
    for entry in verdict.skipped:
        if not entry.is_routine:
            notes.append(f"- Skipped {entry.rule}: {_cell(entry.reason)}")
    return [*lines, *notes, ""] if notes else lines


def _finding_row(finding: Finding) -> str:
    message = message_of(finding) + commit_note(finding)
    texts = (finding.severity, finding.rule, place_of(finding), message, finding.all_help)
    return f"| {' | '.join(map(_cell, texts))} |"


def _cell(text: str) -> str:
    shown = printable(text[:_MOST_CELL_CHARACTERS])
    return _MARKUP.sub(lambda match: f"&#{ord(match.group())};", shown)
