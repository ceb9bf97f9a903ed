"""The patches in which hook managers keep unstaged edits until their hooks are done."""

from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import paths_inside


def paths_in_patch(repo: Repository, patch: str) -> list[str]:
    rows = repo.git.fields("apply", "--numstat", "-z", "--unidiff-zero", patch, allow=[128])
    paths = [row.split("\t", 2)[-1] for row in rows]  # After the counts of added and removed lines.
    return paths_inside(repo.folder, paths)


def obstacle(path: str, manager: str) -> str:
    risk = f"which a stamp inside {manager}'s stash would put at risk"
    return f"{path} has unstaged edits, {risk}; stage or restore them"
