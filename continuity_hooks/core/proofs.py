"""What is known of the failures that a tick is judged by."""

from collections.abc import Mapping, Sequence

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.core.items import Item
from continuity_hooks.core.runs import FAILED, Case

UNNAMED = Case("", "", "", FAILED)  # Stands for all that fails, where the runner names nothing.


class Failures(NamedTuple):
    """The failures of one run, by who answers for them."""

    new: Sequence[Case] = ()
    old: Sequence[Case] = ()
    owed: Mapping[Case, Sequence[Item]] = {}  # Each with the tasks that wrote its test first.
    unrun: str = ""  # A commit that never ran here, and whose run may show that some are old.
    is_cut_short: bool = False  # The run broke off, so an old failure may hide new ones.


class Past(Protocol):
    """The ticks and the runs that came before one change."""

    def failures(self, ticks: Sequence[Item], result: str) -> Failures:
        """Sorts the failures of a change whose own author makes these ticks."""

    def landing_failures(self, result: str) -> Failures:
        """Sorts the failures of a merge. Those that its first parent or its base had are old."""

    def unproven_ticks(self) -> set[Item]:
        """Returns the tasks that a merge brings ticked by an agent, with no pass and no waiver."""

    def tests_written_for(self, tasks: Sequence[Item]) -> dict[str, Item]:
        """Returns the test files of these finished tasks, unless this worker wrote them."""
