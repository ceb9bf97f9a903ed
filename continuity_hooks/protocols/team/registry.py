"""The task registry: its rows, and the table of statuses."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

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

ID, FEATURE, AGENT, STATUS, BRANCH, UPDATED, BLOCKERS = COLUMNS = (
    *("task id", "feature", "agent", "status", "branch", "last updated", "blockers"),
)
PLANNED, IN_PROGRESS, REVIEW, DONE, MERGED = FLOW = (
    "planned",
    "in-progress",
    "review",
    "done",
    "merged",
)
BLOCKED, DEFERRED, CANCELLED = ASIDE = ("blocked", "deferred", "cancelled")
STATUSES = (*FLOW, *ASIDE)
NOTHING = "—"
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
    line: int
    table: int
    cells: Mapping[str, Cell]

    def text(self, column: str) -> str:
        return plain(self.cells[column].text) if column in self.cells else ""

    @property
    def values(self) -> dict[str, str]:
        """What it says, however it is padded."""
        return {column: text for column in self.cells if (text := self.text(column))}

    @property
    def status(self) -> str:
        return slug(self.text(STATUS))

    @property
    def agents(self) -> list[str]:
        return re.findall(r"\w[\w.-]*", self.text(AGENT).lower())

    @property
    def has_blocker(self) -> bool:
        return slug(self.text(BLOCKERS)) not in ("", "none", "n-a")


class Registry(NamedTuple):
    file: Memory
    tables: list[Table]
    rows: dict[Key, Row]
    prose: list[str]  # All that is not a row, without its white space.

    def assignees(self, feature: str) -> set[str]:
        return {
            name
            for row in self.rows.values()
            if slug(row.text(FEATURE)) == slug(feature)
            for name in row.agents
        }


def load_registry(project: Project) -> Registry:
    return registry_in(read_memory(project, REGISTRY))


@lru_cache(maxsize=8)
def registry_in(file: Memory) -> Registry:
    tables = [table for table in file.document.tables() if {ID, STATUS} <= set(columns_of(table))]
    rows: dict[Key, Row] = {}
    seen: Counter[str] = Counter()
    for at, table in enumerate(tables):
        columns = columns_of(table)
        for cells in table.rows:
            row = Row(cells[0].line, at, dict(zip(columns, cells, strict=False)))
            id_ = row.text(ID).upper()
            rows[id_, seen[id_]] = row
            seen[id_] += 1
    skipped = {row.line for row in rows.values()} | {table.delimiter[0].line for table in tables}
    lines = enumerate((file.data or b"").decode("utf-8-sig", "replace").split("\n"), 1)
    prose = [
        text for number, line in lines if number not in skipped and (text := "".join(line.split()))
    ]
    return Registry(file, tables, {key: row for key, row in rows.items() if row.values}, prose)


def columns_of(table: Table) -> list[str]:
    names = [" ".join(re.findall(r"[^\W_]+", name)) for name in header_of(table)]
    renamed = {other: usual for other, usual in _OTHER_NAMES.items() if usual not in names}
    return [renamed.get(name, name) for name in names]


def successors(status: str) -> tuple[str, ...]:
    if status in (MERGED, CANCELLED):
        return ()
    if status in (BLOCKED, DEFERRED):
        return (PLANNED, IN_PROGRESS, REVIEW, *(other for other in ASIDE if other != status))
    if status not in FLOW:
        return STATUSES  # A wrong status must be mendable.
    return (FLOW[FLOW.index(status) + 1], *[IN_PROGRESS] * (status == REVIEW), *ASIDE)


def setters(row: Row, status: str) -> tuple[str, ...] | None:
    """Who may move a row to a status. None: anyone."""
    if status in (IN_PROGRESS, REVIEW):
        is_sent_back = (row.status, status) == (REVIEW, IN_PROGRESS)
        return (*(row.agents or [TEAM_LEAD]), *[REVIEWER] * is_sent_back)
    return _SETTERS.get(status)
