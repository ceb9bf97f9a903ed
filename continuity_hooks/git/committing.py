"""Makes commits of a few files, and of nothing else that is staged or on disk."""

import time
from collections.abc import Mapping, Sequence

from continuity_hooks.git.index import TRIES_WHILE_LOCKED, scratch_index, staged_tree, store_blob
from continuity_hooks.git.repository import Repository


def commit_paths(repo: Repository, paths: Sequence[str], message: str) -> tuple[bool, str]:
    """A real `git commit`, hooks and all. Returns whether it was made, and what git and the hooks said."""
    staged = staged_tree(repo)
    if new := [
        path for path in paths if not staged.is_file(path) and repo.read_working(path) is not None
    ]:
        repo.git.run("add", "--intent-to-add", "--", *new)
    for _ in range(TRIES_WHILE_LOCKED):
        status, output = repo.git.as_user(
            "commit", "-q", "-m", message, "--", *(f":(literal){p}" for p in paths)
        )
        if not status or "index.lock" not in output:
            break
        time.sleep(0.2)  # Another agent in this checkout is in the middle of its own commit.
    if status and new:
        repo.git.attempt("update-index", "--force-remove", "--", *new)
    return not status, output


def commit_on_top(
    repo: Repository, parent: str, files: Mapping[str, bytes | None], message: str
) -> str:
    """A commit that no branch has yet. It touches neither the index nor the working tree, and runs no hook."""
    tree = repo.tree(parent)
    plain_index = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
    with scratch_index(repo) as (git, _):
        git.run(*plain_index, "read-tree", parent)
        for path, data in files.items():
            mode = entry.mode if (entry := tree.entry(path)) else "100644"
            git.run(
                *plain_index,
                "update-index",
                "--add",
                "--cacheinfo",
                mode,
                store_blob(repo, data or b""),
                path,
            )
        root = git.line(*plain_index, "write-tree")
    return repo.git.line("commit-tree", root, "-p", parent, "-m", message)
