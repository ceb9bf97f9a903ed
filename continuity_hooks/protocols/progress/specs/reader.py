"""Reads the spec tracker, a spec's open markers, and the shards of the IA index."""

import posixpath
import re

from continuity_hooks.formats.markdown import Document, Table, header_of, plain, without_code
from continuity_hooks.formats.text import newline_of
from continuity_hooks.protocols.progress.fields import field, local_links, open_document
from continuity_hooks.protocols.progress.index_reader import spot_in
from continuity_hooks.protocols.progress.model import Note, Spot
from continuity_hooks.protocols.progress.specs.model import (
    COMPLETION_SECTION,
    LAYERS,
    Shard,
    Tracker,
)

# "03-profiles", "Shard 3a: Profiles", "03"
_NUMBERED = re.compile(r"(?i)(?:shard\s+)?(?P<number>\d{1,9}[a-z]?)(?:[\s:._—–-]+(?P<name>.*))?")
_OPEN_MARKER = r"\b(?:TBD|TODO)\b|{{[^{}]*}}"
_LONGEST_MARKER = 80
_SPEC_COLUMNS = tuple(f"{layer} spec" for layer in LAYERS)


def split_number(text: str) -> tuple[str, str]:
    """Splits a shard's label into its number, or "", and its name: `03-profiles` has both."""
    match = _NUMBERED.fullmatch(text)
    if not match:
        return "", text
    return match["number"], match["name"] or ""


def shard_table(document: Document) -> Table | None:
    """Returns the first table with the columns IA Spec, BE Spec and FE Spec, or None."""
    for table in document.tables():
        if set(header_of(table)).issuperset(_SPEC_COLUMNS):
            return table
    return None


def read_tracker(data: bytes) -> Tracker:
    """Returns the overall count, the shards and the completion list of the spec tracker."""
    document, unreadable = open_document(data)
    newline = newline_of(data).decode()
    table = shard_table(document)
    if not table:
        return Tracker(unreadable, newline=newline)
    completion = None if unreadable else _completion_list(document, data)
    return Tracker(unreadable, field(document, "overall"), _shards(table), completion, newline)


def _shards(table: Table) -> tuple[Shard, ...]:
    columns = [header_of(table).index(column) for column in _SPEC_COLUMNS]
    shards = []
    for at, (number, name) in enumerate(_shards_in(table)):
        if not number and name.strip(".… ").lower() in ("", "total"):
            continue
        spots = [spot_in(table, at, column) for column in columns]
        cells = tuple(spot for spot in spots if spot)
        shards.append(Shard(table.rows[at][0].line, number, name, cells))
    return tuple(shards)


def _shards_in(table: Table) -> list[tuple[str, str]]:
    """Returns the shard's number and name from each row of a table."""
    found = []
    for row in table.rows:
        texts = [plain(cell.text) for cell in row]
        cells = dict(zip(header_of(table), texts, strict=False))
        name = cells.get("shard") or cells.get("name") or texts[0]
        number = cells.get("#", "")
        if number[:1].isdigit():
            found.append((number, name))
        else:
            found.append(split_number(name))
    return found


def _completion_list(document: Document, data: bytes) -> Spot | None:
    section = _completion_section(document)
    if not section:
        return None
    listed: list[int] = []
    for item in document.items():
        if section.start < item.line < section.stop:
            listed += item.numbers
    if not listed:
        written = [number for number in section if document.lines[number - 1].text.strip()]
        return Spot(section.start, _end_of_line(document, max(written)), "")
    start = document.lines[min(listed) - 1].start
    stop = _end_of_line(document, max(listed))
    return Spot(min(listed), start, data[start:stop].decode())


def _completion_section(document: Document) -> range | None:
    """Returns the line numbers of the completion section, from its heading on."""
    starts = [heading.line for heading in document.headings]
    starts.append(len(document.lines) + 1)
    for at, heading in enumerate(document.headings):
        if COMPLETION_SECTION.lower() in heading.text.lower():
            return range(heading.line, starts[at + 1])
    return None


def _end_of_line(document: Document, number: int) -> int:
    line = document.lines[number - 1]
    return line.start + len(line.text.encode())


def read_markers(data: bytes) -> tuple[Note, ...]:
    """Returns the first TBD, TODO or `{{…}}` on each line of a spec, outside code."""
    document, _unreadable = open_document(data)
    notes = []
    for line in document.lines:
        marker = re.search(_OPEN_MARKER, without_code(line.text))
        if marker:
            notes.append(Note(line.number, marker[0][:_LONGEST_MARKER]))
    return tuple(notes)


def read_ia_index(data: bytes) -> list[tuple[str, str]]:
    """Returns the number and name of each shard in the IA index."""
    document, _unreadable = open_document(data)
    shards = [(number, name.removesuffix(".md")) for number, name in _indexed(document) if name]
    return list(dict.fromkeys(shards))


def _indexed(document: Document) -> list[tuple[str, str]]:
    """Returns the shards of a table with a Shard column, or of numbered links, or of a list."""
    for table in document.tables():
        if "shard" in header_of(table):
            return _shards_in(table)
    linked = []
    for link in local_links(document):
        number, name = split_number(posixpath.basename(link.text).removesuffix(".md"))
        if number:
            linked.append((number, name))
    if linked:
        return linked
    texts = [plain(item.text) for item in document.items() if not item.depth]
    return [split_number(text.removesuffix(".md")) for text in texts]
