"""Explains a failure to write in git's folder, which an agent's sandbox may make read-only."""

import os

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import quote
from continuity_hooks.git.repository import open_repository

# Linux's sandboxes give the first, and macOS's the second.
_DENIALS = ("Read-only file system", "Operation not permitted", "Permission denied")


def advice_on(problem: str) -> str:
    """Returns advice on sandboxes if an error comes from a read-only git folder, else ""."""
    if not any(denial in problem for denial in _DENIALS):
        return ""
    try:
        with open_repository() as repo:
            folders = list(dict.fromkeys((repo.common_dir, repo.git_dir)))
    except (CannotCheck, OSError):
        return ""
    is_about_them = any(folder in problem for folder in folders)
    if not is_about_them and all(os.access(folder, os.W_OK) for folder in folders):
        return ""
    options = " ".join(f"--add-dir {quote(folder)}" for folder in folders)
    return (
        "git's folder cannot be written. If this is Codex's sandbox, "
        f"ask the user to start it as: codex {options}"
    )
