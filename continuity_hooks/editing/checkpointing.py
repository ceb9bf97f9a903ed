"""Saves a worktree with its mode, and opens one again."""

import os

from continuity_hooks.changes.identity import local_evidence
from continuity_hooks.changes.local_session import local_session
from continuity_hooks.core.change import LocalSession
from continuity_hooks.editing.session_file import write_session
from continuity_hooks.engine.config import DEFAULT_CONFIG, usable_config
from continuity_hooks.git import checkpoints
from continuity_hooks.git.checkpoints import Checkpoint
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.objects import SUBMODULE
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.modes.session import read_session


def save(repo: Repository, name: str, note: str, agent: str = "") -> tuple[Checkpoint, list[str]]:
    """Also returns a line for what it could not hold. No broken file stops it: that is when one is needed most."""
    config = usable_config(DiskTree(repo)) or DEFAULT_CONFIG
    session = read_session(local_session(repo, config.layout))
    state = session.data.decode() if session.current or session.history else None
    record = {
        "note": note,
        "branch": repo.branch,
        "agent": agent or local_evidence(repo).name,
        "mode": session.mode,
    }
    checkpoint, trouble = checkpoints.save_checkpoint(
        repo, name, {**record, "session": state}, config.checkpoints_kept
    )
    tree = repo.tree(checkpoint.commit)
    entries = ((path, tree.entry(path)) for path in repo.tree(checkpoint.parent).differences(tree))
    nested = [
        f"{path} is a repository of its own"
        for path, entry in entries
        if entry and entry.mode == SUBMODULE
    ]
    return checkpoint, [
        f"not everything is in it: {cause}" for cause in filter(None, (trouble, *nested))
    ]


def unused_name(repo: Repository, prefix: str, usual: str) -> str:
    names = (usual + f"-{number}" * (number > 1) for number in range(1, 10_000))
    return next(name for name in names if not repo.resolve(prefix + name))


def fork(repo: Repository, checkpoint: Checkpoint, folder: str, branch: str) -> None:
    checkpoints.open_in_worktree(repo, checkpoint, folder, branch)
    if state := checkpoint.text("session"):
        with open_repository(os.path.realpath(folder)) as there:
            layout = (usable_config(DiskTree(there)) or DEFAULT_CONFIG).layout
            write_session(there, layout, read_session(LocalSession(state.encode(), lambda _: True)))
