"""What a verb on claims is asked to do, and the writer that it does it through.

A verb decides once, against a `ClaimWriter`. The two stores each have one, and `stores.py` chooses.
"""

from collections.abc import Callable, Sequence

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import Config
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository


class Request(NamedTuple):
    """The arguments of a verb on claims."""

    address: str = ""
    files: tuple[str, ...] = ()
    agent: str = ""
    branch: str = ""
    dropped: tuple[str, ...] = ()
    folder: str | None = None  # Where the owner gets a worktree.
    commit: bool = False
    push: bool = False
    is_for_integration: bool = False  # It changes the claim where that branch has it.


class Holder(NamedTuple):
    owner: str
    branch: str


class Exemption(NamedTuple):
    """A waiver as a lead asks for it: for the owner of some claims, or else for a branch."""

    rule: str
    paths: Sequence[str]
    reason: str
    by: str = ""
    claims: Sequence[Claim] = ()
    branch: str = ""

    @property
    def agent(self) -> str:
        return self.claims[0].owner if self.claims else ""


class ClaimWriter(Protocol):
    """One attempt to change the claims of one store. Nothing is written until the verb returns."""

    repo: Repository
    change: Change  # Says who runs the verb, on which branch, and with which files.
    config: Config  # The one that claims are judged by.
    project: Project  # The state of the plan in which the task is looked for.
    request: Request  # With the address that the task has in `project`.
    allows_second_pass: bool  # Whether QA may claim its own finished task again.

    def find(self, address: str) -> Item:
        """Returns the item at an address in `project`, or raises `CannotCheck`."""

    def written(self) -> list[Claim]:
        """Returns the claims that this writer can change, including malformed ones."""

    def live(self) -> list[Claim]:
        """Returns every claim that a new one must respect, from either store."""

    def recently_ended(self) -> list[Claim]:
        """Returns the claims that a run which was killed may have ended, oldest first."""

    def waivable_claims(self) -> list[Claim]:
        """Returns the claims that a waiver in this store can last as long as."""

    def is_done_upstream(self, item: Item) -> bool:
        """Tells whether a tick on the integration branch would end a new claim at once."""

    def holder_of_new(self, item: Item) -> Holder:
        """Returns the owner and the branch of a new claim, where the request leaves them open."""

    def is_callers(self, claim: Claim) -> bool:
        """Tells whether whoever runs the verb counts as the claim's owner."""

    def may_move(self, claim: Claim) -> bool:
        """Tells whether whoever runs `claim --branch` may give the claim to someone else."""

    def add(self, claim: Claim, item: Item, is_sent_back: bool) -> None:
        """Records a new claim. `is_sent_back` says that its task is finished, and is reopened."""

    def update(self, old: Claim, new: Claim) -> None:
        """Records a claim's new files, owner or branch."""

    def end(self, claim: Claim, how: str) -> None:
        """Records that a claim is RELEASED or RECOVERED."""

    def waive(self, exemption: Exemption) -> str:
        """Records a waiver for each path. Returns words that say how long they hold."""

    def advice_for_successor(self, claim: Claim) -> list[str]:
        """Returns lines that say how to go on with the work of a claim that was recovered."""

    def once_accepted(self, step: Callable[[], list[str]]) -> None:
        """Runs a step only if nothing refuses the verb, and reports the lines that it returns."""

    def say(self, *lines: str) -> None:
        """Adds lines to the verb's report."""

    def name_commit(self, subject: str) -> None: ...


ClaimVerb = Callable[[ClaimWriter], None]
