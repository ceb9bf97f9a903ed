"""What the other worktrees of this clone have claimed, and where an agent's work is."""

import os
from collections.abc import Iterator

from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.identity import bound_name
from continuity_hooks.claims.live import claims_in, grants_of, held_claims, narrowed, released_here
from continuity_hooks.core.model import Change, Project
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.worktrees import Worktree, list_worktrees
from continuity_hooks.protocols.progress.model import Claim


def all_live_claims(repo: Repository, change: Change) -> list[Claim]:
    """Those that bind this worktree, and those that another has made and not yet merged, or even committed."""
    released = [
        claim
        for claim in released_here(change)
        if claim.is_held_by(change.actor.name or claim.owner)
    ]
    claims = [claim for claim in held_claims(change) if claim not in released]
    for claim in _made_next_door(repo, change):
        if new := claim.grants - grants_of(claims):
            claims.append(narrowed(claim, new))
    return claims


def _made_next_door(repo: Repository, change: Change) -> Iterator[Claim]:
    layout = change.before.layout
    commits, integration = Commits(repo, layout), refs.branch_tip(repo, change.integration_branch)
    for worktree in list_worktrees(repo):
        if worktree.path == os.path.realpath(repo.root):
            continue
        # What it merely inherited may have been revoked since.
        fork = repo.merge_base(integration[1], worktree.head) if integration else repo.head
        inherited = grants_of(claims_in(commits.project(fork)))
        claims = claims_in(commits.project(worktree.head))
        if worktree.exists:
            with open_repository(worktree.path) as other:
                other.cache = repo.cache
                claims = [*claims, *claims_in(Project(DiskTree(other), layout))]
        for claim in claims:
            if claim.grants - inherited:
                yield narrowed(claim, claim.grants - inherited)._replace(
                    ref=worktree.branch or worktree.path
                )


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
