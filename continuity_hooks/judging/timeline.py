"""The states that the integration branch's claims went through while a commit was on its own branch."""

from functools import cache
from typing import NamedTuple

from continuity_hooks.changes.commits import Commits
from continuity_hooks.core.model import Upstream
from continuity_hooks.git.objects import Commit


class Moment(NamedTuple):
    commit: str | None
    time: int
    is_mainline: bool  # Otherwise it came with a merge, and may never have been that branch's tip.


class Timeline:
    def __init__(self, commits: Commits, ref: str) -> None:
        self._commits, self._ref = commits, ref
        self._forks: dict[tuple[str, str], str | None] = {}
        self._between = cache(self._moments_between)

    def moments(self, commit: Commit, tip: str) -> list[Moment]:
        """From the commit's merge base to the tip, each time that the progress tree changed."""
        key = (commit.parents[0], tip) if len(commit.parents) == 1 else None
        if key in self._forks:
            fork = self._forks[key]
        else:
            fork = (
                self._commits.history.merge_base(tip, *commit.parents) if commit.parents else None
            )
        self._forks[commit.oid, tip] = fork
        return self._between(fork, tip)

    def upstream(self, moments: list[Moment], at: int) -> Upstream:
        commit = moments[at].commit
        ref = self._ref if self._ref and at == len(moments) - 1 else (commit or "")[:10]
        return Upstream(
            ref, self._commits.project(commit), self._commits.project(moments[0].commit)
        )

    def _moments_between(self, fork: str | None, tip: str) -> list[Moment]:
        objects, folder = self._commits.objects, self._commits.layout.progress
        later = self._commits.history.walk(tip, [fork] if fork else [])
        mainline, unvisited, step = set(), set(later), tip
        while step in unvisited:
            mainline.add(step)
            step = next(iter(objects.commit(step).parents), "")
        moments, descendants = [Moment(fork, 0, True)], {fork}
        for oid in later:
            commit = objects.commit(oid)
            if descendants.isdisjoint(commit.parents or [None]):
                continue  # It forked earlier, so it knows nothing of the claims at this merge base.
            descendants.add(oid)
            compared = (
                commit.parents[0] if commit.parents and commit.parents[0] in descendants else fork
            )
            if self._commits.tree(oid).entry(folder) != self._commits.tree(compared).entry(folder):
                moments.append(Moment(oid, commit.time, oid in mainline))
        return moments


def moment_of(commit: Commit, moments: list[Moment]) -> int:
    """Which state was the current one when the commit was made."""
    return max(
        at for at, moment in enumerate(moments) if moment.is_mainline and moment.time <= commit.time
    )
