"""The rules on the team memory."""

from continuity_hooks.core.change import Rule
from continuity_hooks.core.model import WARNING
from continuity_hooks.protocols.team import file_rules, new_file_rules, registry_rules, write_rules

TEAM = "team"
RULES = (
    Rule(TEAM, of_change=(write_rules.write_by_non_owner,), is_self_waivable=True),
    Rule(TEAM, of_change=(write_rules.append_only_rewritten,)),
    Rule(TEAM, of_change=(write_rules.missing_append_marker,)),
    Rule(TEAM, of_change=(registry_rules.foreign_row_edited,)),
    Rule(TEAM, of_change=(registry_rules.registry_reordered,)),
    Rule(TEAM, of_change=(registry_rules.row_created_by_non_lead,)),
    Rule(TEAM, of_change=(registry_rules.invalid_status_transition,)),
    Rule(TEAM, of_change=(registry_rules.status_set_by_wrong_role,)),
    Rule(TEAM, (registry_rules.blocked_without_blocker,)),
    Rule(TEAM, (file_rules.phase_name_mismatch,), fixable=True),
    Rule(TEAM, (file_rules.memory_index_drift,), level=WARNING, fixable=True),
    Rule(TEAM, (file_rules.malformed_memory_file,), level=WARNING),
    Rule(TEAM, (file_rules.oversized_memory,), level=WARNING),
    Rule(TEAM, of_change=(new_file_rules.duplicate_memory,), level=WARNING),
    Rule(TEAM, of_change=(new_file_rules.misnamed_deliverable,), level=WARNING),
)
