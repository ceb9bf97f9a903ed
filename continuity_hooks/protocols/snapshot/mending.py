"""What `fix` mends in the snapshot: its copies of the task counts and of the leases."""

from collections.abc import Iterator

from continuity_hooks.core.change import StateCheck
from continuity_hooks.core.mending import Mend, Mending
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.lease_writer import with_leases
from continuity_hooks.protocols.snapshot.ledger_rules import lease_snapshot_drift, task_count_drift
from continuity_hooks.protocols.snapshot.ledgers import load_ledger, load_todos
from continuity_hooks.protocols.snapshot.pausing import with_task_counts

_LEASE_RULE = "lease-snapshot-drift"
_COUNT_RULE = "task-count-drift"
_CHECKS: dict[str, StateCheck] = {_LEASE_RULE: lease_snapshot_drift, _COUNT_RULE: task_count_drift}


def mends(mending: Mending) -> Iterator[Mend]:
    project = mending.state.project
    path = project.layout[STATE_FILE]
    todos = project.load(load_todos)
    ledger = project.load(load_ledger)
    broken = [rule for rule in _CHECKS if _is_broken(mending, rule, path)]
    old = project.tree.read(path) or b""
    new = old
    if todos is not None and _COUNT_RULE in broken:
        new = with_task_counts(path, new, todos)
    if ledger and _LEASE_RULE in broken:
        new = with_leases(path, new, ledger, mending.now)
    if new != old:
        yield Mend(path, new, [f"{path}: mended {rule}" for rule in broken])


def _is_broken(mending: Mending, rule: str, path: str) -> bool:
    if not mending.is_on(rule):
        return False
    return any(finding.path == path for finding in _CHECKS[rule](mending.state))
