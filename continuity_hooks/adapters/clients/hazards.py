"""Finds the commands in a command line that can destroy uncommitted work, and what they aim at."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.command_lines import GitCommand, Invocation, git_command, invocations
from continuity_hooks.formats.shell import UNKNOWN

EVERY_STASH = "*"
_REMOVERS = ("rm", "unlink", "shred", "truncate", "rimraf")
_OVERWRITING_VERBS = ("reset", "checkout", "checkout-index", "restore", "read-tree", "rm")
_PRINTING_OLD_FILES = ("show", "cat-file", "archive")  # As in `git show HEAD:a >a`.
_INTO_FILES = r">(?!&|\s*/dev/)|\|\s*(?:tar|tee)\b"
# These verbs destroy work only with one of these options.
_GIVING_UP = ("--abort", "--skip")
_DANGEROUS_OPTIONS = {
    "switch": ("-f", "--force", "--discard-changes", "-m", "--merge"),
    "mv": ("-f", "--force"),
    "apply": ("-R", "--reverse"),
    **dict.fromkeys(("merge", "rebase", "cherry-pick", "revert", "am"), _GIVING_UP),
}


class Hazard(NamedTuple):
    """One command that can destroy uncommitted work in the worktree that holds `folder`."""

    folder: str
    doomed: Sequence[str] = ()  # Absolute paths at which even ignored files and worktrees may go.
    takes_all_ignored: bool = False
    stash: str = ""  # The stash that it drops.
    worktree: str = ""  # The worktree that it removes, as it was typed.


def find_hazards(line: str, folder: str) -> Iterator[Hazard]:
    for call in invocations(line, folder):
        if call.program == "git":
            git = git_command(call)
            if git.verb in _PRINTING_OLD_FILES and re.search(_INTO_FILES, line):
                yield Hazard(call.folder)
            elif hazard := _git_hazard(git):
                yield hazard
        elif call.program == "patch":
            yield Hazard(call.folder)
        else:
            yield from map(removal_of, _removed_by(call))


def removal_of(path: str) -> Hazard:
    return Hazard(path, [path])


def _removed_by(call: Invocation) -> list[str]:
    operands = _operands(call.arguments)
    if call.program in _REMOVERS:
        return _paths(call.folder, operands or ["."])  # With none, xargs names them.
    if call.program == "find" and {"-delete", *_REMOVERS}.intersection(call.arguments):
        starts = takewhile(lambda word: not word.startswith(("-", "(", "!")), call.arguments)
        return _paths(call.folder, list(starts) or ["."])
    if call.program == "rsync" and any(word.startswith("--del") for word in call.arguments):
        return _paths(call.folder, operands[-1:])
    if call.program in ("mv", "cp"):
        return _replaced_by_move(call.folder, operands)
    return []


def _replaced_by_move(folder: str, operands: list[str]) -> list[str]:
    targets = _paths(folder, operands[-1:])
    if targets and os.path.isdir(targets[0]):
        names = map(os.path.basename, _paths(folder, operands[:-1]))
        targets = [os.path.join(targets[0], name) for name in names]
    return list(filter(os.path.isfile, targets))


def _git_hazard(git: GitCommand) -> Hazard | None:
    folder = git.work_tree or git.folder
    options = _options(git.arguments)
    operands = _operands(git.arguments)
    if git.verb == "clean" and not options & {"-n", "--dry-run"}:
        return _clean_hazard(folder, git.arguments)
    if git.verb == "stash":
        return _stash_hazard(folder, operands, options)
    if git.verb == "worktree" and operands[:1] == ["remove"]:
        return Hazard(folder, worktree=operands[-1])
    if git.verb == "checkout" and options == {"-b"} and len(operands) == 1:
        return None
    if git.verb in _OVERWRITING_VERBS or options.intersection(_DANGEROUS_OPTIONS.get(git.verb, ())):
        return Hazard(folder)
    return None


def _clean_hazard(folder: str, arguments: list[str]) -> Hazard:
    takes_ignored = bool(_options(arguments) & {"-x", "-X"})
    forces = sum(word.count("f") for word in arguments if word.startswith("-"))
    reaches_up = any(word.startswith(("..", "/", ":")) for word in arguments)
    doomed = [folder] if takes_ignored or forces > 1 else []  # Forced twice, it takes worktrees.
    return Hazard(folder, doomed, takes_all_ignored=takes_ignored and reaches_up)


def _stash_hazard(folder: str, operands: list[str], options: set[str]) -> Hazard | None:
    match operands:
        case ["list" | "show" | "create" | "store", *_]:
            return None
        case ["drop"]:
            return Hazard(folder, stash="0")
        case ["drop", name] if number := re.fullmatch(r"(?:.*@\{)?(\d+)\}?", name):
            return Hazard(folder, stash=number[1])
        case ["drop" | "clear", *_]:
            return Hazard(folder, stash=EVERY_STASH)
    return Hazard(folder, takes_all_ignored=bool(options & {"-a", "--all"}))


def _options(arguments: list[str]) -> set[str]:
    """Returns a command's options, with one such as `-fd` taken apart."""
    options = set()
    for word in takewhile(lambda word: word != "--", arguments):
        if word.startswith("--"):
            options.add(word)
        elif word.startswith("-"):
            options.update(f"-{letter}" for letter in word[1:])
    return options


def _operands(arguments: list[str]) -> list[str]:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [word for word in arguments[:end] if not word.startswith("-")] + arguments[end + 1 :]


def _paths(folder: str, words: list[str]) -> list[str]:
    """Returns the absolute paths that some words may name.

    Where only the shell knows how a word goes on, it stands for its whole folder.
    """
    paths = []
    for word in words:
        known = re.split(f"[{UNKNOWN}{{]", word, maxsplit=1)[0]
        typed = os.path.expanduser(word if known == word else os.path.dirname(known))
        if not os.path.lexists(os.path.join(folder, typed)) and re.search(r"[*?[]", typed):
            import glob

            paths += [os.path.join(folder, path) for path in glob.glob(typed, root_dir=folder)]
        else:
            paths.append(os.path.join(folder, typed))
    return paths
