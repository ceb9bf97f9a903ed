"""Every rule. The first function of a rule gives it its name, and its docstring is the rule's page."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from continuity_hooks.model import ERROR, WARNING, Change, Finding, State
from continuity_hooks.protocols.progress import (
    claim_rules,
    drift_rules,
    journal_rules,
    log_rules,
    order_rules,
    spec_rules,
    structure_rules,
    waivers,
    write_rules,
)
from continuity_hooks.protocols.snapshot import ledger_rules
from continuity_hooks.protocols.snapshot import rules as snapshot_rules

StateCheck = Callable[[State], Iterator[Finding]]
ChangeCheck = Callable[[Change], Iterator[Finding]]

# The groups that the pre-commit framework's narrower hooks run.
FROZEN, CLAIMS, DRIFT = "frozen", "claims", "drift"


class Rule(NamedTuple):
    group: str
    of_state: tuple[StateCheck, ...] = ()  # Judges files. A fault that the parent had too is inherited.
    of_change: tuple[ChangeCheck, ...] = ()  # Judges a commit, in every commit of a range.
    of_net_change: tuple[ChangeCheck, ...] = ()  # Judges a commit, or a range from end to end.
    level: str = ERROR
    fixable: bool = False

    @property
    def name(self) -> str:
        return (self.of_state or self.of_change)[0].__name__.replace("_", "-")

    @property
    def page(self) -> str:
        return (self.of_state or self.of_change)[0].__doc__ or ""


_ALL = (
    Rule(
        FROZEN,
        of_change=(
            write_rules.frozen_file_edited,
            snapshot_rules.verification_command_edited,
            waivers.waiver_added_by_non_lead,
        ),
    ),
    Rule(CLAIMS, of_change=(write_rules.write_outside_claim,)),
    Rule(CLAIMS, of_change=(write_rules.write_to_foreign_claim,)),
    Rule(CLAIMS, (claim_rules.overlapping_claims,), (claim_rules.overlapping_integration_claims,)),
    Rule(CLAIMS, (claim_rules.frozen_file_claimed,)),
    Rule(CLAIMS, of_change=(claim_rules.claim_widened,)),
    Rule(CLAIMS, (claim_rules.malformed_claim,)),
    Rule(CLAIMS, of_change=(claim_rules.foreign_task_edited,)),
    Rule(CLAIMS, (claim_rules.leftover_files_block,), level=WARNING, fixable=True),
    Rule(CLAIMS, of_change=(order_rules.tdd_order,)),
    Rule(CLAIMS, of_change=(order_rules.test_edited_by_implementer,)),
    Rule(CLAIMS, of_change=(order_rules.slice_closed_by_worker,)),
    Rule(CLAIMS, (claim_rules.stale_claim,), level=WARNING),
    Rule(DRIFT, (drift_rules.phase_count_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.phase_status_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.index_row_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.index_total_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.slice_file_drift,), fixable=True),
    Rule(DRIFT, (structure_rules.done_with_open_children,)),
    Rule(DRIFT, (structure_rules.unindexed_phase,)),
    Rule(DRIFT, (structure_rules.duplicate_slice,)),
    Rule(DRIFT, (structure_rules.unreadable_progress_file, waivers.unreadable_waivers, spec_rules.unreadable_tracker)),
    Rule(DRIFT, (structure_rules.finished_slice_unticked,), level=WARNING),
    Rule(DRIFT, (structure_rules.unknown_checkbox,), level=WARNING),
    Rule(DRIFT, (structure_rules.broken_link,), level=WARNING),
    Rule(DRIFT, (structure_rules.slice_file_granularity,), level=WARNING),
    Rule(DRIFT, (spec_rules.spec_total_drift,), fixable=True),
    Rule(DRIFT, (spec_rules.spec_completion_drift,), level=WARNING, fixable=True),
    Rule(DRIFT, of_change=(spec_rules.phase_planned_before_specs,)),
    Rule(DRIFT, (spec_rules.unresolved_ambiguity,), level=WARNING),
    Rule(DRIFT, (journal_rules.duplicate_record_id,)),
    Rule(DRIFT, (journal_rules.confidence_drift,), (journal_rules.confidence_jumped,)),
    Rule(DRIFT, (journal_rules.malformed_record,), level=WARNING),
    Rule(DRIFT, (journal_rules.dangling_reference,), level=WARNING),
    Rule(DRIFT, of_change=(log_rules.session_log_rewritten,)),
    Rule(DRIFT, of_change=(log_rules.session_log_drift,), level=WARNING),
    Rule(DRIFT, (snapshot_rules.malformed_state,), of_net_change=(snapshot_rules.state_removed,)),
    Rule(DRIFT, (snapshot_rules.impossible_task_counts,)),
    Rule(DRIFT, (ledger_rules.task_count_drift,), level=WARNING, fixable=True),
    Rule(DRIFT, (ledger_rules.lease_snapshot_drift,), level=WARNING, fixable=True),
    Rule(DRIFT, of_change=(ledger_rules.merged_lease_reopened,)),
    Rule(DRIFT, of_change=(snapshot_rules.baseline_not_green,)),
)
RULES = {rule.name: rule for rule in _ALL}
