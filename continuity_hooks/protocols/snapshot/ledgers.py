"""The files that the snapshot summarises: the task list, and another tool's ledger of leases."""

import posixpath
from collections import Counter

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.snapshot import STATE_FILE

TASKS = "TASKS.md"
LEASES = "leases.toml"
MEMORY = "MEMORY.md"
CHANGELOG = "CHANGELOG.md"
LIVE_STATES = ("leased", "building", "review", "orphaned", "requeued")
_LONGEST_TODO = 200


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
        if self.state == "building" and 0 < self.deadline < now:
            return "orphaned"
        return self.state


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
    from continuity_hooks.formats.markdown import Document, plain
    from continuity_hooks.protocols.snapshot.task_list import state_of, task_items

    todos = []
    for item in task_items(Document(data)):
        todos.append(Todo(state_of(item), plain(item.text)[:_LONGEST_TODO]))
    return tuple(todos)


def parse_leases(data: bytes) -> Ledger:
    from continuity_hooks.formats.toml import parse_toml

    try:
        tables = parse_toml(data).get("lease", {})
    except ValueError as error:
        return Ledger(problem=f"it is not valid TOML: {error}")
    are_tables = isinstance(tables, dict) and all(isinstance(one, dict) for one in tables.values())
    if not are_tables:
        return Ledger(problem='its leases are not tables of the form [lease."ID"]')
    return Ledger(tuple(_lease(name, table) for name, table in tables.items()))


def _lease(name: str, table: dict[str, object]) -> Lease:
    deadline = str(table.get("heartbeat_deadline", ""))
    is_number = deadline.replace(".", "", 1).isdecimal()
    return Lease(
        task=str(table.get("task_id", name)),
        builder=str(table.get("builder_cli", "unknown")),
        state=str(table.get("state", "unknown")).strip().lower(),
        deadline=float(deadline) if is_number else 0.0,
    )


def load_todos(project: Project) -> tuple[Todo, ...] | None:
    """None without the file. An unreadable one has no counts to hold anyone to."""
    path = beside_state(project, TASKS)
    todos = project.tree.parse(path, parse_todos)
    if todos == () and b"\0" in (project.tree.read(path) or b""):
        return None
    return todos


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
