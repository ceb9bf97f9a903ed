"""The session file of a worktree, which the rules on modes need and no commit holds."""

import os

from continuity_hooks.core.change import LocalSession
from continuity_hooks.core.config import Layout
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.modes import session_path


def local_session(repo: Repository, layout: Layout) -> LocalSession | None:
    """Returns this worktree's session file, or None. An unreadable one counts as empty."""

    def is_here(folder: str) -> bool:
        if "\0" in folder:
            return False
        return os.path.realpath(os.path.join(repo.root, folder)) == os.path.realpath(repo.root)

    try:
        data = repo.read_working(session_path(layout))
    except OSError:  # Unreadable is corrupt, and must not stop a commit.
        data = b""
    return None if data is None else LocalSession(data, is_here)
