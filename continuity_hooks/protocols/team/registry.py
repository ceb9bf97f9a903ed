"""The task registry: its rows, and the table of statuses."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import slug
from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import Cell, Table, header_of, plain
from continuity_hooks.protocols.team.memory import (
    OWNER,
    REGISTRY,
    REVIEWER,
    TEAM_LEAD,
    Memory,
    read_memory,
)

COLUMNS = ("task id", "feature", "agent", "status", "branch", "last updated", "blockers")
ID, FEATURE, AGENT, STATUS, BRANCH, UPDATED, BLOCKERS = COLUMNS
FLOW = ("planned", "in-progress", "review", "done", "merged")
PLANNED, IN_PROGRESS, REVIEW, DONE, MERGED = FLOW
ASIDE = ("blocked", "deferred", "cancelled")
BLOCKED, DEFERRED, CANCELLED = ASIDE
STATUSES = (*FLOW, *ASIDE)
NOTHING = "—"
NO_TABLE = "it has no table with the columns Task ID and Status"
_AGENT_NAME = r"\w[\w.-]*"  # Each of the two in "web-dev, qa.2".
_WORD = r"[^\W_]+"  # Letters and digits, so that "task_id" is two words.
_SETTERS = {
    PLANNED: (TEAM_LEAD,),
    DONE: (REVIEWER,),
    MERGED: (TEAM_LEAD,),
    DEFERRED: (OWNER, TEAM_LEAD),
    CANCELLED: (OWNER,),
}
_OTHER_NAMES = {"id": ID, "task": ID, "blocker": BLOCKERS, "updated": UPDATED}

Key = tuple[str, int]  # A task's id, and which of the rows with that id.


class Row(NamedTuple):
    """One task's row in the registry, with its cells by column."""

    line: int
    table: int  # Which of the registry's tables holds it.
    cells: Mapping[str, Cell]

    def text(self, column: str) -> str:
        """Returns the plain text of a cell, or "" if the row has no such cell."""
        return plain(self.cells[column].text) if column in self.cells else ""

    @property
    def values(self) -> dict[str, str]:
        """Returns the text of each cell that is not empty, however it is padded."""
        texts = {column: self.text(column) for column in self.cells}
        return {column: text for column, text in texts.items() if text}

    @property
    def status(self) -> str:
        return slug(self.text(STATUS))

    @property
    def agents(self) -> list[str]:
        return re.findall(_AGENT_NAME, self.text(AGENT).lower())

    @property
    def has_blocker(self) -> bool:
        return slug(self.text(BLOCKERS)) not in ("", "none", "n-a")


class Registry(NamedTuple):
    """The parsed registry: its tables of tasks, their rows, and its other text."""

    file: Memory
    tables: list[Table]
    rows: dict[Key, Row]
    prose: list[str]  # All that is not a row, without its white space.

    def assignees(self, feature: str) -> set[str]:
        """Returns the agents that have a task in this feature."""
        agents: set[str] = set()
        for row in self.rows.values():
            if slug(row.text(FEATURE)) == slug(feature):
                agents.update(row.agents)
        return agents


def load_registry(project: Project) -> Registry:
    return registry_in(read_memory(project, REGISTRY))


@lru_cache(maxsize=8)
def registry_in(file: Memory) -> Registry:
    tables = [table for table in file.document.tables() if {ID, STATUS} <= set(columns_of(table))]
    rows = _rows_of(tables)
    table_lines = {row.line for row in rows.values()}
    table_lines |= {table.delimiter[0].line for table in tables}
    filled_rows = {key: row for key, row in rows.items() if row.values}
    return Registry(file, tables, filled_rows, _prose(file, table_lines))


def _rows_of(tables: list[Table]) -> dict[Key, Row]:
    rows: dict[Key, Row] = {}
    seen: Counter[str] = Counter()
    for position, table in enumerate(tables):
        columns = columns_of(table)
        for cells in table.rows:
            row = Row(cells[0].line, position, dict(zip(columns, cells, strict=False)))
            id_ = row.text(ID).upper()
            rows[id_, seen[id_]] = row
            seen[id_] += 1
    return rows


def _prose(file: Memory, table_lines: set[int]) -> list[str]:
    text = (file.data or b"").decode("utf-8-sig", "replace")
    prose = []
    for number, line in enumerate(text.split("\n"), 1):
        if number not in table_lines and line.strip():
            prose.append("".join(line.split()))
    return prose


def columns_of(table: Table) -> list[str]:
    """Returns a table's column names, with short forms such as ID made the usual ones."""
    names = [" ".join(re.findall(_WORD, name)) for name in header_of(table)]
    renamed = {other: usual for other, usual in _OTHER_NAMES.items() if usual not in names}
    return [renamed.get(name, name) for name in names]


def successors(status: str) -> tuple[str, ...]:
    """Returns the statuses that may follow a status."""
    if status in (MERGED, CANCELLED):
        return ()
    if status in (BLOCKED, DEFERRED):
        return (PLANNED, IN_PROGRESS, REVIEW, *(other for other in ASIDE if other != status))
    if status not in FLOW:
        return STATUSES  # A wrong status must be mendable.
    if status == REVIEW:
        return (DONE, IN_PROGRESS, *ASIDE)
    following = FLOW[FLOW.index(status) + 1]
    return (following, *ASIDE)


def setters(row: Row, status: str) -> tuple[str, ...] | None:
    """Returns who may move a row to a status, or None if anyone may."""
    if status not in (IN_PROGRESS, REVIEW):
        return _SETTERS.get(status)
    workers = tuple(row.agents) or (TEAM_LEAD,)
    is_sent_back = row.status == REVIEW and status == IN_PROGRESS
    return (*workers, REVIEWER) if is_sent_back else workers
