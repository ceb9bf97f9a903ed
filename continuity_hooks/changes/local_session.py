"""The session file of a worktree, which the rules on modes need and no commit holds."""

import os

from continuity_hooks.core.config import Layout, session_path
from continuity_hooks.core.model import LocalSession
from continuity_hooks.git.repository import Repository


def local_session(repo: Repository, layout: Layout) -> LocalSession | None:
    def is_here(folder: str) -> bool:
        return "\0" not in folder and os.path.realpath(
            os.path.join(repo.root, folder)
        ) == os.path.realpath(repo.root)

    try:
        data = repo.read_working(session_path(layout))
    except OSError:  # Unreadable is corrupt, and must not stop a commit.
        data = b""
    return None if data is None else LocalSession(data, is_here)
