"""Tasks and claims, and the interfaces through which protocols supply them."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import TYPE_CHECKING, NamedTuple, Protocol
from continuity_hooks.base.records import storable
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import Project

if TYPE_CHECKING:
    from continuity_hooks.core.anchors import Anchor
    from continuity_hooks.core.claim_files import ClaimFile
    from continuity_hooks.core.waivers import Waivers

OPEN, DOING, DONE, BLOCKED = " ", "/", "x", "!"
ANY_BRANCH = "*"  # It ends the branch of a claim that a lead makes in advance.
Grant = tuple[str, str]  # An owner, in lower case, and a pattern.


@storable
class Task(NamedTuple):
    """One box in a plan or a list, with its title and its mark."""

    slice: str  # The group that it is in. Empty if that is its whole file.
    position: str  # Among the tasks of that group, such as "2.1".
    line: int
    mark: str
    title: str
    fingerprint: str  # Of all that it and its subtasks say, however that is laid out.
    tag: str = ""

    @property
    def key(self) -> tuple[str, str]:
        """Returns the key by which the task is found in another state of its file."""
        return (self.slice, self.title)


class Origin:
    """The state of the project that a claim was read from. It never makes two claims differ."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def __eq__(self, other: object) -> bool:
        return other is None or isinstance(other, Origin)

    def __hash__(self) -> int:
        return hash(None)


@storable
class Claim(NamedTuple):
    """An owner's hold on a task and on the files that the task changes."""

    task: Task
    owner: str
    branch: str
    files: tuple[str, ...]
    files_line: int
    flaw: str  # Why it locks nothing; empty if it is live.
    path: str = ""  # Of its task's file.
    address: str = ""
    ref: str = ""  # The branch that it was read from.
    file: "ClaimFile | None" = None  # Given if it lives on the claims branch.
    origin: Origin | None = None  # Given if it lives in the plan, to find its task in other states.

    @property
    def task_id(self) -> tuple[str, str, str]:
        return (self.path, *self.task.key)

    @property
    def place(self) -> str:
        """Returns where the claim's task is, as [REF:]PATH:LINE."""
        return f"{self.ref}:{self.path}:{self.task.line}".lstrip(":")

    @property
    def grants(self) -> set[Grant]:
        return {(self.owner.casefold(), pattern) for pattern in self.files}

    @property
    def needs_a_commit(self) -> bool:
        """Tells whether a change to the claim counts only once the plan is committed."""
        return self.file is None

    @property
    def title(self) -> str:
        """Returns the task's address and title, as messages show them."""
        return f"{quote(self.address)} ({shorten(self.task.title, 60)})"

    @property
    def id(self) -> str:
        """Returns the id by which an entry names the claim. One in the plan has none."""
        return self.file.id if self.file else ""

    @property
    def anchor(self) -> "Anchor | None":
        """Returns what finds the claim's task. One in the plan stands at its task, and has none."""
        return self.file.task if self.file else None

    @property
    def how_given_up(self) -> str:
        """Returns RELEASED or RECOVERED if the claim is known to have ended so, else ""."""
        ending = self.file.ending if self.file and self.file.is_given_up else None
        return ending.how if ending else ""

    @property
    def is_correction(self) -> bool:
        """Tells whether a lead sent the claim's finished task back, and left its box ticked."""
        return self.file is not None and self.file.is_correction

    @property
    def ever_covered(self) -> set[str]:
        """Returns its patterns, and those that it is known to have dropped."""
        dropped = dict(self.file.covered) if self.file else {}
        return {*self.files, *dropped}

    @property
    def guessed(self) -> tuple[str, ...]:
        """Returns its files that nobody asked for, and that its task may only mention."""
        return self.file.guessed if self.file else ()

    def is_held_on(self, branch: str, name: str) -> bool:
        """Tells whether the claim is that of the agent with this name on this branch.

        On the claims branch two agents may share a name, so there the branch must fit too.
        """
        if self.file and self.branch and branch not in ("", self.branch):
            return False
        return self.is_held_by(name)

    @property
    def made(self) -> int:
        """Returns when the claim was made, in seconds since 1970. 0 if that is not recorded."""
        return self.file.made if self.file else 0

    def is_meant_for(self, branch: str) -> bool:
        """Tells whether the claim names a branch, in full or by a pattern such as `copilot/*`."""
        if self.branch.endswith(ANY_BRANCH):
            return bool(branch) and branch.startswith(self.branch.removesuffix(ANY_BRANCH))
        return bool(branch) and branch == self.branch

    def is_held_by(self, name: str) -> bool:
        return self.owner.casefold() == name.casefold()


class ClaimStore(Protocol):
    """A protocol whose files hold claims. It keeps the waivers that go with them too."""

    def has_tasks(self, project: Project) -> bool:
        """Tells whether the project has any task files of this protocol."""

    def tasks_in(self, project: Project, path: str) -> Sequence[Task]:
        """Returns the tasks in a file, or none if it belongs to another protocol."""

    def folder(self, layout: Layout) -> str:
        """Returns the folder that holds the claims. They change only when it does."""

    def claims(self, project: Project) -> Sequence[Claim]:
        """Returns every claim in the files, including malformed ones."""

    def unreadable_files(self, project: Project) -> Sequence[str]:
        """Returns the unreadable files, which may hold a claim that `claims` misses."""

    def waivers_path(self, layout: Layout) -> str: ...

    def waivers(self, project: Project) -> "Waivers": ...
