"""The protocols, and their rules. A new protocol is one more line here."""

from functools import cache

from continuity_hooks.base.lazy import load
from continuity_hooks.claims import LOST_TASKS, MOVED_TICKS, WRITES
from continuity_hooks.core.change import Rule
from continuity_hooks.core.declaration import Declaration, Pack

PROTOCOLS: tuple[Declaration, ...] = (
    load("protocols.progress:PROTOCOL"),
    load("protocols.task_lists:PROTOCOL"),
    load("protocols.snapshot:PROTOCOL"),
    load("protocols.quality:PROTOCOL"),
    load("protocols.modes:PROTOCOL"),
    load("protocols.team:PROTOCOL"),
    load("protocols.inbox:PROTOCOL"),
)
PACKS = (
    WRITES,
    LOST_TASKS,
    MOVED_TICKS,
    *(pack for protocol in PROTOCOLS for pack in protocol.packs),
)


def rules_of(pack: Pack) -> tuple[Rule, ...]:
    rules: tuple[Rule, ...] = load(pack.rules)
    return rules


@cache
def all_rules() -> dict[str, Rule]:
    """Returns every rule by its name. This imports every pack."""
    return {rule.name: rule for pack in PACKS for rule in rules_of(pack) if not rule.part_of}
