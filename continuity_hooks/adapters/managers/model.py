"""What we ask of a hook manager."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from continuity_hooks.git.repository import Repository


class Wiring(NamedTuple):
    """How the user has our hooks called, where we may not put shims."""

    reason: str  # Why we may not.
    where: str  # Ends the sentence "add these lines to".
    files_of: Callable[[str], list[Path]]  # Where the call of a hook may be.
    line_for: Callable[[str, str], str]  # Given a hook, and the command that calls it.
    repair: str  # For a hook that git will not run.
    summary: str  # Said once all is in place.
    generator: str = ""  # The command that makes the hooks folder, which a new worktree lacks.
    rewriter: str = ""  # The manager's name, if it rewrites the hooks whenever it runs.


class Listing(NamedTuple):
    """Our entries in a framework's config."""

    files: Mapping[str, str]  # A config with only those entries, for a scratch repository.
    is_stamping: bool  # Listing the hook that stamps approves the commands that it runs.
    install_command: str  # The name of a git hook follows it.


class Caller(Protocol):
    def wiring(self, repo: Repository, folder: Path, scripts: bytes) -> Wiring | None:
        """None unless it manages this hooks folder. `scripts` is the text of hooks in there."""


class Framework(Protocol):
    NAME: str
    SHIM_SUFFIX: str  # Its hook runs the file with this added to its name.
    HOW_TO_LIST: str
    EMPTY_CONFIG: Mapping[str, str]  # The files of a config that lists no hook.

    def has_written(self, script: bytes) -> bool: ...

    def listing(self, repo: Repository) -> Listing | None:
        """None unless its config lists a hook of ours."""


def script_wiring(folder: Path, scripts: Path) -> Wiring:
    """Git runs the hooks in `folder`, and the user keeps a shell script for each in `scripts`."""
    shared = "which is tracked or shared with other repositories"
    return Wiring(
        reason=f"git runs the hooks in {folder}, {shared}",
        where="these executable files",
        files_of=lambda hook: [scripts / hook],
        line_for=lambda hook, call: f'{scripts / hook}: {call} "$@" || exit',
        repair="create it, or: chmod +x",
        summary=f"the hooks in {scripts} call continuity",
    )
