"""Writes blockers, patterns and decisions in the protocol's format."""

import re
from collections.abc import Mapping, Sequence

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import count, some
from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import Document, Heading
from continuity_hooks.formats.markdown_writer import Page, inline
from continuity_hooks.protocols.progress.records.model import (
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
from continuity_hooks.protocols.progress.records.rules import (
    CONFIDENCE_STEP,
    FIELDS,
    FIRST_CONFIDENCE,
    MOST_CONFIDENCE,
    Confidence,
    as_decimal,
    confidence_of,
)

_NUMBER = r"\d?[.,]\d+|\d"  # "0.7", ",7", "1"
_USES = r"(?i)applied:?\s*\d+(?:\s*(?:times?|x|×))?"  # "applied 3 times", "Applied: 3x"
# What surrounds the title in a heading such as `DEC-001: Use SQLite (2026-01-31)`.
_ID_OR_DATE = r"^\S+\s*|\s?\([\d-]+\)$"
_ACTIVE = "Active Blockers"
_RESOLVED = "Resolved Blockers"
_EMPTY = {
    BLOCKER: f"# Blockers\n\n## {_ACTIVE}\n\n## {_RESOLVED}\n",
    PATTERN: "# Patterns\n",
    DECISION: "# Decisions\n",
}


class NewRecord(NamedTuple):
    """A record that is about to be written."""

    id: str
    title: str
    fields: Mapping[str, str]
    day: str


class Resolution(NamedTuple):
    """How a blocker was resolved, and on which day."""

    text: str
    day: str


def missing_memory_files(project: Project) -> dict[str, bytes]:
    """Returns an empty file, by path, for each kind of record that has no file yet."""
    files = {}
    for kind in FILE_OF:
        path = records_path(project, kind)
        if not project.tree.is_file(path):
            files[path] = _EMPTY[kind].encode()
    return files


def find_record(project: Project, kind: str, typed: str) -> Record:
    """Returns the record with a typed number, or with the short id that it got as an entry.

    Raises CannotCheck if there is none, or more than one.
    """
    path = _readable_path(project, kind)
    name = typed.strip().upper().removeprefix(f"{kind}-")
    number = re.fullmatch(rf"(?:{kind})?(\d{{1,9}})", name)  # "PAT-007", "7"
    if number:
        name = f"{int(number[1]):03}"
    matches = project.load(_records_by_name).get(f"{kind}-{name}", [])
    matches = matches or _in_another_spelling(project, kind, name)
    if len(matches) == 1:
        return matches[0]
    if matches:
        lines = some([str(record.line) for record in matches], 10)
        advice = f"the records on lines {lines} differ: make them agree, or renumber one"
        raise CannotCheck(f"{typed} is used twice in {path}", advice)
    advice = "there are none yet"
    if records := records_of(project, kind):
        advice = f"there are: {some([record.id for record in reversed(records)], 10)}"
    raise CannotCheck(f"{typed} is not in {path}", advice)


def _in_another_spelling(project: Project, kind: str, name: str) -> list[Record]:
    """Returns the records with this number whose ids are in another tool's spelling.

    BLOCKER-002 answers to `BLOCKER-2`, and to `002` while no BLK-002 does.
    """
    word, _, digits = name.rpartition("-")
    found = []
    for record in records_of(project, kind):
        has_number = digits.lstrip("0") == str(record.number)
        if record.spelling and has_number and word in ("", record.spelling):
            found.append(record)
    return found


def _records_by_name(project: Project) -> dict[str, list[Record]]:
    by_name: dict[str, list[Record]] = {}
    for records in project.load(load_records).values():
        for record in records.entries:
            for name in {record.id, record.short_id}:
                by_name.setdefault(name.upper(), []).append(record)
    return by_name


def new_record(kind: str, id_: str, title: str, given: Mapping[str, str], day: str) -> NewRecord:
    """Returns a new record with the protocol's fields, in the protocol's order.

    Confidence is earned, so a given one is replaced by the first value.
    """
    values = {**given, "Confidence": confidence_text(FIRST_CONFIDENCE, 1)}
    return NewRecord(id_, title, {name: values[name] for name in FIELDS[kind]}, day)


def review_of(decision: Record, given: Mapping[str, str], day: str) -> NewRecord:
    """Returns a new record that reviews a decision."""
    title = re.sub(_ID_OR_DATE, "", decision.heading)
    values = {**given, "Original": f"{decision.id} — {title}"}
    return new_record(REVIEW, f"{decision.id}-REVIEW", f"{title}, revisited", values, day)


def add_records(project: Project, kind: str, records: Sequence[NewRecord]) -> dict[str, bytes]:
    """Returns the file for this kind of record, with the new records added."""
    page = _page(project, DECISION if kind == REVIEW else kind)
    blocks = []
    for record in records:
        heading = f"### {record.id}: {inline(record.title)} ({record.day})\n"
        blocks.append(heading + _field_lines(record.fields))
    if kind == BLOCKER:
        _add_under(page, _ACTIVE, "\n".join(blocks))
    else:
        page.append("\n".join(blocks))
    return {page.path: page.data}


def resolve_blockers(
    project: Project, resolutions: Mapping[Record, Resolution]
) -> dict[str, bytes]:
    """Returns the blockers' file, with each blocker moved whole under Resolved Blockers.

    Every copy of a repeated one gets the resolution. Only the copies under Active Blockers move, so
    a digest or a log keeps its order.
    """
    page = _page(project, BLOCKER)
    active = page.section(_title_in(page, _ACTIVE), nested=True)
    active_lines = range(*active) if active else range(0)
    document = page.document()
    headings = {heading.line: heading for heading in document.headings}
    splices = []
    moved = []
    for record, resolution in resolutions.items():
        fields = _field_lines({"Resolution": resolution.text, "Resolved": resolution.day})
        for copy in record.copies:
            _first, own_end = page.body(headings[copy.line], document, nested=False)
            if record.repeats and copy.line not in active_lines:
                splices.append((own_end, own_end, fields))
                continue
            start, end = _extent(page, headings[copy.line], document)
            own = page.text(copy.line, own_end).rstrip("\n") + "\n"
            block = (own + fields + page.text(own_end, end)).rstrip("\n") + "\n"
            moved.append(re.sub(r"^#+", "###", block))
            splices.append((start, end, ""))
    page.splice_all(splices)
    if moved:
        _add_under(page, _RESOLVED, "\n".join(moved))
    return {page.path: page.data}


def _extent(page: Page, heading: Heading, document: Document) -> tuple[int, int]:
    """Returns the range of a record's lines, with its subsections and the blank line above."""
    _first, end = page.body(heading, document, nested=True)
    start = heading.line
    if start > 1 and not page.text(start - 1, start).strip():
        start -= 1
    return start, end


def confidence_text(confidence: int, applied: int) -> str:
    """Returns the value of a Confidence field, such as "0.8 (applied 2 times)"."""
    return f"{as_decimal(confidence)} (applied {count(applied, 'time')})"


def confidence_after(project: Project, record: Record, uses: int) -> Confidence:
    """Returns a pattern's confidence after more uses. Raises Refused if it has none."""
    old = confidence_of(record)
    if old is None:
        place = f"{records_path(project, PATTERN)}:{record.line}"
        message = f"{place}: {record.id} has no confidence to raise"
        raise Refused(message, "add `- **Confidence**: 0.7`")
    millionths = min(old.millionths + CONFIDENCE_STEP * uses, MOST_CONFIDENCE)
    return Confidence(millionths, old.uses + uses)


def apply_patterns(project: Project, uses: Mapping[Record, int]) -> dict[str, bytes]:
    """Returns the patterns' file, with the confidence raised in every copy that gives one."""
    page = _page(project, PATTERN)
    splices = []
    for record, number in uses.items():
        new = confidence_after(project, record, number)
        for copy in record.copies:
            field = copy.field("confidence")
            if field and confidence_of(copy):
                line = page.text(field.line, field.line + 1)
                splices.append((field.line, field.line + 1, _with_confidence(line, new)))
    page.splice_all(splices)
    return {page.path: page.data}


def _with_confidence(line: str, confidence: Confidence) -> str:
    """Returns a Confidence line with its numbers updated. Whatever else it says stays."""
    name, colon, value = line.partition(":")
    if re.search(_USES, value):
        value = re.sub(_NUMBER, as_decimal(confidence.millionths), value, count=1)
        value = re.sub(_USES, f"applied {count(confidence.uses, 'time')}", value, count=1)
    else:
        text = confidence_text(confidence.millionths, confidence.uses)
        value = re.sub(_NUMBER, text, value, count=1)
    return name + colon + value


def _page(project: Project, kind: str) -> Page:
    path = _readable_path(project, kind)
    return Page(path, project.tree.read(path) or _EMPTY[kind].encode())


def _readable_path(project: Project, kind: str) -> str:
    path = records_path(project, kind)
    records = project.load(load_records).get(path)
    if records and records.unreadable:
        raise Refused(
            f"{path}:{records.unreadable.line}: {records.unreadable.text}", "repair it by hand"
        )
    return path


def _add_under(page: Page, title: str, block: str) -> None:
    page.edit_section(_title_in(page, title), lambda body: f"{body}\n{block}", nested=True)


def _title_in(page: Page, title: str) -> str:
    """Returns the page's own title for a section, such as Active for Active Blockers."""
    word = title.split()[0]
    return word if page.section(word) else title


def _field_lines(fields: Mapping[str, str]) -> str:
    return "".join(f"- **{name}**: {inline(value)}\n" for name, value in fields.items())
