"""What the claims branch says about each commit of a range."""

from collections.abc import Iterator
from functools import cache, cached_property

from continuity_hooks.check.range.bounds import Range
from continuity_hooks.context.claims_branch import AtWork, file_of, open_claims_branch
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.trailers import name_in_trailer
from continuity_hooks.core.branch_claims import BranchClaims
from continuity_hooks.core.change import DRIFT
from continuity_hooks.core.entries import INBOX, is_tick, readable_entries
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import config_of
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Commit
from continuity_hooks.protocols.task_lists.ticks import ticks_in_lists
from continuity_hooks.tasks.claimed import is_done_in, task_of


class RangeClaims:
    """The claims branch, as each commit of a range is judged against it."""

    def __init__(self, commits: Commits, range_: Range) -> None:
        self._commits = commits
        self._range = range_
        at_work = AtWork(range_.branch, cache(self._signers))
        self.branch = open_claims_branch(commits, range_.integration_branch, at_work=at_work)
        self._former = cache(self.branch.former)

    def _signers(self) -> set[str]:
        commits = map(self._commits.objects.commit, self._range.commits)
        return {name_in_trailer(commit.message) for commit in commits}

    def own(self, branch: str, head: str) -> list[Claim]:
        """Returns every claim that a branch has had, the live ones first."""
        live = [claim for claim in self.branch.live if branch and claim.branch == branch]
        return [*live, *reversed(self._former(branch, head))]

    def at(self, commit: Commit, branch: str, with_given_up: bool = False) -> BranchClaims:
        """Returns the claims that bind a commit that was made on `branch`.

        A claim that was released before the commit was written counts only `with_given_up`.
        """
        head = self._range.tip if branch == self._range.branch else commit.oid
        own = self.own(branch, head)
        if not with_given_up:
            own = [claim for claim in own if not _was_given_up_before(claim, commit)]
        return self._with_own(own, commit, branch, head)

    def before_claiming(self, commit: Commit, branch: str) -> BranchClaims | None:
        """Returns the claims as a commit's hook saw them, if its branch had no claim yet."""
        head = self._range.tip if branch == self._range.branch else commit.oid
        own = [file_of(claim) for claim in self.own(branch, head)]
        if not own or any(claim.made < commit.author_time for claim in own):
            return None
        own_ids = {claim.id for claim in own}
        seen = self._with_own([], commit, branch, head)
        others = tuple(claim for claim in seen.binding if file_of(claim).id not in own_ids)
        return seen._replace(live=others, binding=others, former=tuple)

    def carried(self, commit: Commit) -> Iterator[tuple[str, BranchClaims]]:
        """Yields a branch and its claims for each finished claim that may cover the commit.

        A stacked branch carries the commits that were made under such claims.
        """
        signer = name_in_trailer(commit.message).casefold()
        for claim in self.finished_here:
            if file_of(claim).is_given_up or self._was_taken_away(claim):
                continue
            owners = [claim.owner, *(owner for _, owner in file_of(claim).moved_from)]
            if signer in ("", *map(str.casefold, owners)):
                yield claim.branch, self._with_own([claim], commit, claim.branch, commit.oid)

    def _was_taken_away(self, claim: Claim) -> bool:
        """Tells whether a claim was handed over from the range's branch to a successor's."""
        file, branch = file_of(claim), self._range.branch
        earlier = [
            owner.casefold()
            for name, owner in file.moved_from
            if claim._replace(branch=name).is_meant_for(branch)
        ]
        return branch != claim.branch and not file.replaced_owners.isdisjoint(earlier)

    def held_by_signer(self, commit: Commit) -> Iterator[tuple[str, BranchClaims]]:
        """Yields each branch, and its claims, on which the commit's signer may have worked.

        In the direct flow, work arrives with no request to say whose claim it had.
        """
        signer = name_in_trailer(commit.message)
        by_branch: dict[str, list[Claim]] = {}
        for claim in self.branch.ever_made if signer else ():
            ending = file_of(claim).ending
            was_live = ending is None or commit.author_time <= ending.time
            if was_live and claim.is_held_by(signer):
                by_branch.setdefault(claim.branch, []).append(claim)
        for branch, own in by_branch.items():
            yield branch, self._with_own(own, commit, branch, commit.oid)

    @cached_property
    def finished_here(self) -> list[Claim]:
        """Returns the claims that the range finishes, by entries or by ticks in a list."""
        commits, range_ = self._commits, self._range
        steps = [(commits.parent(oid), oid) for oid in range_.commits]
        if range_.integration:  # A push may be only the end of a request.
            fork = commits.history.merge_base(range_.integration.commit, range_.tip)
            steps = [(fork, range_.tip)]
        claims = []
        for old, new in steps:
            changed = commits.tree(old).differences(commits.tree(new), INBOX)
            for entry in readable_entries(commits.project(new), list(filter(is_tick, changed))):
                if claim := self.branch.find(entry.claim, entry.branch):
                    claims.append(claim)
            ticked = self._finished_by_ticks(commits.project(old), commits.project(new))
            claims += [claim for claim in ticked if claim not in claims]
        return claims

    def _finished_by_ticks(self, old: Project, new: Project) -> list[Claim]:
        """Returns the claims whose last boxes a request ticks. No entry names those."""
        if not config_of(new.tree).has_pull_requests:
            return []
        ticked = set(ticks_in_lists(old, new))
        candidates = self.branch.current if ticked else ()
        held = [task_of(claim, new) for claim in candidates]
        if not ticked <= {box for task in held if task for box in task.boxes}:
            candidates = tuple(self.branch.ever_made)  # One may have landed, and been filed.
        found = []
        for claim in candidates:
            task = None if claim.how_given_up else task_of(claim, new)
            if task and ticked.intersection(task.boxes) and is_done_in(claim, new):
                found.append(claim)
        return list(filter(self._was_finished_by_its_owner, found))

    def _was_finished_by_its_owner(self, claim: Claim) -> bool:
        """Tells whether a claim is this branch's, has landed, or is done on its own branch.

        Without that, ticking another's task would pass for being stacked on its work.
        """
        if claim.branch == self._range.branch or file_of(claim).ending:
            return True
        tips = refs.branch_tips(self._commits.repo, claim.branch)
        return any(is_done_in(claim, self._commits.project(tip.commit)) for tip in tips)

    def _with_own(self, own: list[Claim], commit: Commit, branch: str, head: str) -> BranchClaims:
        own_ids = {file_of(claim).id for claim in own}
        binding = [_with_all_it_covered(claim, own[0].owner) for claim in own]
        for claim in self.branch.live:
            held_then = _as_it_was(claim, commit.author_time)
            was_made = file_of(claim).made <= commit.author_time  # It may have had no files.
            if (held_then.files or was_made) and file_of(claim).id not in own_ids:
                binding.append(held_then)
        return self.branch.as_seen_from(branch, head, binding)


def past_the_gate(finding: Finding) -> Finding:
    """Returns the finding as a warning, unless it is drift.

    It is for work on the integration branch, which was judged as a request already.
    """
    return finding if all_rules()[finding.rule].group == DRIFT else finding.as_warning()


def _with_all_it_covered(claim: Claim, owner: str) -> Claim:
    """Returns the claim under `owner`, with every path that it has ever had.

    So widening a claim and running the job again turns it green, and narrowing does no harm.
    """
    return claim._replace(owner=owner, files=tuple(path for path, _ in file_of(claim).covered))


def _as_it_was(claim: Claim, time: int) -> Claim:
    """Returns the claim with only those of its files that it already had at `time`."""
    since = dict(file_of(claim).covered)
    return claim._replace(files=tuple(path for path in claim.files if since.get(path, 0) <= time))


def _was_given_up_before(claim: Claim, commit: Commit) -> bool:
    file = file_of(claim)
    return file.is_given_up and file.ending is not None and file.ending.time < commit.author_time
