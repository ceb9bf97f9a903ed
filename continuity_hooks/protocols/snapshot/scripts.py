"""The scripts that the test command runs. Whoever edits one decides what a pass is."""

import posixpath
import re
from collections.abc import Iterator

from continuity_hooks.core.model import Project, Tree
from continuity_hooks.formats.command_lines import Invocation, invocations
from continuity_hooks.formats.shell import SHELLS
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot

_READ_SHELL_SCRIPTS = (*SHELLS, "source", ".")
_INTERPRETER = r"python[\d.]*|node|tsx|ts-node|bun|deno|ruby|perl|php|pwsh"
# After one of these, the interpreter's arguments are no script of the project's.
_RUNS_SOMETHING_ELSE = ("-m", "-c", "--test", "--eval")
_OPTIONS_WITH_VALUE = ("-o", "-X", "-W", "-r", "--require", "--import", "--loader")
_HOLDS_TESTS = rb"\bassert|\bdef test|\b(?:test|it|describe|expect)\("


def test_scripts(project: Project) -> set[str]:
    """Returns the paths of the scripts that the test command names, such as `test.sh`."""
    scripts: set[str] = set()
    for call in invocations(command_of(project.load(load_snapshot)), ""):
        scripts.update(_scripts_of(call, project.tree))
    return scripts


def _scripts_of(call: Invocation, tree: Tree) -> Iterator[str]:
    if "/" in call.path:
        yield _from_root(call, call.path)
    operand = _first_operand(call.arguments)
    if not operand:
        return
    path = _from_root(call, operand)
    is_interpreted = bool(re.fullmatch(_INTERPRETER, call.program))
    if call.program in _READ_SHELL_SCRIPTS or (is_interpreted and _only_starts_tests(tree, path)):
        yield path


def _first_operand(arguments: list[str]) -> str:
    words = iter(arguments)
    for word in words:
        if word in _RUNS_SOMETHING_ELSE:
            break
        if word in _OPTIONS_WITH_VALUE or re.fullmatch(r"-[eux]+o", word):
            next(words, "")
        elif not word.startswith("-") and word != "run":
            return word
    return ""


def _from_root(call: Invocation, path: str) -> str:
    return posixpath.normpath(posixpath.join(call.folder, path))


def _only_starts_tests(tree: Tree, path: str) -> bool:
    """Tells whether a script exists and holds no tests. One that does must stay open to agents."""
    text = tree.read(path)
    return text is not None and not re.search(_HOLDS_TESTS, text)
