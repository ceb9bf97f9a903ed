"""Finds the commands in a command line that would skip the hooks, or mislead them."""

import re
from collections.abc import Collection, Iterator, Mapping

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.command_lines import (
    ALL_VARIABLES,
    GitCommand,
    Invocation,
    git_command,
    invocations,
)

_NAME = "CONTINUITY_AGENT"
_MANAGERS = ("pre-commit", "prek", "lefthook")
_HOOKS_PATH = "core.hookspath"
_OUR_HOOKS = r"(\./)?\.git/hooks(/(\*|[a-z-]+))?/?$"
_REDIRECTION = "a change of core.hooksPath"
_VERBS_WITH_HOOKS = ("commit", "push", "merge", "pull")
_LONG_WITH_VALUE = (
    *("--message", "--file", "--author", "--date", "--trailer", "--fixup", "--squash"),
    *("--reuse-message", "--reedit-message", "--template", "--cleanup", "--pathspec-from-file"),
    *("--push-option", "--strategy", "--strategy-option"),
)
_NO_VERIFY = ("--no-verify", "--no-verif", "--no-veri")  # Git takes any unique start of an option.
# Such as -anmText: switches, then perhaps one option that takes the rest as its value.
_SHORT_OPTIONS = r"(?s)-(?P<switches>[^-mFCctuSX]*)(?P<option>[mFCctuSX]?)(?P<value>.*)"
_SHORT_NEEDING_VALUE = ("m", "F", "C", "c", "t", "X")  # The value of -u and -S is optional.


class Bypass(NamedTuple):
    """A git command that would skip the hooks."""

    what: str  # Empty if it only sets a name, which is a bypass if that is a lead's.
    folder: str
    agent: str  # The name that the command line itself sets, if any.


def find_bypasses(line: str, folder: str, marks: Collection[str] = ()) -> Iterator[Bypass]:
    """Yields each bypass in a command line. `marks` are the variables that show an agent."""
    # The last command stands for the next line, since a client may keep its shell.
    for call in invocations(f"{line}\ntrue", folder):
        name = call.variables.get(_NAME, "").strip()
        what, where = _removal_of_hooks(call), call.folder
        if call.program == "git":
            git = git_command(call)
            what, where = _bypass_in(git, call.variables), git.folder
            if git.verb in _VERBS_WITH_HOOKS:
                what = what or _disguise(call.variables, marks)
        elif call.program == "continuity":
            what = _disguise(call.variables, marks)
        if what or name:
            yield Bypass(what, where, name)


def folders_needing_hooks(line: str, folder: str) -> Iterator[str]:
    """Yields the folder of each command in a line that git's hooks should judge."""
    for call in invocations(line, folder):
        if call.program == "git" and (git := git_command(call)).verb in _VERBS_WITH_HOOKS:
            yield git.folder


def _disguise(variables: Mapping[str, str], marks: Collection[str]) -> str:
    for name, value in variables.items():
        if not value and name == ALL_VARIABLES:
            return "an empty environment"
        if not value and name in marks:
            return f"clearing {name}"
    return ""


def _removal_of_hooks(call: Invocation) -> str:
    if call.program in _MANAGERS and call.arguments[:1] == ["uninstall"]:
        return f"{call.program} uninstall"
    is_disabling = call.program == "chmod" and any("-x" in word for word in call.arguments)
    if call.program in ("rm", "mv", "unlink") or is_disabling:
        # What `mv` names last is where it puts a file.
        removed = call.arguments[:-1] if call.program == "mv" else call.arguments
        if any(re.match(_OUR_HOOKS, word) for word in removed):
            return f"{call.program} in .git/hooks"
    return ""


def _bypass_in(git: GitCommand, variables: Mapping[str, str]) -> str:
    if git.verb == "config" and _changes_hooks_path(git.arguments):
        return _REDIRECTION
    if git.verb not in _VERBS_WITH_HOOKS:
        return ""
    from_variables = [value for name, value in variables.items() if name.startswith("GIT_CONFIG_")]
    if any(_HOOKS_PATH in setting.lower() for setting in git.global_values + from_variables):
        return _REDIRECTION
    for name, value in variables.items():
        if _turns_a_manager_off(name, value):
            return f"{name}={value}"
    if _has_no_verify(git):
        return f"git {git.verb} --no-verify"
    return ""


def _turns_a_manager_off(variable: str, value: str) -> bool:
    if variable in ("HUSKY", "LEFTHOOK"):
        return value in ("0", "false")
    return variable == "SKIP" and "continuity" in value


def _has_no_verify(git: GitCommand) -> bool:
    is_skipping = False
    words = iter(git.arguments)
    for word in words:
        if word == "--":
            break
        if word == "--verify":
            is_skipping = False
        elif _means_no_verify(git.verb, word):
            is_skipping = True
        if _takes_next_word(git.verb, word):
            next(words, "")
    return is_skipping


def _means_no_verify(verb: str, word: str) -> bool:
    if word in _NO_VERIFY:
        return True
    short = re.fullmatch(_SHORT_OPTIONS, word)
    return verb == "commit" and short is not None and "n" in short["switches"]


def _takes_next_word(verb: str, word: str) -> bool:
    if word in _LONG_WITH_VALUE or (verb == "push" and word == "-o"):
        return True
    short = re.fullmatch(_SHORT_OPTIONS, word)
    return short is not None and short["option"] in _SHORT_NEEDING_VALUE and not short["value"]


def _changes_hooks_path(arguments: list[str]) -> bool:
    words = [word.lower() for word in arguments]
    actions = [word.lstrip("-") for word in words]  # Both `--unset` and `unset` are in use.
    if "core" in words and ("remove-section" in actions or "rename-section" in actions):
        return True
    if _HOOKS_PATH not in words:
        return False
    key_at = words.index(_HOOKS_PATH)
    if any(action.startswith("get") for action in actions[:key_at]):
        return False
    has_value = any(not word.startswith("-") for word in words[key_at + 1 :])
    return has_value or any(action.startswith("unset") for action in actions)
