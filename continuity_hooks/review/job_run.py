"""`check --verify`: runs the tests on what is checked out, and judges by that run.

The run is the proof for someone who has no hooks, and it tests every pass that is on record.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.check.range import green_content
from continuity_hooks.check.range.bounds import Range, Span, resolve_span
from continuity_hooks.check.ticks import judge_ticks_between
from continuity_hooks.context.base_run import author_of_commit, is_supervised
from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.claims_branch import open_claims_branch
from continuity_hooks.context.commits import Commits
from continuity_hooks.core.change import (
    LOST_RULE,
    PROOF_RULE,
    SKIPPED_RULE,
    Actor,
    Branch,
    Diff,
    LostTests,
)
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Skipped, Verdict, has_error
from continuity_hooks.core.run_comparison import NOW_SKIPPED
from continuity_hooks.core.waivers import CommitWaiver
from continuity_hooks.engine.config import config_of
from continuity_hooks.engine.judge import judge_change, make_verdict
from continuity_hooks.git.history import open_history
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import is_part_of_the_tests
from continuity_hooks.review.names import GIVEN_UP
from continuity_hooks.review.scope import Scope, base_of, committed_work
from continuity_hooks.review.summary import Review, review_of
from continuity_hooks.review.tests import checked_base_run, review_tests
from continuity_hooks.stamp import rerun
from continuity_hooks.stamp.scratch_runs import Allowance
from continuity_hooks.stamp.suite import Sink

_REPLAY_SECONDS = 300  # For all the runs in a copy, so that they cannot make a job time out.


def judge_by_own_run(
    repo: Repository,
    verdict: Verdict,
    span: Span | None,
    is_a_job: bool,
    echo: Sink,
    say: Callable[[str], object],
) -> tuple[Verdict, Review | None]:
    """Runs the tests, and returns the verdict as that run changes it, and any review it needed."""
    base, tip = verdict.span or (repo.head, None)
    if tip and not _is_checked_out(repo, tip):
        problem = f"--verify runs on the working tree, and {tip[:10]} is not checked out"
        raise CannotCheck(problem, f"git switch -d {tip}")
    started = time.monotonic()
    own = rerun.run_again(repo, echo, is_a_job)
    if own is None:
        return _skipping(verdict, rerun.RULE, "no test command is set, so nothing was run"), None
    unrepeated = rerun.judge_claimed_pass(repo, base, tip, own)
    verdict = verdict._replace(findings=(*unrepeated, *verdict.findings))
    if span is None:
        return verdict, None
    if not own.is_of_head:
        reason = "the working tree differs from the commit, so this run is no proof for it"
        return _skipping(verdict, green_content.RULE, reason), None
    has_time = time.monotonic() - started < _REPLAY_SECONDS / 2
    allowance = Allowance(say, _REPLAY_SECONDS) if has_time else None
    return _Job(repo, span, own).judged(verdict, allowance)


def _skipping(verdict: Verdict, rule: str, reason: str) -> Verdict:
    return verdict._replace(skipped=(*verdict.skipped, Skipped(rule, reason)))


def _is_checked_out(repo: Repository, tip: str) -> bool:
    """Tells whether HEAD is `tip`, or a merge of it such as a forge makes for a request."""
    if repo.head is None:
        return False
    merged = repo.objects.commit(repo.head).parents[1:]
    return tip == repo.head or tip in merged


class _Job:
    """A span, and the run of its tip or of a trial merge of that."""

    def __init__(self, repo: Repository, span: Span, own: rerun.Rerun) -> None:
        history = open_history(repo)
        self._repo = repo
        self._span = span
        self._own = own
        self._range: Range = resolve_span(repo, history, span)
        ends = (repo.tree(self._range.base), repo.tree(self._range.tip))
        self._config: Config = span.imposed or config_of(*ends)
        self._commits = Commits(repo, self._config.layout, history)
        self._head = str(repo.head)
        self._base = base_of(repo, self._range)
        if self._head != self._range.tip:  # A trial merge is compared with the target.
            self._base = self._commits.parent(self._head)

    def judged(self, verdict: Verdict, allowance: Allowance | None) -> tuple[Verdict, Review]:
        work = committed_work(self._repo, self._head)._replace(is_on_disk=True)
        changed = self._repo.tree(self._base).differences(work.tree)
        if not self._own.run.tests and not any(map(self._steers_the_tests, changed)):
            allowance = None  # No further run would tell anything.
        tests = review_tests(self._repo, self._base, work, allowance, self._range.commits)
        review = review_of(self._repo, Scope(self._span), tests=tests)
        findings = self._with_green_settled(verdict.findings)
        known = {finding.identity for finding in findings}
        more = [*self._lost_tests(review, findings), *self._unproven_ticks(allowance)]
        if self._config.has_pull_requests and self._range.is_on_integration:
            more = [finding.as_warning() for finding in more]  # Its request was the gate.
        findings += [finding for finding in more if finding.identity not in known]
        skipped = [entry for entry in verdict.skipped if entry.rule != PROOF_RULE]
        judged = make_verdict(findings, skipped, self._config)
        return verdict._replace(findings=judged.findings, skipped=judged.skipped), review

    def _with_green_settled(self, findings: Sequence[Finding]) -> list[Finding]:
        """Returns the findings, with `require_green` on the tip decided by the run."""
        if self._own.has_passed:
            return [
                f for f in findings if (f.rule, f.commit) != (green_content.RULE, self._range.tip)
            ]
        is_said = any(finding.rule in (green_content.RULE, rerun.RULE) for finding in findings)
        if is_said or not self._config.require_green:
            return list(findings)
        failing = green_content.failing_tip(
            self._commits, self._range, self._config, self._own.result
        )
        return [*findings, *failing]

    def _unproven_ticks(self, allowance: Allowance | None) -> list[Finding]:
        if self._base is None:
            return []
        range_ = self._range
        branch = Branch(range_.branch, range_.integration_branch)
        if self._config.uses_claims_branch:
            claims = open_claims_branch(self._commits, range_.integration_branch)
            branch = branch._replace(claims=claims.as_seen_from(range_.branch, range_.tip))
        judge = partial(
            judge_ticks_between, self._repo, self._base, self._head, self._config, branch
        )
        findings = judge()
        # The base's own run may show that the failures are old.
        if (
            has_error(findings)
            and allowance
            and checked_base_run(self._repo, self._base, allowance)
        ):
            return judge()
        return findings

    def _lost_tests(self, review: Review, findings: Sequence[Finding]) -> Iterator[Finding]:
        """Yields `tests-lost` for the losses that came with an agent's commit."""
        skipping = {finding.path for finding in findings if finding.rule == SKIPPED_RULE}
        names = defaultdict(list)
        for test in review.tests.lost.tests or ():
            is_said = test.detail == NOW_SKIPPED and test.path in skipping
            if not is_said and test.detail != GIVEN_UP:
                names[test.path, test.detail].append(test.name)
        losses = [
            LostTests(path, fate, len(lost), tuple(lost))
            for (path, fate), lost in names.items()
            if self._is_an_agents_loss(path)
        ]
        if not losses:
            return
        tip = self._commits.project(self._range.tip)
        change = anonymous_change(Diff(tip, tip), self._config)
        waivers = tuple(CommitWaiver(*waiver, id="") for waiver in review.waivers)
        standing = change.standing._replace(actor=Actor(is_agent=True), waivers=waivers)
        judged = judge_change(change._replace(standing=standing, losses=tuple(losses)))
        yield from (finding for finding in judged if finding.rule == LOST_RULE)

    def _is_an_agents_loss(self, path: str) -> bool:
        """Tells whether only agents changed a test's file or, if nobody did, what steers it."""
        written = self._written
        steering = list(filter(self._steers_the_tests, written))
        causes = [path] if path in written else steering
        return bool(causes) and all(all(written[cause]) for cause in causes)

    def _steers_the_tests(self, path: str) -> bool:
        return is_part_of_the_tests(path, self._config)

    @cached_property
    def _written(self) -> dict[str, list[bool]]:
        """Returns, for each changed path, whether each commit that wrote it is an agent's."""
        commits = self._commits
        written = defaultdict(list)
        for oid in self._range.commits:
            if len(commits.objects.commit(oid).parents) < 2:
                is_an_agents = is_supervised(author_of_commit(self._repo, self._config, oid))
                for path in commits.tree(commits.parent(oid)).differences(commits.tree(oid)):
                    written[path].append(is_an_agents)
        return dict(written)
