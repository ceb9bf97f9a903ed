"""Judges the writes of one commit in history, so that what passed the hook does not turn red later."""

from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks import engine
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Commit
from continuity_hooks.judging.commits import Commits
from continuity_hooks.judging.identity import BY_BRANCH, TRAILER, Evidence, attribute, name_in_trailer
from continuity_hooks.judging.origins import Origin
from continuity_hooks.judging.ranges import Range
from continuity_hooks.judging.timeline import Moment, Timeline, moment_of
from continuity_hooks.model import ERROR, WARNING, WORKER, Change, Finding, Upstream
from continuity_hooks.protocols.progress.ledger import claims_in, grants_of, held_claims
from continuity_hooks.protocols.progress.model import Claim


class _Case(NamedTuple):
    commit: Commit
    change: Change
    has_policy: bool
    moments: list[Moment]


class PastWrites:
    def __init__(self, commits: Commits, range_: Range) -> None:
        self._commits, self._range = commits, range_
        self._timeline = Timeline(commits, range_.integration[0] if range_.integration else "")

    def judge(self, commit: Commit, change: Change, origin: Origin, has_policy: bool) -> tuple[Change, list[Finding]]:
        """The change as it most likely was made, and its findings."""
        moments = self._timeline.moments(commit, origin.integration) if origin.integration else []
        case = _Case(commit, change._replace(branch=origin.branch), has_policy, moments)
        judged, findings = self._judge(case)
        if _has_error(findings) and self._was_inherited_from_another_branch(commit, judged):
            return self._judge(case._replace(change=change._replace(branch="")))
        if not origin.integration and self._range.is_on_integration and _is_made_by_a_forge(commit):
            # The pull request was the gate, and the squash no longer says who wrote what.
            return judged, [finding._replace(severity=WARNING) for finding in findings]
        return judged, findings

    def _judge(self, case: _Case) -> tuple[Change, list[Finding]]:
        now = moment_of(case.commit, case.moments) if case.moments else 0
        change = self._at(case, now)
        findings = engine.judge_change(change)
        for is_earlier, other in self._other_views(case, change, now) if _has_error(findings) else ():
            denied = {finding.identity for finding in engine.judge_change(other) if finding.severity == ERROR}
            was_revoked = is_earlier and bool(_own_grants(other) - _own_grants(change))
            excused = [f for f in findings if f.severity == ERROR and f.identity not in denied]
            findings = [finding for finding in findings if finding not in excused]
            findings += [_after_revocation(finding) for finding in excused if was_revoked]
            if not _has_error(findings):
                break
        return change, findings

    def _other_views(self, case: _Case, change: Change, now: int) -> Iterator[tuple[bool, Change]]:
        """The change under each other state of the claims that its hook may have seen."""
        for at in [*range(now + 1, len(case.moments)), *reversed(range(now))]:
            yield at < now, self._at(case, at)
        if not case.moments and change.actor.role == WORKER:
            # A fast-forwarded branch: its claim held on the integration branch even after it released it.
            start = self._start_of_run(case.commit)
            fork = self._commits.project(start)
            if start and any(claim.branch and claim.is_held_by(change.actor.name) for claim in claims_in(fork)):
                yield False, change._replace(upstream=Upstream(start[:10], fork, fork))

    def _at(self, case: _Case, at: int) -> Change:
        commit, change, has_policy, moments = case
        evidence = Evidence(name_in_trailer(commit.message), f"the {TRAILER} trailer", lambda: commit.author_email)
        if moments:
            fork = moments[0].commit

            def former_claims() -> list[Claim]:
                before_fork = self._commits.former_claims(fork, change.branch) if fork else ()
                return [*self._claims_of(moments[:at][::-1]), *before_fork]

            later = self._claims_of([moment for moment in moments[at + 1 :] if moment.time <= commit.time])
            evidence = evidence._replace(former_claims=former_claims, later_claims=later)
            change = change._replace(upstream=self._timeline.upstream(moments, at))
        return attribute(change, evidence, has_policy)

    def _claims_of(self, moments: list[Moment]) -> list[Claim]:
        return [claim for moment in moments for claim in claims_in(self._commits.project(moment.commit))]

    def _start_of_run(self, commit: Commit) -> str | None:
        """The commit before this author's unbroken run of commits."""
        name = name_in_trailer(commit.message)
        while commit.parents and name_in_trailer(commit.message) == name:
            commit = self._commits.objects.commit(commit.parents[0])
        return commit.oid

    def _was_inherited_from_another_branch(self, commit: Commit, change: Change) -> bool:
        """A stacked or fast-forwarded branch holds commits that its owner did not make."""
        signer = name_in_trailer(commit.message)
        if change.actor.source != BY_BRANCH or signer.casefold() in ("", change.actor.name.casefold()):
            return False
        repo = self._commits.repo
        holders = refs.branches(repo, "contains", commit.oid) - {change.branch}
        signers = {claim.branch for claim in held_claims(change) if claim.is_held_by(signer)}
        return bool(holders & signers or holders - refs.branches(repo, "contains", self._range.tip))


def _has_error(findings: list[Finding]) -> bool:
    return any(finding.severity == ERROR for finding in findings)


def _own_grants(change: Change) -> set[tuple[str, str]]:
    return grants_of(claim for claim in held_claims(change) if claim.is_held_by(change.actor.name))


def _after_revocation(finding: Finding) -> Finding:
    message = f"written after the claim that covered it was revoked: {finding.message}"
    return finding._replace(severity=WARNING, message=message, help="ask the lead whether this work is still wanted")


def _is_made_by_a_forge(commit: Commit) -> bool:
    by_github = commit.committer_email.lower().startswith("noreply@")
    return by_github or "\nSee merge request " in commit.message
