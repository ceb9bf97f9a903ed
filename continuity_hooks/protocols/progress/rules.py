"""The rules on the progress tree, and on how a claim is written in it."""

from collections.abc import Iterator

from continuity_hooks.base.wording import as_argument, shorten
from continuity_hooks.claims import claim_rules, waivers
from continuity_hooks.core.change import CLAIMS, DRIFT, FROZEN, Rule, State
from continuity_hooks.core.model import WARNING, Finding
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.progress import drift_rules, order_rules, store, structure_rules
from continuity_hooks.protocols.progress.records import rules as record_rules
from continuity_hooks.protocols.progress.specs import rules as spec_rules
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.tasks.tick_rules import tick_without_work


def malformed_claim(state: State) -> Iterator[Finding]:
    """A task has the claim flag `[!]`, but the claim is not written correctly.

    Its author believes that files are locked, and they are not. The causes are:

    - It has no `files:` line, or that line cannot be read.
    - The task's box is not `[/]`.
    - The flag is on a slice, or on a task inside another claim.
    - Its `branch:` is the integration branch. If only that is wrong, the files are locked, but the
      branch identifies nobody.
    - The project uses the pull-request flow. There, claims live on a branch of their own, so every
      such flag is malformed.

    To write about the flag without making a claim, put it in backticks.
    """
    for claim in state.project.load(load_progress).flagged:
        subject = f'the [!] of "{shorten(claim.task.title)}"'
        if state.config.has_pull_requests:
            message = (
                f"{subject} is a claim in a file, and this flow keeps claims on their own branch"
            )
            paths = " ".join(map(as_argument, claim.files)) or "PATH"
            advice = f"remove it, then: continuity claim {claim.address} --files {paths}"
            yield Finding(claim.path, claim.task.line, message, advice)
        elif claim.flaw and claim.task.mark == DONE:
            advice = f"if it is finished, end its claim: continuity done {claim.address} --commit"
            yield Finding(claim.path, claim.task.line, f"{subject} {claim.flaw}", advice)
        elif claim.flaw:
            advice = (
                "a claim is a `[/]` task that ends in [!], above `- files: PATH, PATH`; "
                "else remove the [!]"
            )
            yield Finding(claim.path, claim.task.line, f"{subject} {claim.flaw}", advice)
        elif claim.branch and claim.branch == state.integration_branch:
            message = f"{subject} names the integration branch, {claim.branch}, as its own"
            advice = "remove the `branch:` line, or name the agent's branch"
            yield Finding(claim.path, claim.task.line, message, advice)


def leftover_files_block(state: State) -> Iterator[Finding]:
    """A `files:` line stands under a task that is not claimed.

    Without the flag `[!]` on the task, the line locks nothing, but a reader would think that it
    does. `continuity fix` removes it, along with any `owner:` and `branch:` lines.
    """
    for sheet in state.project.load(load_progress).sheets:
        for line, title, _ in sheet.checklist.leftover_blocks:
            message = f'"{shorten(title)}" has a `files:` line but no [!], so it locks nothing'
            yield Finding(
                sheet.path,
                line,
                message,
                "continuity fix, or add the [!] if it is meant as a claim",
            )


def unreadable_waivers(state: State) -> Iterator[Finding]:
    if problem := store.waivers(state.project).problem:
        path = store.waivers_path(state.project.layout)
        yield Finding(path, None, problem, "repair it by hand; until then no waiver holds")


RULES = (
    Rule(FROZEN, of_change=(waivers.waiver_added_by_non_lead,), part_of="frozen-file-edited"),
    Rule(CLAIMS, (claim_rules.overlapping_claims,), (claim_rules.overlapping_integration_claims,)),
    Rule(CLAIMS, (claim_rules.frozen_file_claimed,), (claim_rules.script_claimed,)),
    Rule(CLAIMS, of_change=(claim_rules.claim_widened,)),
    Rule(CLAIMS, (malformed_claim,)),
    Rule(CLAIMS, of_change=(claim_rules.foreign_task_edited,)),
    Rule(CLAIMS, of_change=(tick_without_work,), level=WARNING, part_of="tick-without-work"),
    Rule(CLAIMS, (leftover_files_block,), level=WARNING, fixable=True),
    Rule(CLAIMS, of_change=(order_rules.tdd_order, order_rules.ticked_out_of_order)),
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
            unreadable_waivers,
            spec_rules.unreadable_tracker,
        ),
    ),
    Rule(DRIFT, (structure_rules.finished_slice_unticked,), level=WARNING),
    Rule(DRIFT, (structure_rules.unknown_checkbox,), level=WARNING),
    Rule(DRIFT, (structure_rules.broken_link,), level=WARNING),
    Rule(DRIFT, (structure_rules.slice_file_granularity,), level=WARNING),
    Rule(DRIFT, (spec_rules.spec_total_drift,), fixable=True),
    Rule(DRIFT, (spec_rules.spec_completion_drift,), level=WARNING, fixable=True),
    Rule(DRIFT, of_change=(spec_rules.spec_not_written,)),
    Rule(DRIFT, of_change=(spec_rules.phase_planned_before_specs,)),
    Rule(DRIFT, (spec_rules.unresolved_ambiguity,), level=WARNING),
    Rule(DRIFT, (record_rules.duplicate_record_id,)),
    Rule(DRIFT, (record_rules.confidence_drift,), (record_rules.confidence_jumped,)),
    Rule(DRIFT, (record_rules.malformed_record,), level=WARNING),
    Rule(DRIFT, (record_rules.dangling_reference,), level=WARNING),
    Rule(DRIFT, of_change=(record_rules.session_log_rewritten,)),
    Rule(DRIFT, of_change=(record_rules.session_log_drift,), level=WARNING),
)
