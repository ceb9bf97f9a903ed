"""The worktree that an agent's event is about, and who the agent is there."""

import os

from continuity_hooks.base.lazy import load
from continuity_hooks.changes.here import Name, change_on_head
from continuity_hooks.claims.live import held_claims
from continuity_hooks.claims.sources import claim_folders, claims_in
from continuity_hooks.core.change import UNIDENTIFIED, WORKER, Change, Diff
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.model import Project
from continuity_hooks.engine.config import (
    DEFAULT_CONFIG,
    is_active,
    is_guarded,
    open_project,
    required_config,
)
from continuity_hooks.git.repository import Repository, open_repository

SUBAGENT = "the subagent's type"


def worktree_of(path: str) -> str:
    """The nearest worktree above a real path. Empty outside any, and inside a git directory."""
    while os.path.basename(path) != ".git":
        if os.path.lexists(os.path.join(path, ".git")):
            return path
        parent = os.path.dirname(path)
        if parent == path:
            break
        path = parent
    return ""


def agent_at_head(repo: Repository, agent_type: str) -> Change | None:
    """A change of nothing, by this agent. None where no protocol is in use."""
    project = open_project(repo.tree(repo.head))
    config = required_config(project.tree, " at HEAD")
    if config is None:
        disk = on_disk(repo, project).tree
        config = required_config(disk) or DEFAULT_CONFIG
        if not is_active(project) and not is_active(open_project(disk)):
            return None
    is_ruled = is_guarded(project) or repo.read_working(CONFIG_PATH) is not None
    diff = Diff(project, project, is_guarded=is_ruled)
    change = change_on_head(repo, diff, config)
    # A subagent's type names it only if nothing else does, and the project knows that name.
    is_unnamed_subagent = agent_type and change.actor.role == UNIDENTIFIED
    if is_unnamed_subagent and _is_known(repo, change, agent_type.lower()):
        return change_on_head(repo, diff, config, Name(agent_type, SUBAGENT))
    return change


def worker_in(folder: str, agent_type: str, own_name: str) -> str:
    """The agent's name, if it is a worker in a folder or calls itself one."""
    root = worktree_of(folder)
    if not root:
        return ""
    with open_repository(root) as repo:
        change = agent_at_head(repo, agent_type)
    if change is None:
        return ""
    if change.actor.role == WORKER:
        return change.actor.name
    return "" if change.config.is_lead(own_name) else own_name


def on_disk(repo: Repository, project: Project) -> Project:
    from continuity_hooks.git.disk import DiskTree  # A write that passes needs only HEAD.

    return project.with_tree(DiskTree(repo))


def has_uncommitted_claims(repo: Repository, project: Project) -> bool:
    from continuity_hooks.git.status import is_dirty

    return any(is_dirty(repo, folder) for folder in claim_folders(project.layout))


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
