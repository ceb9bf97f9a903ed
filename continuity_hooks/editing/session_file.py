"""Writes a worktree's session file."""

import os

from continuity_hooks.base.storage import real_target
from continuity_hooks.core.config import Layout
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.modes import SESSION_FOLDER, session_path
from continuity_hooks.protocols.modes.session import Session, render


def ignore_session_state(repo: Repository, layout: Layout) -> None:
    """The folder ignores itself, so no tracked file has to change."""
    path = f"{layout[SESSION_FOLDER]}/.gitignore"
    data = repo.read_working(path) or b""
    if b"*" not in data.split():
        repo.write_working(path, data + b"\n" * (bool(data) and not data.endswith(b"\n")) + b"*\n")


def write_session(repo: Repository, layout: Layout, session: Session) -> None:
    ignore_session_state(repo, layout)
    repo.write_working(session_path(layout), render(session, repo.branch, repo.root))


def keep_aside(repo: Repository, layout: Layout) -> str:
    """Returns the corrupt file's new path."""
    ignore_session_state(repo, layout)
    paths = (f"{session_path(layout)}.corrupt-{number}" for number in range(1, 10_000))
    aside = next(path for path in paths if not os.path.lexists(os.path.join(repo.root, path)))
    os.rename(
        *(
            real_target(repo.root, path, follows_link=False)
            for path in (session_path(layout), aside)
        )
    )
    return aside
