"""The rules on the progress tree, with those on the claims that it holds."""

from continuity_hooks.claims import claim_rules, waivers
from continuity_hooks.core.change import CLAIMS, DRIFT, FROZEN, Rule
from continuity_hooks.core.model import WARNING
from continuity_hooks.protocols.progress import (
    drift_rules,
    flag_rules,
    journal_rules,
    log_rules,
    order_rules,
    spec_rules,
    structure_rules,
)

RULES = (
    Rule(FROZEN, of_change=(waivers.waiver_added_by_non_lead,), part_of="frozen-file-edited"),
    Rule(CLAIMS, (claim_rules.overlapping_claims,), (claim_rules.overlapping_integration_claims,)),
    Rule(CLAIMS, (claim_rules.frozen_file_claimed,)),
    Rule(CLAIMS, of_change=(claim_rules.claim_widened,)),
    Rule(CLAIMS, (flag_rules.malformed_claim,)),
    Rule(CLAIMS, of_change=(claim_rules.foreign_task_edited,)),
    Rule(CLAIMS, (flag_rules.leftover_files_block,), level=WARNING, fixable=True),
    Rule(CLAIMS, of_change=(order_rules.tdd_order,)),
    Rule(CLAIMS, of_change=(order_rules.slice_closed_by_worker,)),
    Rule(CLAIMS, (claim_rules.stale_claim,), level=WARNING),
    Rule(DRIFT, (drift_rules.phase_count_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.phase_status_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.index_row_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.index_total_drift,), fixable=True),
    Rule(DRIFT, (drift_rules.slice_file_drift,), fixable=True),
    Rule(DRIFT, (structure_rules.done_with_open_children,), sees_entries=True),
    Rule(DRIFT, (structure_rules.unindexed_phase,)),
    Rule(DRIFT, (structure_rules.unlisted_slice,), level=WARNING),
    Rule(DRIFT, (structure_rules.duplicate_slice,)),
    Rule(
        DRIFT,
        (
            structure_rules.unreadable_progress_file,
            flag_rules.unreadable_waivers,
            spec_rules.unreadable_tracker,
        ),
    ),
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
)
