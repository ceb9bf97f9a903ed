"""What a protocol is given when `fix` asks for its mends, and what it gives back."""

from collections.abc import Callable

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.change import Change, State
from continuity_hooks.core.model import OFF


class Mending(NamedTuple):
    state: State
    is_tidying: bool  # False if only derived values are wanted, as after a merge.
    change: Callable[[], Change]  # Tells who is mending. It is costly, so it is made on request.
    versions: Callable[[str], list[bytes]]  # A file in every worktree and on every branch.
    integrated: Callable[[str], bytes]  # A file on the integration branch.
    now: float
    today: str

    def is_on(self, rule: str) -> bool:
        return self.state.config.levels.get(rule) != OFF


class Mend(NamedTuple):
    path: str
    data: bytes  # The whole file, mended.
    report: list[str]
