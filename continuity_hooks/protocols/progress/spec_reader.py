"""Reads the spec tracker, a spec's open markers, and the shards of the IA index."""

import posixpath
import re

from continuity_hooks.formats.markdown import Document, Table, header_of, plain, without_code
from continuity_hooks.protocols.progress.index_reader import spot_in
from continuity_hooks.protocols.progress.model import Note, Spot
from continuity_hooks.protocols.progress.reading import field, local_links, open_document
from continuity_hooks.protocols.progress.specs import COMPLETION_SECTION, LAYERS, Shard, Tracker

_NUMBERED = re.compile(r"(?i)(?:shard\s+)?(\d{1,9}[a-z]?)(?:[\s:._—–-]+(.*))?")


def split_number(text: str) -> tuple[str, str]:
    """`03-profiles` is the shard 03, profiles."""
    match = _NUMBERED.fullmatch(text)
    return (match[1], match[2] or "") if match else ("", text)


def shard_table(document: Document) -> Table | None:
    return next(
        (
            t
            for t in document.tables()
            if {f"{layer} spec" for layer in LAYERS} <= set(header_of(t))
        ),
        None,
    )


def read_tracker(data: bytes) -> Tracker:
    document, unreadable = open_document(data)
    table, shards = shard_table(document), []
    for at, (number, name) in enumerate(_shards_in(table) if table else ()):
        assert table
        cells = (spot_in(table, at, header_of(table).index(f"{layer} spec")) for layer in LAYERS)
        if number or name.strip(".… ").lower() not in ("", "total"):
            shards.append(Shard(table.rows[at][0].line, number, name, tuple(filter(None, cells))))
    completion = _completion_list(document, data) if table and not unreadable else None
    overall = field(document, "overall") if table else None
    return Tracker(
        unreadable, overall, tuple(shards), completion, "\r\n" if b"\r\n" in data else "\n"
    )


def _shards_in(table: Table) -> list[tuple[str, str]]:
    found = []
    for row in table.rows:
        cells = dict(zip(header_of(table), (plain(cell.text) for cell in row), strict=False))
        name, number = (
            cells.get("shard") or cells.get("name") or plain(row[0].text),
            cells.get("#", ""),
        )
        found.append((number, name) if number[:1].isdigit() else split_number(name))
    return found


def _completion_list(document: Document, data: bytes) -> Spot | None:
    heading = next(
        (h for h in document.headings if COMPLETION_SECTION.lower() in h.text.lower()), None
    )
    if heading is None:
        return None
    end = next(
        (h.line for h in document.headings if h.line > heading.line), len(document.lines) + 1
    )
    listed = [
        number
        for item in document.items()
        if heading.line < item.line < end
        for number in item.numbers
    ]
    last = document.lines[
        max(
            listed
            or [n for n, _, text in document.lines[heading.line - 1 : end - 1] if text.strip()]
        )
        - 1
    ]
    stop = last.start + len(last.text.encode())
    start = document.lines[min(listed) - 1].start if listed else stop
    return Spot(min(listed, default=heading.line), start, data[start:stop].decode())


def read_markers(data: bytes) -> tuple[Note, ...]:
    """Code may well hold `{{…}}`, so only the prose counts."""
    lines = open_document(data)[0].lines
    found = (
        (number, re.search(r"\b(?:TBD|TODO)\b|{{[^{}]*}}", without_code(text)))
        for number, _, text in lines
    )
    return tuple(Note(number, marker[0][:80]) for number, marker in found if marker)


def read_ia_index(data: bytes) -> list[tuple[str, str]]:
    """Number and name of each shard: from a table with a Shard column, else from links, else from a list."""
    document = open_document(data)[0]
    table = next((table for table in document.tables() if "shard" in header_of(table)), None)
    linked = [
        split_number(posixpath.basename(link.text).removesuffix(".md"))
        for link in local_links(document)
    ]
    listed = [
        split_number(plain(item.text).removesuffix(".md"))
        for item in document.items()
        if not item.depth
    ]
    shards = _shards_in(table) if table else [shard for shard in linked if shard[0]] or listed
    return list(
        dict.fromkeys((number, name.removesuffix(".md")) for number, name in shards if name)
    )
