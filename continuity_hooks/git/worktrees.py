"""The worktrees of a clone."""

import os
from typing import NamedTuple

from continuity_hooks.git.repository import Repository


class Worktree(NamedTuple):
    path: str
    head: str
    branch: str

    @property
    def exists(self) -> bool:
        return os.path.exists(os.path.join(self.path, ".git"))


def list_worktrees(repo: Repository) -> list[Worktree]:
    worktrees = []
    for block in "\0".join(repo.git.fields("worktree", "list", "--porcelain", "-z")).split("\0\0"):
        fields = {key: value for key, _, value in (row.partition(" ") for row in block.split("\0"))}
        if fields.get("HEAD", "").strip("0"):
            branch = fields.get("branch", "").removeprefix("refs/heads/")
            worktrees.append(Worktree(os.path.realpath(fields["worktree"]), fields["HEAD"], branch))
    return worktrees
