"""lefthook. Every stamp imports this module, so its own imports wait until they are needed."""

import os

from continuity_hooks.adapters.managers import SHIM_MARK
from continuity_hooks.base import posix, storage
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.git.repository import Repository

if TYPE_CHECKING:
    from pathlib import Path

    from continuity_hooks.adapters.managers.model import Wiring


def wiring(repo: Repository, folder: "Path", scripts: bytes) -> "Wiring | None":
    if b"lefthook" not in scripts:
        return None
    from pathlib import Path

    from continuity_hooks.adapters.managers.lefthook_config import Config
    from continuity_hooks.adapters.managers.model import Wiring

    config = Config(Path(repo.root))
    return Wiring(
        reason="lefthook rewrites this clone's hooks",
        is_wired=config.is_wired,
        advice=config.advice,
        repair="lefthook install",
        summary="lefthook runs the hooks",
        rewriter="lefthook",
        late_formatter=config.late_formatter(),
        is_host=True,
    )


def displacement(repo: Repository) -> str:
    """Returns a warning if lefthook has replaced our `pre-commit` hook, else "".

    `lefthook install` renames a hook that it finds, and leaves our others in their places.
    """
    hooks = os.path.join(repo.common_dir, "hooks")
    for name in ("pre-commit.old", "commit-msg"):
        if SHIM_MARK not in (storage.read_file(os.path.join(hooks, name)) or b""):
            return ""
    if b"lefthook" not in (storage.read_file(os.path.join(hooks, "pre-commit")) or b""):
        return ""
    return "no rule was checked: lefthook has replaced our pre-commit hook; run: continuity install"


def obstacle_to_stamping(repo: Repository, path: str) -> str:
    """Returns why a file must not be stamped while lefthook hides its unstaged part, or "".

    lefthook puts that part back by line number.
    """
    for folder in {repo.git_dir, repo.common_dir}:
        patch = os.path.join(folder, "info", "lefthook-unstaged.patch")
        if os.path.exists(patch) and _is_running_us():
            from continuity_hooks.adapters.managers import model

            if path in model.paths_in_patch(repo, patch):
                return model.obstacle(path, "lefthook")
    return ""


def _is_running_us() -> bool:
    """Tells whether lefthook is among our callers, or may be one that is hidden."""
    # The second word is the program if the first is its interpreter.
    programs = [" ".join(process.arguments[:2]) for process in posix.ancestors()]
    return any(not program or "lefthook" in program for program in programs)
