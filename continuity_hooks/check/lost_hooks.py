"""Notices that git's hooks folder is gone, as husky's is after `git clean -x`, or is bare.

Git then runs no hook and says nothing, so only an agent's own hooks can tell.
"""

import os
from pathlib import Path

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.repository import Repository, open_repository, worktree_of


class LostHooks(NamedTuple):
    problem: str
    remedy: str  # A command.


def lost_hooks_in(folder: str) -> LostHooks | None:
    """Returns what is wrong if the worktree that holds a folder has lost its hooks."""
    top = worktree_of(os.path.realpath(folder))
    if not top:
        return None
    with open_repository(top) as repo:
        return lost_hooks(repo)


def lost_hooks(repo: Repository) -> LostHooks | None:
    """Returns what is wrong if `core.hooksPath` names a folder that is not there."""
    path = repo.stored_hooks_path()
    if not path or Path(repo.top, path).exists():
        return None
    from continuity_hooks.adapters.managers import husky

    wiring = husky.wiring(repo, Path(repo.top, path), b"")
    problem = f"git's hooks are gone from {path}, so no commit is checked"
    return LostHooks(problem, (wiring and wiring.generator) or "continuity install")


def absent_hooks(repo: Repository) -> LostHooks | None:
    """Returns what is wrong if git runs no hook before a commit, as in a new clone."""
    if repo.stored_hooks_path() is not None:
        return lost_hooks(repo)
    if Path(repo.common_dir, "hooks", "pre-commit").exists():
        return None
    from continuity_hooks.adapters.managers.git_config import configured_hooks

    if any("pre-commit" in hook.events for hook in configured_hooks(repo)):
        return None
    return LostHooks("this clone has no git hooks, so no commit is checked", "continuity install")
