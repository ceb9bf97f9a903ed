"""Tables. They run over blank lines, even where CommonMark would end them."""

import re
from itertools import pairwise

from continuity_hooks.formats.markdown_inline import plain
from continuity_hooks.formats.markdown_parts import Cell, Line, Table

_BORDER = re.compile(r"(?<!\\)\|")  # A `|` that is not escaped.
_DELIMITER_CELL = re.compile(r"\s*:?-+:?\s*")  # `---` or `:-:`


def read_tables(lines: list[Line]) -> list[Table]:
    tables: list[Table] = []
    rows = [_cells(line) for line in lines if line.text.strip()]
    rows.append([])  # So that the last row has one that follows it.
    in_table = False
    for row, following in pairwise(rows):
        if not row:
            in_table = False
        elif _is_delimiter(following):
            tables.append(Table(header=row, delimiter=following, rows=[]))
            in_table = True
        elif in_table and not _is_delimiter(row):
            tables[-1].rows.append(row)
    return tables


def header_of(table: Table) -> list[str]:
    return [plain(cell.text).lower() for cell in table.header]


def _cells(line: Line) -> list[Cell]:
    """Empty for a line that is no row."""
    pieces = _BORDER.split(line.text)
    if len(pieces) == 1:
        return []
    cells = []
    start = line.start
    for piece in pieces:
        cells.append(Cell(line.number, start, piece))
        start += len(piece.encode()) + 1
    # The outer borders are optional. The space outside them is no cell.
    if not pieces[0].strip():
        del cells[0]
    if not pieces[-1].strip():
        del cells[-1]
    return cells


def _is_delimiter(row: list[Cell]) -> bool:
    return bool(row) and all(_DELIMITER_CELL.fullmatch(cell.text) for cell in row)
