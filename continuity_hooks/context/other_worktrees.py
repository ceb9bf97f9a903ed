"""What the other worktrees of this clone have claimed, and where an agent's work is."""

import os
from collections.abc import Iterator

from continuity_hooks.claims.live import (
    grants_in,
    grants_of,
    released_here,
    visible_claims,
    without,
)
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.identity import bound_name
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.worktrees import Worktree, list_worktrees
from continuity_hooks.tasks.outline import located
from continuity_hooks.tasks.sources import claims_in


def all_live_claims(repo: Repository, change: Change) -> list[Claim]:
    """Those that bind this worktree, and those that another has not merged, or even committed."""
    released = released_here(change)
    if change.actor.name:
        released = [claim for claim in released if claim.is_held_by(change.actor.name)]
    held = [claim for claim in visible_claims(change) if claim not in released]
    claims = [located(claim, change.before) for claim in held]
    for claim in _made_next_door(repo, change):
        claims += without([claim], grants_of(claims))
    return claims


def owners_branch(repo: Repository, claim: Claim, worktrees: list[Worktree]) -> str:
    """The branch that the claim names, else that of the worktree which is bound to its owner."""
    if claim.branch:
        return claim.branch
    for worktree in worktrees:
        if worktree.exists and worktree.branch:
            with open_repository(worktree.path) as other:
                name = bound_name(other)
            if claim.is_held_by(name):
                return worktree.branch
    return ""


def _made_next_door(repo: Repository, change: Change) -> Iterator[Claim]:
    commits = Commits(repo, change.before.layout)
    integration = refs.branch_tip(repo, change.integration_branch)
    for worktree in list_worktrees(repo):
        if worktree.path == os.path.realpath(repo.top):
            continue
        claims = claims_in(commits.project(worktree.head))
        if worktree.exists:
            with open_repository(worktree.path) as other:
                other.cache = repo.cache
                claims = [*claims, *claims_in(change.before.with_tree(DiskTree(other)))]
        # What it merely inherited may have been revoked since.
        fork = repo.merge_base(integration.commit, worktree.head) if integration else repo.head
        for claim in without(claims, grants_in(commits.project(fork))):
            yield claim._replace(ref=worktree.branch or worktree.path)
