"""The claims branch, as one change sees it."""

from collections.abc import Callable, Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.base.wording import quote
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.tasks import Claim


@storable
class Unreadable(NamedTuple):
    """A file on the claims branch that cannot be read."""

    branch: str
    path: str
    cause: str

    def __str__(self) -> str:
        return f"{self.branch}:{self.path}: {self.cause}"


class BranchClaims(NamedTuple):
    """The claims and waivers on the claims branch that concern one change."""

    live: tuple[Claim, ...]
    binding: tuple[Claim, ...]  # In a hook, the live ones. A range also counts what they once had.
    problems: tuple[Unreadable, ...]
    waivers: Callable[[], Sequence[WaiverFile]]  # Those that hold for this change's branch.
    former: Callable[[], Sequence[Claim]]  # Ended claims that still name this change's branch.
    find: Callable[[str, str], Claim | None]  # Live or ended, by its id and a branch that it had.
    has_remote: Callable[[], bool]  # Without one, no fetch could bring newer claims.

    def names(self, branch: str) -> bool:
        """Tells whether a live claim names a branch."""
        return any(claim.branch == branch for claim in self.live)


def unreadable(problem: Unreadable) -> CannotCheck:
    """Returns the error for a file that cannot be read, with the way to remove it."""
    command = f"continuity release {quote(problem.path)}"
    advice = f"upgrade if it is newer; else git fetch, or as a lead: {command}"
    return CannotCheck(str(problem), advice)
