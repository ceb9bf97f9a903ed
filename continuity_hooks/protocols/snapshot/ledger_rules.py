"""Rules on whether the snapshot agrees with the task list and the ledger of leases."""

import re
from collections.abc import Iterator, Sequence

from continuity_hooks.core.change import Change, State
from continuity_hooks.core.model import Finding
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledgers import (
    LEASES,
    LIVE_STATES,
    TASKS,
    beside_state,
    load_ledger,
    load_todos,
    task_counts,
)
from continuity_hooks.protocols.snapshot.model import load_snapshot, parse_prose

_STATES = "|".join((*LIVE_STATES, "merged", "failed", "escalated"))
# "T1: codex — building (past its deadline)". The limit and `++` keep a long line cheap.
LEASE_LINE = (
    r"(?i)(?=.{1,1000}$)(?>(?P<task>.+?):\s).*\s[—–-]++\s*+"
    rf"(?P<state>{_STATES})\s*+(?:\(.*\))?\s*+$"
)
_COUNT = r"\b(\w++)\s*+=\s*(\d{1,9})"  # "building=2"
# "building=2, review=1". What follows the first such run on its line is a remark.
COUNTS = r"\b(?:\w|\\_){1,99}+\s*+=\s*+\d++(?:[\s,;|·*`]++(?:\w|\\_)++\s*+=\s*+\d++)*+"


def task_count_drift(state: State) -> Iterator[Finding]:
    """The task counts in `ops/STATE.md` do not match `ops/TASKS.md`.

    The counts are those under `tasks:`. In `ops/TASKS.md`, each outermost checkbox is one task:
    `[x]` is done, and `[B]` is blocked. A project without that file is not judged.
    """
    project = state.project
    todos = project.load(load_todos)
    front = project.load(load_snapshot)
    tasks = front.find("tasks")
    if todos is None or tasks is None:
        return
    differences = []
    for key, number in task_counts(todos).items():
        said = front.text(key, "tasks").strip()
        # Compared as text, since `int` refuses a very long number.
        if said.isdecimal() and said.lstrip("0") != str(number).lstrip("0"):
            differences.append(f"{key} is {number}, not {said}")
    if differences:
        message = f"in {beside_state(project, TASKS)}, {', '.join(differences)}"
        yield Finding(project.layout[STATE_FILE], tasks.line, message, "continuity fix")


def lease_snapshot_drift(state: State) -> Iterator[Finding]:
    """The Lease snapshot section of `ops/STATE.md` does not match `ops/leases.toml`.

    That file is a ledger in which another tool notes who is building which task. It is read here,
    and never written. The rule applies only if both the section and the ledger exist.

    The ledger is usually not tracked by git, and then only `continuity check --all` sees it.
    """
    project = state.project
    ledger = project.load(load_ledger)
    if not ledger:
        return
    ledger_path = beside_state(project, LEASES)
    if ledger.problem:
        yield Finding(ledger_path, None, ledger.problem, "repair it with the tool that keeps it")
        return
    prose = project.tree.parse(project.layout[STATE_FILE], parse_prose)
    if not prose or prose.lease_lines is None:
        return
    live = {(lease.task, lease.state) for lease in ledger.live}
    if _counts_in(prose.lease_lines) == ledger.counts and _leases_in(prose.lease_lines) == live:
        return
    truth = ", ".join(f"{name}={number}" for name, number in ledger.counts.items())
    message = f"the Lease snapshot differs from {ledger_path}, which has {truth or 'no lease'}"
    yield Finding(project.layout[STATE_FILE], None, message, "continuity fix")


def _counts_in(lines: Sequence[str]) -> dict[str, int]:
    """Returns the counts above zero that a Lease snapshot section gives, by state."""
    counts = []
    for line in map(str.lower, lines):
        if not line.startswith("counts") or line.startswith("counts: none"):
            continue
        if run := re.search(COUNTS, line):
            counts += re.findall(_COUNT, run[0])
    return {name: int(number) for name, number in counts if int(number)}


def _leases_in(lines: Sequence[str]) -> set[tuple[str, str]]:
    """Returns the task and the state of each lease that a Lease snapshot section lists."""
    leases = set()
    for line in lines:
        lease = re.match(LEASE_LINE, line)
        if lease:
            leases.add((lease["task"], lease["state"].lower()))
    return leases


def merged_lease_reopened(change: Change) -> Iterator[Finding]:
    """A lease that was merged is made live again.

    A lease, in `ops/leases.toml`, gives a task to a builder. Once it is merged, its commits are on
    the integration branch, so the work would be done twice. The rule applies only if git tracks
    that file.
    """
    path = beside_state(change.after, LEASES)
    if path not in change.paths:
        return
    before = change.before.load(load_ledger)
    after = change.after.load(load_ledger)
    if not before or not after:
        return
    merged = {lease.task for lease in before.entries if lease.state == "merged"}
    for lease in after.live:
        if lease.task in merged:
            message = f"the lease of {lease.task} was merged, and is now {lease.state}"
            advice = f"{change.undo(path)}, and lease any further work as a new task"
            yield Finding(path, None, message, advice)
