"""Writes a worktree's session file."""

import os

from continuity_hooks.base.storage import real_target, starts_again
from continuity_hooks.core.config import Layout
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.modes import SESSION_FOLDER, session_path
from continuity_hooks.protocols.modes.session import Session, render


@starts_again
def ignore_folder(repo: Repository, folder: str) -> None:
    """Makes git ignore a folder by a `.gitignore` inside it, so no tracked file changes."""
    path = f"{folder}/.gitignore"
    old = repo.read_working(path)
    data = old or b""
    if b"*" in data.split():
        return
    if data and not data.endswith(b"\n"):
        data += b"\n"
    repo.write_working(path, data + b"*\n", replacing=old)


def write_session(
    repo: Repository, layout: Layout, session: Session, replacing: bytes | None
) -> None:
    ignore_folder(repo, layout[SESSION_FOLDER])
    data = render(session, repo.branch, repo.root)
    repo.write_working(session_path(layout), data, replacing=replacing)


def keep_aside(repo: Repository, layout: Layout) -> str:
    """Renames a corrupt session file, and returns its new path."""
    ignore_folder(repo, layout[SESSION_FOLDER])
    path = session_path(layout)
    number = 1
    while os.path.lexists(os.path.join(repo.root, f"{path}.corrupt-{number}")):
        number += 1
    aside = f"{path}.corrupt-{number}"
    source = real_target(repo.root, path, follows_link=False)
    destination = real_target(repo.root, aside, follows_link=False)
    os.rename(source, destination)
    return aside
