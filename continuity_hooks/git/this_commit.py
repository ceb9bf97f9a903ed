"""What kind of `git commit` is running our hook."""

import os
import re
import zlib
from collections.abc import Iterable
from itertools import pairwise

from continuity_hooks.base import posix, storage
from continuity_hooks.git.index import staged_paths
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree

_MESSAGE_OPTION = r"-[a-zA-Z]*m|--message"  # Such as `-m` or `-am`. The message comes next.
_MOST_OVERTAKING_COMMITS = 8
_JUDGED_FILE = "committer-pid"
_UNSAID = "CONTINUITY_UNSAID"


def is_committing() -> bool:
    """Tells whether git runs us for a commit, by the GIT_INDEX_FILE that it sets."""
    return bool(os.environ.get("GIT_INDEX_FILE"))


def is_replaying(repo: Repository) -> bool:
    """Tells whether a revert, a cherry-pick or `git am` is under way.

    A merge or a rebase does not count.
    """
    if os.path.exists(os.path.join(repo.git_dir, "rebase-apply", "applying")):
        return True
    has_message = os.path.exists(os.path.join(repo.git_dir, "MERGE_MSG"))
    return has_message and not repo.merge_heads and not repo.is_rebasing


def commit_options() -> list[str]:
    """Returns the long options of the `git commit` that runs this hook.

    Git tells a hook none of them, so they are read from the parent processes.
    """
    if not is_committing():
        return []
    _, arguments = calling_git()
    return _long_options(arguments)


def calling_git() -> tuple[int, list[str]]:
    """Returns the process id and the command line of the git that runs this hook, or 0 and []."""
    for pid, arguments in posix.lineage():
        if arguments and os.path.basename(arguments[0]) == "git":
            return pid, arguments
    return 0, []


def mark_as_judged(repo: Repository) -> None:
    """Records that this git has run our first hook, and so will run `commit-msg` too."""
    pid, _ = calling_git()
    storage.write_private(repo.own_path(_JUDGED_FILE), f"{pid}\n".encode())


def was_judged(repo: Repository) -> bool:
    """Tells whether `mark_as_judged` was for this git, and removes the mark.

    A mark may be left from an attempt that failed later.
    """
    pid, _ = calling_git()
    was_this_one = pid != 0 and storage.read_text(repo.own_path(_JUDGED_FILE)) == f"{pid}\n"
    storage.remove_file(repo.own_path(_JUDGED_FILE))
    return was_this_one


def is_made_by_a_rebase(repo: Repository) -> bool:
    """Tells whether a rebase makes this commit itself, and not someone at one of its stops."""
    if not repo.is_rebasing:
        return False
    _, arguments = calling_git()
    return "commit" not in arguments or "GIT_REFLOG_ACTION" in os.environ


def replaced_commit(repo: Repository) -> str | None:
    """Returns the commit that an amend, a cherry-pick or a stopped rebase is making anew."""
    if "--amend" in commit_options():
        return repo.head
    if os.path.exists(os.path.join(repo.git_dir, "CHERRY_PICK_HEAD")):
        return repo.resolve("CHERRY_PICK_HEAD")
    return repo.resolve("REBASE_HEAD") if repo.is_rebasing else None


def _long_options(arguments: list[str]) -> list[str]:
    """Returns the arguments that start with `--`, except a message that does."""
    options = []
    for previous, word in pairwise(arguments):
        if word.startswith("--") and not re.fullmatch(_MESSAGE_OPTION, previous):
            options.append(word)
    return options


def was_overtaken(repo: Repository, staged: GitTree, paths: Iterable[str]) -> bool:
    """Tells whether a `git commit PATH` started from an older HEAD.

    It then seems to take another agent's commit back, and git would refuse it after the hooks. The
    real index, which it holds locked, has only what was really changed.
    """
    if not is_path_commit():
        return False
    really_changed = staged_paths(repo, os.path.join(repo.git_dir, "index.lock"))
    stale = set(paths) - really_changed
    if not stale:
        return False
    for back in range(1, _MOST_OVERTAKING_COMMITS + 1):
        commit = repo.resolve(f"HEAD~{back}")
        if not commit:
            return False
        earlier = repo.tree(commit)
        if all(earlier.entry(path) == staged.entry(path) for path in stale):
            return True
    return False


def is_path_commit() -> bool:
    """Tells whether this is a `git commit PATH`, which uses an index that it throws away."""
    index_file = os.environ.get("GIT_INDEX_FILE", "")
    return os.path.basename(index_file).startswith("next-index-")


def leave_unsaid(repo: Repository, warnings: Iterable[object]) -> None:
    """Tells the hooks of a verb's commit which warnings the verb shows itself, by identity."""
    repo.git.environment[_UNSAID] = " ".join(map(_digest, warnings))


def is_left_unsaid(warning: object) -> bool:
    """Tells whether the verb that makes this commit shows a warning with this identity."""
    return _digest(warning) in os.environ.get(_UNSAID, "").split()


def _digest(identity: object) -> str:
    return f"{zlib.crc32(ascii(identity).encode()):08x}"
