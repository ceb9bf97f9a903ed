"""Judges the writes of one commit in history, so that what passed the hook does not turn red later."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.identity import (
    BY_BRANCH,
    TRAILER,
    Evidence,
    attribute,
    name_in_trailer,
)
from continuity_hooks.claims.live import claims_in, grants_of, held_claims, integration_claims
from continuity_hooks.core.model import ERROR, WARNING, WORKER, Change, Finding, Upstream
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Commit
from continuity_hooks.judging.origins import BY_GITLAB, Origin
from continuity_hooks.judging.ranges import Range
from continuity_hooks.judging.timeline import Moment, Timeline, moment_of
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

    def judge(
        self, commit: Commit, change: Change, origin: Origin, has_policy: bool
    ) -> tuple[Change, list[Finding]]:
        """The change as it most likely was made, and its findings."""
        moments = self._timeline.moments(commit, origin.integration) if origin.integration else []
        case = _Case(commit, change._replace(branch=origin.branch), has_policy, moments)
        judged, findings = self._judge(case)
        if _has_error(findings) and self._was_inherited_from_another_branch(commit, judged):
            return self._judge(case._replace(change=change._replace(branch="")))
        if origin.is_squash or (
            not origin.integration and self._range.is_on_integration and _is_made_by_a_forge(commit)
        ):
            # The pull request was the gate, and the squash no longer says who wrote what.
            return judged, [finding._replace(severity=WARNING) for finding in findings]
        return judged, findings

    def _judge(self, case: _Case) -> tuple[Change, list[Finding]]:
        now = moment_of(case.commit, case.moments) if case.moments else 0
        change = self._at(case, now)
        findings = judge_change(change)
        for is_earlier, other in (
            self._other_views(case, change, now) if _has_error(findings) else ()
        ):
            then = judge_change(other)
            denied = {finding.identity for finding in then if finding.severity == ERROR}
            was_revoked = is_earlier and bool(_own_grants(other) - _own_grants(change))
            excused = [f for f in findings if f.severity == ERROR and f.identity not in denied]
            findings = [finding for finding in findings if finding not in excused]
            if was_revoked:
                findings += map(_after_revocation, excused)
            else:
                findings += [
                    finding for finding in then if finding.identity in {f.identity for f in excused}
                ]
            if not _has_error(findings):
                break
        return change, findings

    def _other_views(self, case: _Case, change: Change, now: int) -> Iterator[tuple[bool, Change]]:
        """The change under each other state of the claims that its hook may have seen."""
        for at in [*range(now + 1, len(case.moments)), *reversed(range(now))]:
            yield at < now, self._at(case, at)
        if case.moments and change.branch == change.integration_branch:
            yield (
                False,
                self._at(case._replace(moments=[]), 0),
            )  # Made before a pull, with only its own claims.
        if not case.moments and change.actor.role == WORKER:
            # A fast-forwarded branch: its claim held on the integration branch even after it released it.
            start = self._start_of_run(case.commit)
            fork = self._commits.project(start)
            own = [claim for claim in claims_in(fork) if claim.is_held_by(change.actor.name)]
            if any(self._may_be_from_branch_of(claim, case.commit, change) for claim in own):
                yield False, change._replace(upstream=Upstream(start[:10], fork, fork))

    def _at(self, case: _Case, at: int) -> Change:
        commit, change, has_policy, moments = case
        evidence = Evidence(
            name_in_trailer(commit.message), f"the {TRAILER} trailer", lambda: commit.author_email
        )
        if moments:
            fork = moments[0].commit

            def former_claims() -> list[Claim]:
                before_fork = self._commits.former_claims(fork, change.branch) if fork else ()
                return [*self._claims_of(moments[:at][::-1]), *before_fork]

            later = self._claims_of(
                [moment for moment in moments[at + 1 :] if moment.time <= commit.time]
            )
            evidence = evidence._replace(former_claims=former_claims, later_claims=later)
            change = change._replace(upstream=self._timeline.upstream(moments, at))
        return attribute(change, evidence, has_policy)

    def _claims_of(self, moments: list[Moment]) -> list[Claim]:
        return [
            claim for moment in moments for claim in claims_in(self._commits.project(moment.commit))
        ]

    def _start_of_run(self, commit: Commit) -> str:
        """The commit before this author's unbroken run of commits."""
        name = name_in_trailer(commit.message)
        while commit.parents and name_in_trailer(commit.message) == name:
            commit = self._commits.objects.commit(commit.parents[0])
        return commit.oid

    def _was_inherited_from_another_branch(self, commit: Commit, change: Change) -> bool:
        """A stacked or fast-forwarded branch holds commits that its owner did not make."""
        signer = name_in_trailer(commit.message)
        if change.actor.source != BY_BRANCH or signer.casefold() in (
            "",
            change.actor.name.casefold(),
        ):
            return False
        held = held_claims(change)
        if change.config.is_lead(signer):
            # Only if the lead dispatched from a branch of its own. Else the work starts on the integration branch.
            is_dispatched = any(
                claim.branch == change.branch for claim in integration_claims(change)
            )
            return not is_dispatched and bool(self._other_branches(commit, change))
        return any(
            self._may_be_from_branch_of(c, commit, change, True)
            for c in held
            if c.is_held_by(signer)
        )

    def _may_be_from_branch_of(
        self, claim: Claim, commit: Commit, change: Change, must_exist: bool = False
    ) -> bool:
        holders = self._other_branches(commit, change)
        if not claim.branch:
            return bool(holders)
        return claim.branch in holders or not (
            must_exist or refs.branch_tip(self._commits.repo, claim.branch)
        )

    def _other_branches(self, commit: Commit, change: Change) -> set[str]:
        return refs.branches(self._commits.repo, "contains", commit.oid) - {
            change.branch,
            change.integration_branch,
        }


def _has_error(findings: list[Finding]) -> bool:
    return any(finding.severity == ERROR for finding in findings)


def _own_grants(change: Change) -> set[tuple[str, str]]:
    return grants_of(claim for claim in held_claims(change) if claim.is_held_by(change.actor.name))


def _after_revocation(finding: Finding) -> Finding:
    message = f"written after the claim that covered it was revoked: {finding.message}"
    return finding._replace(
        severity=WARNING, message=message, help="ask the lead whether this work is still wanted"
    )


def _is_made_by_a_forge(commit: Commit) -> bool:
    is_by_forge = bool(
        re.search(
            r"(?i)<noreply@git(hub|lab)\.com$|^git(hub|lab)( enterprise)? <noreply@",
            commit.committer,
        )
    )
    return is_by_forge or BY_GITLAB in commit.message
