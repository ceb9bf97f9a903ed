"""Judges what is staged."""

from continuity_hooks.changes.staged import Staged
from continuity_hooks.core.model import Finding, Skipped, Verdict
from continuity_hooks.engine.judge import (
    judge_change,
    judge_files_of,
    judge_net_change,
    make_verdict,
    unanswerable,
)

_AMENDED = "; this amend makes the whole commit yours, so CI will reject it"


def judge_staged(staged: Staged | None) -> Verdict:
    if staged is None:
        return Verdict()
    change = staged.change
    findings = [*_judge_writes(staged), *judge_net_change(change), *judge_files_of(change)]
    skipped = list(unanswerable(change))
    is_off_integration = change.integration_branch not in ("", change.branch)
    if is_off_integration and not change.upstream and not staged.is_first_commit:
        skipped.insert(0, missing_integration_branch(change.integration_branch))
    return make_verdict(findings, skipped, change.config)


def missing_integration_branch(name: str) -> Skipped:
    reason = (
        f"the integration branch {name} is not in this clone, so only this branch's claims count"
    )
    return Skipped("write-to-foreign-claim", reason)


def _judge_writes(staged: Staged) -> list[Finding]:
    added = judge_change(staged.change)
    if staged.amended is None:
        return added
    # CI will see the amended commit whole. What the amend itself does not add only warns.
    new = {finding.identity for finding in added}
    findings = []
    for finding in judge_change(staged.amended):
        if finding.identity in new:
            findings.append(finding)
        elif finding.is_error:
            findings.append(finding.as_warning()._replace(message=finding.message + _AMENDED))
    return findings
