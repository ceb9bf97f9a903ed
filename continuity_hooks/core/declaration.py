"""What a protocol says of itself, in its `__init__.py`. All its code loads only when needed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from continuity_hooks.base.lazy import Lazy
from continuity_hooks.core.settings import Setting

# Both take a type from a module that imports this one: a `Layout`, and a `Change`.
PathsIn = Callable[[Any], Sequence[str]]
ChangeTest = Callable[[Any], bool]


class Pack(NamedTuple):
    """Rules that load together, so that a commit imports only those that it concerns."""

    rules: Lazy  # A tuple of `Rule`.
    places: PathsIn | None = None  # The files and folders that it is about.
    also_judges: ChangeTest | None = None  # Picks changes that touch none of those.
    watches_state: bool = False  # Its rules on files run in every commit, to sum up old faults.
    unanswerable: Lazy = ""  # Change -> a `Skipped` for each rule that lacked its input.


class Declaration(NamedTuple):
    name: str
    places: tuple[Setting[Any], ...]  # The settings that say where its files are.
    bookkeeping: PathsIn  # Its own files. No claim locks them, and no test run depends on them.
    packs: tuple[Pack, ...]
    is_in_use: Lazy  # Project -> whether it has any file of this protocol.
    settings: tuple[Setting[Any], ...] = ()
    task_source: Lazy = ""  # A module that is a `TaskSource`.
    claim_store: Lazy = ""  # A module that is a `ClaimStore`.
    agent_names: Lazy = ""  # (Project, Config) -> the names that it knows agents by.
    owned_places: PathsIn | None = None  # Bookkeeping whose owner is checked before a write.
