"""Writes the registry's rows and the features' folders."""

import re
from collections.abc import Mapping

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import slug, some
from continuity_hooks.core.model import Edit, Project, apply_edits
from continuity_hooks.formats.markdown_writer import Page, cell, inline
from continuity_hooks.protocols.team import registry as table
from continuity_hooks.protocols.team.memory import path_of
from continuity_hooks.protocols.team.registry import ID, Registry, Row, columns_of, load_registry
from continuity_hooks.protocols.team.templates import REGISTRY_TABLE

_LEADING_ZEROS = r"(?<!\d)0+(?=\d)"  # The first two in T-007, and none in T-100.


def usable_registry(project: Project) -> Registry:
    """Returns the registry, or raises Refused if its file is unreadable."""
    registry = project.load(load_registry)
    registry.file.refuse_if_faulty()
    return registry


def find_row(project: Project, typed: str) -> Row:
    """Returns the one row with a typed id, or with that number alone. Raises if not just one."""
    rows = usable_registry(project).rows
    found = [row for (id_, _), row in rows.items() if id_ == typed.upper()]
    if not found:
        found = [row for (id_, _), row in rows.items() if _is_short_for(typed, id_)]
    if len(found) > 1:
        lines = some([str(row.line) for row in found])
        raise Refused(f"{typed} names the rows on lines {lines}", "renumber one")
    if not found:
        ids = some([id_ for id_, _ in rows], 10)
        raise CannotCheck(f"the registry has no task {typed}", f"it has: {ids or 'none'}")
    return found[0]


def add_task(
    project: Project, id_: str, values: Mapping[str, str], title: str, today: str
) -> dict[str, bytes]:
    """Returns the registry with a new planned row, and the files of the task's feature."""
    row = {ID: id_, **values, table.STATUS: table.PLANNED, table.UPDATED: today, table.BLOCKERS: ""}
    registry = _with_row(usable_registry(project), row)
    entry = f"{id_} ({values[table.AGENT]})"
    if title:
        entry += f": {title}"
    files = _feature_files(project, values[table.FEATURE], entry)
    return {**files, registry.path: registry.data}


def _with_row(registry: Registry, row: Mapping[str, str]) -> Page:
    page = Page(registry.file.path, registry.file.data or b"# Task Registry\n")
    if registry.tables:
        last = registry.tables[-1]
    else:
        page.append(REGISTRY_TABLE)
        last = page.document().tables()[-1]
    cells = {column: cell(text) or table.NOTHING for column, text in row.items()}
    page.add_rows(last, [cells], columns_of(last))
    return page


def _feature_files(project: Project, feature: str, entry: str) -> dict[str, bytes]:
    """Returns a feature's breakdown with one more task, and its notes if it has none yet."""
    folder = f"tasks/features/{slug(feature)}"
    path = path_of(project, f"{folder}/breakdown.md")
    breakdown = Page(path, project.tree.read(path) or f"# Breakdown: {inline(feature)}\n".encode())
    breakdown.add_entries("Tasks", [entry])
    files = {path: breakdown.data}
    notes = path_of(project, f"{folder}/notes.md")
    if not project.tree.is_file(notes):
        files[notes] = f"# Notes: {inline(feature)}\n".encode()
    return files


def set_cells(project: Project, row: Row, values: Mapping[str, str]) -> dict[str, bytes]:
    """Returns the registry with these cells of a row replaced."""
    file = project.load(load_registry).file
    edits = []
    for column, text in values.items():
        if column in row.cells:
            edits.append(_cell_edit(file.path, row, column, text))
        elif column != table.UPDATED and text != table.NOTHING:
            message = f"{file.path}:{row.line}: this row has no cell for {column}"
            raise Refused(message, "add it by hand")
    return {file.path: apply_edits(file.data or b"", edits)}


def _cell_edit(path: str, row: Row, column: str, text: str) -> Edit:
    """Returns the edit that sets a cell. A padded cell keeps its width where the text fits."""
    old = row.cells[column]
    new = f" {cell(text)} "
    if _is_aligned(row):
        new = new.ljust(len(old.text))
    end = old.start + len(old.text.encode())
    return Edit(path, old.start, end, new.encode())


def _is_aligned(row: Row) -> bool:
    return any(cell.text.endswith("  ") for cell in row.cells.values())


def _plain_id(text: str) -> str:
    return re.sub(_LEADING_ZEROS, "", text.upper())


def _is_short_for(typed: str, id_: str) -> bool:
    """Tells whether a typed text is short for an id, as `t-7` and `7` are for `T-007`."""
    plain_id = _plain_id(id_)
    _prefix, _, number = plain_id.rpartition("-")
    return _plain_id(typed) in (plain_id, number)
