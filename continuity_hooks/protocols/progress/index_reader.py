"""Reads `index.md`."""

import re

from continuity_hooks.formats.markdown import Document, Table, header_of, plain
from continuity_hooks.protocols.progress.fields import field, local_links, open_document
from continuity_hooks.protocols.progress.model import NUMBER, Index, Row, Spot, plain_number

# The number in "Phase 2: Orders", "P2" or "2".
_PHASE_NUMBER = re.compile(rf"\W*(?:phase[\s-]*|p)?({NUMBER})\b", re.IGNORECASE)


def read_index(data: bytes) -> Index:
    """Returns the overall count, the rows of phases and the links of `index.md`."""
    document, unreadable = open_document(data)
    links = local_links(document)
    targets_by_line: dict[int, list[str]] = {}
    for link in links:
        targets_by_line.setdefault(link.line, []).append(link.text)
    rows: list[Row] = []
    for table in _tables_of_phases(document):
        listed = {row.number for row in rows if row.number}
        rows += [row for row in _rows(table, targets_by_line) if row.number not in listed]
    return Index(unreadable, field(document, "overall"), tuple(rows), links)


def _tables_of_phases(document: Document) -> list[Table]:
    """Returns the table of phases, and any later tables that go on with it.

    Only a table with the same columns goes on with it. Any other is a note.
    """
    tables = [table for table in document.tables() if _column(table, "phase", "phases") is not None]
    counted = [table for table in tables if "progress" in header_of(table)]
    if not counted:
        return tables[:1]
    return [table for table in counted if header_of(table) == header_of(counted[0])]


def _column(table: Table, *names: str) -> int | None:
    for column, name in enumerate(header_of(table)):
        if name in names:
            return column
    return None


def _rows(table: Table, targets_by_line: dict[int, list[str]]) -> list[Row]:
    phase_column = _column(table, "phase", "phases")
    status_column = _column(table, "status")
    progress_column = _column(table, "progress")
    rows = []
    for at, cells in enumerate(table.rows):
        first = cells[0]
        label = ""
        if phase_column is not None and phase_column < len(cells):
            label = plain(cells[phase_column].text)
        row = Row(
            line=first.line,
            label=label,
            number=_phase_number(label) or _phase_number(first.text),
            targets=tuple(targets_by_line.get(first.line, ())),
            status=spot_in(table, at, status_column),
            progress=spot_in(table, at, progress_column),
        )
        rows.append(row)
    return rows


def _phase_number(text: str) -> str:
    number = _PHASE_NUMBER.match(text)
    return plain_number(number[1]) if number else ""


def spot_in(table: Table, row: int, column: int | None) -> Spot | None:
    """Returns the spot of a table's cell, or None if `column` is None.

    A row that is too short for the column gives an empty spot that starts at 0.
    """
    if column is None:
        return None
    cells = table.rows[row]
    if column >= min(len(cells), len(table.delimiter)):
        return Spot(cells[0].line, 0, "")
    cell = cells[column]
    return Spot(cell.line, cell.start, cell.text, _padding(cell.text, table.delimiter[column].text))


def _padding(text: str, delimiter: str) -> str:
    """Returns the side on which spaces keep a column's width, or "" if none do."""
    is_padded = len(text) == len(delimiter) or len(text) - len(text.strip()) > 2
    if not is_padded:
        return ""
    dashes = delimiter.strip()
    is_right_aligned = dashes.endswith(":") and not dashes.startswith(":")
    return "left" if is_right_aligned else "right"
