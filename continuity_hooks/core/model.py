"""Files as the rules see them, and what the rules and the verbs give back."""

from collections.abc import Callable, Iterable, Sequence

from continuity_hooks.base.light_typing import Any, NamedTuple, Protocol, TypeVar
from continuity_hooks.base.records import storable
from continuity_hooks.core.config import Layout

T = TypeVar("T")
ERROR, WARNING, OFF = "error", "warning", "off"


class Tree(Protocol):
    """A set of files, by path from the root: a commit, the index or the disk."""

    def read(self, path: str) -> bytes | None: ...

    def parse(self, path: str, parser: Callable[[bytes], T]) -> T | None:
        """Returns `parser(read(path))`, cached by content. None if there is no such file."""

    def files(self, folder: str) -> list[str]:
        """Returns the sorted paths of the files directly in a folder."""

    def folders(self, folder: str) -> list[str]:
        """Returns the sorted paths of the folders directly in a folder."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def folded(self, path: str) -> str:
        """Returns a text that is the same for all spellings that this clone takes for one path."""
        return path

    def remember(self, places: Sequence[str], inputs: object, compute: Callable[["Tree"], T]) -> T:
        """Returns `compute(self)`, from a cache if this kind of tree has one.

        The result must depend only on `inputs` and on what `compute` reads. Most of that should lie
        in `places`.
        """
        return compute(self)


def files_below(tree: Tree, folder: str) -> list[str]:
    """Returns the sorted paths of the files in a folder, at any depth."""
    paths = []
    pending = [folder]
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
        """Returns `loader(self)`, computed once for all the rules that ask."""
        if loader not in self._loaded:
            self._loaded[loader] = loader(self)
        loaded: T = self._loaded[loader]
        return loaded

    def with_tree(self, tree: Tree) -> "Project":
        return self if tree is self.tree else Project(tree, self.layout)


@storable
class Finding(NamedTuple):
    """A fault that a rule found. The rule fills the first six fields, and callers the rest."""

    path: str
    line: int | None
    message: str
    help: str
    facts: tuple[object, ...] = ()  # What makes it the same finding elsewhere, if not its words.
    severity: str = ERROR
    rule: str = ""
    commit: str | None = None
    inherited: bool = False
    is_waived: bool = False
    suggests_a_claim: bool = False  # Its help is a `claim` command, so it needs no other way out.
    more_help: tuple[str, ...] = ()  # Other ways on. Each is shown on a line of its own.
    is_brief: bool = False  # As text it is one line, without its help.

    @property
    def identity(self) -> tuple[object, ...]:
        """Returns the key by which the same finding is recognised in another state."""
        return self.facts or (self.rule, self.path, self.message)

    @property
    def all_help(self) -> str:
        """Returns every piece of advice, for a place that has only one line."""
        return ", ".join((self.help, *self.more_help))

    @property
    def is_error(self) -> bool:
        return self.severity == ERROR

    def as_warning(self) -> "Finding":
        return self._replace(severity=WARNING)

    def as_inherited(self) -> "Finding":
        return self._replace(severity=WARNING, inherited=True)


def has_error(findings: Iterable[Finding]) -> bool:
    return any(finding.is_error for finding in findings)


class Skipped(NamedTuple):
    """A rule that could not be judged, and why."""

    rule: str
    reason: str
    is_routine: bool = False  # So in every commit, and worth no line there.


class Verdict(NamedTuple):
    """The outcome of a check: its findings, and the rules that it skipped."""

    findings: tuple[Finding, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    scope: str = ""  # What was judged, where the caller cannot know.
    span: tuple[str | None, str] | None = None  # The base and the tip, if that was a range.
    unchecked: str = ""  # Why no rule applied at all, if none did.

    @property
    def failed(self) -> bool:
        return has_error(self.findings)


class Edit(NamedTuple):
    """A replacement of a range of bytes in a file."""

    path: str
    start: int
    end: int
    replacement: bytes


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Returns the data with the edits made. Insertions at one place keep their given order."""
    pieces = []
    copied = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [data[copied : edit.start], edit.replacement]
        copied = max(copied, edit.end)
    pieces.append(data[copied:])
    return b"".join(pieces)


def edited_files(tree: Tree, edits: Iterable[Edit]) -> dict[str, bytes]:
    """Returns the new bytes of each file that the edits touch, by path."""
    by_path: dict[str, list[Edit]] = {}
    for edit in edits:
        by_path.setdefault(edit.path, []).append(edit)
    return {path: apply_edits(tree.read(path) or b"", own) for path, own in by_path.items()}
