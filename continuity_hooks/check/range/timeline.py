"""The states that the integration branch's claims went through while a commit was on a branch.

A refused write is tried again under other states of the claims. Most of those differ only in what
has nothing to do with it, and trying them all would cost commits times states.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PatternIndex
from continuity_hooks.claims.live import claims_before, grants_in, grants_of
from continuity_hooks.claims.waivers import in_force, recorded
from continuity_hooks.claims.write_rules import RULES as WRITE_RULES
from continuity_hooks.context.commits import Commits
from continuity_hooks.core.change import WORKER, Change, Upstream
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.objects import Commit
from continuity_hooks.tasks.sources import claim_folders, claims_in, tasks_in

# What a fact about the claims bears on. Where it starts or ends to hold, a verdict may turn.
_ANYONE, _AGENT, _BRANCH, _PATTERN, _TASK = "anyone", "agent", "branch", "pattern", "task"
# How many moments on each side of a likely one are tried, for a rule that the index cannot follow.
_NEARBY = 5


class _Topic(NamedTuple):
    kind: str
    name: str = ""


class ClaimHistory:
    """An index of the moments at which the claims on each agent, branch, path and task changed."""

    def __init__(self, states: Iterable[Project]) -> None:
        self._turns: dict[_Topic, set[int]] = {}
        self._naming: dict[str, list[tuple[int, Claim]]] = {}
        earlier: set[tuple[_Topic, object]] = set()
        for at, state in enumerate(states):
            facts = _facts_of(state)
            for topic, _detail in facts ^ earlier:
                self._turns.setdefault(topic, set()).add(at)
            earlier = facts
            for claim in claims_in(state):
                if claim.branch:
                    self._naming.setdefault(claim.branch, []).append((at, claim))

    def naming(self, branch: str) -> list[tuple[int, Claim]]:
        """Returns the claims that name a branch, each with its moment, oldest first."""
        return self._naming.get(branch, [])

    def turns_for(self, change: Change, signer: str) -> set[int]:
        """Returns the moments at which the verdict on a change's writes may turn."""
        owners = {claim.owner for _, claim in self.naming(change.branch)}
        topics = {_Topic(_ANYONE), _Topic(_BRANCH, change.branch)}
        for name in {signer, change.actor.name, *owners}:
            topics.add(_Topic(_AGENT, name.casefold()))
        for path in change.paths:
            topics.update(self._patterns.covering(path))
        topics.update(_Topic(_TASK, title) for title in _edited_tasks(change))
        turns: set[int] = set()
        for topic in topics:
            turns.update(self._turns.get(topic, ()))
        return turns

    @cached_property
    def _patterns(self) -> PatternIndex[_Topic]:
        return PatternIndex((topic.name, topic) for topic in self._turns if topic.kind == _PATTERN)


def depends_only_on_holders(change: Change, findings: Sequence[Finding]) -> bool:
    """Tells whether a change's errors depend only on facts that a `ClaimHistory` follows."""
    write_rules = {rule.name for rule in WRITE_RULES}
    if any(finding.is_error and finding.rule not in write_rules for finding in findings):
        return False
    had = grants_of(claims_before(change.diff))
    if not grants_in(change.after) <= had:
        return False  # Whether it may add a claim depends on the whole plan.
    has_released_none = change.upstream is None or grants_in(change.upstream.fork) <= had
    return change.actor.role == WORKER or has_released_none


def moments_near(likely: Iterable[int], count: int) -> set[int]:
    """Returns the indexes, among `count` moments, of those around each likely one."""
    near = {at for one in likely for at in range(one - _NEARBY, one + _NEARBY + 1)}
    return {at for at in near if 0 <= at < count}


def _edited_tasks(change: Change) -> set[str]:
    """Returns the titles, old and new, of the tasks that a change adds, removes or edits."""
    paths = [path for path in change.paths if path in change.after.layout.task_files]
    old, new = (
        {(task.title, task.fingerprint) for path in paths for task in tasks_in(state, path)}
        for state in (change.before, change.after)
    )
    return {title for title, _fingerprint in old ^ new}


def _facts_of(state: Project) -> set[tuple[_Topic, object]]:
    claims = claims_in(state)
    facts: set[tuple[_Topic, object]] = {(_Topic(_ANYONE), bool(claims))}
    if any(not claim.branch for claim in claims):
        facts.add((_Topic(_ANYONE), "one names no branch"))  # That confines a nameless agent.
    holding = in_force(state)
    for waiver in recorded(state):
        facts.add((_Topic(_AGENT, waiver.agent.casefold()), (waiver, waiver in holding)))
    for claim in claims:
        holder = (claim.owner, claim.branch, claim.task_id)
        facts.add((_Topic(_AGENT, claim.owner.casefold()), holder))
        facts.add((_Topic(_TASK, claim.task.title), holder))
        if claim.branch:
            facts.add((_Topic(_BRANCH, claim.branch), holder))
        facts.update((_Topic(_PATTERN, pattern), holder) for pattern in claim.files)
    return facts


class Moment(NamedTuple):
    """A commit of the integration branch at which the claims may have changed."""

    commit: str | None
    time: int
    is_mainline: bool  # Otherwise it came with a merge, and may never have been that branch's tip.


class Timeline:
    """The moments of the integration branch, from each commit's merge base onwards."""

    def __init__(self, commits: Commits, ref: str) -> None:
        self._commits = commits
        self._ref = ref
        self._forks: dict[tuple[str, str], str | None] = {}
        self._between = cache(self._moments_between)
        self._histories: dict[tuple[Moment, Moment, int], ClaimHistory] = {}

    def moments(self, commit: Commit, tip: str) -> list[Moment]:
        """Returns the moments from the commit's merge base to `tip`, oldest first."""
        self._forks[commit.oid, tip] = self._fork(commit, tip)
        return self._between(self._forks[commit.oid, tip], tip)

    def history(self, moments: list[Moment]) -> ClaimHistory:
        ends = (moments[0], moments[-1], len(moments))
        if ends not in self._histories:
            states = (self._commits.project(moment.commit) for moment in moments)
            self._histories[ends] = ClaimHistory(states)
        return self._histories[ends]

    def upstream(self, moments: list[Moment], at: int) -> Upstream:
        """Returns the integration branch as it was at moment `at`."""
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
    """Returns the index of the moment that was current just before `time`.

    Unlike `moment_of`, it leaves out one from the same second, which may have come after.
    """
    return moment_of(time - 1, moments)


def moment_of(time: int, moments: list[Moment]) -> int:
    """Returns the index of the moment that was current at `time`."""
    current = 0
    for at, moment in enumerate(moments):
        if moment.is_mainline and moment.time <= time:
            current = at
    return current
