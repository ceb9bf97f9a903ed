"""Every rule. The first function of a rule gives it its name, and its docstring is the rule's page.

Rules come in packs, so that a commit imports and runs only those that it concerns.
"""

import posixpath
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from continuity_hooks.base.patterns import path_set
from continuity_hooks.core.config import CONFIG_PATH, Layout
from continuity_hooks.core.model import ERROR, WARNING, WORKER, Change, Finding, Skipped, State

StateCheck = Callable[[State], Iterator[Finding]]
ChangeCheck = Callable[[Change], Iterator[Finding]]

# The pre-commit framework has a narrower hook for each of the first three groups.
FROZEN, CLAIMS, DRIFT, QUALITY, MODES, TEAM = (
    "frozen",
    "claims",
    "drift",
    "quality",
    "modes",
    "team",
)


class Rule(NamedTuple):
    group: str
    of_state: tuple[
        StateCheck, ...
    ] = ()  # Judges files. A fault that the parent had too is inherited.
    of_change: tuple[ChangeCheck, ...] = ()  # Judges a commit, in every commit of a range.
    of_net_change: tuple[ChangeCheck, ...] = ()  # Judges a commit, or a range from end to end.
    level: str = ERROR
    fixable: bool = False
    is_mendable_later: bool = (
        False  # In a range, a commit's fault counts only if it lasts to the tip.
    )
    part_of: str = ""  # The rule, in another pack, whose name these checks go by.

    @property
    def name(self) -> str:
        return self.part_of or (self.of_state or self.of_change or self.of_net_change)[
            0
        ].__name__.replace("_", "-")

    @property
    def page(self) -> str:
        return (self.of_state or self.of_change or self.of_net_change)[0].__doc__ or ""


class Pack(NamedTuple):
    rules: Callable[[], tuple[Rule, ...]]
    places: Callable[[Layout], tuple[str, ...]] = (
        lambda layout: ()
    )  # The files and folders that it is about.
    also_judges: Callable[[Change], bool] = lambda change: (
        False
    )  # A change that touches none of those.
    watches_state: bool = (
        False  # Its rules on files run in every commit, to sum up what is inherited.
    )
    unanswerable: Callable[[Change], Iterator[Skipped]] | None = (
        None  # Its rules that lacked their input.
    )


@cache
def _writes() -> tuple[Rule, ...]:
    from continuity_hooks.claims import write_rules

    return (
        Rule(FROZEN, of_change=(write_rules.frozen_file_edited,)),
        Rule(CLAIMS, of_change=(write_rules.write_outside_claim,)),
        Rule(CLAIMS, of_change=(write_rules.write_to_foreign_claim,)),
    )


@cache
def _tests() -> tuple[Rule, ...]:
    from continuity_hooks.protocols.progress import order_rules

    return (Rule(CLAIMS, of_change=(order_rules.test_edited_by_implementer,)),)


@cache
def _progress() -> tuple[Rule, ...]:
    from continuity_hooks.claims import claim_rules, waivers
    from continuity_hooks.protocols.progress import (
        drift_rules,
        journal_rules,
        log_rules,
        order_rules,
        spec_rules,
        structure_rules,
    )

    return (
        Rule(FROZEN, of_change=(waivers.waiver_added_by_non_lead,), part_of="frozen-file-edited"),
        Rule(
            CLAIMS, (claim_rules.overlapping_claims,), (claim_rules.overlapping_integration_claims,)
        ),
        Rule(CLAIMS, (claim_rules.frozen_file_claimed,)),
        Rule(CLAIMS, of_change=(claim_rules.claim_widened,)),
        Rule(CLAIMS, (claim_rules.malformed_claim,)),
        Rule(CLAIMS, of_change=(claim_rules.foreign_task_edited,)),
        Rule(CLAIMS, (claim_rules.leftover_files_block,), level=WARNING, fixable=True),
        Rule(CLAIMS, of_change=(order_rules.tdd_order,)),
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
        Rule(
            DRIFT,
            (
                structure_rules.unreadable_progress_file,
                waivers.unreadable_waivers,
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


@cache
def _snapshot() -> tuple[Rule, ...]:
    from continuity_hooks.protocols.snapshot import ledger_rules
    from continuity_hooks.protocols.snapshot import rules as snapshot_rules

    return (
        Rule(
            FROZEN,
            of_change=(snapshot_rules.verification_command_edited,),
            part_of="frozen-file-edited",
        ),
        Rule(
            DRIFT, (snapshot_rules.malformed_state,), of_net_change=(snapshot_rules.state_removed,)
        ),
        Rule(DRIFT, (snapshot_rules.impossible_task_counts,)),
        Rule(DRIFT, (ledger_rules.task_count_drift,), level=WARNING, fixable=True),
        Rule(DRIFT, (ledger_rules.lease_snapshot_drift,), level=WARNING, fixable=True),
        Rule(DRIFT, of_change=(ledger_rules.merged_lease_reopened,)),
        Rule(DRIFT, of_change=(snapshot_rules.baseline_not_green,)),
        Rule(DRIFT, of_change=(snapshot_rules.baseline_not_repeatable,)),
    )


@cache
def _quality() -> tuple[Rule, ...]:
    from continuity_hooks.protocols.quality import context, rules

    return (
        Rule(
            QUALITY,
            of_change=(rules.quality_regression, rules.accepted_by_non_lead),
            is_mendable_later=True,
        ),
        Rule(QUALITY, of_change=(rules.new_violations,), level=WARNING, is_mendable_later=True),
        Rule(QUALITY, of_change=(rules.new_warnings,), is_mendable_later=True),
        Rule(
            QUALITY, (rules.below_quality_floor,), (rules.fell_below_floor,), is_mendable_later=True
        ),
        Rule(
            QUALITY, (rules.malformed_quality_state,), of_net_change=(rules.quality_state_removed,)
        ),
        Rule(QUALITY, of_change=(context.session_context_overwritten,)),
    )


@cache
def _modes() -> tuple[Rule, ...]:
    from continuity_hooks.protocols.modes import rules

    return (
        Rule(MODES, of_change=(rules.session_state_committed,)),
        Rule(MODES, of_net_change=(rules.invalid_transition,)),
        Rule(MODES, of_change=(rules.code_outside_implement,), level=WARNING),
        Rule(MODES, of_net_change=(rules.corrupt_session_state,), level=WARNING),
    )


@cache
def _team() -> tuple[Rule, ...]:
    from continuity_hooks.protocols.team import file_rules, registry_rules, write_rules

    return (
        Rule(TEAM, of_change=(write_rules.write_by_non_owner,)),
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
    )


def _without_baseline(change: Change) -> Iterator[Skipped]:
    from continuity_hooks.protocols.quality.rules import unanswerable

    return unanswerable(change)


def _without_name(change: Change) -> Iterator[Skipped]:
    from continuity_hooks.protocols.team.write_rules import unanswerable

    return unanswerable(change)


def _is_a_workers_test(change: Change) -> bool:
    return change.actor.role == WORKER and any(
        path in path_set(change.config.test_patterns) for path in change.paths
    )


def _is_about_the_baseline(change: Change) -> bool:
    return change.green is not None or bool(change.rerun) or CONFIG_PATH in change.paths


def _snapshot_files(layout: Layout) -> tuple[str, ...]:
    return (
        layout.state,
        *(posixpath.join(posixpath.dirname(layout.state), n) for n in ("TASKS.md", "leases.toml")),
    )


PACKS = (
    Pack(_writes, also_judges=lambda change: True),
    Pack(_tests, also_judges=_is_a_workers_test),
    Pack(_progress, lambda layout: (layout.progress, layout.wiki, CONFIG_PATH), watches_state=True),
    Pack(_snapshot, _snapshot_files, _is_about_the_baseline, watches_state=True),
    Pack(_quality, lambda layout: (layout.quality, layout.context), unanswerable=_without_baseline),
    Pack(_modes, lambda layout: (layout.modes,), lambda change: change.session is not None),
    Pack(_team, lambda layout: (layout.team,), unanswerable=_without_name),
)


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.name: rule for pack in PACKS for rule in pack.rules() if not rule.part_of}
