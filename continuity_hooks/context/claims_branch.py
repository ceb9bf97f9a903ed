"""The claims branch as this clone last fetched it, less the claims whose work has landed."""

import posixpath
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property, partial

from continuity_hooks.base.light_typing import NamedTuple, TypeVar
from continuity_hooks.base.patterns import covers
from continuity_hooks.context.commits import Commits
from continuity_hooks.core import claim_files
from continuity_hooks.core.branch_claims import BranchClaims, Unreadable, unreadable
from continuity_hooks.core.claim_files import ENDED_FOLDER, LANDED, ClaimFile, WaiverFile
from continuity_hooks.core.model import files_below
from continuity_hooks.core.stored import Unusable
from continuity_hooks.core.tasks import ANY_BRANCH, OPEN, Claim, Task
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import claims_ref, refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.refs import Tip

T = TypeVar("T")


def is_for_an_earlier_branch(
    waiver: WaiverFile, commits: Commits, head: str, integration: str
) -> bool:
    """Tells whether a waiver was given to an earlier branch of the same name.

    No hook sees a branch being deleted and made anew. It shows in history: this branch has none of
    the commits that were waived. Or, as with a bot's branch after a merge, the waived path has
    changed on the integration branch since the waiver, and this branch was begun after that.
    """
    repo = commits.repo
    base = repo.resolve(waiver.base) if waiver.base.isalnum() else None
    if base is None:
        return False
    if waiver.marks:
        from continuity_hooks.context.branch_marks import bears_any

        if not bears_any(commits, head, base, waiver.marks):
            return True
    fork = repo.merge_base(head, integration)
    if fork is None or not repo.is_ancestor(base, fork):
        return False
    changed = commits.tree(base).differences(commits.tree(fork))
    if not any(covers(waiver.path, path) for path in changed):
        return False
    forked = commits.objects.commit(fork).time
    own = commits.history.walk(head, [integration])
    return all(commits.objects.commit(oid).author_time >= forked for oid in own)


class AtWork(NamedTuple):
    """A branch, and the names under which work is done on it."""

    branch: str
    names: Callable[[], Collection[str]]


class ClaimsBranch:
    """One state of the claims branch, read against one state of the integration branch."""

    def __init__(
        self,
        commits: Commits,
        tip: str | None,
        integration: Tip | None,
        at_work: AtWork | None = None,
    ) -> None:
        self._at_work = at_work
        self.commits = commits
        self.tip = tip
        self.integration = integration
        self.tree = commits.whole_tree(tip)
        self._filed_under = cache(self._read_ended)

    @cached_property
    def current(self) -> tuple[Claim, ...]:
        """Returns the claims that are not filed as ended yet. Some may have landed since."""
        return tuple(map(self._following_its_owner, self._contents[0]))

    def _following_its_owner(self, claim: Claim) -> Claim:
        """Returns a claim that was made in advance as one for the branch that its owner is on."""
        at_work = self._at_work
        if not at_work or not claim.branch.endswith(ANY_BRANCH):
            return claim
        if claim.is_meant_for(at_work.branch) and any(map(claim.is_held_by, at_work.names())):
            return claim._replace(branch=at_work.branch)
        return claim

    @property
    def problems(self) -> tuple[Unreadable, ...]:
        return self._contents[1]

    @cached_property
    def live(self) -> tuple[Claim, ...]:
        return tuple(claim for claim in self.current if not file_of(claim).ending)

    @cached_property
    def waivers(self) -> list[WaiverFile]:
        return self._read_all(claim_files.WAIVERS_FOLDER, claim_files.read_waiver)[0]

    def require_readable(self) -> None:
        for problem in self.problems:
            raise unreadable(problem)

    def is_unreadable(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        is_waiver = folder == claim_files.WAIVERS_FOLDER
        _, problems = self._read_all(
            folder, claim_files.read_waiver if is_waiver else claim_files.read_claim
        )
        return any(problem.path == path for problem in problems)

    def ended_on(self, branch: str) -> list[Claim]:
        """Returns the ended claims whose last branch was `branch`."""
        claims = [*self.current, *self._filed_under(branch)]
        if self._at_work and self._at_work.branch == branch and any(self._at_work.names()):
            claims += self._filed_under(ANY_BRANCH)
        return [claim for claim in claims if file_of(claim).ending and claim.branch == branch]

    @cached_property
    def ever_made(self) -> list[Claim]:
        """Returns every claim, live or ended. It is slow, so no passing commit calls it."""
        folders = {posixpath.dirname(path) for path in files_below(self.tree, ENDED_FOLDER)}
        claims = list(self.current)
        for folder in sorted(folders):
            files, _problems = self._read_all(folder, claim_files.read_claim)
            claims += map(self._claim, files)
        return claims

    def find(self, claim_id: str, branch: str) -> Claim | None:
        """Returns the claim with this id, if it is current or ended on `branch`."""
        for filed_as in (branch, ANY_BRANCH):
            for claim in (*self.current, *self._filed_under(filed_as)):
                if file_of(claim).id == claim_id:
                    return claim
        return None

    def former(self, branch: str, head: str | None) -> list[Claim]:
        """Returns the claims that ended on a branch after `head` had forked."""
        if not branch or head is None:
            return []
        return [claim for claim in self.ended_on(branch) if self._forked_before(claim, head)]

    def waivers_for(self, branch: str, claims: Sequence[Claim]) -> list[WaiverFile]:
        """Returns the waivers that were given for a branch or for any of the claims.

        A claim's waiver belongs to its present owner, even after a hand-over.
        """
        owners = {file_of(claim).id: claim.owner for claim in claims}
        found = []
        for claim in claims:
            found += [waiver._replace(agent=claim.owner) for waiver in file_of(claim).waivers]
        for waiver in self.waivers:
            if branch and waiver.branch == branch:
                found.append(waiver)
            holders = [owners[claim_id] for claim_id in waiver.claims if claim_id in owners]
            found += [waiver._replace(agent=holder) for holder in dict.fromkeys(holders)]
        return found

    def as_seen_from(
        self, branch: str, head: str | None, binding: Sequence[Claim] | None = None
    ) -> BranchClaims:
        """Returns the claims and waivers as a change on `branch` sees them."""
        binding = self.live if binding is None else tuple(binding)
        return BranchClaims(
            live=self.live,
            binding=binding,
            problems=self.problems,
            waivers=cache(partial(self._waivers_at, head, branch, binding)),
            former=partial(self.former, branch, head),
            find=self.find,
            has_remote=lambda: self._has_remote,
        )

    @cached_property
    def _has_remote(self) -> bool:
        return bool(self.commits.repo.git.line("remote"))

    def _waivers_at(
        self, head: str | None, branch: str, claims: Sequence[Claim]
    ) -> list[WaiverFile]:

        waivers = self.waivers_for(branch, claims)
        if head is None or self.integration is None:
            return waivers
        tip = self.integration.commit
        return [
            waiver
            for waiver in waivers
            if not is_for_an_earlier_branch(waiver, self.commits, head, tip)
        ]

    @cached_property
    def _contents(self) -> tuple[tuple[Claim, ...], tuple[Unreadable, ...]]:
        if self.tip is None:
            return (), ()
        repo = self.commits.repo
        inputs = (self.tip, self.integration, self.commits.layout, len(repo.shallow_commits))
        # One slot holds the latest state, since each fetch would otherwise leave a large copy.
        known = repo.cache.find(CLAIMS_BRANCH)
        if not known or known[0] != ascii(inputs):
            known = (ascii(inputs), self._read_current())
            repo.cache.put(CLAIMS_BRANCH, known)
        contents: tuple[tuple[Claim, ...], tuple[Unreadable, ...]] = known[1]
        return contents

    def _read_current(self) -> tuple[tuple[Claim, ...], tuple[Unreadable, ...]]:

        files, problems = self._read_all(claim_files.CLAIMS_FOLDER, claim_files.read_claim)
        problems += self._read_all(claim_files.WAIVERS_FOLDER, claim_files.read_waiver)[1]
        files.sort(key=lambda file: file.made)
        if self.integration:
            from continuity_hooks.context.landings import Landings  # A cached answer needs none.

            live = [file for file in files if not file.ending]
            endings = Landings(self.commits, self.integration.commit).endings_of(live)
            files = [file._replace(ending=file.ending or endings.get(file)) for file in files]
        return tuple(map(self._claim, files)), tuple(problems)

    def _read_ended(self, branch: str) -> list[Claim]:
        files, problems = self._read_all(claim_files.ended_folder(branch), claim_files.read_claim)
        for problem in problems:
            raise unreadable(problem)
        files.sort(key=lambda file: file.made)
        return [self._following_its_owner(self._claim(file)) for file in files]

    def _read_all(
        self, folder: str, read: Callable[[bytes], T]
    ) -> tuple[list[T], list[Unreadable]]:
        files, problems = [], []
        for path in self.tree.files(folder):
            try:
                files.append(read(self.tree.read(path) or b""))
            except Unusable as fault:
                problems.append(Unreadable(CLAIMS_BRANCH, path, str(fault)))
        return files, problems

    def _claim(self, file: ClaimFile) -> Claim:
        """Builds a `Claim` from its file, with the task as the integration branch has it.

        If the task is not found there, it is as it was when claimed.
        """
        from continuity_hooks.tasks.outline import located

        task = Task("", "", 1, OPEN, file.task.title, fingerprint=file.id)
        path = claim_files.claim_path(file)
        claim = Claim(task, file.owner, file.branch, file.files, 1, "", path, file.task.address)
        claim = claim._replace(ref=CLAIMS_BRANCH, file=file)
        if self.integration is None:
            return claim
        found = located(claim, self.commits.project(self.integration.commit))
        return claim if found is claim else found._replace(ref=self.integration.ref)

    def _forked_before(self, claim: Claim, head: str) -> bool:
        repo, ending = self.commits.repo, file_of(claim).ending
        assert ending
        fork = repo.merge_base(head, self.integration.commit) if self.integration else None
        if fork is None:
            return True
        if not ending.commit.isalnum() or not repo.resolve(ending.commit):
            return self.commits.objects.commit(fork).time <= ending.time
        if fork == ending.commit:
            return ending.how != LANDED  # A release comes after the tip that it records.
        return not repo.is_ancestor(ending.commit, fork)


def file_of(claim: Claim) -> ClaimFile:
    """Returns the stored file of a claim, which must be on the claims branch."""
    assert claim.file, "only a claim on the claims branch has a file"
    return claim.file


def open_claims_branch(
    commits: Commits,
    integration: str,
    tips: Sequence[Tip] | None = None,
    at_work: AtWork | None = None,
) -> ClaimsBranch:
    """Opens the claims branch as last fetched.

    `tips` are the integration branch's, if the caller has them already.
    """
    if tips is None:
        tips = refs.branch_tips(commits.repo, integration)
    remote, decisive = "origin", tips[0] if tips else None
    for tip in tips:
        if tip.ref != integration:
            remote, decisive = tip.ref.removesuffix(f"/{integration}"), tip
    # With pull requests only the remote's branch ends a claim: a local merge may never be pushed.
    if len(tips) > 1:
        trees = [commits.tree(tip.commit) for tip in tips]
        if not any(config_of(tree).has_pull_requests for tree in trees):
            decisive = tips[0]
    if at_work and at_work.branch == integration:
        at_work = None
    return ClaimsBranch(commits, claims_ref.known_tip(commits.repo, remote), decisive, at_work)
