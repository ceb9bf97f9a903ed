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
from continuity_hooks.context.trailers import name_in_trailer
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import ANY_BRANCH, Claim
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.worktrees import Worktree, list_worktrees
from continuity_hooks.tasks.outline import located
from continuity_hooks.tasks.sources import claims_in


def all_live_claims(repo: Repository, change: Change) -> list[Claim]:
    """Returns the claims that bind this worktree, and those made in the clone's others.

    The others' claims count even if they are not merged, or not committed.
    """
    released = released_here(change)
    if change.actor.name:
        released = [claim for claim in released if claim.is_held_by(change.actor.name)]
    held = [claim for claim in visible_claims(change) if claim not in released]
    claims = [located(claim, change.before) for claim in held]
    for claim in _made_next_door(repo, change):
        claims += without([claim], grants_of(claims))
    return claims


def owners_branch(repo: Repository, claim: Claim, worktrees: list[Worktree]) -> str:
    """Returns the claim's branch, or else that of the worktree bound to its owner, or ""."""
    if claim.branch:
        return branch_of(repo, claim)
    for worktree in worktrees:
        if worktree.exists and worktree.branch:
            with open_repository(worktree.path) as other:
                name = bound_name(other)
            if claim.is_held_by(name):
                return worktree.branch
    return ""


def branch_of(repo: Repository, claim: Claim) -> str:
    """Returns the branch that a claim names.

    For a pattern, that is the branch which fits and has the owner's latest commit since the claim
    was made. While there is none, it is the pattern.
    """
    if not claim.branch.endswith(ANY_BRANCH):
        return claim.branch
    found = []
    for tip in refs.named_tips(repo):
        if claim.is_meant_for(tip.ref):
            commit = repo.objects.commit(tip.commit)
            while len(commit.parents) > 1:  # A forge's "Update branch" has no name.
                commit = repo.objects.commit(commit.parents[0])
            if claim.is_held_by(name_in_trailer(commit.message)) and commit.time >= claim.made:
                found.append((commit.time, tip.ref))
    return max(found)[1] if found else claim.branch


def _made_next_door(repo: Repository, change: Change) -> Iterator[Claim]:
    """Yields the claims that the clone's other worktrees have added since they forked."""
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
