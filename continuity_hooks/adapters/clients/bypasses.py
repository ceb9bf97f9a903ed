"""Finds the git commands in a command line that would keep the hooks from running."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from continuity_hooks.adapters.clients.command_lines import Invocation, invocations, moved

_KEY, _REDIRECTION = "core.hookspath", "a change of core.hooksPath"
_GLOBAL_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_WITH_VALUE = """--message --file --author --date --trailer --fixup --squash --reuse-message --reedit-message --template
    --cleanup --pathspec-from-file --push-option --strategy --strategy-option"""
_VERBS_WITH_HOOKS = ("commit", "push", "merge", "pull")


class Bypass(NamedTuple):
    what: str
    folder: str
    agent: str  # The name that the command line itself sets, if any.


def find_bypasses(line: str, folder: str) -> Iterator[Bypass]:
    for git in (
        invocation for invocation in invocations(line, folder) if invocation.program == "git"
    ):
        folder, settings, (verb, *arguments) = _parts(git)
        if what := _bypass(verb, arguments, settings, git.variables):
            yield Bypass(what, folder, git.variables.get("CONTINUITY_AGENT", ""))


def _parts(git: Invocation) -> tuple[str, list[str], list[str]]:
    """Its folder, the values of git's own options, and the verb with its arguments."""
    words, folder, values = iter(git.arguments), git.folder, list[str]()
    for word in words:
        if not word.startswith("-"):
            return folder, values, [word, *words]
        values.append(next(words, "") if word in _GLOBAL_WITH_VALUE else word.partition("=")[2])
        folder = moved(folder, values[-1]) if word == "-C" else folder
    return folder, values, [""]


def _bypass(
    verb: str, arguments: list[str], settings: list[str], variables: Mapping[str, str]
) -> str:
    if verb not in _VERBS_WITH_HOOKS:
        return _REDIRECTION if verb == "config" and _changes_hooks_path(arguments) else ""
    given = (
        *settings,
        *(value for key, value in variables.items() if key.startswith("GIT_CONFIG_")),
    )
    if any(_KEY in setting.lower() for setting in given):
        return _REDIRECTION
    for key, value in variables.items():
        if (key in ("HUSKY", "LEFTHOOK") and value in ("0", "false")) or (
            key == "SKIP" and "continuity" in value
        ):
            return f"{key}={value}"
    return f"git {verb} --no-verify" if _skips_hooks(verb, arguments) else ""


def _skips_hooks(verb: str, arguments: list[str]) -> bool:
    words, is_skipping = iter(arguments), False
    for word in words:
        if word == "--":
            break
        if word in (
            "--no-verify",
            "--no-verif",
            "--no-veri",
            "--verify",
        ):  # Git takes any unique start of an option.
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
    if "core" in words and any(
        word.lstrip("-") in ("remove-section", "rename-section") for word in words
    ):
        return True
    if _KEY not in words or any(
        word.lstrip("-").startswith("get") for word in words[: words.index(_KEY)]
    ):
        return False
    has_value = any(not word.startswith("-") for word in words[words.index(_KEY) + 1 :])
    return has_value or any(word.lstrip("-").startswith("unset") for word in words)
