"""`INDEX.md`: what it lists, what it should, and the edit that closes the gap."""

import re
from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.core.model import Project, files_below
from continuity_hooks.formats.markdown import Cell, Table, header_of, plain
from continuity_hooks.formats.markdown_writer import Page, cell
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.protocols.team.memory import INDEX, Memory, name_of, owner_of, read_memory
from continuity_hooks.protocols.team.roster import Definition

FILE_TABLE = (
    "| File | Owner | Description | Last Updated |\n|------|-------|-------------|--------------|\n"
)
_DEFINITION_TABLE = "| Name | Definition | Description |\n|------|------------|-------------|\n"
_ONE_FILE = r"[^*<{\[]+\.md"  # Not a pattern, such as `agents/<name>/handoff.md`.
_FOLDERS_OF_SINGLE_AGENTS = ("agents/", "tasks/features/")  # The index need not list their files.


class _Listing(NamedTuple):
    """A row of the index."""

    line: int
    name: str
    # The protocol's first index lists files that are yet to be written, with a dash for their date.
    is_dated: bool


class Gaps(NamedTuple):
    """The files that the index misses, and its rows for files that are gone."""

    missing: list[str]  # Paths from the memory's root.
    gone: list[tuple[int, str]]  # The line and the name of each such row.


def find_gaps(project: Project) -> Gaps:
    """Compares the index with the memory's files. A missing or unreadable one has no gaps."""
    index = read_memory(project, INDEX)
    if index.data is None or index.fault:
        return Gaps([], [])
    folder = project.layout[TEAM_FOLDER]
    paths = {name_of(project, path): path for path in files_below(project.tree, folder)}
    listings = _listings(index, folder)
    unlisted = _unlisted(list(paths), index.data, listings)
    missing = [paths[name].removeprefix(f"{folder}/") for name in unlisted]
    gone = []
    for line, name, is_dated in listings:
        if not is_dated or not re.fullmatch(_ONE_FILE, name):
            continue
        if name not in paths and not project.tree.is_file(name):
            gone.append((line, name))
    return Gaps(missing, gone)


def is_listed(project: Project, name: str) -> bool:
    """Tells whether the index has a row for a file."""
    listings = _listings(read_memory(project, INDEX), project.layout[TEAM_FOLDER])
    return any(listing.name == name for listing in listings)


def mended_index(
    project: Project, today: str, may_remove: bool, definitions: Sequence[Definition] | None = None
) -> bytes:
    """Returns the index with a row for each missing file, and for any given definitions.

    Outdated rows are removed only if `may_remove`.
    """
    index = read_memory(project, INDEX)
    gaps = find_gaps(project)
    page = Page(index.path, index.data or b"")
    if may_remove:
        for line, _name in reversed(gaps.gone):
            page.splice(line, line + 1, "")
    if gaps.missing:
        rows = [_file_row(project, name, today) for name in gaps.missing]
        page.add_rows(_table(page, "file", FILE_TABLE), rows)
    if definitions is not None:
        _list_definitions(page, definitions, may_remove)
    return page.data


def _rows_with(column: str, tables: list[Table]) -> list[tuple[int, dict[str, Cell]]]:
    """Returns the line and the cells of each row, in the tables that have this column."""
    rows = []
    for table in tables:
        header = header_of(table)
        if column not in header:
            continue
        for cells in table.rows:
            rows.append((cells[0].line, dict(zip(header, cells, strict=False))))
    return rows


def _listings(index: Memory, folder: str) -> list[_Listing]:
    listings = []
    for line, cells in _rows_with("file", index.document.tables()):
        row = {column: plain(value.text) for column, value in cells.items()}
        name = row.get("file", "").removeprefix("./").removeprefix(f"{folder}/").lower()
        date = row.get("last updated")
        is_dated = date is None or re.search(r"\w", date) is not None
        listings.append(_Listing(line, name, is_dated))
    return listings


def _unlisted(names: list[str], index: bytes, listings: list[_Listing]) -> list[str]:
    """Returns the shared files that the index does not list.

    A mention anywhere in the index will do, and so will a row for the file's folder.
    """
    text = index.decode().lower().replace("\\", "")
    folders = tuple(listing.name for listing in listings if listing.name.endswith("/"))
    shared = [name for name in names if _is_shared(name)]
    return [name for name in shared if name not in text and not name.startswith(folders)]


def _is_shared(name: str) -> bool:
    return name.endswith(".md") and name != INDEX and not name.startswith(_FOLDERS_OF_SINGLE_AGENTS)


def _file_row(project: Project, name: str, today: str) -> dict[str, str]:
    return {
        "file": cell(name),
        "owner": owner_of(name.lower()),
        "description": _title(project, name),
        "last updated": today,
    }


def _title(project: Project, name: str) -> str:
    headings = read_memory(project, name).document.headings
    return cell(plain(headings[0].text)) if headings else ""


def _table(page: Page, column: str, empty: str) -> Table:
    """Returns the page's first table with this column, appending `empty` if there is none."""
    if not any(column in header_of(table) for table in page.document().tables()):
        page.append(empty)
    return next(table for table in page.document().tables() if column in header_of(table))


def _list_definitions(page: Page, definitions: Sequence[Definition], may_remove: bool) -> None:
    unlisted = {plain(cell(each.path)): _definition_row(each) for each in definitions}
    # From the bottom up, so that a removal moves none of the rows still to come.
    for line, cells in reversed(_rows_with("definition", page.document().tables())):
        row = {column: value.text.strip() for column, value in cells.items()}
        path = plain(row.get("definition", ""))
        is_current = path in unlisted and unlisted[path].items() <= row.items()
        if may_remove and not is_current:
            page.splice(line, line + 1, "")
        else:
            unlisted.pop(path, None)
    if unlisted:
        table = _table(page, "definition", f"## Agents and Commands\n\n{_DEFINITION_TABLE}")
        page.add_rows(table, list(unlisted.values()))


def _definition_row(definition: Definition) -> dict[str, str]:
    return {
        "name": cell(definition.name),
        "definition": cell(definition.path),
        "description": cell(shorten(definition.description, 120)),
    }
