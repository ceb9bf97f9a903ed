"""The declaration in each protocol's `__init__.py`. The code that it names loads on demand."""

from collections.abc import Callable, Mapping, Sequence

from continuity_hooks.base.lazy import Lazy
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.core.settings import Setting

INBOX = ".continuity/inbox"  # Where entries wait.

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


class MergeDriver(NamedTuple):
    """A merge driver. Git knows it as `continuity-WORD`, and runs `continuity merge-WORD`."""

    word: str
    purpose: str
    merge: Lazy  # `Sides` -> `Merged`.
    patterns: PathsIn  # As `.gitattributes` takes them.
    sample: str = ""  # If the first pattern is a folder's: a file in it, for `doctor` to ask about.
    takes_path: bool = True  # Whether git tells it which file it merges.


class Declaration(NamedTuple):
    """A protocol's settings, files, rules and entry points."""

    name: str
    places: tuple[Setting[Any], ...]  # The settings that say where its files are.
    bookkeeping: PathsIn  # Its own files. No claim locks them, and no test run depends on them.
    packs: tuple[Pack, ...]
    is_in_use: Lazy  # Project -> whether it has any file of this protocol.
    settings: tuple[Setting[Any], ...] = ()
    switch: Setting[Any] | None = None  # One of its places. While that is empty, it is off.
    item_source: Lazy = ""  # A module that is an `ItemSource`, for the claims branch.
    needs_claims_branch: bool = False  # Its files hold no claims, in either flow.
    claim_store: Lazy = ""  # A module that is a `ClaimStore`.
    agent_names: Lazy = ""  # (Project, Config) -> the names that it knows agents by.
    owned_places: PathsIn | None = None  # Bookkeeping whose owner is checked before a write.
    # (Project, paths) -> those that decide what a check of its own does, such as a test script.
    checks_among: Callable[[Any, Sequence[str]], Sequence[str]] | None = None
    merge_driver: MergeDriver | None = None
    resume: Mapping[str, Lazy] = {}  # By the JSON key: `Reader` -> a `Section`, or None.
    opens_resume: bool = False  # Its sections go before those of the other protocols.
    reminder: Lazy = ""  # (`Reader`, `Ending`) -> what a stopping agent has left undone, or "".
    lesson: Lazy = ""  # (Project, Config) -> a `Lesson`, or None if it is not in use.
    mends: Lazy = ""  # `Mending` -> a `Mend` for each file that `fix` rewrites.
    entry_kinds: tuple[str, ...] = ()  # Those that `fold` applies, unless their task is another's.
    fold: Lazy = ""  # (`Fold`, its entries in order of time) -> None.
    set_up: Lazy = ""  # A `SetUp`, if `init` leaves the protocol out unless `--with` names it.

    def has_files(self, project: Any) -> bool:
        """Tells whether anything is in one of the protocol's places.

        For a protocol with a switch, it tells whether that is set. Unlike `is_in_use`, this loads
        no code.
        """
        if self.switch:
            return bool(project.layout[self.switch])
        tree = project.tree
        paths = [project.layout[place] for place in self.places]
        return any(tree.is_file(path) or tree.is_folder(path) for path in paths)
