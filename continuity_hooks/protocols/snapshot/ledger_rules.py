"""Rules on whether the snapshot agrees with the task list and the ledger of leases."""

import re
from collections.abc import Iterator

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
from continuity_hooks.protocols.snapshot.model import load_snapshot
from continuity_hooks.protocols.snapshot.sections import parse_prose

_STATES = "|".join((*LIVE_STATES, "merged", "failed", "escalated"))
LEASE_LINE = rf"(?i)(?=.{{,1000}}$)(?>(.+?):\s).*\s[—–-]++\s*+({_STATES})\s*+(?:\(.*\))?\s*+$"


def task_count_drift(state: State) -> Iterator[Finding]:
    """The counts under `tasks:` differ from `ops/TASKS.md`, where that exists.

    A task is an outermost box there: `[x]` is done and `[B]` is blocked.
    """
    project = state.project
    todos, front = project.load(load_todos), project.load(load_snapshot)
    tasks = front.find("tasks")
    if todos is None or tasks is None:
        return
    truth = task_counts(todos)
    said = {key: front.text(key, "tasks").strip() for key in truth}
    if wrong := [
        key
        for key in truth
        if said[key].isdecimal() and said[key].lstrip("0") != str(truth[key]).lstrip("0")
    ]:
        differences = ", ".join(f"{key} is {truth[key]}, not {said[key]}" for key in wrong)
        yield Finding(
            project.layout[STATE_FILE],
            tasks.line,
            f"in {beside_state(project, TASKS)}, {differences}",
            "continuity fix",
        )


def lease_snapshot_drift(state: State) -> Iterator[Finding]:
    """The Lease snapshot section differs from `ops/leases.toml`, where both exist.

    The ledger is another tool's: it is read and never written. It is usually untracked, and then only
    `check --all` sees it.
    """
    project = state.project
    ledger = project.load(load_ledger)
    prose = project.tree.parse(project.layout[STATE_FILE], parse_prose) if ledger else None
    if ledger and ledger.problem:
        yield Finding(
            beside_state(project, LEASES),
            None,
            ledger.problem,
            "repair it with the tool that keeps it",
        )
    elif ledger and prose and prose.lease_lines is not None:
        counted = "".join(line for line in prose.lease_lines if line.lower().startswith("counts"))
        counts = {
            name: int(number)
            for name, number in re.findall(r"\b(\w++)\s*+=\s*(\d{1,9})", counted.lower())
            if int(number)
        }
        listed = {
            (m[1], m[2].lower()) for line in prose.lease_lines if (m := re.match(LEASE_LINE, line))
        }
        live = {(lease.task, lease.state) for lease in ledger.live}
        if counts != ledger.counts or listed != live:
            truth = (
                ", ".join(f"{name}={number}" for name, number in ledger.counts.items())
                or "no lease"
            )
            message = f"the Lease snapshot differs from {beside_state(project, LEASES)}, which has {truth}"
            yield Finding(project.layout[STATE_FILE], None, message, "continuity fix")


def merged_lease_reopened(change: Change) -> Iterator[Finding]:
    """A lease that was merged is live again in a tracked `ops/leases.toml`.

    Its commits are on the integration branch already, so the work would be done twice.
    """
    path = beside_state(change.after, LEASES)
    before, after = (
        side.load(load_ledger) if path in change.paths else None
        for side in (change.before, change.after)
    )
    merged = (
        {lease.task for lease in before.entries if lease.state == "merged"} if before else set()
    )
    for lease in after.live if after else ():
        if lease.task in merged:
            message = f"the lease of {lease.task} was merged, and is now {lease.state}"
            yield Finding(
                path,
                None,
                message,
                f"{change.undo(path)}, and lease any further work as a new task",
            )
