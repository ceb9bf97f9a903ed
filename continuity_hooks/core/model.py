"""The few types that pass between git, the engine and the rules."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from continuity_hooks.base.records import storable
from continuity_hooks.core.config import Config, Layout, bookkeeping

T = TypeVar("T")

ERROR, WARNING, OFF = "error", "warning", "off"
LEAD, WORKER, UNIDENTIFIED = "lead", "worker", "unidentified"


class Tree(Protocol):
    """Files by path from the root: a commit, the index or the disk."""

    def read(self, path: str) -> bytes | None: ...

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        """`parser(read(path))`, remembered by content. None if there is no such file."""

    def files(self, folder: str) -> list[str]:
        """The sorted paths of the files directly in a folder."""

    def folders(self, folder: str) -> list[str]:
        """The same for the folders in it."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def remember(self, places: Sequence[str], inputs: object, compute: Callable[["Tree"], T]) -> T:
        """`compute(self)`, which depends on nothing but `inputs` and what it reads, mostly in some places."""
        return compute(self)


def files_below(tree: Tree, folder: str) -> list[str]:
    paths, pending = [], [folder]
    while pending:
        folder = pending.pop()
        paths += tree.files(folder)
        pending += tree.folders(folder)
    return sorted(paths)


class Project:
    """A tree, and where the protocols' files are in it."""

    def __init__(self, tree: Tree, layout: Layout) -> None:
        self.tree = tree
        self.layout = layout
        self._loaded: dict[object, Any] = {}

    def load(self, loader: Callable[["Project"], T]) -> T:
        """`loader(self)`, once for all the rules that ask."""
        if loader not in self._loaded:
            self._loaded[loader] = loader(self)
        loaded: T = self._loaded[loader]
        return loaded


class Actor(NamedTuple):
    role: str = UNIDENTIFIED
    name: str = ""
    source: str = ""
    revoked: bool = False


class Twin(NamedTuple):
    """The older of the integration branch's two tips, local and remote, and where they parted."""

    ref: str
    tip: Project
    fork: Project


class Upstream(NamedTuple):
    """The integration branch, as seen from another branch."""

    ref: str
    tip: Project
    fork: Project
    diverged: Twin | None = None

    @property
    def refs(self) -> tuple[str, ...]:
        return (self.ref, self.diverged.ref) if self.diverged else (self.ref,)


class Merge(NamedTuple):
    parents: tuple[Project, ...]
    base: Project
    conflicted: frozenset[str]
    brought: tuple[str, ...]  # The paths in which the result differs from the first parent.


class LocalSession(NamedTuple):
    """The session file of the worktree in which a change is made. No commit holds it."""

    data: bytes
    is_here: Callable[[str], bool]  # Whether a folder is this worktree.


class Change(NamedTuple):
    """One commit, made or about to be. For a merge, `before` is the automatic result."""

    before: Project
    after: Project
    paths: tuple[str, ...]
    config: Config
    branch: str
    integration_branch: str
    undo: Callable[[str], str]  # The advice that takes a path out of this change.
    actor: Actor = Actor()
    upstream: Upstream | None = None
    merge: Merge | None = None
    guarded: bool = True  # False where neither a config nor a progress tree asks for the guards.
    exempt: frozenset[str] = frozenset()  # Paths that adoption or a repair may write.
    is_adoption: bool = False
    green: bool | None = None  # Whether its stamp records a pass; None if it has no stamp.
    rerun: str = ""  # The result of running the command again, for a baseline that claims a pass.
    session: LocalSession | None = None

    @property
    def touched(self) -> tuple[str, ...]:
        """Its paths, and those where it settles a conflict by taking one side."""
        return tuple(sorted({*self.paths, *self.merge.conflicted})) if self.merge else self.paths

    @property
    def known_states(self) -> list[Project]:
        """Every state that something in `after` may have come from, rather than from the committer."""
        upstream = [self.upstream.tip] if self.upstream else []
        return [self.before, *(self.merge.parents if self.merge else ()), *upstream]

    def is_bookkeeping(self, path: str) -> bool:
        return path in bookkeeping(self.before.layout) or path in bookkeeping(self.after.layout)


class State(NamedTuple):
    """What a rule about the files alone is given."""

    project: Project
    config: Config
    integration_branch: str
    upstream: Upstream | None = None
    idle_seconds: Mapping[
        tuple[str, int], int
    ] = {}  # By a claim's path and line, where the clock was asked.
    changed: tuple[str, ...] | None = (
        None  # Of files that may be very many, only these are judged. None: all.
    )


@storable
class Finding(NamedTuple):
    """A rule gives the first six fields; the engine and its callers add the rest."""

    path: str
    line: int | None
    message: str
    help: str
    facts: tuple[
        object, ...
    ] = ()  # What makes it the same finding elsewhere, if not path and message.
    severity: str = ERROR
    rule: str = ""
    commit: str | None = None
    inherited: bool = False
    is_waived: bool = False

    @property
    def identity(self) -> tuple[object, ...]:
        return self.facts or (self.rule, self.path, self.message)


class Skipped(NamedTuple):
    rule: str
    reason: str
    is_routine: bool = False  # So in every commit, and worth no line there.


class Verdict(NamedTuple):
    findings: tuple[Finding, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    scope: str = ""  # What was judged, where the caller cannot know.
    span: tuple[str | None, str] | None = None  # The base and the tip, if that was a range.

    @property
    def failed(self) -> bool:
        return any(finding.severity == ERROR for finding in self.findings)


class Edit(NamedTuple):
    path: str
    start: int
    end: int
    replacement: bytes


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Edits that start at one place go in in the order given."""
    pieces, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [data[at : edit.start], edit.replacement]
        at = max(at, edit.end)
    return b"".join([*pieces, data[at:]])
