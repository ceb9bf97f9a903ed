"""Hooks for new worktrees, which may lack the folder that a relative `core.hooksPath` names."""

import os
import shutil
from pathlib import Path

from continuity_hooks.base.wording import quote
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees


def relative_hooks_path(repo: Repository) -> str:
    path = repo.stored_hooks_path() or ""
    return "" if os.path.isabs(path) else path


def how_to_share(folder: Path) -> str:
    """Returns the command that makes every worktree use one hooks folder."""
    return f"git config core.hooksPath {quote(str(folder))}"


def guard_worktree(repo: Repository) -> str:
    """Gives a new worktree the hooks that husky generates. Returns a warning if it has none."""
    path = relative_hooks_path(repo)
    if not path:
        return ""
    own = Path(repo.root, path)
    folders = [Path(worktree.path, path) for worktree in list_worktrees(repo)]
    sources = [folder for folder in folders if folder != own and _has_hook(folder)]
    if not sources:
        return ""
    source = sources[0]
    if _is_generated(source):
        if _has_hook(own.parent) and not own.exists():
            shutil.copytree(source, own)
        is_guarded = _has_hook(own) and _has_hook(own.parent)
    else:
        is_guarded = _has_hook(own)
    if is_guarded:
        return ""
    problem = f"no hook guards {repo.root}, which lacks the hooks of {path}"
    return f"{problem}; to share them, run: {how_to_share(source)}"


def _has_hook(folder: Path) -> bool:
    return (folder / "pre-commit").is_file()


def _is_generated(folder: Path) -> bool:
    """Tells whether husky generated a hooks folder.

    Git ignores all of such a folder, and its hooks call the scripts one folder up.
    """
    return folder.name == "_" and (folder / ".gitignore").is_file()
