"""lefthook. Every stamp imports this module, so its own imports wait until they are needed."""

import os
from typing import TYPE_CHECKING

from continuity_hooks.base import posix
from continuity_hooks.git.repository import Repository

if TYPE_CHECKING:
    from pathlib import Path

    from continuity_hooks.adapters.managers.model import Wiring

_CONFIGS = ("lefthook.yml", ".lefthook.yml", "lefthook.yaml", "lefthook-local.yml")


def wiring(repo: Repository, folder: "Path", scripts: bytes) -> "Wiring | None":
    from pathlib import Path

    from continuity_hooks.adapters.managers.model import Wiring

    if b"lefthook" not in scripts:
        return None
    configs = [Path(repo.top, name) for name in _CONFIGS]
    return Wiring(
        reason="lefthook rewrites this clone's hooks",
        where="its config",
        files_of=lambda hook: configs,
        line_for=_config_line,
        repair="lefthook install",
        summary="lefthook runs the hooks",
        rewriter="lefthook",
    )


def _config_line(hook: str, call: str) -> str:
    options = f'run: "{call} {{0}}"'
    if hook == "pre-push":
        options += ", use_stdin: true"
    return hook + ": {commands: {continuity: {" + options + "}}}"


def obstacle_to_stamping(repo: Repository, path: str) -> str:
    """It hides the unstaged part of a partly staged file, and puts it back by line number."""
    for folder in {repo.git_dir, repo.common_dir}:
        patch = os.path.join(folder, "info", "lefthook-unstaged.patch")
        if os.path.exists(patch) and _is_running_us():
            from continuity_hooks.adapters.managers import stashes

            if path in stashes.paths_in_patch(repo, patch):
                return stashes.obstacle(path, "lefthook")
    return ""


def _is_running_us() -> bool:
    # The second word is the program if the first is its interpreter.
    return any("lefthook" in " ".join(words[:2]) for words in posix.ancestors())
