"""`INDEX.md`: what it lists, what it should, and the edit that closes the gap."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from continuity_hooks.base.wording import shorten
from continuity_hooks.core.model import Project, files_below
from continuity_hooks.formats.markdown import Table, header_of, plain
from continuity_hooks.formats.writing import Page, cell
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.protocols.team.memory import INDEX, Memory, name_of, owner_of, read_memory
from continuity_hooks.protocols.team.roster import Definition

FILE_TABLE = (
    "| File | Owner | Description | Last Updated |\n|------|-------|-------------|--------------|\n"
)
_DEFINITION_TABLE = "| Name | Definition | Description |\n|------|------------|-------------|\n"


class Gaps(NamedTuple):
    missing: list[str]  # Paths from the memory's root.
    gone: list[tuple[int, str]]


def find_gaps(project: Project) -> Gaps:
    """Agents' folders and features' files belong to single agents, so the index need not list them."""
    index, root = read_memory(project, INDEX), f"{project.layout[TEAM_FOLDER]}/"
    if index.data is None or index.fault:
        return Gaps([], [])
    present = {
        name_of(project, path): path.removeprefix(root)
        for path in files_below(project.tree, root[:-1])
    }
    rows = _listed(index, root)
    said = index.data.decode().lower()
    shared = (
        n
        for n in present
        if n.endswith(".md") and n != INDEX and not n.startswith(("agents/", "tasks/features/"))
    )
    folders = tuple(name for _, name, _ in rows if name.endswith("/"))
    missing = [
        present[n] for n in shared if n not in said.replace("\\", "") and not n.startswith(folders)
    ]
    # The protocol's first index lists files that are yet to be written, with a dash for their date.
    dated = (
        (line, name)
        for line, name, is_dated in rows
        if is_dated and re.fullmatch(r"[^*<{\[]+\.md", name)
    )
    return Gaps(
        missing,
        [
            (line, name)
            for line, name in dated
            if name not in present and not project.tree.is_file(name)
        ],
    )


def mended_index(
    project: Project, today: str, may_remove: bool, definitions: Sequence[Definition] | None = None
) -> bytes:
    index, gaps = read_memory(project, INDEX), find_gaps(project)
    page = Page(index.path, index.data or b"")
    for line, _ in reversed(gaps.gone) if may_remove else ():
        page.splice(line, line + 1, "")
    rows = [
        {
            "file": cell(name),
            "owner": owner_of(name.lower()),
            "description": _title(project, name),
            "last updated": today,
        }
        for name in gaps.missing
    ]
    if rows:
        page.add_rows(_table(page, "file", FILE_TABLE), rows)
    if definitions is not None:
        _list_definitions(page, definitions, may_remove)
    return page.data


def _listed(index: Memory, root: str) -> list[tuple[int, str, bool]]:
    """The line, the name, and whether it says that the file exists."""
    rows = []
    for table in index.document.tables():
        for cells in table.rows if "file" in header_of(table) else ():
            row = {
                column: plain(c.text) for column, c in zip(header_of(table), cells, strict=False)
            }
            name = row.get("file", "").removeprefix("./").removeprefix(root).lower()
            rows.append(
                (cells[0].line, name, bool(re.search(r"\w", row.get("last updated", "yes"))))
            )
    return rows


def _title(project: Project, name: str) -> str:
    headings = read_memory(project, name).document.headings
    return cell(plain(headings[0].text)) if headings else ""


def _table(page: Page, column: str, empty: str) -> Table:
    if not any(column in header_of(table) for table in page.document().tables()):
        page.append(empty)
    return next(table for table in page.document().tables() if column in header_of(table))


def _list_definitions(page: Page, definitions: Sequence[Definition], may_remove: bool) -> None:
    wanted = {
        plain(cell(d.path)): {
            "name": cell(d.name),
            "definition": cell(d.path),
            "description": cell(shorten(d.description, 120)),
        }
        for d in definitions
    }
    for table in page.document().tables()[::-1]:
        for cells in table.rows[::-1] if "definition" in header_of(table) else ():
            row = {
                column: c.text.strip() for column, c in zip(header_of(table), cells, strict=False)
            }
            path = plain(row.get("definition", ""))
            if not may_remove or (path in wanted and wanted[path].items() <= row.items()):
                wanted.pop(path, None)
            else:
                page.splice(cells[0].line, cells[0].line + 1, "")
    if wanted:
        page.add_rows(
            _table(page, "definition", f"## Agents and Commands\n\n{_DEFINITION_TABLE}"),
            list(wanted.values()),
        )
