"""What a verb on claims is asked to do, and the writer that it does it through.

A verb decides once, against a `ClaimWriter`. The two stores each have one, and `stores.py` chooses.
"""

from collections.abc import Callable, Sequence

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import Claim


class Request(NamedTuple):
    """The arguments of a verb on claims."""

    address: str = ""
    files: tuple[str, ...] = ()
    agent: str = ""
    branch: str = ""
    dropped: tuple[str, ...] = ()
    where: str = ""  # Says where the task was looked for, if not in the working files.
    commit: bool = False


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

    @property
    def change(self) -> Change:
        """Says who runs the verb, on which branch, and with which files."""

    def waivable_claims(self) -> list[Claim]:
        """Returns the claims that a waiver in this store can last as long as."""

    def waive(self, exemption: Exemption) -> str:
        """Records a waiver for each path. Returns words that say how long they hold."""

    def say(self, *lines: str) -> None:
        """Adds lines to the verb's report."""

    def name_commit(self, subject: str) -> None: ...


ClaimVerb = Callable[[ClaimWriter], None]
