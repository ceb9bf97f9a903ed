"""What a rule is given: a `Change` if it judges who did what, a `State` if it judges files."""

from collections.abc import Callable, Iterator

from continuity_hooks.base.light_typing import TYPE_CHECKING, Any, NamedTuple
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import ERROR, Finding, Project

if TYPE_CHECKING:
    from continuity_hooks.core.branch_claims import BranchClaims
    from continuity_hooks.core.proofs import Past
    from continuity_hooks.core.tasks import Claim
    from continuity_hooks.core.trail import Trail
    from continuity_hooks.core.waivers import CommitWaiver

LEAD, WORKER, UNIDENTIFIED = "lead", "worker", "unidentified"
LOST_RULE, SKIPPED_RULE = "tests-lost", "test-skipped"
PROOF_RULE = "tick-without-proof"
TEST_RULES = {LOST_RULE, SKIPPED_RULE}  # A waiver of either lifts both.


class Actor(NamedTuple):
    """The person or agent who makes a change."""

    role: str = UNIDENTIFIED
    name: str = ""
    source: str = ""  # How the name is known.
    revoked: bool = False
    is_agent: bool = False  # A coding agent's client is known to be running it, in any role.

    @property
    def is_nameless_agent(self) -> bool:
        return self.role == UNIDENTIFIED and self.is_agent

    @property
    def is_lead_agent(self) -> bool:
        """Tells whether the actor is an agent that was started as a lead."""
        return self.role == LEAD and self.is_agent

    @property
    def is_supervised(self) -> bool:
        """Tells whether the guards on agents bind the actor: a worker, or a nameless agent."""
        return self.role == WORKER or self.is_nameless_agent

    @property
    def is_person(self) -> bool:
        """Tells whether the actor is a lead or nameless, with no sign of being an agent."""
        return self.role != WORKER and not self.is_agent


class Upstream(NamedTuple):
    """The integration branch, as seen from another branch."""

    ref: str
    tip: Project
    fork: Project
    # If its local and its remote tip have parted: the older one, with the parting as its fork.
    diverged: "Upstream | None" = None

    @property
    def refs(self) -> tuple[str, ...]:
        if self.diverged:
            return (self.ref, self.diverged.ref)
        return (self.ref,)


class Branch(NamedTuple):
    """The branch on which a change is made."""

    name: str = ""  # Empty if HEAD is detached, or history does not say.
    integration: str = ""  # The integration branch's name.
    upstream: Upstream | None = None
    claims: "BranchClaims | None" = None  # Given where the claims branch is in use.
    is_ignored: bool = False  # Claims do not bind it.
    last_fetched: str = ""  # The state of the claims, where a remote may have a newer one.


class Merge(NamedTuple):
    """The parents, base and conflicts of a merge commit."""

    parents: tuple[Project, ...]
    base: Project
    conflicted: frozenset[str]
    brought: tuple[str, ...]  # The paths in which the result differs from the first parent.


class LocalSession(NamedTuple):
    """The session file of the worktree in which a change is made. No commit holds it."""

    data: bytes
    is_here: Callable[[str], bool]  # Whether a folder is this worktree.


def _restore_it(path: str) -> str:
    return "restore it"


class Diff(NamedTuple):
    """What a change does to the files. For a merge, `before` is the automatic result."""

    before: Project
    after: Project
    paths: tuple[str, ...] = ()
    undo: Callable[[str], str] = _restore_it  # The advice that takes a path out of it.
    merge: Merge | None = None
    is_guarded: bool = True  # False where neither a config nor a task list asks for the guards.
    trail: "Callable[[], Trail] | None" = None  # Given for a commit, made or staged.
    result: Callable[[], str] = str  # Of the verification on its content. Empty if none is known.
    past: "Callable[[Change], Past] | None" = None  # The ticks and the runs before it.
    is_committed: bool = False  # It is in history, and no longer about to be made.


class Standing(NamedTuple):
    """Who makes a change, where, and what that entitles them to."""

    branch: Branch
    actor: Actor
    session: LocalSession | None = None
    exempt: frozenset[str] = frozenset()  # Paths that adoption or a repair may write.
    is_adoption: bool = False
    waivers: tuple["CommitWaiver", ...] = ()  # Those that the commit carries, or that wait for it.


class LostTests(NamedTuple):
    """The tests of one file that a run has lost in one way."""

    path: str
    fate: str  # Such as "gone".
    number: int
    names: tuple[str, ...]  # Fewer than that, where only counts are known.
    is_merged_in: bool = False  # A merge brings the loss, from an agent's commit that ran nothing.


class Change(NamedTuple):
    """One commit, made or about to be. Only `context/change.py` makes one."""

    diff: Diff
    standing: Standing
    config: Config  # The one that it is judged by.
    green: bool | None = None  # Whether its stamp records a pass; None if it has no stamp.
    rerun: str = ""  # The result of running the command again, for a baseline that claims a pass.
    losses: tuple[LostTests, ...] = ()  # Given once its run has been compared with the base run.

    @property
    def before(self) -> Project:
        return self.diff.before

    @property
    def after(self) -> Project:
        return self.diff.after

    @property
    def paths(self) -> tuple[str, ...]:
        return self.diff.paths

    @property
    def merge(self) -> Merge | None:
        return self.diff.merge

    @property
    def actor(self) -> Actor:
        return self.standing.actor

    @property
    def branch(self) -> str:
        return self.standing.branch.name

    @property
    def integration_branch(self) -> str:
        return self.standing.branch.integration

    @property
    def upstream(self) -> Upstream | None:
        return self.standing.branch.upstream

    @property
    def is_by_a_guest(self) -> bool:
        """Tells whether the committer is a guest: unnamed, and in the pull-request flow.

        The config must also set `agents.unidentified` to "guest".
        """
        is_welcome = self.config.has_pull_requests and self.config.unidentified == "guest"
        return is_welcome and self.actor.role == UNIDENTIFIED

    @property
    def is_after_adoption(self) -> bool:
        """Tells whether our config was committed earlier, here or on the integration branch."""
        states = [self.before, self.upstream.tip] if self.upstream else [self.before]
        return any(state.tree.is_file(CONFIG_PATH) for state in states)

    @property
    def touched(self) -> tuple[str, ...]:
        """Returns the changed paths, and those where a conflict was settled by taking a side."""
        if self.merge is None:
            return self.paths
        return tuple(sorted({*self.paths, *self.merge.conflicted}))

    @property
    def known_states(self) -> list[Project]:
        """Returns every state from which `after` may have inherited something."""
        states = [self.before]
        if self.merge:
            states += self.merge.parents
        if self.upstream:
            states.append(self.upstream.tip)
        return states

    def is_conflicted(self, path: str) -> bool:
        return self.merge is not None and path in self.merge.conflicted

    def is_bookkeeping(self, path: str) -> bool:
        """Tells whether a path is one of the protocols' own files, before or after."""
        return path in self.before.layout.bookkeeping or path in self.after.layout.bookkeeping

    def undo(self, path: str) -> str:
        """Returns advice on how to take a path out of the change."""
        return self.diff.undo(path)

    def with_diff(self, **fields: Any) -> "Change":
        """Returns the change with some fields of its diff replaced."""
        return self._replace(diff=self.diff._replace(**fields))


class State(NamedTuple):
    """The input of a rule that judges only the files, and not who changed them."""

    project: Project
    config: Config
    integration_branch: str
    upstream: Upstream | None = None
    idle_claims: tuple[tuple["Claim", int], ...] = ()  # With the seconds, if the clock was asked.
    # Of files that may be very many, only these are judged. None means all.
    changed: tuple[str, ...] | None = None


StateCheck = Callable[[State], Iterator[Finding]]
ChangeCheck = Callable[[Change], Iterator[Finding]]
# The pre-commit framework has a narrower hook for each of these groups of rules.
FROZEN, CLAIMS, DRIFT = "frozen", "claims", "drift"


class Rule(NamedTuple):
    """A rule: its checks, and when they run.

    The first check gives the rule its name, and that check's docstring is the rule's page.
    """

    group: str
    of_state: tuple[StateCheck, ...] = ()  # Judge files. A fault of the parent's is inherited.
    of_change: tuple[ChangeCheck, ...] = ()  # Judge a commit, and every commit of a range.
    of_net_change: tuple[ChangeCheck, ...] = ()  # Judge a commit, or a range from end to end.
    level: str = ERROR
    fixable: bool = False
    is_mendable_later: bool = False  # In a range, a fault counts only if it lasts to the tip.
    is_on_request: bool = False  # It runs only when a flag asks for it.
    sees_entries: bool = False  # A fault in the files is none if a waiting entry mends it.
    spares_entries: bool = False  # It is about the files as written, and not what entries do.
    is_self_waivable: bool = False  # An agent with no name may waive it for one commit.
    part_of: str = ""  # The rule, in another pack, whose name these checks go by.

    @property
    def name(self) -> str:
        return self.part_of or self._first_check.__name__.replace("_", "-")

    @property
    def is_waivable(self) -> bool:
        """Tells whether a lead may waive the rule, which must be about who may do what.

        A fault in the files is mended, not waived.
        """
        return not self.of_state and self.group not in (DRIFT, "modes")

    @property
    def page(self) -> str:
        return self._first_check.__doc__ or ""

    @property
    def _first_check(self) -> StateCheck | ChangeCheck:
        return (self.of_state or self.of_change or self.of_net_change)[0]
