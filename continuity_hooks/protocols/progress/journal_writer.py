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
    confidence_of,
)

_ACTIVE, _RESOLVED = "Active Blockers", "Resolved Blockers"
_EMPTY = {
    BLOCKER: f"# Blockers\n\n## {_ACTIVE}\n\n## {_RESOLVED}\n",
    PATTERN: "# Patterns\n",
    DECISION: "# Decisions\n",
}


def missing_memory_files(project: Project) -> dict[str, bytes]:
    paths = {kind: records_path(project, kind) for kind in FILE_OF}
    return {
        path: _EMPTY[kind].encode()
        for kind, path in paths.items()
        if not project.tree.is_file(path)
    }


def find_record(project: Project, kind: str, typed: str) -> Record:
    _page(project, kind)
    number, records = (
        re.fullmatch(rf"(?:{kind}-?)?(\d{{1,9}})", typed.strip(), re.IGNORECASE),
        records_of(project, kind),
    )
    matches = [record for record in records if number and record.number == int(number[1])]
    if len(matches) != 1:
        known = (
            f"there are: {some([record.id for record in reversed(records)], 10)}"
            if records
            else "there are none yet"
        )
        raise CannotCheck(
            f"{typed} is {'used twice' if matches else 'not'} in {records_path(project, kind)}",
            known,
        )
    return matches[0]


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
    """Moves it, with all that it says, under Resolved Blockers."""
    page = _page(project, BLOCKER)
    document = page.document()
    heading = next(heading for heading in document.headings if heading.line == record.line)
    (_, fields_end), (_, end) = (page.body(heading, document, nested) for nested in (False, True))
    own, subsections = (
        page.text(record.line, fields_end).rstrip("\n") + "\n",
        page.text(fields_end, end),
    )
    block = re.sub(r"^#+", "###", own) + _field_lines({"Resolution": resolution, "Resolved": today})
    block += subsections.rstrip("\n") + "\n" * bool(subsections)
    page.splice(
        record.line - (not page.text(record.line - 1, record.line).strip() and record.line > 1),
        end,
        "",
    )
    _add_under(page, _RESOLVED, block)
    return {page.path: page.data}


def confidence_text(confidence: int, applied: int) -> str:
    return f"{confidence / 1e6:g} (applied {count(applied, 'time')})"


def apply_pattern(project: Project, record: Record) -> tuple[dict[str, bytes], str]:
    page, field, old = _page(project, PATTERN), record.field("confidence"), confidence_of(record)
    if field is None or old is None:
        raise Refused(
            f"{page.path}:{record.line}: {record.id} has no confidence to raise",
            "add `- **Confidence**: 0.7`",
        )
    text = confidence_text(min(old[0] + CONFIDENCE_STEP, MOST_CONFIDENCE), old[1] + 1)
    line = page.text(field.line, field.line + 1)
    # Whatever else the line says, such as where it was applied, stays.
    number, _, applied = text.partition(" ")
    head, colon, value = line.partition(":")
    value = re.sub(r"\d?[.,]\d+|\d", number, value, count=1)
    value, found = re.subn(
        r"(?i)applied:?\s*\d+(?:\s*(?:times?|x|×))?", applied.strip("()"), value, count=1
    )
    page.splice(
        field.line,
        field.line + 1,
        head + colon + (value if found else value.replace(number, text, 1)),
    )
    return {page.path: page.data}, text


def _page(project: Project, kind: str) -> Page:
    path = records_path(project, kind)
    records = project.load(load_records).get(path)
    if records and records.unreadable:
        raise Refused(
            f"{path}:{records.unreadable.line}: {records.unreadable.text}", "repair it by hand"
        )
    return Page(path, project.tree.read(path) or _EMPTY[kind].encode())


def _add_under(page: Page, title: str, block: str) -> None:
    word = title.split()[0]
    page.edit_section(
        word if page.section(word) else title, lambda body: f"{body}\n{block}", nested=True
    )


def _field_lines(fields: Mapping[str, str]) -> str:
    return "".join(f"- **{name}**: {inline(value)}\n" for name, value in fields.items())
