"""Finds the git commands in a command line that would keep the hooks from running."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from continuity_hooks.formats.shell import commands

_MOST_NESTING = 5
_KEY = "core.hookspath"
_PREFIXES = ("env", "command", "exec", "sudo", "time", "timeout", "nice", "nohup", "xargs", "export", "!", "{")
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "do")
_SHELLS = ("sh", "bash", "zsh", "dash")
_GLOBAL_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_WITH_VALUE = """--message --file --author --date --trailer --fixup --squash --reuse-message --reedit-message --template
    --cleanup --pathspec-from-file --push-option --strategy --strategy-option"""
_VERBS_WITH_HOOKS = ("commit", "push", "merge", "pull")


class Bypass(NamedTuple):
    what: str
    folder: str
    agent: str  # The name that the command line itself sets, if any.


def find_bypasses(line: str, folder: str, agent: str = "", depth: int = 0) -> Iterator[Bypass]:
    outer_folders = []
    for words, operator in commands(line):
        variables, (program, *arguments) = _split(words)
        name = variables.get("CONTINUITY_AGENT", agent)
        if any(key.startswith("GIT_CONFIG_") and _KEY in value.lower() for key, value in variables.items()):
            yield Bypass("a change of core.hooksPath", folder, name)
        if not program:
            agent = name
        elif program in ("cd", "pushd") and arguments:
            folder = os.path.join(folder, os.path.expanduser(arguments[-1]))
        elif program == "git":
            yield from _in_git(arguments, folder, name)
        elif depth < _MOST_NESTING and (script := _script(program, arguments)):
            yield from find_bypasses(script, folder, name, depth + 1)
        if operator == "(":
            outer_folders.append(folder)
        elif operator == ")" and outer_folders:
            folder = outer_folders.pop()


def _split(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The variables that a command sets, and its program with the arguments."""
    variables, is_wrapped = {}, False
    for at, word in enumerate(words):
        program = os.path.basename(word).removesuffix(".exe")
        if assignment := re.match(r"(?s)(\w+)=(.*)", word):
            variables[assignment[1]] = assignment[2]
        elif program in _PREFIXES or word in _KEYWORDS:
            is_wrapped = is_wrapped or program in _PREFIXES
        elif not is_wrapped or not (word.startswith("-") or word[:1].isdigit() or words[at - 1] == "-u"):
            return variables, [program, *words[at + 1 :]]
    return variables, [""]


def _script(program: str, arguments: list[str]) -> str:
    if program == "eval":
        return " ".join(arguments)
    after_c = (script for flag, script in pairwise(arguments) if re.fullmatch(r"-\w*c\w?", flag))
    return next(after_c, "") if program in _SHELLS else ""


def _in_git(arguments: list[str], folder: str, agent: str) -> Iterator[Bypass]:
    words, is_redirected = iter(arguments), False
    for word in words:
        if not word.startswith("-"):
            rest = list(words)
            if (is_redirected and word in _VERBS_WITH_HOOKS) or (word == "config" and _changes_hooks_path(rest)):
                yield Bypass("a change of core.hooksPath", folder, agent)
            elif word in _VERBS_WITH_HOOKS and _skips_hooks(word, rest):
                yield Bypass(f"git {word} --no-verify", folder, agent)
            return
        value = next(words, "") if word in _GLOBAL_WITH_VALUE else word.partition("=")[2]
        folder = os.path.join(folder, value) if word == "-C" else folder
        is_redirected = is_redirected or value.lower().partition("=")[0] == _KEY


def _skips_hooks(verb: str, arguments: list[str]) -> bool:
    words, is_skipping = iter(arguments), False
    for word in words:
        if word == "--":
            break
        if word in ("--no-verify", "--no-verif", "--no-veri", "--verify"):  # Git takes any unique start of an option.
            is_skipping = word != "--verify"
        elif flags := re.fullmatch(r"(?s)-([^-mFCctuSX]*)([mFCctuSX]?)(.*)", word):
            is_skipping = is_skipping or (verb == "commit" and "n" in flags[1])
            if (
                (flags[2] and flags[2] not in "uS" and not flags[3])
                or word in _WITH_VALUE.split()
                or (verb, word) == ("push", "-o")
            ):
                next(words, "")
    return is_skipping


def _changes_hooks_path(arguments: list[str]) -> bool:
    words = [word.lower() for word in arguments]
    if "core" in words and any(word.lstrip("-") in ("remove-section", "rename-section") for word in words):
        return True
    if _KEY not in words or any(word.lstrip("-").startswith("get") for word in words[: words.index(_KEY)]):
        return False
    has_value = any(not word.startswith("-") for word in words[words.index(_KEY) + 1 :])
    return has_value or any(word.lstrip("-").startswith("unset") for word in words)
