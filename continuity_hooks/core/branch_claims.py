"""The claims branch, as one change sees it."""

from collections.abc import Callable, Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.tasks import Claim


class BranchClaims(NamedTuple):
    """The claims and waivers on the claims branch that concern one change."""

    live: tuple[Claim, ...]
    binding: tuple[Claim, ...]  # In a hook, the live ones. A range also counts what they once had.
    problems: tuple[str, ...]  # Each file that cannot be read, with its path.
    waivers: Callable[[], Sequence[WaiverFile]]  # Those that hold for this change's branch.
    former: Callable[[], Sequence[Claim]]  # Ended claims that still name this change's branch.
    find: Callable[[str, str], Claim | None]  # Live or ended, by its id and a branch that it had.
    has_remote: Callable[[], bool]  # Without one, no fetch could bring newer claims.

    def names(self, branch: str) -> bool:
        """Tells whether a live claim names a branch."""
        return any(claim.branch == branch for claim in self.live)


def unreadable(problem: str) -> CannotCheck:
    """Returns the error for an unreadable claim. `problem` reads BRANCH:PATH: CAUSE."""
    path = problem.split(":")[1]
    advice = (
        f"upgrade if it is newer; else git fetch, or as a lead: continuity release {quote(path)}"
    )
    return CannotCheck(problem, advice)
