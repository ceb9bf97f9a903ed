"""The worktree that an event is about, and who the agent is there."""

import os

from continuity_hooks.changes.policy import is_active, is_guarded, project_of, required_config
from continuity_hooks.changes.staged import standing
from continuity_hooks.claims.live import claims_in, held_claims
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import UNIDENTIFIED, WORKER, Change, Project
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import is_dirty

SUBAGENT = "the subagent's type"


def worktree_of(path: str) -> str:
    """The root of the nearest worktree above a real path. Empty outside any, and inside a git directory."""
    while os.path.basename(path) != ".git":
        if os.path.lexists(os.path.join(path, ".git")):
            return path
        if path == (path := os.path.dirname(path)):
            break
    return ""


def agent_at_head(repo: Repository, agent_type: str) -> Change | None:
    """A change of nothing, by this agent. None where no protocol is in use."""
    head = repo.tree(repo.head)
    config = required_config(head, " at HEAD")
    project = project_of(head, Config().layout)
    if config is None:
        from continuity_hooks.git.disk import DiskTree

        disk = DiskTree(repo)
        config = required_config(disk) or Config()
        on_disk = Project(disk, config.layout)
        if not is_active(project) and not is_active(on_disk):
            return None
    is_ruled = is_guarded(project) or repo.read_working(CONFIG_PATH) is not None
    change = standing(repo, project, config)
    # A subagent's type names it only if nothing else does, and the project knows that name.
    if (
        agent_type
        and change.actor.role == UNIDENTIFIED
        and _is_known(repo, change, agent_type.lower())
    ):
        change = standing(repo, project, config, (agent_type, SUBAGENT))
    return change._replace(guarded=is_ruled)


def worker_in(folder: str, agent_type: str, own_name: str) -> str:
    """The agent's name, if it is a worker in a folder or calls itself one."""
    if not (root := worktree_of(folder)):
        return ""
    with open_repository(root) as repo:
        change = agent_at_head(repo, agent_type)
    if change and change.actor.role == WORKER:
        return change.actor.name
    return own_name if change and not change.config.is_lead(own_name) else ""


def _is_known(repo: Repository, change: Change, name: str) -> bool:
    if name in change.config.roster or any(claim.is_held_by(name) for claim in held_claims(change)):
        return True
    from continuity_hooks.git.disk import DiskTree

    project = Project(DiskTree(repo), change.before.layout)
    if is_dirty(repo, project.layout.progress) and any(
        claim.is_held_by(name) for claim in claims_in(project)
    ):
        return True
    if not os.path.isdir(os.path.join(repo.root, project.layout.team)):
        return False
    from continuity_hooks.protocols.team.roster import roster_of

    return name in roster_of(project, change.config)
