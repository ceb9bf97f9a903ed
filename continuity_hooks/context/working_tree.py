"""The files on disk, as a verb or `check --all` starts from them."""

from continuity_hooks.context.here import empty_change, integration_branch
from continuity_hooks.core.change import Change, State
from continuity_hooks.engine.config import (
    DEFAULT_CONFIG,
    open_project,
    required_config,
    usable_config,
)
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository


def working_state(repo: Repository) -> State:
    """Returns the files on disk as a `State`, with the config that is on disk."""
    tree = DiskTree(repo)
    config = required_config(tree) or DEFAULT_CONFIG
    return State(open_project(tree), config, integration_branch(repo, config))


def working_change(repo: Repository) -> Change:
    """Returns an empty change to the files on disk, judged by HEAD's config if it is usable."""
    state = working_state(repo)
    return empty_change(repo, state.project, usable_config(repo.tree(repo.head)) or state.config)
