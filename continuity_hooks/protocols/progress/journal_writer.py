"""Writes blockers, patterns and decisions in the protocol's format."""

import re
from collections.abc import Mapping

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import count, some
from continuity_hooks.core.model import Project
from continuity_hooks.formats.writing import Page, inline
from continuity_hooks.protocols.progress.journal import (
    BLOCKER,
    DECISION,
    FILE_OF,
    PATTERN,
    REVIEW,
    Record,
    load_records,
    records_of,
    records_path,
)
from continuity_hooks.protocols.progress.journal_rules import (
    CONFIDENCE_STEP,
    MOST_CONFIDENCE,
    Confidence,
    as_decimal,
    confidence_of,
)

_NUMBER = r"\d?[.,]\d+|\d"  # "0.7", ",7", "1"
_USES = r"(?i)applied:?\s*\d+(?:\s*(?:times?|x|×))?"  # "applied 3 times", "Applied: 3x"
_ACTIVE = "Active Blockers"
_RESOLVED = "Resolved Blockers"
_EMPTY = {
    BLOCKER: f"# Blockers\n\n## {_ACTIVE}\n\n## {_RESOLVED}\n",
    PATTERN: "# Patterns\n",
    DECISION: "# Decisions\n",
}


def missing_memory_files(project: Project) -> dict[str, bytes]:
    files = {}
    for kind in FILE_OF:
        path = records_path(project, kind)
        if not project.tree.is_file(path):
            files[path] = _EMPTY[kind].encode()
    return files


def find_record(project: Project, kind: str, typed: str) -> Record:
    path = _page(project, kind).path  # Refuses a file that cannot be read.
    records = records_of(project, kind)
    matches = []
    number = re.fullmatch(rf"(?i)(?:{kind}-?)?(\d{{1,9}})", typed.strip())  # "PAT-007", "7"
    if number:
        matches = [record for record in records if record.number == int(number[1])]
    if len(matches) == 1:
        return matches[0]
    if matches:
        lines = some([str(record.line) for record in matches], 10)
        advice = f"the records on lines {lines} differ: make them agree, or renumber one"
        raise CannotCheck(f"{typed} is used twice in {path}", advice)
    advice = "there are none yet"
    if records:
        advice = f"there are: {some([record.id for record in reversed(records)], 10)}"
    raise CannotCheck(f"{typed} is not in {path}", advice)


def add_record(
    project: Project, kind: str, id_: str, title: str, fields: Mapping[str, str], today: str
) -> dict[str, bytes]:
    page = _page(project, DECISION if kind == REVIEW else kind)
    block = f"### {id_}: {inline(title)} ({today})\n{_field_lines(fields)}"
    if kind == BLOCKER:
        _add_under(page, _ACTIVE, block)
    else:
        page.append(block)
    return {page.path: page.data}


def resolve_blocker(
    project: Project, record: Record, resolution: str, today: str
) -> dict[str, bytes]:
    """Moves it, with all that it says, under Resolved Blockers.

    Every copy of a repeated one gets the resolution. Only those under Active Blockers move, so a
    digest or a log keeps its order.
    """
    page = _page(project, BLOCKER)
    fields = _field_lines({"Resolution": resolution, "Resolved": today})
    active = page.section(_title_in(page, _ACTIVE), nested=True)
    active_lines = range(*active) if active else range(0)
    moved = []
    for copy in reversed(record.copies):  # From the end, so that the lines above keep their place.
        _add_fields(page, copy, fields)
        if not record.repeats or copy.line in active_lines:
            moved.append(_cut(page, copy))
    for block in reversed(moved):
        _add_under(page, _RESOLVED, block)
    return {page.path: page.data}


def _add_fields(page: Page, record: Record, fields: str) -> None:
    end = _end_of(page, record, nested=False)
    page.splice(end, end, fields)


def _cut(page: Page, record: Record) -> str:
    """Takes it out, with its subsections and the blank line above, and returns it at level 3."""
    end = _end_of(page, record, nested=True)
    block = page.text(record.line, end).rstrip("\n") + "\n"
    start = record.line
    if start > 1 and not page.text(start - 1, start).strip():
        start -= 1
    page.splice(start, end, "")
    return re.sub(r"^#+", "###", block)


def _end_of(page: Page, record: Record, nested: bool) -> int:
    document = page.document()
    headings = {heading.line: heading for heading in document.headings}
    _first, end = page.body(headings[record.line], document, nested)
    return end


def confidence_text(confidence: int, applied: int) -> str:
    return f"{as_decimal(confidence)} (applied {count(applied, 'time')})"


def apply_pattern(project: Project, record: Record) -> tuple[dict[str, bytes], str]:
    """Raises the confidence in every copy that gives one. Also returns the new value."""
    page = _page(project, PATTERN)
    old = confidence_of(record)
    if old is None:
        message = f"{page.path}:{record.line}: {record.id} has no confidence to raise"
        raise Refused(message, "add `- **Confidence**: 0.7`")
    new = Confidence(min(old.millionths + CONFIDENCE_STEP, MOST_CONFIDENCE), old.uses + 1)
    for copy in record.copies:
        field = copy.field("confidence")
        if field and confidence_of(copy):
            line = page.text(field.line, field.line + 1)
            page.splice(field.line, field.line + 1, _with_confidence(line, new))
    return {page.path: page.data}, confidence_text(new.millionths, new.uses)


def _with_confidence(line: str, confidence: Confidence) -> str:
    """Whatever else the line says, such as where it was applied, stays."""
    name, colon, value = line.partition(":")
    if re.search(_USES, value):
        value = re.sub(_NUMBER, as_decimal(confidence.millionths), value, count=1)
        value = re.sub(_USES, f"applied {count(confidence.uses, 'time')}", value, count=1)
    else:
        text = confidence_text(confidence.millionths, confidence.uses)
        value = re.sub(_NUMBER, text, value, count=1)
    return name + colon + value


def _page(project: Project, kind: str) -> Page:
    path = records_path(project, kind)
    records = project.load(load_records).get(path)
    if records and records.unreadable:
        raise Refused(
            f"{path}:{records.unreadable.line}: {records.unreadable.text}", "repair it by hand"
        )
    return Page(path, project.tree.read(path) or _EMPTY[kind].encode())


def _add_under(page: Page, title: str, block: str) -> None:
    page.edit_section(_title_in(page, title), lambda body: f"{body}\n{block}", nested=True)


def _title_in(page: Page, title: str) -> str:
    """A page may call Active Blockers just Active."""
    word = title.split()[0]
    return word if page.section(word) else title


def _field_lines(fields: Mapping[str, str]) -> str:
    return "".join(f"- **{name}**: {inline(value)}\n" for name, value in fields.items())
