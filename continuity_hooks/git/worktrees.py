"""The worktrees of a clone."""

import os

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.repository import Repository


class Worktree(NamedTuple):
    path: str
    head: str
    branch: str

    @property
    def exists(self) -> bool:
        return os.path.exists(os.path.join(self.path, ".git"))

    @property
    def git_dir(self) -> str:
        """Returns the worktree's git directory, read from its `.git` to spare a run of git."""
        own = os.path.join(self.path, ".git")
        if os.path.isdir(own):
            return own
        pointer = storage.read_text(own).removeprefix("gitdir: ").rstrip("\r\n")
        return os.path.join(self.path, pointer)


def list_worktrees(repo: Repository) -> list[Worktree]:
    """Returns the clone's worktrees that have a commit checked out."""
    listing = repo.git.line("worktree", "list", "--porcelain", "-z")
    worktrees = []
    for block in listing.split("\0\0"):
        fields = _fields(block)
        head = fields.get("HEAD", "")
        if not head.strip("0"):  # It is bare, or its branch has no commit yet.
            continue
        path = os.path.realpath(fields["worktree"])
        branch = fields.get("branch", "").removeprefix("refs/heads/")
        worktrees.append(Worktree(path, head, branch))
    return worktrees


def _fields(block: str) -> dict[str, str]:
    fields = {}
    for row in block.split("\0"):
        key, _, value = row.partition(" ")
        fields[key] = value
    return fields
