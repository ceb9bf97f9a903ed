"""Reads `index.md`."""

import re

from continuity_hooks.formats.markdown import Table, header_of, plain
from continuity_hooks.protocols.progress.model import NUMBER, Index, Note, Row, Spot, plain_number
from continuity_hooks.protocols.progress.reading import field, local_links, open_document

_PHASE_NUMBER = re.compile(rf"\W*(?:phase[\s-]*|p)?({NUMBER})\b", re.IGNORECASE)


def read_index(data: bytes) -> Index:
    document, unreadable = open_document(data)
    links = local_links(document)
    tables = [table for table in document.tables() if _column(table, "phase", "phases") is not None]
    counted = [table for table in tables if _column(table, "progress") is not None]
    rows: list[Row] = []
    for table in counted or tables[:1]:
        # A later table with the same columns may go on with other phases. Any other is a history or a note.
        if header_of(table) == header_of((counted or tables)[0]):
            listed = {row.number for row in rows}
            rows += [
                row for row in _rows(table, links) if not row.number or row.number not in listed
            ]
    return Index(unreadable, field(document, "overall"), tuple(rows), links)


def _column(table: Table, *names: str) -> int | None:
    return next((at for at, name in enumerate(header_of(table)) if name in names), None)


def _rows(table: Table, links: tuple[Note, ...]) -> list[Row]:
    phase, status, progress = (
        _column(table, *names) for names in (("phase", "phases"), ("status",), ("progress",))
    )
    rows, linked = [], dict[int, list[str]]()
    for link in links:
        linked.setdefault(link.line, []).append(link.text)
    for at, cells in enumerate(table.rows):
        label = plain(cells[phase].text) if phase is not None and phase < len(cells) else ""
        number = _PHASE_NUMBER.match(label) or _PHASE_NUMBER.match(cells[0].text)
        targets = tuple(linked.get(cells[0].line, ()))
        spots = (spot_in(table, at, column) for column in (status, progress))
        rows.append(
            Row(cells[0].line, label, plain_number(number[1]) if number else "", targets, *spots)
        )
    return rows


def spot_in(table: Table, row: int, column: int | None) -> Spot | None:
    cells = table.rows[row]
    if column is None:
        return None
    if column >= min(len(cells), len(table.delimiter)):
        return Spot(cells[0].line, 0, "")
    text, rule = cells[column].text, table.delimiter[column].text
    is_padded = len(text) == len(rule) or len(text) - len(text.strip()) > 2
    is_right_aligned = rule.strip().endswith(":") and not rule.strip().startswith(":")
    return Spot(
        *cells[column], padding=("left" if is_right_aligned else "right") if is_padded else ""
    )
