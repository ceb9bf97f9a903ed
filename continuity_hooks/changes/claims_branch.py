"""Reads the claims branch as this clone last fetched it. It never uses the network."""

import posixpath
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

from continuity_hooks.base.light_typing import TypeVar
from continuity_hooks.changes.commits import Commits
from continuity_hooks.core import claim_files
from continuity_hooks.core.branch_claims import BranchClaims, unreadable
from continuity_hooks.core.claim_files import ENDED_FOLDER, LANDED, ClaimFile, WaiverFile
from continuity_hooks.core.model import files_below
from continuity_hooks.core.stored import Unusable
from continuity_hooks.core.tasks import OPEN, Claim, Task
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import claims_ref, refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.refs import Tip

T = TypeVar("T")


class ClaimsBranch:
    """One state of it, against one state of the integration branch."""

    def __init__(self, commits: Commits, tip: str | None, integration: Tip | None) -> None:
        self.commits = commits
        self.tip = tip
        self.integration = integration
        self.tree = commits.whole_tree(tip)
        self._filed_under = cache(self._read_ended)

    @property
    def current(self) -> tuple[Claim, ...]:
        """Those that no verb has filed as ended yet. Some may have landed since."""
        return self._contents[0]

    @property
    def problems(self) -> tuple[str, ...]:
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
        return any(problem.startswith(f"{CLAIMS_BRANCH}:{path}: ") for problem in problems)

    def ended_on(self, branch: str) -> list[Claim]:
        """The ended claims that had this branch last."""
        claims = [*self.current, *self._filed_under(branch)]
        return [claim for claim in claims if file_of(claim).ending and claim.branch == branch]

    @cached_property
    def ever_made(self) -> list[Claim]:
        """It reads every ended claim, so no passing commit asks for it."""
        folders = {posixpath.dirname(path) for path in files_below(self.tree, ENDED_FOLDER)}
        claims = list(self.current)
        for folder in sorted(folders):
            files, _problems = self._read_all(folder, claim_files.read_claim)
            claims += map(self._claim, files)
        return claims

    def find(self, claim_id: str, branch: str) -> Claim | None:
        for claim in (*self.current, *self._filed_under(branch)):
            if file_of(claim).id == claim_id:
                return claim
        return None

    def former(self, branch: str, head: str | None) -> list[Claim]:
        """An ended claim names only a branch that forked before it ended."""
        if not branch or head is None:
            return []
        return [claim for claim in self.ended_on(branch) if self._forked_before(claim, head)]

    def waivers_for(self, branch: str, claims: Sequence[Claim]) -> list[WaiverFile]:
        """One that was given for a claim is its owner's, also after a hand-over."""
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
        from continuity_hooks.changes.branch_waivers import is_for_an_earlier_branch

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
    def _contents(self) -> tuple[tuple[Claim, ...], tuple[str, ...]]:
        if self.tip is None:
            return (), ()
        repo = self.commits.repo
        inputs = (self.tip, self.integration, self.commits.layout, len(repo.shallow_commits))
        # One slot holds the latest state, since each fetch would otherwise leave a large copy.
        known = repo.cache.find(CLAIMS_BRANCH)
        if not known or known[0] != ascii(inputs):
            known = (ascii(inputs), self._read_current())
            repo.cache.put(CLAIMS_BRANCH, known)
        contents: tuple[tuple[Claim, ...], tuple[str, ...]] = known[1]
        return contents

    def _read_current(self) -> tuple[tuple[Claim, ...], tuple[str, ...]]:
        from continuity_hooks.changes.landing import Landings  # A warm commit needs none of this.

        files, problems = self._read_all(claim_files.CLAIMS_FOLDER, claim_files.read_claim)
        problems += self._read_all(claim_files.WAIVERS_FOLDER, claim_files.read_waiver)[1]
        files.sort(key=lambda file: file.made)
        if self.integration:
            landings = Landings(self.commits, self.integration.commit)
            files = [
                file._replace(ending=file.ending or landings.ending_of(file)) for file in files
            ]
        return tuple(map(self._claim, files)), tuple(problems)

    def _read_ended(self, branch: str) -> list[Claim]:
        files, problems = self._read_all(claim_files.ended_folder(branch), claim_files.read_claim)
        for problem in problems:
            raise unreadable(problem)
        return [self._claim(file) for file in sorted(files, key=lambda file: file.made)]

    def _read_all(self, folder: str, read: Callable[[bytes], T]) -> tuple[list[T], list[str]]:
        files, problems = [], []
        for path in self.tree.files(folder):
            try:
                files.append(read(self.tree.read(path) or b""))
            except Unusable as fault:
                problems.append(f"{CLAIMS_BRANCH}:{path}: {fault}")
        return files, problems

    def _claim(self, file: ClaimFile) -> Claim:
        """With its task as the integration branch has it; or, failing that, as it was claimed."""
        from continuity_hooks.claims.outline import located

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
        return repo.merge_base(ending.commit, fork) != ending.commit


def file_of(claim: Claim) -> ClaimFile:
    assert claim.file, "only a claim on the claims branch has a file"
    return claim.file


def open_claims_branch(
    commits: Commits, integration: str, tips: Sequence[Tip] | None = None
) -> ClaimsBranch:
    """`tips` are the integration branch's, if the caller has them already."""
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
    return ClaimsBranch(commits, claims_ref.known_tip(commits.repo, remote), decisive)
