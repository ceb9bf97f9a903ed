"""Saves a worktree with its mode, and opens one again."""

import os
from collections.abc import Iterator

from continuity_hooks.actions.session_file import write_session
from continuity_hooks.context.identity import local_evidence, without_inherited_lead
from continuity_hooks.context.local_session import local_session
from continuity_hooks.core.change import LocalSession
from continuity_hooks.engine.config import DEFAULT_CONFIG, usable_config
from continuity_hooks.git import checkpoints
from continuity_hooks.git.checkpoints import Checkpoint
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.objects import SUBMODULE
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.modes import session_path
from continuity_hooks.protocols.modes.session import read_session


def save(repo: Repository, name: str, note: str, agent: str = "") -> tuple[Checkpoint, list[str]]:
    """Saves a checkpoint, and returns it with a line for each thing that it could not hold.

    No broken file stops it: that is when a checkpoint is needed most.
    """
    config = usable_config(DiskTree(repo)) or DEFAULT_CONFIG
    session = read_session(local_session(repo, config.layout))
    record = {
        "note": note,
        "branch": repo.branch,
        "agent": agent or without_inherited_lead(local_evidence(repo), config).name,
        "mode": session.mode,
        "session": session.data.decode() if session.current or session.history else None,
    }
    checkpoint, trouble = checkpoints.save_checkpoint(repo, name, record, config.checkpoints_kept)
    causes = [trouble] if trouble else []
    for path in _nested_repositories(repo, checkpoint):
        causes.append(f"{path} is a repository of its own")
    return checkpoint, [f"not everything is in it: {cause}" for cause in causes]


def _nested_repositories(repo: Repository, checkpoint: Checkpoint) -> Iterator[str]:
    tree = repo.tree(checkpoint.commit)
    for path in repo.tree(checkpoint.parent).differences(tree):
        entry = tree.entry(path)
        if entry and entry.mode == SUBMODULE:
            yield path


def unused_name(repo: Repository, prefix: str, usual: str) -> str:
    """Returns the first of `usual`, `usual-2` and so on that is no ref under `prefix`."""
    name = usual
    number = 1
    while repo.resolve(prefix + name):
        number += 1
        name = f"{usual}-{number}"
    return name


def fork(repo: Repository, checkpoint: Checkpoint, folder: str, branch: str) -> None:
    """Opens a checkpoint in a new worktree, and restores its session there."""
    checkpoints.open_in_worktree(repo, checkpoint, folder, branch)
    state = checkpoint.text("session")
    if not state:
        return
    session = read_session(LocalSession(state.encode(), lambda _: True))
    with open_repository(os.path.realpath(folder)) as there:
        config = usable_config(DiskTree(there)) or DEFAULT_CONFIG
        checked_out = there.read_working(session_path(config.layout))
        write_session(there, config.layout, session, checked_out)
