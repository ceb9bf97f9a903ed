"""Judges what is staged."""

from continuity_hooks.context.staged import Staged
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.engine.judge import (
    judge_change,
    judge_files_of,
    judge_net_change,
    make_verdict,
    unanswerable,
)

_AMENDED = "; this amend makes the whole commit yours, so CI will reject it"


def judge_staged(staged: Staged | None) -> Verdict:
    """Returns the verdict on the staged commit. It is empty if no protocol is in use."""
    if staged is None:
        return Verdict()
    change = staged.change
    findings = [*_judge_writes(staged), *judge_net_change(change), *judge_files_of(change)]
    skipped = [*staged.lapses, *unanswerable(change)]
    return make_verdict(findings, skipped, change.config)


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
