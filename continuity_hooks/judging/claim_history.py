"""How the claims changed from each moment of a timeline to the next.

A refused write is tried again under other states of the claims. Most of those differ only in what
has nothing to do with it, and trying them all would cost commits times states.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PatternIndex
from continuity_hooks.claims.live import claims_before, grants_in, grants_of
from continuity_hooks.claims.sources import claims_in
from continuity_hooks.claims.waivers import in_force, recorded
from continuity_hooks.claims.write_rules import RULES as WRITE_RULES
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import Claim

# What a fact about the claims bears on. Where it starts or ends to hold, a verdict may turn.
_ANYONE, _AGENT, _BRANCH, _PATTERN = "anyone", "agent", "branch", "pattern"


class _Topic(NamedTuple):
    kind: str
    name: str = ""


class ClaimHistory:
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
        """The claims that name a branch, each with its moment. Oldest first."""
        return self._naming.get(branch, [])

    def turns_for(self, change: Change, signer: str) -> set[int]:
        """The moments that may judge a change's writes otherwise than the moment before."""
        owners = {claim.owner for _, claim in self.naming(change.branch)}
        topics = {_Topic(_ANYONE), _Topic(_BRANCH, change.branch)}
        for name in {signer, change.actor.name, *owners}:
            topics.add(_Topic(_AGENT, name.casefold()))
        for path in change.paths:
            topics.update(self._patterns.covering(path))
        turns: set[int] = set()
        for topic in topics:
            turns.update(self._turns.get(topic, ()))
        return turns

    @cached_property
    def _patterns(self) -> PatternIndex[_Topic]:
        return PatternIndex((topic.name, topic) for topic in self._turns if topic.kind == _PATTERN)


def depends_only_on_holders(change: Change, findings: Sequence[Finding]) -> bool:
    """Whether its errors depend on nothing but the facts that a `ClaimHistory` follows."""
    write_rules = {rule.name for rule in WRITE_RULES}
    if any(finding.is_error and finding.rule not in write_rules for finding in findings):
        return False
    had = grants_of(claims_before(change.diff))
    if not grants_in(change.after) <= had:
        return False  # Whether it may add a claim depends on the whole plan.
    has_released_none = change.upstream is None or grants_in(change.upstream.fork) <= had
    return change.actor.role == WORKER or has_released_none


def _facts_of(state: Project) -> set[tuple[_Topic, object]]:
    claims = claims_in(state)
    facts: set[tuple[_Topic, object]] = {(_Topic(_ANYONE), bool(claims))}
    holding = in_force(state)
    for waiver in recorded(state):
        facts.add((_Topic(_AGENT, waiver.agent.casefold()), (waiver, waiver in holding)))
    for claim in claims:
        holder = (claim.owner, claim.branch, claim.task_id)
        facts.add((_Topic(_AGENT, claim.owner.casefold()), holder))
        if claim.branch:
            facts.add((_Topic(_BRANCH, claim.branch), holder))
        facts.update((_Topic(_PATTERN, pattern), holder) for pattern in claim.files)
    return facts
