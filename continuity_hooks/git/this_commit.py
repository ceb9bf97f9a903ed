"""What kind of `git commit` is running our hook."""

import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from continuity_hooks.base import posix, storage
from continuity_hooks.git.repository import Repository

# The options of `git commit` whose value is the next argument, such as `-m` or `-am`.
_TAKES_A_VALUE = (
    r"-[aeinopqsvz]*[mFcCt]|--(?:mes|fil|aut|dat|ree|reu|fix|squ|tem|tra|cle|pathspec-fr)[a-z-]*"
)
_AMEND = ("--am", "--ame", "--amen", "--amend")  # Git accepts these abbreviations.
_SECONDS_TO_REACH_US = 1  # From the moment when git dates a new commit.
_JUDGED_FILE = "committer-pid"
_UNSAID = "CONTINUITY_UNSAID"
_MOST_UNSAID = 4000  # The system limits the size of a variable.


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


def is_amending(repo: Repository) -> bool:
    """Tells whether a `git commit --amend` runs this hook.

    Git does not tell a hook, so this reads git's command line. Where that leaves it open, an amend
    is known by its author and date, which are HEAD's.
    """
    if not is_committing() or not repo.head:
        return False
    answer = _amend_by_command_line()
    if answer is None:
        return _has_author_of(repo, repo.head) and _is_dated_earlier(repo, repo.head)
    return answer


def is_too_soon_to_tell_an_amend(repo: Repository) -> bool:
    """Tells whether this may be an amend that `is_amending` will know in a moment."""
    if not is_committing() or not repo.head or _amend_by_command_line() is not None:
        return False
    return _has_author_of(repo, repo.head) and not _is_dated_earlier(repo, repo.head)


def _amend_by_command_line() -> bool | None:
    """Returns None if git's command line is hidden, or if the word may be in the message."""
    git = calling_git()
    if not git.arguments:
        return None
    if git.is_exact or not asks_to_amend(git.arguments):
        return asks_to_amend(git.arguments)
    return asks_to_amend(_before_any_value(git.arguments)) or None


def asks_to_amend(arguments: Sequence[str]) -> bool:
    """Tells whether the command line of a `git commit` has the option `--amend`."""
    switches = [option for option in _options(arguments) if option in (*_AMEND, "--no-amend")]
    return bool(switches) and switches[-1] in _AMEND


def allows_empty() -> bool:
    """Tells whether this `git commit` is known to have the option `--allow-empty`."""
    return "--allow-empty" in _options(calling_git().arguments)


def _options(arguments: Sequence[str]) -> Iterator[str]:
    """Yields the options of a `git commit`, without their values and without the paths."""
    words = iter(_after_the_verb(arguments))
    for word in words:
        if word == "--":
            return
        if re.fullmatch(_TAKES_A_VALUE, word):
            next(words, None)
        elif word.startswith("-"):
            yield word


def _after_the_verb(arguments: Sequence[str]) -> Sequence[str]:
    return arguments[arguments.index("commit") + 1 :] if "commit" in arguments else ()


def _before_any_value(arguments: Sequence[str]) -> list[str]:
    """Returns a `git commit` up to its first option with a value, which may hold any words."""
    words = ["commit"]
    for word in _after_the_verb(arguments):
        if re.match(_TAKES_A_VALUE, word):
            break
        words.append(word)
    return words


def _has_author_of(repo: Repository, commit: str) -> bool:
    """Tells whether git is giving the new commit the author and the date of an older one."""
    if "GIT_COMMITTER_DATE" in os.environ:  # The user has pinned the dates.
        return False
    old = repo.objects.commit(commit)
    has_its_date = os.environ.get("GIT_AUTHOR_DATE", "").startswith(f"@{old.author_time} ")
    return has_its_date and os.environ.get("GIT_AUTHOR_EMAIL") == old.author_email


@cache  # One hook must not change its mind.
def _is_dated_earlier(repo: Repository, commit: str) -> bool:
    """Tells whether a commit's date is from an earlier second than a new commit's would be."""
    earliest_start = time.time() - _SECONDS_TO_REACH_US
    with suppress(OSError):
        head_moved = os.stat(os.path.join(repo.git_dir, "logs", "HEAD")).st_mtime
        earliest_start = max(earliest_start, head_moved)
    return repo.objects.commit(commit).author_time < int(earliest_start)


def calling_git() -> posix.Process:
    """Returns the git that runs this hook. If it cannot be seen, only a shim knows even its id."""
    for process in posix.ancestors():
        if process.program == "git":
            return process
    return posix.Process(posix.caller_of_shim())


def mark_as_judged(repo: Repository) -> None:
    """Records that this git has run our first hook, and so will run `commit-msg` too."""
    storage.write_private(repo.own_path(_JUDGED_FILE), f"{calling_git().pid}\n".encode())


def was_judged(repo: Repository) -> bool:
    """Tells whether `mark_as_judged` was for this git, and removes the mark.

    A mark may be left from an attempt that failed later.
    """
    pid = calling_git().pid
    was_this_one = pid != 0 and storage.read_text(repo.own_path(_JUDGED_FILE)) == f"{pid}\n"
    storage.remove_file(repo.own_path(_JUDGED_FILE))
    return was_this_one


def is_made_by_a_rebase(repo: Repository) -> bool:
    """Tells whether a rebase makes this commit itself, and not someone at one of its stops."""
    if not repo.is_rebasing:
        return False
    arguments = calling_git().arguments
    # Only `git commit` hands the author to its hooks.
    is_git_commit = "commit" in arguments if arguments else "GIT_AUTHOR_DATE" in os.environ
    return not is_git_commit or "GIT_REFLOG_ACTION" in os.environ


def replaced_commit(repo: Repository) -> str | None:
    """Returns the commit that an amend, a cherry-pick or a stopped rebase is making anew."""
    if is_amending(repo):
        return repo.head
    if os.path.exists(os.path.join(repo.git_dir, "CHERRY_PICK_HEAD")):
        return repo.resolve("CHERRY_PICK_HEAD")
    return repo.resolve("REBASE_HEAD") if repo.is_rebasing else None


def has_temporary_index() -> bool:
    """Tells whether git will drop the index if the commit fails, as with `-a` or a PATH."""
    return os.environ.get("GIT_INDEX_FILE", "").endswith(".lock")


def is_path_commit() -> bool:
    """Tells whether this is a `git commit PATH`, which uses an index that it throws away."""
    index_file = os.environ.get("GIT_INDEX_FILE", "")
    return os.path.basename(index_file).startswith("next-index-")


def leave_unsaid(repo: Repository, warnings: Iterable[object]) -> None:
    """Tells the hooks of a verb's commit which warnings the verb shows itself, by identity."""
    digests = left_unsaid(repo).union(map(digest_of, warnings))
    repo.git.environment[_UNSAID] = " ".join(sorted(digests)[:_MOST_UNSAID])


def pass_on_unsaid(source: Repository, target: Repository) -> None:
    """Carries what was left unsaid over to another view of the same worktree."""
    target.git.environment[_UNSAID] = source.git.environment.get(_UNSAID, "")


def left_unsaid(repo: Repository) -> set[str]:
    """Returns the digests of the warnings that this command, or the verb that runs it, shows."""
    return set(repo.git.environment.get(_UNSAID, "").split())


def digest_of(identity: object) -> str:
    return f"{zlib.crc32(ascii(identity).encode()):08x}"
