"""The branch and the worktree that `claim --worktree` makes for an agent."""

import os
import re

from continuity_hooks.adapters.managers.worktrees import guard_worktree
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote, slug
from continuity_hooks.changes.identity import bind_name
from continuity_hooks.editing.checkpointing import unused_name
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.worktrees import list_worktrees

# A run of what is left out of a branch's name, such as the " & " of "QA & docs".
_UNFIT_FOR_BRANCH = re.compile(r"[^\w-]+")
_TREE_ADDRESS = r"\w+(?:\.\w+)*"  # A list's has a colon, which no branch's name may have.


def require_branch_name(repo: Repository, branch: str) -> None:
    is_reserved = branch.startswith("-") or branch == "HEAD"
    if is_reserved or not repo.git.attempt("check-ref-format", f"refs/heads/{branch}").succeeded:
        raise CannotCheck(f"{quote(branch)} is not a valid branch name")


def unused_branch(repo: Repository, owner: str, address: str) -> str:
    """`agent/OWNER`; or with the task's address, if an earlier task's branch is still there."""
    name = _UNFIT_FOR_BRANCH.sub("-", owner.lower()).strip("-") or "worker"
    usual = f"agent/{name}"
    if not repo.resolve(f"refs/heads/{usual}"):
        return usual
    task = address if re.fullmatch(_TREE_ADDRESS, address) else slug(address)
    return unused_name(repo, "refs/heads/", f"{usual}-{task}")


def folder_meant(repo: Repository, typed: str) -> str:
    """For a project in a subfolder, its place in a worktree stands for that worktree."""
    folder = os.path.realpath(typed)
    inside = os.path.relpath(repo.root, repo.top)
    for worktree in list_worktrees(repo):
        if worktree.exists and os.path.join(worktree.path, inside) == folder:
            return worktree.path
    return folder


def branch_in(repo: Repository, folder: str) -> str:
    """The branch of the worktree that is at a folder already, if any."""
    for worktree in list_worktrees(repo):
        if worktree.path == folder and worktree.exists:
            return worktree.branch
    return ""


def require_room(repo: Repository, folder: str, branch: str) -> None:
    """Checked before the claim is made, so that a claim is not left without its worktree."""
    if branch_in(repo, folder) == branch:
        return
    is_empty_folder = os.path.isdir(folder) and not os.listdir(folder)
    if os.path.lexists(folder) and not is_empty_folder:
        raise Refused(f"{folder} is not an empty folder", "name a new one")
    _require_can_be_made(folder)
    for worktree in list_worktrees(repo):
        if worktree.branch == branch or worktree.path == folder:
            checked_out = worktree.branch or "a detached HEAD"
            advice = "name another branch or folder" if worktree.exists else "git worktree prune"
            raise Refused(f"{worktree.path} is the worktree of {checked_out}", advice)


def _require_can_be_made(folder: str) -> None:
    above = folder
    while not os.path.lexists(above):
        above = os.path.dirname(above)
    if not os.path.isdir(above):
        raise Refused(f"{folder} cannot be made: {above} is a file", "name another folder")
    if not os.access(above, os.W_OK | os.X_OK):
        raise Refused(f"{folder} cannot be made: {above} is not writable", "name another folder")


def make_worktree(repo: Repository, folder: str, branch: str, start: str, owner: str) -> str:
    """Returns a line that says who works where."""
    if branch_in(repo, folder) != branch:
        _add_worktree(repo, folder, branch, start)
    with open_repository(folder) as worktree:
        bind_name(worktree, owner)
        warning = guard_worktree(worktree)
    line = f"{owner} works in {worktree.root}, on {branch}"
    return f"{line}; but {warning}" if warning else line


def _add_worktree(repo: Repository, folder: str, branch: str, start: str) -> None:
    if repo.resolve(f"refs/heads/{branch}"):
        target = [folder, branch]
    else:
        target = ["--no-track", "-b", branch, folder, start]
    # git's status is also the post-checkout hook's, so only the result tells whether it worked.
    _, output = repo.git.to_the_end("worktree", "add", "-q", *target)
    if branch_in(repo, folder) != branch:
        raise Refused(
            "the claim stands, but its worktree could not be made; run the same command again",
            output,
        )
