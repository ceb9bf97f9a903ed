"""What a protocol is given and gives back for `fix`, a merge, `resume`, `init` and agents."""

from collections.abc import Callable, Mapping, Sequence

from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.core.change import Change, LocalSession, State
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import OFF, Project
from continuity_hooks.core.settings import Setting
from continuity_hooks.core.tasks import Claim


class Mending(NamedTuple):
    """What a protocol is given to mend its files in `fix`."""

    state: State
    is_tidying: bool  # False if only derived values are wanted, as after a merge.
    change: Callable[[], Change]  # Tells who is mending. It is costly, so it is made on request.
    versions: Callable[[str], list[bytes]]  # A file in every worktree and on every branch.
    integrated: Callable[[str], bytes]  # A file on the integration branch.
    now: float
    today: str
    before_merge: Project | None = None  # Given in a merge into the integration branch.

    def is_on(self, rule: str) -> bool:
        return self.state.config.levels.get(rule) != OFF


class Mend(NamedTuple):
    """A file that `fix` rewrites, and the lines that report it."""

    path: str
    data: bytes  # The whole file, mended.
    report: list[str]


class Merged(NamedTuple):
    """The result of merging one file."""

    data: bytes
    is_clean: bool = True


class Sides(NamedTuple):
    """The three versions of a file that a merge driver is given."""

    base: bytes
    ours: bytes
    theirs: bytes
    path: str  # Empty for a driver that is not told.
    marker_size: int
    by_git: Callable[[bytes, bytes, bytes], Merged]  # Git's own merge of base, ours and theirs.
    is_copy: Callable[[bytes], bool]  # Whether git has these bytes as another file of the folder.
    settled: Callable[[], Mapping[str, str]] = dict  # What `task same` made of each old title.


def as_conflict(ours: bytes, theirs: bytes, marker_size: int) -> bytes:
    """Returns both versions of a file, whole, between git's conflict markers."""
    lines = [
        b"<" * marker_size + b" ours",
        ours.removesuffix(b"\n"),
        b"=" * marker_size,
        theirs.removesuffix(b"\n"),
        b">" * marker_size + b" theirs",
    ]
    return b"\n".join(lines) + b"\n"


class Reader(NamedTuple):
    """Who asks for `resume` or a reminder, and the project as it is on disk."""

    project: Project
    config: Config
    agent: str  # Empty if unidentified.
    session: LocalSession | None = None
    claims: Sequence[Claim] = ()  # The live ones.
    done_elsewhere: Callable[[], set[str]] = set  # Addresses that the integration branch ticks.
    digest: Callable[[], str] = str  # Of the content on disk.
    # What the quality commands gave for that content, if this clone has run them on it.
    measurement: Callable[[], Mapping[str, Any] | None] = lambda: None


class Ending(NamedTuple):
    """What an agent that stops has committed in its session."""

    today: str
    earlier: Project  # As it was before those commits.
    paths: Sequence[str]  # Those that they change.
    is_worker: bool

    @property
    def code(self) -> list[str]:
        """Returns the changed paths that are not the protocols' own."""
        return [path for path in self.paths if path not in self.earlier.layout.bookkeeping]


class Lesson(NamedTuple):
    """What a protocol teaches an agent."""

    skill: str  # Sections of the skill, which an agent loads when it needs them.
    topics: str = ""  # A few words on those, for the block that is always loaded.
    step: str = ""  # An entry of that block, for what must be known from the start.


class Row(NamedTuple):
    """A label of `resume` and its lines. With no lines, it is left out."""

    label: str
    lines: Sequence[str]
    most_lines: int = 1
    may_be_cut: bool = True  # False for lines that are useless unless whole, such as paths.


class Section(NamedTuple):
    """A protocol's part of the output of `resume`."""

    rows: Sequence[Row]
    fields: Any  # The same, for JSON.
    problems: Sequence[str] = ()


class Start(NamedTuple):
    """The project as `init` finds it."""

    project: Project
    now: str  # Such as "2026-01-31 14:05".
    top_level: list[str]  # The committed folders, each with a slash, and files at the root.


class SetUp(NamedTuple):
    """What `init --with` adds for a protocol."""

    config_table: str  # Added to the config, unless that has a table of the protocol's name.
    first_files: Callable[[Start], dict[str, bytes]] | None = None  # Existing files are kept.
    committed: tuple[Setting[str], ...] = ()  # The places that belong in the adopting commit.
    ignored: tuple[Setting[str], ...] = ()  # The folders that git must never see.
    config_advice: Callable[[Config], str] | None = None  # What is still to be set, or "".
    first_step: str = ""  # How to begin using the protocol.
