"""The programs that a shell command line runs, each with its folder and its variables."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.shell import SHELLS, UNKNOWN, commands

_MOST_NESTING = 5
_MOST_VARIABLES = 32
_LONGEST_PATH = 4096
_KEPT_VARIABLES = ("CONTINUITY_AGENT", "GIT_CONFIG_", "HUSKY", "LEFTHOOK", "SKIP")
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "do", "!", "{", "export")
# Programs that run the rest of their command line.
_WRAPPERS = (
    *("env", "command", "exec", "sudo", "time", "timeout", "nice", "nohup", "stdbuf", "xargs"),
    *("uv", "poetry", "pipenv", "pdm", "hatch", "npx", "npm", "pnpm", "yarn"),
)
_WRAPPER_OPTIONS_WITH_VALUE = ("-u", "-I", "-C")
_NEVER_RUN_GIT = (
    *("cat", "cp", "diff", "echo", "find", "grep", "head", "ls", "mkdir", "mv", "pwd", "rg", "rm"),
    *("sed", "sort", "stat", "tail", "touch", "wc", "which"),
)
_GIT_WITHOUT_HOOKS = ("add", "blame", "diff", "grep", "log", "ls-files", "show", "status")
_GLOBAL_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
ALL_VARIABLES = "*"  # What `env -i` clears.
_ASSIGNMENT = r"(?s)(?P<name>\w+)=(?P<value>.*)"
_SCRIPT_FLAG = r"-\w{0,9}c\w?"  # Such as -c, -lc or -ce.


class Invocation(NamedTuple):
    program: str
    arguments: list[str]
    folder: str
    variables: Mapping[str, str]  # Those that bear on hooks, and with "" any that it clears.
    path: str = ""  # The program as it was typed.


class GitCommand(NamedTuple):
    folder: str
    global_values: list[str]  # Of the options before the verb.
    verb: str
    arguments: list[str]
    work_tree: str  # Empty unless `--work-tree` names one.


def invocations(
    line: str, folder: str, inherited: Mapping[str, str] | None = None, depth: int = 0
) -> Iterator[Invocation]:
    exported = inherited or {}
    earlier_folders: list[str] = []
    outer_shells: list[tuple[str, Mapping[str, str]]] = []
    has_scratch_folder = "mktemp" in line
    for typed, operator in commands(line):
        words = [_expanded(word, has_scratch_folder) for word in typed]
        call = _invocation(words, folder, exported)
        script = _script_of(call)
        if not call.program:
            exported = call.variables
        elif call.program == "unset":
            exported = _latest({**exported, **dict.fromkeys(call.arguments, "")})
        elif earlier_folders and _goes_back(call):
            folder = earlier_folders.pop()
        elif call.program in ("cd", "pushd") and call.arguments:
            earlier_folders.append(folder)
            folder = moved(folder, call.arguments[-1])
        elif script and depth < _MOST_NESTING:
            yield from invocations(script, folder, call.variables, depth + 1)
        else:
            yield call
        if operator == "(":
            outer_shells.append((folder, exported))
        elif operator == ")" and outer_shells:
            folder, exported = outer_shells.pop()


def git_command(call: Invocation) -> GitCommand:
    folder = call.folder
    work_tree = ""
    values: list[str] = []
    words = iter(call.arguments)
    for word in words:
        if not word.startswith("-"):
            return GitCommand(folder, values, word, list(words), work_tree)
        option, _, value = word.partition("=")
        if word in _GLOBAL_WITH_VALUE:
            value = next(words, "")
        if option == "-C":
            folder = moved(folder, value)
        elif option == "--work-tree":
            work_tree = moved(folder, value)
        values.append(value)
    return GitCommand(folder, values, "", [], work_tree)


def may_run_git_hooks(line: str) -> bool:
    """Tells whether a command line could commit, merge or push. Any script could."""
    if "$(" in line or "`" in line:
        return True
    return not all(map(_runs_no_git_hook, invocations(line, "")))


def _runs_no_git_hook(call: Invocation) -> bool:
    if call.program == "git" and call.arguments:
        return call.arguments[0] in _GIT_WITHOUT_HOOKS
    return call.program in _NEVER_RUN_GIT


def moved(folder: str, target: str) -> str:
    """A folder that only the shell knows is taken to be in the same worktree."""
    if UNKNOWN in target:
        return folder
    return os.path.join(folder, os.path.expanduser(target))[:_LONGEST_PATH]


def _expanded(word: str, has_scratch_folder: bool) -> str:
    if word == "$OLDPWD":
        return "-"
    if has_scratch_folder and word.startswith(UNKNOWN):
        return os.devnull  # It is taken for the scratch folder, which is in no repository.
    return word


def _invocation(words: list[str], folder: str, exported: Mapping[str, str]) -> Invocation:
    """Its program is empty if the command only sets variables."""
    variables = dict(exported)
    is_wrapped = False
    for at, word in enumerate(words):
        program = os.path.basename(word).removesuffix(".exe")
        if assignment := re.match(_ASSIGNMENT, word):
            if word.startswith(_KEPT_VARIABLES) or not assignment["value"]:
                variables[assignment["name"]] = assignment["value"][:_LONGEST_PATH]
        elif program in _WRAPPERS:
            is_wrapped = True
        elif is_wrapped and _belongs_to_wrapper(word, previous=words[at - 1]):
            if cleared := _cleared_by(word, previous=words[at - 1]):
                variables[cleared] = ""
        elif word not in _KEYWORDS:
            return Invocation(program, words[at + 1 :], folder, _latest(variables), word)
    return Invocation("", [], folder, _latest(variables))


def _latest(variables: dict[str, str]) -> dict[str, str]:
    """Each command copies them, so without a limit a long line would take quadratic time."""
    return dict(list(variables.items())[-_MOST_VARIABLES:])


def _belongs_to_wrapper(word: str, previous: str) -> bool:
    """As in `timeout -v 30`, `uv run` and `sudo -u NAME`."""
    if word.startswith("-") or word[:1].isdigit():
        return True
    return word == "run" or previous in _WRAPPER_OPTIONS_WITH_VALUE


def _cleared_by(word: str, previous: str) -> str:
    """Returns the variable that a word among the options of `env` clears, or ""."""
    if previous == "env" and word in ("-i", "-", "--ignore-environment"):
        return ALL_VARIABLES
    if word.startswith("--unset="):
        return word.removeprefix("--unset=")
    return word if previous == "-u" else ""


def _goes_back(call: Invocation) -> bool:
    return call.program == "popd" or (call.program == "cd" and call.arguments == ["-"])


def _script_of(call: Invocation) -> str:
    if call.program == "eval":
        return " ".join(call.arguments)
    if call.program in SHELLS:
        for flag, script in pairwise(call.arguments):
            if re.fullmatch(_SCRIPT_FLAG, flag):
                return script
    return ""
