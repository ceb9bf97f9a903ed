"""Rules on what the blockers, patterns, decisions and session logs must hold."""

import re
from collections.abc import Iterator

from continuity_hooks.core.change import Change, State
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.protocols.progress import journal
from continuity_hooks.protocols.progress.journal import (
    BLOCKER,
    DECISION,
    PATTERN,
    REVIEW,
    Log,
    Record,
    load_records,
)
from continuity_hooks.protocols.progress.model import NUMBER, Slice, plain_number
from continuity_hooks.protocols.progress.tree import load_progress

CONCURRENCE = "Devil's Advocate concurrence"
FIELDS = {
    BLOCKER: ("Slice", "Impact", "Needs"),
    PATTERN: ("Type", "Confidence", "Context", "Pattern", "Source"),
    DECISION: (
        *(
            "Problem",
            "Guidelines checked",
            "Options considered",
            "Decision",
            "Philosopher reasoning",
            CONCURRENCE,
        ),
        *("Upstream", "Downstream", "Reversibility"),
    ),
    REVIEW: ("Original", "What changed", "Verdict", "Action"),
}
FIELDS_ONCE_RESOLVED = ("Resolution", "Resolved")
FEWEST_OPTIONS = 3
# Confidence is kept in millionths, since 0.7 + 0.1 is not 0.8 in binary.
FIRST_CONFIDENCE, CONFIDENCE_STEP, MOST_CONFIDENCE = 700_000, 100_000, 950_000
SLICE_REFERENCE = rf"(?i)phase\s+({NUMBER})\W+slice\s+({NUMBER})\b"


def confidence_of(record: Record) -> tuple[int, int] | None:
    """A pattern's confidence and how often it was applied."""
    text = record.value("confidence")
    number, applied = (
        re.match(r"(\d?)[.,](\d{1,6})|(\d)\b(?!%)", text),
        re.search(r"(?i)applied:?\s*(\d{1,9})", text),
    )
    if not number:
        return None
    return int((number[1] or number[3] or "0") + (number[2] or "").ljust(6, "0")), int(
        applied[1]
    ) if applied else 1


def duplicate_record_id(state: State) -> Iterator[Finding]:
    """A BLK, PAT or DEC id is used twice.

    A reference to it would mean either. The verbs pick ids that no worktree or branch of the clone has used.
    """
    seen = set()
    for path, record in _records(state.project):
        if record.id in seen and record.kind != REVIEW:
            yield Finding(
                path,
                record.line,
                f"{record.id} is used twice",
                "give this one the next free number",
            )
        seen.add(record.id)


def confidence_drift(state: State) -> Iterator[Finding]:
    """A pattern's confidence is above 0.95, or rose by more than 0.1 for each new application.

    Confidence is earned by use. `continuity pattern apply` does the arithmetic.
    """
    for path, record in _records(state.project):
        if (
            record.kind == PATTERN
            and (confidence := confidence_of(record))
            and confidence[0] > MOST_CONFIDENCE
        ):
            yield Finding(
                path,
                record.line,
                f"{record.id} has a confidence of {confidence[0] / 1e6:g}",
                "0.95 is the most",
            )


def confidence_jumped(change: Change) -> Iterator[Finding]:
    before = {
        record.id: confidence_of(record) for record in journal.records_of(change.before, PATTERN)
    }
    for path, record in _records(change.after):
        old, new = before.get(record.id), confidence_of(record)
        if (
            old
            and new
            and MOST_CONFIDENCE >= new[0] > old[0] + CONFIDENCE_STEP * max(new[1] - old[1], 0)
        ):
            message = f"{record.id} rose from {old[0] / 1e6:g} to {new[0] / 1e6:g} for {new[1] - old[1]} new uses"
            yield Finding(
                path,
                record.line,
                message,
                f"put it back, then for each use: continuity pattern apply {record.id}",
            )


def malformed_record(state: State) -> Iterator[Finding]:
    """A blocker, pattern, decision, review or session log lacks a field, or a decision has under three options.

    A decision's fields include the Devil's Advocate's concurrence. A commit is judged on the logs that it changes,
    and `check --all` on every log.
    """
    for path, records in state.project.load(load_records).items():
        if records.unreadable:
            yield Finding(
                path, records.unreadable.line, records.unreadable.text, "repair it by hand"
            )
    for path, record in _records(state.project):
        wanted = (
            FIELDS_ONCE_RESOLVED
            if record.kind == BLOCKER and record.is_resolved
            else FIELDS[record.kind]
        )
        # "Options" will do for "Options considered".
        if missing := [name for name in wanted if not record.field(name.split()[0])]:
            yield Finding(
                path,
                record.line,
                f"{record.id} has no {', '.join(missing)}",
                "add each as `- **Name**: text`",
            )
        if 0 < len(re.findall(r"\w[^,;]*", record.value("options"))) < FEWEST_OPTIONS:
            yield Finding(
                path,
                record.line,
                f"{record.id} weighs fewer than three options",
                "see: continuity decision template",
            )
    for path, log in _logs(state):
        if log.unreadable:
            yield Finding(path, log.unreadable.line, log.unreadable.text, "repair it by hand")
        elif missing := [
            n
            for n in journal.SESSION_SECTIONS
            if not any(n.split()[0].lower() in s for s in log.sections)
        ]:
            yield Finding(
                path,
                None,
                f"the log has no {', '.join(missing)}",
                "`continuity session close` writes them all",
            )


def dangling_reference(state: State) -> Iterator[Finding]:
    """A record or a session log cites a BLK, PAT or DEC id, or a `Phase N, Slice M`, that does not exist.

    In records, only the fields that point somewhere are read: `Slice`, `Source` and `Original`. A log's Next
    Session may speak of what is yet to come.
    """
    records = list(_records(state.project))
    known = {record.id for _, record in records}
    cited = [
        (path, record.line, f"DEC-{record.number}")
        for path, record in records
        if record.kind == REVIEW
    ]
    cited += [
        (p, f.line, f.value)
        for p, record in records
        for f in record.fields
        if f.name in ("slice", "source", "original")
    ]
    cited += [
        (p, e.line, e.text)
        for p, log in _logs(state)
        for e in log.entries
        if not e.section.startswith("next")
    ]
    slices = slices_by_number(state.project)
    for path, line, text in cited:
        ids = {
            f"{kind}-{int(number):03}"
            for kind, number in re.findall(r"\b(BLK|PAT|DEC)-(\d{1,9})\b", text)
        }
        places = {
            (plain_number(phase), plain_number(number))
            for phase, number in re.findall(SLICE_REFERENCE, text)
        }
        for name in [
            *sorted(ids - known),
            *(f"Phase {p}, Slice {s}" for p, s in sorted(places - slices.keys())),
        ]:
            yield Finding(
                path, line, f"{name} does not exist", "correct the reference, or add what it names"
            )


def _records(project: Project) -> Iterator[tuple[str, Record]]:
    return (
        (path, record)
        for path, records in project.load(load_records).items()
        for record in records.entries
    )


def _logs(state: State) -> Iterator[tuple[str, Log]]:
    project = state.project
    paths = journal.log_paths(project) if state.changed is None else state.changed
    return (
        (p, log)
        for p in paths
        if journal.is_log(project, p) and (log := project.tree.parse(p, journal.parse_log))
    )


def slices_by_number(project: Project) -> dict[tuple[str, str], Slice]:
    return {
        (phase.phase, item.number): item for phase, item, _ in project.load(load_progress).slices()
    }
