"""Says whether a command line can exit 0 though its tests fail."""

import posixpath
from itertools import pairwise

from continuity_hooks.formats import shell

# Programs whose own status says nothing about the tests that ran before them.
_AFTERTHOUGHTS = frozenset(
    ("true", ":", "echo", "printf", "cat", "tail", "head", "date", "sleep", "kill", "cd", "popd"),
).union(("rm", "rmdir", "mv", "cp", "touch"))
# A source only feeds a pipe. A pipe that ends with a judge is itself the test.
_SOURCES = frozenset(("echo", "printf", "cat", "yes", "find", "ls", "git", "seq", "sort"))
_JUDGES = frozenset(("diff", "cmp", "xargs", "tap-parser", "tap-spec", "tapview", "faucet"))
# A `;` before one of these is part of a loop or a condition, and joins nothing.
_CLOSERS = ("then", "do", "done", "fi", "else", "elif", "esac", "}")

Step = tuple[list[str], str]  # A command's words, and the operator after it.


def masking_part(command: str) -> str:
    """Returns the part of a command that can hide a failure, such as `| tail`. Empty if none."""
    steps = _steps_of(command)
    has_pipefail = any("pipefail" in words for words, _ in steps)
    if not has_pipefail and (part := _masking_pipe(steps)):
        return part
    return _masking_end(steps)


def joins_loosely(command: str) -> bool:
    """Tells whether a command goes on after a part of it has failed, as `a; b` does."""
    steps = [(words, operator) for words, operator in shell.commands(command) if words]
    if any(_sets_errexit(words) for words, _ in steps):
        return False
    for (_, operator), (next_words, _) in pairwise(steps):
        if operator in (";", "\n") and next_words[0] not in _CLOSERS:
            return True
    return False


def _steps_of(command: str) -> list[Step]:
    """Returns the simple commands outside substitutions, with those of `sh -c '...'` in line."""
    steps: list[Step] = []
    for words, operator in _outside_substitutions(command):
        words = [word for word in words if word not in ("{", "}")]
        if len(words) > 2 and _program(words) in shell.SHELLS and _is_script_flag(words[-2]):
            steps += [(words[:-1], "&&"), *_steps_of(words[-1])]
            steps[-1] = (steps[-1][0], operator)
        elif words:
            steps.append((words, operator))
        elif steps and operator in ("|", "||", "&&"):  # It follows a bracket.
            steps[-1] = (steps[-1][0], operator)
    return steps


def _outside_substitutions(command: str) -> list[Step]:
    steps: list[Step] = []
    starts: list[int] = []
    closed = None  # Where the brackets began that have just closed.
    for words, operator in shell.commands(command):
        if closed is not None and words:  # Words follow a substitution, and never a subshell.
            del steps[closed:]
        steps.append((words, operator))
        closed = starts.pop() if operator == ")" and starts else None
        if operator == "(":
            starts.append(len(steps))
    return steps


def _masking_pipe(steps: list[Step]) -> str:
    pipeline: list[list[str]] = []
    for words, operator in steps:
        pipeline.append(words)
        if operator == "|":
            continue
        may_be_tests = any(_program(stage) not in _SOURCES for stage in pipeline[:-1])
        if may_be_tests and not _is_judge(words):
            return f"| {_program(words)}"
        pipeline = []
    return ""


def _masking_end(steps: list[Step]) -> str:
    """Looks for a last `|| true` or `; echo done`, along with any `&& echo` that follows it."""
    stops_on_error = any(map(_sets_errexit, (words for words, _ in steps)))
    for (_, operator), (words, _) in reversed(list(pairwise(steps))):
        if _program(words) not in _AFTERTHOUGHTS and words != ["exit", "0"]:
            return ""
        if operator == "||":
            return f"|| {_program(words)}"
        if operator in (";", "\n") and not stops_on_error:
            return f"; {_program(words)}"
    return ""


def _program(words: list[str]) -> str:
    return posixpath.basename(words[0])


def _is_script_flag(word: str) -> bool:
    return word.startswith("-") and word.endswith("c")


def _is_judge(words: list[str]) -> bool:
    is_search = _program(words) == "grep" and _has_flag(words, "q")
    return is_search or _program(words) in _JUDGES


def _sets_errexit(words: list[str]) -> bool:
    return _program(words) in ("set", *shell.SHELLS) and _has_flag(words, "e")


def _has_flag(words: list[str], letter: str) -> bool:
    flags = [word for word in words[1:] if word.startswith("-") and not word.startswith("--")]
    return any(letter in flag for flag in flags)
