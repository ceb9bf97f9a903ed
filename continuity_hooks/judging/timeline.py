"""The states that the integration branch's claims went through while a commit was on a branch."""

from functools import cache

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.changes.commits import Commits
from continuity_hooks.claims.sources import claim_folders
from continuity_hooks.core.change import Upstream
from continuity_hooks.git.objects import Commit
from continuity_hooks.judging.claim_history import ClaimHistory


class Moment(NamedTuple):
    commit: str | None
    time: int
    is_mainline: bool  # Otherwise it came with a merge, and may never have been that branch's tip.


class Timeline:
    def __init__(self, commits: Commits, ref: str) -> None:
        self._commits = commits
        self._ref = ref
        self._forks: dict[tuple[str, str], str | None] = {}
        self._between = cache(self._moments_between)
        self._histories: dict[tuple[Moment, Moment, int], ClaimHistory] = {}

    def moments(self, commit: Commit, tip: str) -> list[Moment]:
        """From the commit's merge base to the tip, each time that the claims may have changed."""
        self._forks[commit.oid, tip] = self._fork(commit, tip)
        return self._between(self._forks[commit.oid, tip], tip)

    def history(self, moments: list[Moment]) -> ClaimHistory:
        ends = (moments[0], moments[-1], len(moments))
        if ends not in self._histories:
            states = (self._commits.project(moment.commit) for moment in moments)
            self._histories[ends] = ClaimHistory(states)
        return self._histories[ends]

    def upstream(self, moments: list[Moment], at: int) -> Upstream:
        commit = moments[at].commit
        is_latest = at == len(moments) - 1
        ref = self._ref if self._ref and is_latest else (commit or "")[:10]
        project = self._commits.project
        return Upstream(ref, project(commit), project(moments[0].commit))

    def _fork(self, commit: Commit, tip: str) -> str | None:
        if not commit.parents:
            return None
        if len(commit.parents) == 1 and (commit.parents[0], tip) in self._forks:
            return self._forks[commit.parents[0], tip]
        return self._commits.history.merge_base(tip, *commit.parents)

    def _moments_between(self, fork: str | None, tip: str) -> list[Moment]:
        later = self._commits.history.walk(tip, [fork] if fork else [])
        mainline = self._first_parents(tip, set(later))
        moments = [Moment(fork, 0, True)]
        descendants = {fork}
        for oid in later:
            commit = self._commits.objects.commit(oid)
            if descendants.isdisjoint(commit.parents or [None]):
                continue  # It forked earlier, so it knows nothing of the claims at this merge base.
            descendants.add(oid)
            parent = self._commits.parent(oid)
            if self._claims_differ(oid, parent if parent in descendants else fork):
                moments.append(Moment(oid, commit.time, oid in mainline))
        return moments

    def _first_parents(self, tip: str, among: set[str]) -> set[str]:
        found = set()
        step: str | None = tip
        while step is not None and step in among:
            found.add(step)
            step = self._commits.parent(step)
        return found

    def _claims_differ(self, commit: str, other: str | None) -> bool:
        ours, theirs = self._commits.tree(commit), self._commits.tree(other)
        folders = claim_folders(self._commits.layout)
        return any(ours.entry(folder) != theirs.entry(folder) for folder in folders)


def last_moment_before(time: int, moments: list[Moment]) -> int:
    """Unlike `moment_of`, it leaves out a state from the same second, which may have come after."""
    return moment_of(time - 1, moments)


def moment_of(time: int, moments: list[Moment]) -> int:
    """Which state was the current one at that time."""
    current = 0
    for at, moment in enumerate(moments):
        if moment.is_mainline and moment.time <= time:
            current = at
    return current
