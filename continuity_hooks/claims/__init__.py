"""The rules on who may write which file. They know no task format and no storage."""

from continuity_hooks.core.change import Change
from continuity_hooks.core.declaration import Pack

WRITES = Pack(
    "claims.write_rules:RULES",
    also_judges=lambda change: True,
    unanswerable="claims.write_rules:unanswerable",
)


def _may_move_tasks(change: Change) -> bool:
    if not change.config.uses_claims_branch:
        return False
    return any(map(change.is_bookkeeping, change.touched))


LOST_TASKS = Pack("claims.lost_tasks:RULES", also_judges=_may_move_tasks)


def _may_move_ticks(change: Change) -> bool:
    return any(map(change.is_bookkeeping, change.merge.brought if change.merge else change.touched))


MOVED_TICKS = Pack("claims.moved_ticks:RULES", also_judges=_may_move_ticks)
