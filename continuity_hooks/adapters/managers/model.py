"""What we ask of a hook manager, and where managers keep unstaged edits meanwhile."""

from collections.abc import Callable, Mapping
from pathlib import Path

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import paths_inside

HOOKS = (
    *("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"),
    *("post-checkout", "pre-merge-commit", "pre-push"),
)
ALL_HOOKS = (*HOOKS, "applypatch-msg")  # A clone works without the last, which only `git am` runs.
# These only sign what git commits without `commit-msg`. They never stop a commit.
NAMING_HOOKS = ("prepare-commit-msg", "applypatch-msg")
LAUNCHER = "continuity"  # The script that the lines of `init` run.
PYTHON_KEY = "continuity.python"  # In git's config: the launcher's way to us, if PATH has none.
_PROGRAM_NAMES = ("continuity", "continuity_hooks")


def paths_in_patch(repo: Repository, patch: str) -> list[str]:
    """Returns the project's paths that a patch file changes."""
    rows = repo.git.fields("apply", "--numstat", "-z", "--unidiff-zero", patch, allow=[128])
    paths = [row.split("\t", 2)[-1] for row in rows]  # After the counts of added and removed lines.
    return paths_inside(repo.folder, paths)


def obstacle(path: str, manager: str) -> str:
    """Returns the message for a file whose unstaged edits a manager has stashed."""
    risk = f"which a stamp inside {manager}'s stash would put at risk"
    return f"{path} has unstaged edits, {risk}; stage or restore them"


class LateFormatter(NamedTuple):
    """A formatter that runs after us, and so spoils the stamp."""

    problem: str
    remedy: str


class Wiring(NamedTuple):
    """How the user has our hooks called, where we may not put shims."""

    reason: str  # Why we may not.
    is_wired: Callable[[str], bool]  # Whether that hook calls us, and cannot skip us.
    advice: Callable[[list[str], str], list[str]]  # Given the unwired hooks, and our program.
    repair: str  # For a hook that git will not run.
    summary: str  # Said once all is in place.
    generator: str = ""  # The command that makes the hooks folder, which a new worktree lacks.
    rewriter: str = ""  # The manager's name, if it rewrites the hooks whenever it runs.
    late_formatter: LateFormatter | None = None
    is_host: bool = False  # Whether `init` can add the lines.


class Listing(NamedTuple):
    """Our entries in a framework's config."""

    files: Mapping[str, str]  # A config with only those entries, for a scratch repository.
    is_stamping: bool  # It lists a hook that stamps, and so runs the project's commands.
    install_command: str  # The name of a git hook follows it.
    sets_up: bool  # It lists the id that installs the other hooks.


class Caller(Protocol):
    """A hook manager that calls `continuity hook` from lines that the user adds."""

    def wiring(self, repo: Repository, folder: Path, scripts: bytes) -> Wiring | None:
        """Returns how it calls us, or None unless it manages this hooks folder.

        `scripts` is the text of the hooks in there.
        """


class Host(Protocol):
    """A manager into whose tracked files `init` puts our lines. Paths start at the top."""

    NAME: str

    def launcher_folder(self, repo: Repository, hooks: Path) -> str:
        """Returns the folder for our launcher, or "" if the project does not use this manager."""

    def is_running(self, repo: Repository, hooks: Path) -> bool:
        """Tells whether the hooks in this folder are the manager's."""

    def with_lines(self, top: Repository, folder: str) -> dict[str, bytes]:
        """Returns the files that call the launcher in `folder`, by path."""

    def without_lines(self, top: Repository, folder: str) -> dict[str, bytes | None]:
        """Returns those files without our lines. None is for a file that was all ours."""

    def own_files(self, top: Repository, folder: str) -> list[str]:
        """Returns the files that may hold our lines."""

    def activate(self, top: Repository) -> None:
        """Makes git run the hooks that our lines have added."""


class Framework(Protocol):
    """A hook manager that installs us from a list of hook ids."""

    NAME: str
    SHIM_SUFFIX: str  # Its hook runs the file with this added to its name.
    HOW_TO_LIST: str
    EMPTY_CONFIG: Mapping[str, str]  # The files of a config that lists no hook.

    def has_written(self, script: bytes) -> bool: ...

    def is_run_by(self, command: str) -> bool:
        """Tells whether a hook's command in git's config is this framework's."""

    def listing(self, repo: Repository) -> Listing | None:
        """Returns our entries in its config, or None if it lists no hook of ours."""


def calls_us(command: str, hook: str) -> bool:
    """Tells whether a shell command runs `continuity hook` for this hook."""
    return any(f"{name} hook {hook}" in command for name in _PROGRAM_NAMES)
