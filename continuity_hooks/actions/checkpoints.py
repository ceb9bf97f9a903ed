"""Saves a worktree with its mode, and opens one again."""

import os
from collections.abc import Sequence

from continuity_hooks.context.identity import local_evidence, without_inherited_lead
from continuity_hooks.context.local_session import local_session
from continuity_hooks.core.change import LocalSession
from continuity_hooks.core.config import Config
from continuity_hooks.engine.config import DEFAULT_CONFIG, usable_config
from continuity_hooks.git import checkpoints
from continuity_hooks.git.checkpoints import Checkpoint, Occasion
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.unsaved_work import Unsaved, store_unsaved
from continuity_hooks.protocols.modes import session_path


def save(
    repo: Repository, name: str, note: str, agent: str = "", ignored: Sequence[str] = ()
) -> tuple[Checkpoint, list[str]]:
    """Saves a checkpoint, and returns it with a line for each thing that it could not hold."""
    work = store_unsaved(repo.whole, ignored, is_limited=False)
    config = _config_of(repo)
    record = _record(repo, config, note, agent) | _about_files(repo, work)
    content = checkpoints.content_of(repo, work)
    checkpoint = checkpoints.save_checkpoint(repo, name, content, record, config.checkpoints_kept)
    return checkpoint, gaps_in(checkpoint)


def gaps_in(checkpoint: Checkpoint) -> list[str]:
    return [f"not everything is in it: {cause}" for cause in checkpoint.texts("left_out")]


def save_for_undo(
    repo: Repository, work: Unsaved, occasion: Occasion, may_lose_head: bool = False
) -> Checkpoint | None:
    """Saves an unnamed checkpoint, unless a commit has all that it would hold."""
    content = checkpoints.content_of(repo, work)
    is_committed = not work.files
    if repo.head:
        is_committed = content.tree == repo.objects.commit(repo.head).tree and not work.staged
    if is_committed and not (may_lose_head and has_commits_on_no_branch(repo)):
        return None
    config = _config_of(repo)
    record = _record(repo, config, occasion.note) | _about_files(repo, work)
    record["cause"] = occasion.cause
    return checkpoints.save_checkpoint(repo, "", content, record, config.checkpoints_kept)


def save_stashes(repo: Repository, stashes: Sequence[str], note: str) -> None:
    """Saves each stash as a checkpoint. However many they are, they do not crowd each other out."""
    config = _config_of(repo)
    kept = max(config.checkpoints_kept, len(stashes))
    for stash in stashes:
        title = repo.objects.commit(stash).message.strip()
        record = {"note": f"{note} ({title})", "cause": checkpoints.STASH}
        content = checkpoints.content_of_stash(repo, stash)
        checkpoints.save_checkpoint(repo, "", content, record, kept)


def has_commits_on_no_branch(repo: Repository) -> bool:
    """Tells whether HEAD has commits that would be lost with the worktree."""
    if repo.checked_out_branch:
        return False
    return bool(repo.git.line("rev-list", "-1", "HEAD", "--not", "--branches", "--remotes", "--"))


def _config_of(repo: Repository) -> Config:
    """No broken file stops a checkpoint: that is when one is needed most."""
    return usable_config(DiskTree(repo)) or DEFAULT_CONFIG


def _record(repo: Repository, config: Config, note: str, agent: str = "") -> dict[str, object]:
    record: dict[str, object] = {
        "note": note,
        "branch": repo.branch,
        "agent": agent or without_inherited_lead(local_evidence(repo), config).name,
    }
    if local := local_session(repo, config.layout):
        from continuity_hooks.protocols.modes.session import read_session

        session = read_session(local)
        record["mode"] = session.mode
        record["session"] = session.data.decode() if session.current or session.history else None
    return record


def _about_files(repo: Repository, work: Unsaved) -> dict[str, object]:
    return {"left_out": work.left_out, "private": checkpoints.private_files(repo.top, work.files)}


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
    from continuity_hooks.actions.session_file import write_session
    from continuity_hooks.protocols.modes.session import read_session

    checkpoints.open_in_worktree(repo, checkpoint, folder, branch)
    state = checkpoint.text("session")
    if not state:
        return
    session = read_session(LocalSession(state.encode(), lambda _: True))
    with open_repository(os.path.realpath(folder)) as there:
        config = _config_of(there)
        checked_out = there.read_working(session_path(config.layout))
        write_session(there, config.layout, session, checked_out)
