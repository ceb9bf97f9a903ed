"""What the `git push` that runs our hook is pushing, where a hook manager has not passed it on."""

import os

from continuity_hooks.base import posix
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.repository import Repository

_MOST_ANCESTORS = 12  # A manager may come with a launcher, and with a shell at each end.
_REHEARSAL = ("--dry-run", "--porcelain", "--no-verify", "--no-quiet")
_MANY_REFS = ("--all", "--branches", "--mirror")
_BRINGS_COMMITS = (" ", "+", "*")  # The flags of a fast-forward, a forced update and a new ref.


class Update(NamedTuple):
    """A remote ref that a push moves, with its old and its new commit."""

    ref: str
    old: str
    new: str


def push_arguments() -> list[str] | None:
    """Returns the arguments of the `git push` that runs this hook, or None if none does."""
    for process in posix.ancestors(_MOST_ANCESTORS):
        words = process.arguments
        if process.program == "git" and "push" in words:
            return [word for word in words[words.index("push") + 1 :] if word]
    return None


def is_hidden() -> bool:
    """Tells whether this system keeps the command line of the push from us."""
    return not all(process.arguments for process in posix.ancestors(1))


def names_several_refs(arguments: list[str]) -> bool:
    """Tells whether the arguments of a push may send more than one ref."""
    refspecs = [word for word in arguments if not word.startswith("-")][1:]  # After the remote.
    is_pattern = any("*" in refspec or refspec == ":" for refspec in refspecs)
    return len(refspecs) > 1 or is_pattern or any(word in _MANY_REFS for word in arguments)


def rehearse(repo: Repository, arguments: list[str]) -> list[Update]:
    """Returns the updates that a push would make, from a dry run that reaches the remote."""
    options_end = arguments.index("--") if "--" in arguments else len(arguments)
    command = ["push", *arguments[:options_end], *_REHEARSAL, *arguments[options_end:]]
    attempt = repo.git.attempt("-c", "core.abbrev=no", *command)
    if not attempt.output:
        raise CannotCheck(f"git did not say what this push holds: {attempt.complaint()}")
    updates = []
    for line in os.fsdecode(attempt.output).splitlines():
        match line.split("\t"):
            case [flag, refs, summary] if flag in _BRINGS_COMMITS:
                updates.append(_update(repo, refs, summary))
    return updates


def _update(repo: Repository, refs: str, summary: str) -> Update:
    """Returns the update that one line of `git push --porcelain` reports.

    `refs` is `SOURCE:TARGET`. `summary` starts with `OLD..NEW`, unless the target is new.
    """
    source, _, target = refs.rpartition(":")
    new = repo.resolve(source) or ""
    old, is_range, _ = summary.partition("..")
    return Update(target, old if is_range else "0" * len(new), new)
