"""Reads the files of records, and session logs."""

import re
from bisect import bisect_right

from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.markdown import Heading, plain
from continuity_hooks.protocols.progress.journal import (
    REVIEW,
    Field,
    Log,
    LogEntry,
    Record,
    Records,
)
from continuity_hooks.protocols.progress.reading import open_document

_RECORD = re.compile(r"\W*(BLK|PAT|DEC)-(\d{1,9})(-REVIEW)?\b", re.IGNORECASE)
_FIELD = re.compile(r"([^\W\d][\w '’-]{0,60}?)\s*:\s*(.*)", re.DOTALL)
_KEPT_CHARACTERS = 300


def read_records(data: bytes) -> Records:
    document, unreadable = open_document(data)
    starts = [heading.line for heading in document.headings]
    fields: dict[int, list[Field]] = {}
    texts = {
        line.number: line.text for line in document.lines if line.text.startswith(("**", "__"))
    }
    for item in document.items():
        if not item.depth:  # A value may be a nested list.
            texts[item.line] = "; ".join(
                [item.text, *(child.text for child in item.children)]
            ).replace(":; ", ": ")
    for line, text in sorted(texts.items()):
        if field := _FIELD.match(plain(text).replace("__", "")):
            name = field[1].lower().replace("’", "'")
            fields.setdefault(bisect_right(starts, line) - 1, []).append(
                Field(name, line, field[2][: 4 * _KEPT_CHARACTERS])
            )
    records, sections = [], list[Heading]()
    for at, heading in enumerate(document.headings):
        sections = [*(outer for outer in sections if outer.level < heading.level), heading]
        if name := _RECORD.match(heading.text):
            is_filed = any(
                re.match(r"\W*(resolved|closed)", outer.text.lower()) for outer in sections[:-1]
            )
            kind = REVIEW if name[3] else name[1].upper()
            records.append(
                Record(
                    kind,
                    int(name[2]),
                    heading.line,
                    plain(heading.text),
                    is_filed,
                    tuple(fields.get(at, ())),
                )
            )
    return Records(tuple(records), unreadable)


def read_log(data: bytes) -> Log:
    document, unreadable = open_document(data)
    items = {item.line: item for item in document.items()}
    wrapped = {number for item in items.values() for number in item.numbers}
    headings = {heading.line: plain(heading.text).lower() for heading in document.headings}
    entries, section = [], ""
    for number, _, text in document.lines:
        item = items.get(number)
        if number in headings:
            section = headings[number]
        elif item is not None and not item.depth:
            entries.append(
                LogEntry(section, number, item.mark == DONE, plain(item.text)[:_KEPT_CHARACTERS])
            )
        elif number not in wrapped and text.strip(" \t-="):
            entries.append(LogEntry(section, number, False, plain(text)[:_KEPT_CHARACTERS]))
    return Log(tuple(headings.values()), tuple(entries), unreadable)
