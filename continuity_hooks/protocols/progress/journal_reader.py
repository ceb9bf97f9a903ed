"""Reads the files of records, and session logs."""

import re
from bisect import bisect_right

from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.markdown import Document, Heading, plain
from continuity_hooks.protocols.progress.journal import (
    REVIEW,
    SHORT_ID,
    WAITING_AS,
    Field,
    Log,
    LogEntry,
    Record,
    Records,
)
from continuity_hooks.protocols.progress.journal_copies import without_repeats, words_of
from continuity_hooks.protocols.progress.reading import open_document

# The start of a record's heading: "PAT-001", "**DEC-4-REVIEW**".
_RECORD = re.compile(
    r"[\W_]*(?P<kind>BLK|PAT|DEC)-(?P<number>\d{1,9})(?P<review>-REVIEW)?_*\b", re.IGNORECASE
)
_SHORT_ID = re.compile(r"(BLK|PAT|DEC)-\w{1,4}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?")  # With or without a time.
# "Options considered: this, that"
_FIELD = re.compile(r"(?P<name>[^\W\d][\w '’-]{0,60}?)\s*:\s*(?P<value>.*)", re.DOTALL)
_RESOLVED_SECTION = re.compile(r"\W*(resolved|closed)", re.IGNORECASE)
_LONGEST_ENTRY = 300
_LONGEST_VALUE = 1200


def read_records(data: bytes) -> Records:
    document, unreadable = open_document(data)
    fields = _fields_by_heading(document)
    copies = []
    above: list[Heading] = []
    for at, heading in enumerate(document.headings):
        above = [outer for outer in above if outer.level < heading.level]
        record = _record_at(heading, above, fields.get(at, []))
        if record:
            copies.append(record)
        above.append(heading)
    return Records(without_repeats(copies), unreadable)


def _record_at(heading: Heading, above: list[Heading], fields: list[Field]) -> Record | None:
    name = _RECORD.match(heading.text)
    if not name:
        return None
    after_id = _RECORD.sub("", plain(heading.text), count=1)
    title = _DATE.sub("", after_id)
    record = Record(
        kind=REVIEW if name["review"] else name["kind"].upper(),
        number=int(name["number"]),
        line=heading.line,
        heading=plain(heading.text),
        title=" ".join(words_of(title)),
        is_filed_as_resolved=any(_RESOLVED_SECTION.match(outer.text) for outer in above),
        fields=tuple(fields),
    )
    short_id = record.value(WAITING_AS)
    if _SHORT_ID.fullmatch(short_id):
        return record._replace(heading=short_id + after_id, short_id=short_id, is_waiting=True)
    return record._replace(short_id=record.value(SHORT_ID))


def _fields_by_heading(document: Document) -> dict[int, list[Field]]:
    """By the index of the heading that they are under."""
    starts = [heading.line for heading in document.headings]
    fields: dict[int, list[Field]] = {}
    for line, text in sorted(_possible_fields(document).items()):
        match = _FIELD.match(plain(text).replace("__", ""))
        if not match:
            continue
        name = match["name"].lower().replace("’", "'")
        field = Field(name, line, match["value"][:_LONGEST_VALUE])
        heading_index = bisect_right(starts, line) - 1
        fields.setdefault(heading_index, []).append(field)
    return fields


def _possible_fields(document: Document) -> dict[int, str]:
    """The lines that start in bold and the outermost list items, by line."""
    texts = {}
    for line in document.lines:
        if line.text.startswith(("**", "__")):
            texts[line.number] = line.text
    for item in document.items():
        if not item.depth:
            nested = [child.text for child in item.children]  # A value may be a list.
            texts[item.line] = "; ".join([item.text, *nested]).replace(":; ", ": ")
    return texts


def read_log(data: bytes) -> Log:
    document, unreadable = open_document(data)
    items = {item.line: item for item in document.items()}
    outermost = {line: item for line, item in items.items() if not item.depth}
    in_lists = {number for item in items.values() for number in item.numbers}
    headings = {heading.line: plain(heading.text).lower() for heading in document.headings}
    entries = []
    section = ""
    for line in document.lines:
        if line.number in headings:
            section = headings[line.number]
        elif line.number in outermost:
            item = outermost[line.number]
            text = plain(item.text)[:_LONGEST_ENTRY]
            entries.append(LogEntry(section, line.number, item.mark == DONE, text))
        elif line.number not in in_lists and line.text.strip(" \t-="):
            text = plain(line.text)[:_LONGEST_ENTRY]
            entries.append(LogEntry(section, line.number, False, text))
    return Log(tuple(headings.values()), tuple(entries), unreadable)
