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
    """One task of `TASKS.md`."""

    state: str
    text: str


@storable
class Lease(NamedTuple):
    """Another tool's record that a builder holds a task."""

    task: str
    builder: str
    state: str
    deadline: float

    def state_at(self, now: float) -> str:
        """Returns the lease's state, or "orphaned" if it is building past its deadline."""
        if self.state == "building" and 0 < self.deadline < now:
            return "orphaned"
        return self.state


@storable
class Ledger(NamedTuple):
    """The leases in `leases.toml`, or the reason why they cannot be read."""

    entries: tuple[Lease, ...] = ()
    problem: str = ""

    @property
    def live(self) -> list[Lease]:
        return [lease for lease in self.entries if lease.state in LIVE_STATES]

    @property
    def counts(self) -> dict[str, int]:
        """Returns the number of leases in each state."""
        return dict(sorted(Counter(lease.state for lease in self.entries).items()))


def beside_state(project: Project, name: str) -> str:
    """Returns the path of a file in the same folder as `STATE.md`."""
    return posixpath.join(posixpath.dirname(project.layout[STATE_FILE]), name)


def parse_todos(data: bytes) -> tuple[Todo, ...]:
    from continuity_hooks.formats.markdown import Document, plain
    from continuity_hooks.protocols.snapshot.task_list import state_of, task_items

    todos = []
    for item in task_items(Document(data)):
        todos.append(Todo(state_of(item), plain(item.text)[:_LONGEST_TODO]))
    return tuple(todos)


def parse_leases(data: bytes) -> Ledger:
    """Returns the leases in `leases.toml`. An invalid file gives none, and a problem."""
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
    """Returns the tasks of `TASKS.md`, or None if the file is missing or is not text."""
    path = beside_state(project, TASKS)
    todos = project.tree.parse(path, parse_todos)
    if todos == () and b"\0" in (project.tree.read(path) or b""):
        return None
    return todos


def load_ledger(project: Project) -> Ledger | None:
    return project.tree.parse(beside_state(project, LEASES), parse_leases)


def readable_ledger(project: Project) -> Ledger | None:
    """Returns the ledger, or None if there is none. Raises CannotCheck if it is invalid."""
    ledger = project.load(load_ledger)
    if ledger and ledger.problem:
        raise CannotCheck(f"{beside_state(project, LEASES)}: {ledger.problem}")
    return ledger


def task_counts(todos: tuple[Todo, ...]) -> dict[str, int]:
    """Returns the `total`, `done` and `blocked` counts that the frontmatter should have."""
    states = Counter(todo.state for todo in todos)
    return {"total": len(todos), "done": states["done"], "blocked": states["blocked"]}
