"""Writes the registry's rows and the features' folders."""

import re
from collections.abc import Mapping

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import slug, some
from continuity_hooks.core.model import Edit, Project, apply_edits
from continuity_hooks.formats.writing import Page, cell, inline
from continuity_hooks.protocols.team import registry as table
from continuity_hooks.protocols.team.memory import path_of
from continuity_hooks.protocols.team.registry import ID, Registry, Row, columns_of, load_registry
from continuity_hooks.protocols.team.templates import REGISTRY_TABLE


def usable_registry(project: Project) -> Registry:
    registry = project.load(load_registry)
    if registry.file.fault:
        raise Refused(
            f"{registry.file.path}:{registry.file.fault[0]}: {registry.file.fault[1]}",
            "repair it by hand",
        )
    return registry


def find_row(project: Project, typed: str) -> Row:
    """By its id, or by the number alone."""
    rows = usable_registry(project).rows
    found = [row for (id_, _), row in rows.items() if id_ == typed.upper()]
    found = found or [
        row for (id_, _), row in rows.items() if _plain_id(typed) in (_plain_id(id_), _number(id_))
    ]
    if len(found) > 1:
        raise Refused(
            f"{typed} names the rows on lines {some([str(row.line) for row in found])}",
            "renumber one",
        )
    if not found:
        raise CannotCheck(
            f"the registry has no task {typed}",
            f"it has: {some([id_ for id_, _ in rows], 10) or 'none'}",
        )
    return found[0]


def add_task(
    project: Project, id_: str, values: Mapping[str, str], title: str, today: str
) -> dict[str, bytes]:
    registry, feature = usable_registry(project), values[table.FEATURE]
    page = Page(registry.file.path, registry.file.data or b"# Task Registry\n")
    if not registry.tables:
        page.append(REGISTRY_TABLE)
    last = registry.tables[-1] if registry.tables else page.document().tables()[-1]
    row = {ID: id_, **values, table.STATUS: table.PLANNED, table.UPDATED: today, table.BLOCKERS: ""}
    page.add_rows(
        last,
        [{column: cell(text) or table.NOTHING for column, text in row.items()}],
        columns_of(last),
    )
    breakdown, notes = (
        path_of(project, f"tasks/features/{slug(feature)}/{name}.md")
        for name in ("breakdown", "notes")
    )
    plan = Page(
        breakdown, project.tree.read(breakdown) or f"# Breakdown: {inline(feature)}\n".encode()
    )
    plan.add_entries("Tasks", [f"{id_} ({values[table.AGENT]})" + f": {title}" * bool(title)])
    first_notes = (
        {} if project.tree.is_file(notes) else {notes: f"# Notes: {inline(feature)}\n".encode()}
    )
    return {breakdown: plan.data, **first_notes, page.path: page.data}


def set_cells(project: Project, row: Row, values: Mapping[str, str]) -> dict[str, bytes]:
    """A padded cell keeps its width where the text fits."""
    file, edits = project.load(load_registry).file, []
    for column, text in values.items():
        if column in row.cells:
            old = row.cells[column]
            new = f" {cell(text)} ".ljust(len(old.text) if _is_aligned(row) else 0)
            edits.append(
                Edit(file.path, old.start, old.start + len(old.text.encode()), new.encode())
            )
        elif column != table.UPDATED and text != table.NOTHING:
            raise Refused(
                f"{file.path}:{row.line}: this row has no cell for {column}", "add it by hand"
            )
    return {file.path: apply_edits(file.data or b"", edits)}


def _is_aligned(row: Row) -> bool:
    return any(cell.text.endswith("  ") for cell in row.cells.values())


def _plain_id(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", text.upper())


def _number(id_: str) -> str:
    return _plain_id(id_).rpartition("-")[2]
