"""The files beside the snapshot that it summarises: the task list, and another tool's ledger of leases."""

import posixpath
from collections import Counter
from typing import NamedTuple

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.snapshot import STATE_FILE

TASKS, LEASES, MEMORY, CHANGELOG = "TASKS.md", "leases.toml", "MEMORY.md", "CHANGELOG.md"
TASK_STATES = {" ": "active", "-": "in progress", "r": "review", "b": "blocked", "x": "done"}
LIVE_STATES = ("leased", "building", "review", "orphaned", "requeued")


@storable
class Todo(NamedTuple):
    state: str
    text: str


@storable
class Lease(NamedTuple):
    task: str
    builder: str
    state: str
    deadline: float

    def state_at(self, now: float) -> str:
        return "orphaned" if self.state == "building" and 0 < self.deadline < now else self.state


@storable
class Ledger(NamedTuple):
    entries: tuple[Lease, ...] = ()
    problem: str = ""

    @property
    def live(self) -> list[Lease]:
        return [lease for lease in self.entries if lease.state in LIVE_STATES]

    @property
    def counts(self) -> dict[str, int]:
        return dict(sorted(Counter(lease.state for lease in self.entries).items()))


def beside_state(project: Project, name: str) -> str:
    return posixpath.join(posixpath.dirname(project.layout[STATE_FILE]), name)


def parse_todos(data: bytes) -> tuple[Todo, ...]:
    from continuity_hooks.formats.markdown import Document, plain  # Slow to import, and cached.

    items = (item for item in Document(data).items() if item.mark is not None and not item.depth)
    return tuple(
        Todo(TASK_STATES.get(str(item.mark), "active"), plain(item.text)[:200]) for item in items
    )


def parse_leases(data: bytes) -> Ledger:
    from continuity_hooks.formats.toml import parse_toml

    try:
        tables = parse_toml(data).get("lease", {})
    except ValueError as error:
        return Ledger(problem=f"it is not valid TOML: {error}")
    if not isinstance(tables, dict) or not all(
        isinstance(table, dict) for table in tables.values()
    ):
        return Ledger(problem='its leases are not tables of the form [lease."ID"]')
    leases = []
    for name, table in tables.items():
        deadline = str(table.get("heartbeat_deadline", ""))
        seconds = float(deadline) if deadline.replace(".", "", 1).isdecimal() else 0.0
        state = str(table.get("state", "unknown")).strip().lower()
        leases.append(
            Lease(
                str(table.get("task_id", name)),
                str(table.get("builder_cli", "unknown")),
                state,
                seconds,
            )
        )
    return Ledger(tuple(leases))


def load_todos(project: Project) -> tuple[Todo, ...] | None:
    """None without the file. An unreadable one has no counts to hold anyone to."""
    path = beside_state(project, TASKS)
    todos = project.tree.parse(path, parse_todos)
    return None if todos == () and b"\0" in (project.tree.read(path) or b"") else todos


def load_ledger(project: Project) -> Ledger | None:
    return project.tree.parse(beside_state(project, LEASES), parse_leases)


def readable_ledger(project: Project) -> Ledger | None:
    ledger = project.load(load_ledger)
    if ledger and ledger.problem:
        raise CannotCheck(f"{beside_state(project, LEASES)}: {ledger.problem}")
    return ledger


def task_counts(todos: tuple[Todo, ...]) -> dict[str, int]:
    states = Counter(todo.state for todo in todos)
    return {"total": len(todos), "done": states["done"], "blocked": states["blocked"]}
