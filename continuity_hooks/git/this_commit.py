"""What kind of `git commit` is running our hook."""

import os
import re
from collections.abc import Iterable

from continuity_hooks.base import posix
from continuity_hooks.git.index import diff_index
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree


def is_committing() -> bool:
    return bool(os.environ.get("GIT_INDEX_FILE"))


def commit_options() -> list[str]:
    """The options of the `git commit` that runs this hook. Git tells a hook none of them."""
    for arguments in posix.ancestors() if is_committing() else ():
        if arguments and os.path.basename(arguments[0]) == "git":
            values = {
                at + 1
                for at, word in enumerate(arguments)
                if re.fullmatch(r"-[a-zA-Z]*m|--message", word)
            }
            return [
                word
                for at, word in enumerate(arguments)
                if word.startswith("--") and at not in values
            ]
    return []


def was_overtaken(repo: Repository, staged: GitTree, paths: Iterable[str]) -> bool:
    """Whether a `git commit PATH` started from an older HEAD, and so seems to take another agent's commit back.

    Git would refuse it after the hooks. The real index, which it holds locked, has only what was really changed.
    """
    if not is_path_commit():
        return False
    git = Git(repo.root)
    git.environment["GIT_INDEX_FILE"] = os.path.join(repo.git_dir, "index.lock")
    stale = set(paths) - set(git.fields(*diff_index(repo))[1::2])
    earlier = (
        repo.tree(commit) for back in range(1, 9) if (commit := repo.resolve(f"HEAD~{back}"))
    )
    return bool(stale) and any(
        all(tree.entry(path) == staged.entry(path) for path in stale) for tree in earlier
    )


def is_path_commit() -> bool:
    """`git commit PATH` builds the commit in an index that it then throws away."""
    return os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index-")
