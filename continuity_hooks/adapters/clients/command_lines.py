"""The programs that an agent's command line runs, each with its folder and its variables."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from continuity_hooks.formats.shell import UNKNOWN, commands

_MOST_NESTING = 5
_KEPT_VARIABLES = ("CONTINUITY_AGENT", "GIT_CONFIG_", "HUSKY", "LEFTHOOK", "SKIP")
_MOST_VARIABLES, _LONGEST_PATH = 32, 4096
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "do", "!", "{", "export")
_WRAPPERS = "env command exec sudo time timeout nice nohup stdbuf xargs uv poetry pipenv pdm hatch npx npm pnpm yarn"
_SHELLS = ("sh", "bash", "zsh", "dash")


class Invocation(NamedTuple):
    program: str
    arguments: list[str]
    folder: str
    variables: Mapping[str, str]


def invocations(
    line: str, folder: str, inherited: Mapping[str, str] | None = None, depth: int = 0
) -> Iterator[Invocation]:
    exported, earlier = dict(inherited or {}), list[str]()
    outer: list[tuple[str, dict[str, str]]] = []
    has_scratch = (
        "mktemp" in line
    )  # Then a folder that only the shell knows is that one, outside any repository.
    for typed, operator in commands(line):
        words = [
            "-" if w == "$OLDPWD" else os.devnull if has_scratch and w.startswith(UNKNOWN) else w
            for w in typed
        ]
        own, (program, *arguments) = _split(words)
        variables = dict(list({**exported, **own}.items())[-_MOST_VARIABLES:])
        if not program:
            exported = variables
        elif program == "unset":
            exported = {key: value for key, value in exported.items() if key not in arguments}
        elif earlier and (program == "popd" or (program, arguments) == ("cd", ["-"])):
            folder = earlier.pop()
        elif program in ("cd", "pushd") and arguments:
            earlier.append(folder)
            folder = moved(folder, arguments[-1])
        elif depth < _MOST_NESTING and (script := _script(program, arguments)):
            yield from invocations(script, folder, variables, depth + 1)
        else:
            yield Invocation(program, arguments, folder, variables)
        if operator == "(":
            outer.append((folder, exported))
        elif operator == ")" and outer:
            folder, exported = outer.pop()


def moved(folder: str, target: str) -> str:
    """A folder that only the shell knows is taken to be in the same worktree."""
    return (
        folder
        if UNKNOWN in target
        else os.path.join(folder, os.path.expanduser(target))[:_LONGEST_PATH]
    )


def _split(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The variables of interest that a command sets, and its program with the arguments."""
    variables, is_wrapped = dict[str, str](), False
    for at, word in enumerate(words):
        program = os.path.basename(word).removesuffix(".exe")
        is_option = (
            word.startswith("-")
            or word[:1].isdigit()
            or word == "run"
            or words[at - 1] in ("-u", "-I", "-C")
        )
        if assignment := re.match(r"(?s)(\w+)=(.*)", word):
            variables |= (
                {assignment[1]: assignment[2][:_LONGEST_PATH]}
                if word.startswith(_KEPT_VARIABLES)
                else {}
            )
        elif program in _WRAPPERS.split():
            is_wrapped = True
        elif word not in _KEYWORDS and not (is_wrapped and is_option):
            return variables, [program, *words[at + 1 :]]
    return variables, [""]


def _script(program: str, arguments: list[str]) -> str:
    if program == "eval":
        return " ".join(arguments)
    after_c = (
        script for flag, script in pairwise(arguments) if re.fullmatch(r"-\w{0,9}c\w?", flag)
    )
    return next(after_c, "") if program in _SHELLS else ""
