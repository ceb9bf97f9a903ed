"""Explains a failure that comes from an agent's sandbox: no network, or a read-only git folder."""

import os

from continuity_hooks.base.errors import CannotCheck, Unreachable, describe
from continuity_hooks.base.wording import quote
from continuity_hooks.git.repository import open_repository

# Linux's sandboxes give the first, and macOS's the second.
_DENIALS = ("Read-only file system", "Operation not permitted", "Permission denied")
_NO_NETWORK = (
    "Codex's sandbox has no network. Ask the user to claim the task for you with --worktree, or to "
    "start it as: codex -c sandbox_workspace_write.network_access=true"
)


def advice_on(error: Exception) -> str:
    """Returns advice on sandboxes if an error comes from one, else ""."""
    if isinstance(error, Unreachable) and os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"):
        return _NO_NETWORK
    problem = describe(error)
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
