"""The worktree that an agent's event is about, and who the agent is there."""

import os

from continuity_hooks.adapters.clients import Event
from continuity_hooks.base import storage
from continuity_hooks.base.lazy import load
from continuity_hooks.claims.live import held_claims
from continuity_hooks.context.here import Name, change_on_head
from continuity_hooks.context.identity import bind_name, bound_name
from continuity_hooks.core.change import LEAD, WORKER, Change, Diff
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.model import Project
from continuity_hooks.engine.config import (
    DEFAULT_CONFIG,
    is_active,
    is_guarded,
    open_project,
    required_config,
)
from continuity_hooks.git.repository import Repository, open_repository, worktree_of
from continuity_hooks.tasks.sources import claim_folders, claims_in

SUBAGENT = "the subagent's type"
_AT_START = "the worktree in which its session began"


def briefing_mark(event: Event) -> str:
    """Returns the path of the file that marks a session as not yet briefed.

    Returns "" outside a worktree. It starts no process.
    """
    import zlib

    root = worktree_of(os.path.realpath(event.start_folder or event.folder))
    if not root:
        return ""
    git_dir = os.path.join(root, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(root, storage.read_text(git_dir).removeprefix("gitdir:").strip())
    session = zlib.crc32(ascii(event.session_key).encode())
    return os.path.join(git_dir, "continuity", f"unbriefed-{session:08x}")


def agent_at_head(repo: Repository, event: Event) -> Change | None:
    """Returns an empty change on HEAD by the event's agent. None if no protocol is in use."""
    change = _committer_at_head(repo)
    if change is None or change.actor.role == WORKER:
        return change
    if worker := _worker_at_start(repo, event):
        name = Name(worker, _AT_START, overrides=True, is_agent=True)
        _hand_name_on(repo, event, worker)
    elif _is_named_by_type(repo, change, event):
        name = Name(event.agent_type, SUBAGENT, overrides=True, is_agent=True)
    else:
        return change
    return change_on_head(repo, change.diff, change.config, name)


def _committer_at_head(repo: Repository) -> Change | None:
    project = open_project(repo.tree(repo.head))
    config = required_config(project.tree, " at HEAD")
    if config is None:
        disk = on_disk(repo, project).tree
        config = required_config(disk) or DEFAULT_CONFIG
        if not is_active(project) and not is_active(open_project(disk)):
            return None
    is_ruled = is_guarded(project) or repo.read_working(CONFIG_PATH) is not None
    diff = Diff(project, project, is_guarded=is_ruled)
    return change_on_head(repo, diff, config, Name("", "", is_agent=True))


def _is_named_by_type(repo: Repository, change: Change, event: Event) -> bool:
    """Tells whether the agent's type, such as a subagent's, should serve as its name.

    A lead's name reaches each subagent that it starts, so there a known type comes first.
    """
    if not event.agent_type:
        return False
    if change.actor.role == LEAD and not event.is_subagent:
        return False
    if change.actor.role != LEAD and change.config.is_lead(event.agent_type):
        return False  # An agent chooses its subagents' types, so a type cannot make a lead.
    return _is_known(repo, change, event.agent_type.lower())


def _worker_at_start(repo: Repository, event: Event) -> str:
    """Returns the worker's name in the worktree where the session began, if that is another.

    A worker stays one when it reaches into another worktree of the same clone.
    """
    root = worktree_of(os.path.realpath(event.start_folder or event.folder))
    if root in ("", repo.top):
        return ""
    with open_repository(root) as start:
        if start.common_dir != repo.common_dir:
            return ""
        change = _committer_at_head(start)
    if change is None or change.actor.role != WORKER:
        return ""
    return change.actor.name


def _hand_name_on(repo: Repository, event: Event, worker: str) -> None:
    """Binds the worker's name to the session's own worktree, so that git's hooks agree."""
    if not event.is_in_own_worktree or bound_name(repo):
        return
    if worktree_of(os.path.realpath(event.folder)) == repo.top:
        bind_name(repo, worker)


def agent_in(folder: str, event: Event) -> Change | None:
    """Returns a change of nothing by this agent in a folder, or None if that is unguarded."""
    root = worktree_of(os.path.realpath(folder))
    if not root:
        return None
    with open_repository(root) as repo:
        return agent_at_head(repo, event)


def on_disk(repo: Repository, project: Project) -> Project:
    """Returns the project with its files read from the working tree."""
    from continuity_hooks.git.disk import DiskTree  # A write that passes needs only HEAD.

    return project.with_tree(DiskTree(repo))


def has_uncommitted_claims(repo: Repository, project: Project) -> bool:
    folders = claim_folders(project.layout)
    present = [folder for folder in folders if os.path.isdir(os.path.join(repo.root, folder))]
    if not present:
        return False
    from continuity_hooks.git.status import is_dirty

    return any(is_dirty(repo, folder) for folder in present)


def _is_known(repo: Repository, change: Change, name: str) -> bool:
    if any(claim.is_held_by(name) for claim in held_claims(change)):
        return True
    project = on_disk(repo, change.before)
    for protocol in change.config.protocols:
        if protocol.agent_names and name in load(protocol.agent_names)(project, change.config):
            return True
    if not has_uncommitted_claims(repo, project):
        return False
    return any(claim.is_held_by(name) for claim in claims_in(project))
