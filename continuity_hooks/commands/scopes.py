"""The three things that `check` can judge."""

from continuity_hooks.check.staged import judge_staged
from continuity_hooks.context.staged import Staged, read_staged
from continuity_hooks.core.model import Skipped, Verdict
from continuity_hooks.git.repository import Repository


def judge(
    repo: Repository, all_files: bool, range_: str | None, branch: str | None = None
) -> Verdict:
    """Returns the verdict on a range, or on the working tree, or else on what is staged."""
    if range_ is not None:
        from continuity_hooks.check.range.bounds import span_by_hand
        from continuity_hooks.check.range.verdict import judge_range

        return judge_range(repo, *span_by_hand(repo, range_, branch))
    if all_files:
        from continuity_hooks.check.working_tree import judge_working_tree

        return judge_working_tree(repo)._replace(scope="the working tree")
    staged = read_staged(repo)
    verdict = judge_staged(staged)._replace(scope="what is staged")
    if staged is None:
        from continuity_hooks.check.absent_project import why_nothing_was_checked

        return verdict._replace(unchecked=why_nothing_was_checked(repo))
    if not verdict.failed:
        from continuity_hooks.stamp.lost_tests import judge_run

        verdict = verdict._replace(findings=(*judge_run(repo, staged, False), *verdict.findings))
    if staged.change.config.require_green:
        return _with_baseline(repo, staged, verdict)
    return verdict


def _with_baseline(repo: Repository, staged: Staged, verdict: Verdict) -> Verdict:
    """Adds the verdict of `require_green`, by a known proof only: `check` runs no command."""
    from continuity_hooks.protocols.snapshot.model import Baseline, load_snapshot
    from continuity_hooks.stamp.baseline import known_proof, subject_of
    from continuity_hooks.stamp.commit import is_on_integration, judge_baseline, wants_stamp

    front = staged.change.after.load(load_snapshot)
    is_bound = wants_stamp(staged.change) or is_on_integration(staged.change)
    if not front.end or not is_bound:
        return verdict
    subject = subject_of(repo, staged, front)
    proof = known_proof(repo, subject)
    findings = judge_baseline(staged.change, proof or Baseline(), subject.digest).findings
    if proof:
        return verdict._replace(findings=(*findings, *verdict.findings))
    reason = "no run is recorded for this content yet"
    skipped = [Skipped(finding.rule, reason) for finding in findings]
    return verdict._replace(skipped=(*verdict.skipped, *skipped))
