"""The branch and the worktree that `claim --worktree` makes for an agent."""

import os
import re

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.changes.identity import bind_name
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.worktrees import list_worktrees


def require_branch_name(repo: Repository, branch: str) -> None:
    if (
        branch.startswith("-")
        or branch == "HEAD"
        or repo.git.attempt("check-ref-format", f"refs/heads/{branch}")[0]
    ):
        raise CannotCheck(f"{quote(branch)} is not a valid branch name")


def unused_branch(repo: Repository, owner: str, address: str) -> str:
    """`agent/OWNER`; or with the task's address, if an earlier task's branch is still there."""
    usual = "agent/" + (re.sub(r"[^\w-]+", "-", owner.lower()).strip("-") or "worker")
    names = (
        usual,
        f"{usual}-{address}",
        *(f"{usual}-{address}-{number}" for number in range(2, 1000)),
    )
    return next(name for name in names if not repo.resolve(f"refs/heads/{name}"))


def branch_in(repo: Repository, folder: str) -> str:
    """The branch of the worktree that is at a folder already, if any."""
    return next((w.branch for w in list_worktrees(repo) if w.path == folder and w.exists), "")


def require_room(repo: Repository, folder: str, branch: str) -> None:
    """Checked before the claim is made, so that a claim is not left without its worktree."""
    if branch_in(repo, folder) == branch:
        return
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise Refused(f"{folder} is not an empty folder", "name a new one")
    for worktree in list_worktrees(repo):
        if worktree.branch == branch or worktree.path == folder:
            advice = "name another branch or folder" if worktree.exists else "git worktree prune"
            raise Refused(
                f"{worktree.path} is the worktree of {worktree.branch or 'a detached HEAD'}", advice
            )


def make_worktree(repo: Repository, folder: str, branch: str, start: str, owner: str) -> str:
    if branch_in(repo, folder) != branch:
        target = (
            (folder, branch)
            if repo.resolve(f"refs/heads/{branch}")
            else ("--no-track", "-b", branch, folder, start)
        )
        _, output = repo.git.as_user("worktree", "add", "-q", *target)
        if branch_in(repo, folder) != branch:  # Its status is also the post-checkout hook's.
            raise Refused(
                "the claim stands, but its worktree could not be made; run the same command again",
                output,
            )
    with open_repository(folder) as worktree:
        bind_name(worktree, owner)
    return f"{owner} works in {folder}, on {branch}"
