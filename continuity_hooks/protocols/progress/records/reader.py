"""Reads the files of records, and session logs. A record that a page repeats counts once.

Copies have one id and one title, and no field of the protocol in which they contradict each other.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.markdown import Document, Heading, plain
from continuity_hooks.protocols.progress.fields import open_document
from continuity_hooks.protocols.progress.model import Note
from continuity_hooks.protocols.progress.records.model import (
    BLOCKER,
    KIND_OF_WORD,
    LONGEST_VALUE,
    PLACEHOLDERS,
    REVIEW,
    SHORT_ID,
    WAITING_AS,
    Field,
    Log,
    LogEntry,
    Record,
    Records,
)
from continuity_hooks.protocols.progress.records.rules import (
    FIELDS,
    FIELDS_ONCE_RESOLVED,
    confidence_of,
    stated_uses,
)

_WORD = re.compile(r"[^\W_]+")
_CUT_SHORT = re.compile(r"\w*(?:…|\.\.\.)\W*$")  # The end of "Round at the last st…".
_LONGEST_WORD = 80
# The start of a record's heading: "PAT-001", "**DEC-4-REVIEW**".
_RECORD = re.compile(
    r"[\W_]*(?P<kind>BLK|PAT|DEC)-(?P<number>\d{1,9})(?P<review>-REVIEW)?_*\b", re.IGNORECASE
)
# The same as other tools write it: "BLOCKER-001", "Decision #4", "BLK_2". "Dec 24" is a date.
_OTHER_RECORD = re.compile(
    rf"[\W_]*(?P<kind>{'|'.join(KIND_OF_WORD)}|BLK|PAT|DEC(?! [1-9]))[ #_\u2010-\u2014-]{{0,3}}"
    r"(?P<number>\d{1,9})(?!-\d)(?P<review>-REVIEW)?_*\b",
    re.IGNORECASE,
)
_OPEN_SECTION = re.compile(r"\W*(active|open|current)( blockers)?\W*\d*\W*$", re.IGNORECASE)
_TELLING_FIELDS = ("status", "impact", "needs", "problem", "decision", "confidence")
_SHORT_ID = re.compile(r"(BLK|PAT|DEC)-\w{1,4}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?")  # With or without a time.
# "Options considered: this, that"
_FIELD = re.compile(r"(?P<name>[^\W\d][\w '’-]{0,60}?)\s*:\s*(?P<value>.*)", re.DOTALL)
_RESOLVED_SECTION = re.compile(r"\W*(resolved|closed)", re.IGNORECASE)
_LONGEST_ENTRY = 300


def words_of(text: str) -> list[str]:
    """Returns the words of a text in lower case, without emphasis or punctuation."""
    return _WORD.findall(text.casefold())


def without_repeats(copies: Iterable[Record]) -> tuple[Record, ...]:
    """Returns each record once, where it first appears, with the fields of all its copies."""
    namesakes: dict[tuple[str, str], list[Record]] = {}
    for copy in copies:
        _add_copy(namesakes.setdefault((copy.id, copy.title), []), copy)
    records = [record for group in namesakes.values() for record in group]
    return tuple(sorted(records, key=lambda record: record.line))


def _add_copy(namesakes: list[Record], copy: Record) -> None:
    for at, record in enumerate(namesakes):
        if not _contradictions(record, copy):
            namesakes[at] = _joined(record, copy)
            return
    if namesakes:
        copy = copy._replace(differs_in=_contradictions(namesakes[0], copy))
    namesakes.append(copy)


def _joined(record: Record, copy: Record) -> Record:
    fields = list(record.fields)
    for field in copy.fields:
        _add_field(fields, field)
    return record._replace(fields=tuple(fields), repeats=(*record.copies, copy))


def _add_field(fields: list[Field], new: Field) -> None:
    """Adds a field to a record's fields. Of two that say the same, the fuller one stays."""
    for at, known in enumerate(fields):
        is_same_name = _is_named(known, new.name) or _is_named(new, known.name)
        if is_same_name and _agree(known.value, new.value):
            if len(_said(new.value)) > len(_said(known.value)):
                fields[at] = new
            return
    fields.append(new)


def _contradictions(record: Record, copy: Record) -> tuple[str, ...]:
    names = FIELDS[record.kind]
    if record.kind == BLOCKER:
        names += FIELDS_ONCE_RESOLVED
    return tuple(name for name in names if _differ_in(name, record, copy))


def _differ_in(name: str, record: Record, copy: Record) -> bool:
    if name == "Confidence":
        return _differ_in_confidence(record, copy)
    ours = _values(record, name)
    theirs = _values(copy, name)
    if not ours or not theirs:
        return False
    return not any(_agree(one, other) for one in ours for other in theirs)


def _differ_in_confidence(record: Record, copy: Record) -> bool:
    ours = confidence_of(record)
    theirs = confidence_of(copy)
    if ours is None or theirs is None:
        return False
    if stated_uses(record) is None or stated_uses(copy) is None:
        return ours.millionths != theirs.millionths
    return ours != theirs


def _values(record: Record, name: str) -> list[str]:
    return [field.value for field in record.fields if field.value and _is_named(field, name)]


def _is_named(field: Field, name: str) -> bool:
    """Tells whether a field has a name, or its first word: `Options` for `Options considered`."""
    name = name.lower()
    return field.name in (name, name.split()[0])


def _agree(one: str, other: str) -> bool:
    """Tells whether two values have the same words, as far as the shorter one goes.

    A digest may give only the start of a value.
    """
    pairs = zip(_said(one), _said(other), strict=False)
    return all(ours == theirs for ours, theirs in pairs)


def _said(value: str) -> list[str]:
    """Returns the words of a value, without a last one that an ellipsis may have cut."""
    cut = _CUT_SHORT.search(value, max(len(value) - _LONGEST_WORD, 0))
    if cut:
        value = value[: cut.start()]
    return words_of(value)


def read_records(data: bytes) -> Records:
    """Returns the records in a file, and the lines that look like one but lack a heading or id."""
    document, unreadable = open_document(data)
    fields = _fields_by_heading(document)
    copies: list[Record] = []
    strays = []
    above: list[Heading] = []
    for at, heading in enumerate(document.headings):
        above = [outer for outer in above if outer.level < heading.level]
        record = _record_at(heading, above, fields.get(at, []))
        if record:
            copies.append(_as_continued(copies[-1], record) if copies else record)
        elif _is_record_without_id(heading, above, fields.get(at, [])):
            strays.append(Note(heading.line, plain(heading.text)))
        above.append(heading)
    strays += _listed_records(document, copies)
    return Records(without_repeats(copies), unreadable, tuple(sorted(strays)))


def _id_in(text: str) -> re.Match[str] | None:
    return _RECORD.match(text) or _OTHER_RECORD.match(text)


def _as_continued(previous: Record, record: Record) -> Record:
    """Returns the record, with the previous one's title if it only continues that one.

    A compiled page may put a heading of its own just above a record's, in other words.
    """
    is_same_id = bool(record.spelling) and record.id == previous.id
    if is_same_id and record.field("status") and not previous.field("status"):
        return record._replace(title=previous.title)
    return record


def _is_settled(above: Sequence[Heading]) -> bool:
    """Tells whether the text under these headings is part of a record, or is resolved."""
    return any(_id_in(outer.text) or _RESOLVED_SECTION.match(outer.text) for outer in above)


def _is_record_without_id(heading: Heading, above: list[Heading], fields: list[Field]) -> bool:
    if not above or _is_settled([*above, heading]):
        return False
    if _OPEN_SECTION.match(above[-1].text):
        return True
    return any(field.name in _TELLING_FIELDS for field in fields)


def _listed_records(document: Document, records: list[Record]) -> list[Note]:
    """Returns the bullets and table rows that stand for a record which has no heading."""
    numbers = {record.number for record in records}
    bullets = {item.line: item for item in document.items()}
    headings = {heading.line: heading for heading in document.headings}
    above: list[Heading] = []
    found = []
    for line in document.lines:
        if heading := headings.get(line.number):
            above = [outer for outer in above if outer.level < heading.level] + [heading]
            continue
        bullet = bullets.get(line.number)
        if _is_settled(above) or (bullet and (bullet.depth or bullet.mark == DONE)):
            continue
        text = plain(bullet.text if bullet else line.text).strip("| ")
        if name := _id_in(text):
            is_stray = int(name["number"]) not in numbers
        else:
            is_stray = bullet is not None and _is_open_matter(text, above)
        if is_stray:
            found.append(Note(line.number, text[:_LONGEST_ENTRY]))
    return found


def _is_open_matter(text: str, above: list[Heading]) -> bool:
    """Tells whether a bullet with no id lists something under Active Blockers or the like."""
    if not above or not _OPEN_SECTION.match(above[-1].text):
        return False
    return not _says_nothing(text)


def _says_nothing(text: str) -> bool:
    """Tells whether a text is a placeholder, such as "(none yet)" or "No active blockers"."""
    words = words_of(text)
    if not words or words[0] in PLACEHOLDERS or words == ["n", "a"]:
        return True
    return words[0] == "no" and "blockers" in words


def _record_at(heading: Heading, above: list[Heading], fields: list[Field]) -> Record | None:
    name = _id_in(heading.text)
    if not name:
        return None
    word = name["kind"].upper()
    is_ours = name.re is _RECORD
    if not is_ours and any(_RECORD.match(outer.text) for outer in above):
        return None  # A part of that record, such as "Decision 2".
    after_id = name.re.sub("", plain(heading.text), count=1)
    title = _DATE.sub("", after_id)
    record = Record(
        kind=REVIEW if name["review"] else KIND_OF_WORD.get(word, word),
        number=int(name["number"]),
        line=heading.line,
        heading=plain(heading.text),
        title=" ".join(words_of(title)),
        is_filed_as_resolved=any(_RESOLVED_SECTION.match(outer.text) for outer in above),
        fields=tuple(fields),
        spelling="" if is_ours else word,
    )
    short_id = record.value(WAITING_AS)
    if _SHORT_ID.fullmatch(short_id):
        return record._replace(heading=short_id + after_id, short_id=short_id, is_waiting=True)
    return record._replace(short_id=record.value(SHORT_ID))


def _fields_by_heading(document: Document) -> dict[int, list[Field]]:
    """Returns a document's fields, by the index of the heading that they are under."""
    starts = [heading.line for heading in document.headings]
    fields: dict[int, list[Field]] = {}
    for line, text in sorted(_possible_fields(document).items()):
        match = _FIELD.match(plain(text).replace("__", ""))
        if not match:
            continue
        name = match["name"].lower().replace("’", "'")
        field = Field(name, line, match["value"][:LONGEST_VALUE])
        heading_index = bisect_right(starts, line) - 1
        fields.setdefault(heading_index, []).append(field)
    return fields


def _possible_fields(document: Document) -> dict[int, str]:
    """Returns the lines that start in bold and the outermost list items, by line number."""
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
    """Returns a session log's headings, and each of its outermost items and lines of prose."""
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
