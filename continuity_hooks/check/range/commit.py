"""Judges the writes of a commit in history, so that what passed its hook does not turn red."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial

from continuity_hooks.adapters.forges import is_made_by_a_forge
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import git_on_path
from continuity_hooks.check.range.bounds import Range
from continuity_hooks.check.range.claims import RangeClaims, past_the_gate
from continuity_hooks.check.range.provenance import Copies, Signatures, find_origins
from continuity_hooks.check.range.timeline import (
    Moment,
    Timeline,
    depends_only_on_holders,
    last_moment_before,
    moment_of,
    moments_near,
)
from continuity_hooks.claims.live import grants_of, held_claims, integration_claims
from continuity_hooks.claims.waivers import reasons_for_lost_tests
from continuity_hooks.context.change import build_change
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.content import content_digest
from continuity_hooks.context.here import may_be_a_hotfix
from continuity_hooks.context.identity import BY_BRANCH, BY_TRAILER, Evidence
from continuity_hooks.context.integration_branch import is_cut_from_an_ignored_branch
from continuity_hooks.context.trailers import (
    is_by_an_agent,
    name_in_trailer,
    saw_in_trailer,
    waivers_in,
)
from continuity_hooks.core.branch_claims import BranchClaims
from continuity_hooks.core.change import UNIDENTIFIED, WORKER, Branch, Change, Diff, Upstream
from continuity_hooks.core.config import RELEASE_BRANCHES, Config
from continuity_hooks.core.model import Finding, has_error
from continuity_hooks.core.tasks import Claim, Grant
from continuity_hooks.engine.config import config_of
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Commit
from continuity_hooks.protocols.snapshot.model import load_snapshot
from continuity_hooks.tasks.sources import claims_in
from continuity_hooks.tasks.work import is_written_in_planning

_MOST_OVERTAKING_COMMITS = 100


class PastCommit(NamedTuple):
    """A commit in history, with its diff and the config that it is judged by."""

    commit: Commit
    diff: Diff
    config: Config
    has_policy: bool  # False if the config comes from the commit itself.
    green: bool | None = None


class _Case(NamedTuple):
    """A commit, and where we take it to have been made."""

    past: PastCommit
    branch: str
    moments: list[Moment]  # Empty for a commit on the integration branch itself.
    claims: BranchClaims | None = None


class _View(NamedTuple):
    """The change under one state of the claims that its hook may have seen."""

    change: Change
    is_earlier: bool = False  # Than the state that was current when it was made.
    may_excuse: Callable[[Finding], bool] = lambda _finding: True


class PastWrites:
    """A judge of the writes of each commit in a range."""

    def __init__(self, commits: Commits, range_: Range) -> None:
        self._commits = commits
        self._range = range_
        self._origins = find_origins(commits, range_)
        self._timeline = Timeline(commits, range_.integration.ref if range_.integration else "")
        self._signatures = Signatures(commits, range_)
        self._copies = Copies(commits)
        self._is_cut_from_ignored = cache(partial(is_cut_from_an_ignored_branch, commits.repo))

    @cached_property
    def claims(self) -> RangeClaims:
        return RangeClaims(self._commits, self._range)

    def diff_of(self, commit: Commit, is_rough: bool = True) -> Diff | None:
        """Returns what a commit changed, or None if no protocol was in use."""
        after = self._commits.project(commit.oid)
        if self._commits.is_idle(commit.parents, after):
            return None
        diff = self._commits.diff(commit.parents, self._commits.tree(commit.oid), after, is_rough)
        return diff._replace(undo=partial(_undo_in_history, commit.oid), is_committed=True)

    def judge(self, past: PastCommit) -> tuple[Change, list[Finding]]:
        """Returns the commit's change as it was most likely made, and its findings."""
        change, findings = self._judge_at_origin(past)
        if findings and past.diff.merge and past.diff.paths:  # Worth asking git itself.
            exact = self.diff_of(past.commit, is_rough=False) or past.diff
            change, findings = self._judge_at_origin(past._replace(diff=exact))
        if change.actor.role == UNIDENTIFIED and has_error(findings):
            findings = self._signatures.with_way_to_sign(findings, past.commit)
        return change, [*findings, *reasons_for_lost_tests(change, findings)]

    def _judge_at_origin(self, past: PastCommit) -> tuple[Change, list[Finding]]:
        origin = self._origins[past.commit.oid]
        moments = []
        if origin.integration:
            moments = self._timeline.moments(past.commit, origin.integration)
        case = self._on_branch(_Case(past, origin.branch, moments), self._branch_of(past))
        change, findings = self._judge(case)
        if has_error(findings) and self._is_from_another_branch(past.commit, change):
            change, findings = self._judge(self._on_branch(case, ""))
        if has_error(findings) and origin.integration:
            fork = moments[0].commit
            findings = self._copies.without_landed(findings, past.commit, fork, origin.integration)
        if past.config.has_pull_requests:
            return change, self._after_review(past, findings)
        is_on_mainline = self._range.is_on_integration and not origin.integration
        if findings and (origin.is_squash or (is_on_mainline and is_made_by_a_forge(past.commit))):
            # The pull request was the gate, and the squash no longer says who wrote what.
            return change, [finding.as_warning() for finding in findings]
        return change, findings

    def _branch_of(self, past: PastCommit) -> str:
        """Returns the branch on which a commit is taken to have been made.

        In a request that is the request's branch, whichever side branches were merged into it.
        """
        if past.config.has_pull_requests and not self._range.is_on_integration:
            return self._range.branch
        return self._origins[past.commit.oid].branch

    def _on_branch(self, case: _Case, branch: str) -> _Case:
        if not case.past.config.uses_claims_branch:
            return case._replace(branch=branch)
        return case._replace(branch=branch, claims=self.claims.at(case.past.commit, branch))

    def _after_review(self, past: PastCommit, findings: list[Finding]) -> list[Finding]:
        """Returns the findings, softened or dropped for work that has already been merged.

        What has reached the integration branch has passed the gate of a request.
        """
        if self._range.is_on_integration:
            return list(map(past_the_gate, findings))
        if self._range.integration is None:
            return findings
        # A stacked branch keeps its base's commits after those were squashed into that branch.
        landed = self._commits.tree(self._range.integration.commit)
        written = self._commits.tree(past.commit.oid)
        kept = []
        for finding in findings:
            is_there = written.entry(finding.path) == landed.entry(finding.path)
            if not (is_there and finding.facts[:1] == ("write",)):
                kept.append(finding)
        return kept

    def _judge(self, case: _Case) -> tuple[Change, list[Finding]]:
        now = moment_of(case.past.commit.time, case.moments)
        change = self._change_at(case, now)
        findings = judge_change(change)
        if has_error(findings):
            turns = self._turns(case, change, now, findings)
            for view in self._other_views(case, change, now, turns):
                findings = _excused_by(view, change, findings)
                if not has_error(findings):
                    break
        return change, findings

    def _turns(self, case: _Case, change: Change, now: int, findings: list[Finding]) -> list[int]:
        """Returns, in order, the moments whose verdict may differ from the one before.

        For a rule that reads more than who holds what, those include every moment near the commit,
        near what its hook saw, and near the tip.
        """
        count = len(case.moments)
        if count < 2:
            return []
        signer = self._signatures.name_on(case.past.commit)
        turns = self._timeline.history(case.moments).turns_for(change, signer)
        if not depends_only_on_holders(change, findings):
            turns |= moments_near((self._oldest_seen(case, change), now, count - 1), count)
        return sorted(turns - {0})

    def _other_views(
        self, case: _Case, change: Change, now: int, turns: Sequence[int]
    ) -> Iterator[_View]:
        if case.claims:
            yield from self._by_other_claims(case, now)
        for at in turns:
            if at > now:
                yield _View(self._change_at(case, at))
        earlier = [turn - 1 for turn in turns if turn <= now]
        yield from self._earlier_views(case, change, earlier)
        if case.moments and change.branch == change.integration_branch:
            # Made before a pull, with only its own claims.
            yield _View(self._change_at(case._replace(moments=[]), 0))
        if not case.moments and change.actor.role == WORKER:
            yield from self._as_fast_forwarded(case, change)

    def _earlier_views(self, case: _Case, change: Change, earlier: list[int]) -> Iterator[_View]:
        oldest = self._oldest_seen(case, change) if earlier else 0
        for at in reversed(earlier):
            then = self._change_at(case, at)
            is_revoked_since = _own_grants(then) - _own_grants(change)  # That only ever warns.
            if at >= oldest or is_revoked_since:
                yield _View(then, is_earlier=True)

    def _oldest_seen(self, case: _Case, change: Change) -> int:
        """Returns the oldest moment that the commit's hook may have gone by, if unfetched."""
        commit = case.past.commit
        if saw := saw_in_trailer(commit.message):
            seen = self._commits.repo.resolve(saw) if saw.isalnum() else None
            if seen is None:
                return 0
            made = min(commit.time, self._commits.objects.commit(seen).time)
            return last_moment_before(made, case.moments)
        if change.actor.role != WORKER and not self._lacks_its_stamp(case.past):
            return 0
        if self._signatures.may_be_from_an_older_hook(commit):
            return 0
        return last_moment_before(commit.time, case.moments)

    def _lacks_its_stamp(self, past: PastCommit) -> bool:
        """Tells whether a commit lacks the stamp that it should have, so that no hook ran."""
        stamped = past.diff.after.load(load_snapshot).text("state_content")
        if past.config.refresh != "always" or not stamped:
            return False
        tree = self._commits.tree(past.commit.oid)
        return stamped != content_digest(tree, config_of(tree), self._commits.repo.algorithm)

    def _by_other_claims(self, case: _Case, now: int) -> Iterator[_View]:
        commit = case.past.commit
        if case.past.config.has_pull_requests:
            views = self.claims.carried(commit)
        else:
            views = self.claims.held_by_signer(commit)
        for branch, claims in views:
            yield _View(self._change_at(case._replace(branch=branch, claims=claims), now))
        if unclaimed := self.claims.before_claiming(commit, case.branch):
            change = self._change_at(case._replace(claims=unclaimed), now)
            yield _View(change, may_excuse=partial(_is_planning, change))
        # Its author may not have fetched the news that its claim was released.
        claims = self.claims.at(commit, case.branch, with_given_up=True)
        yield _View(self._change_at(case._replace(claims=claims), now), is_earlier=True)

    def _as_fast_forwarded(self, case: _Case, change: Change) -> Iterator[_View]:
        """Yields the commit as if it was made on a branch that was then fast-forwarded.

        While it was on that branch, its claim held on the integration branch even once released.
        """
        commit = case.past.commit
        start = self._before_release(self._start_of_run(commit), commit, change.actor.name)
        fork = self._commits.project(start)
        own = [claim for claim in claims_in(fork) if claim.is_held_by(change.actor.name)]
        if any(self._may_be_from_branch_of(claim, commit, change) for claim in own):
            yield _View(
                self._build(case, self._signature(commit), Upstream(start[:10], fork, fork))
            )

    def _change_at(self, case: _Case, at: int) -> Change:
        commit, moments = case.past.commit, case.moments
        if not moments:
            return self._build(case, self._signature(commit), None)

        def former_claims() -> list[Claim]:
            naming = self._timeline.history(moments).naming(case.branch) if at else []
            newest_first = sorted(naming, key=_newest_first)
            claims = [claim for then, claim in newest_first if then < at]
            fork = moments[0].commit
            if fork and not case.past.config.has_pull_requests:
                claims += self._commits.former_claims(fork, case.branch)
            return claims

        later = self._later_claims(case, at)
        evidence = self._signature(commit)._replace(former_claims=former_claims, later_claims=later)
        return self._build(case, evidence, self._timeline.upstream(moments, at))

    def _later_claims(self, case: _Case, at: int) -> list[Claim]:
        """Returns the claims that named the branch after moment `at`, up to the commit."""
        commit, moments = case.past.commit, case.moments
        if not any(moment.time <= commit.time for moment in moments[at + 1 :]):
            return []
        later = []
        for then, claim in self._timeline.history(moments).naming(case.branch):
            if then > at and moments[then].time <= commit.time:
                later.append(claim)
        if not later:
            return []
        # A successor's claim does not make the commits of the owner before it its own.
        signer = self._signatures.name_on(commit)
        claims = claims_in(self._commits.project(moments[at].commit))
        signers_tasks = {claim.task_id for claim in claims if claim.is_held_by(signer)}
        return [
            claim
            for claim in later
            if claim.is_held_by(signer) or claim.task_id not in signers_tasks
        ]

    def _build(self, case: _Case, evidence: Evidence, upstream: Upstream | None) -> Change:
        past = case.past
        integration = self._range.integration_branch
        branch = Branch(case.branch, integration, upstream, case.claims)
        branch = branch._replace(is_ignored=self._is_ignored(case, branch))
        return build_change(
            past.diff, past.config, branch, evidence, has_policy=past.has_policy, green=past.green
        )

    def _is_ignored(self, case: _Case, branch: Branch) -> bool:
        config, range_, commit = case.past.config, self._range, case.past.commit
        if self._takes_an_agents_work_in(case):
            return False
        if any(map(config.ignores_branch, (case.branch, range_.target, range_.into))):
            return True
        # A push does not say where its request will go, so it is judged as its hooks were.
        integration = self._origins[commit.oid].integration
        if integration is None or (range_.target and config.has_pull_requests):
            return False
        if not may_be_a_hotfix(config, branch, case.past.diff, name_in_trailer(commit.message)):
            return False
        if range_.is_on_integration:
            return self._is_cut_from_ignored(config, commit.oid, integration)
        return self._is_cut_from_ignored(config, range_.tip, integration, range_.branch)

    def _takes_an_agents_work_in(self, case: _Case) -> bool:
        """Tells whether an agent's commit enters the integration branch by a release branch's name.

        Anyone can give a branch such a name. Only those that a project lists itself are trusted.
        """
        range_, message = self._range, case.past.commit.message
        is_entering = range_.integration_branch in (range_.branch, range_.target, range_.into)
        is_an_agents = is_by_an_agent(message) or bool(name_in_trailer(message))
        return is_entering and is_an_agents and case.past.config.ignore_branches is RELEASE_BRANCHES

    def _signature(self, commit: Commit) -> Evidence:
        name = self._signatures.name_on(commit)
        return Evidence(
            name,
            BY_TRAILER,
            lambda: commit.author_email,
            is_agent=is_by_an_agent(commit.message),
            waivers=waivers_in(commit.message),
        )

    def _start_of_run(self, commit: Commit) -> str:
        """Returns the commit before this agent's unbroken run of commits."""
        name = name_in_trailer(commit.message)
        while commit.parents and name_in_trailer(commit.message) == name:
            commit = self._commits.objects.commit(commit.parents[0])
        return commit.oid

    def _before_release(self, start: str, commit: Commit, name: str) -> str:
        """Returns the nearest commit from `start` back in which `name` still held a claim.

        Returns `start` if none is found. A rebase may have put the commit after a release that was
        written later than it.
        """
        step = self._commits.objects.commit(start)
        for _ in range(_MOST_OVERTAKING_COMMITS):
            if any(claim.is_held_by(name) for claim in claims_in(self._commits.project(step.oid))):
                return step.oid
            if step.author_time < commit.author_time or not step.parents:
                break
            if step.oid in self._commits.repo.shallow_commits:
                break
            step = self._commits.objects.commit(step.parents[0])
        return start

    def _is_from_another_branch(self, commit: Commit, change: Change) -> bool:
        """Tells whether another agent made the commit on a branch of its own.

        A stacked or fast-forwarded branch holds commits that its owner did not make.
        """
        signer = name_in_trailer(commit.message)
        is_signed_by_another = signer.casefold() not in ("", change.actor.name.casefold())
        if change.actor.source != BY_BRANCH or not is_signed_by_another:
            return False
        holders = self._other_branches(commit, change)
        if not holders:
            return False
        if change.config.is_lead(signer):
            # Only if the lead dispatched from a branch of its own, not the integration branch.
            return not any(claim.branch == change.branch for claim in integration_claims(change))
        # Work under a claim on the claims branch may be carried only with its `done` entry.
        in_files = [claim for claim in held_claims(change) if claim.needs_a_commit]
        signers = [claim for claim in in_files if claim.is_held_by(signer)]
        return any(not claim.branch or claim.branch in holders for claim in signers)

    def _may_be_from_branch_of(self, claim: Claim, commit: Commit, change: Change) -> bool:
        holders = self._other_branches(commit, change)
        if not claim.branch:
            was_rebased = commit.time > commit.author_time
            return bool(holders) or was_rebased
        tip = refs.branch_tip(self._commits.repo, claim.branch)
        if tip is None or claim.branch in holders:
            return True
        return self._copies.has_copy(commit, self._range.tip, tip.commit)

    def _other_branches(self, commit: Commit, change: Change) -> set[str]:
        holders = refs.branches(self._commits.repo, "contains", commit.oid)
        return holders - {change.branch, change.integration_branch}


def _newest_first(named: tuple[int, Claim]) -> int:
    at, _claim = named
    return -at


def _excused_by(view: _View, change: Change, findings: list[Finding]) -> list[Finding]:
    """Returns the findings, without the errors that another view of the claims excuses.

    Each of those becomes what that view makes of it, or a warning if the claim was since revoked.
    """
    then = judge_change(view.change)
    denied = {finding.identity for finding in then if finding.is_error}
    denied.update(old.identity for old in findings if not view.may_excuse(old))
    excused = [old for old in findings if old.is_error and old.identity not in denied]
    kept = [old for old in findings if not old.is_error or old.identity in denied]
    if view.is_earlier and _own_grants(view.change) - _own_grants(change):
        return [*kept, *map(_after_revocation, excused)]
    identities = {finding.identity for finding in excused}
    return kept + [finding for finding in then if finding.identity in identities]


def _is_planning(change: Change, finding: Finding) -> bool:
    """Tells whether a finding is about writing a file that comes before a claim, such as a spec."""
    return finding.facts[:1] == ("write",) and is_written_in_planning(finding.path, change)


def _own_grants(change: Change) -> set[Grant]:
    return grants_of(claim for claim in held_claims(change) if claim.is_held_by(change.actor.name))


def _after_revocation(finding: Finding) -> Finding:
    return finding.as_warning()._replace(
        message=f"written after the claim that covered it was revoked: {finding.message}",
        help="ask the lead whether this work is still wanted",
        more_help=(),
    )


def _undo_in_history(commit: str, path: str) -> str:
    return f"take it out of the commit ({git_on_path(f'show {commit[:10]}', path)})"
