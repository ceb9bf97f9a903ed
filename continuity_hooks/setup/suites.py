"""Finds the command that runs a project's tests, from the files that declare them."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Mapping

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.formats.json_object import parse_object
from continuity_hooks.formats.shell import commands
from continuity_hooks.formats.toml import parse_toml

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_SCRIPTS = ("test", "test:ci", "test:run", "test:once", "test:unit")  # The first that fits counts.
_RUNS_NO_TEST = ("echo", "printf", "exit", "true", "false", ":")  # As in npm's placeholder.
_CALLED_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)? +([\w:.-]+)")
# These watch unless they are told that no person attends.
_WATCHES_OUTSIDE_CI = re.compile(
    r"\bvitest(?![\w.-])(?![^&|;]*[ -]run\b)|\b(?:react-scripts|react-app-rewired|craco) test\b"
)
_WATCHES = re.compile(
    r"--watch(?:All|-all)?(?![\w-]|[= ]false)|\b(?:mocha|ava|vitest)\b[^&|;]* -w\b"
    r"|\b(?:vitest (?:watch|dev)|nodemon|cypress open)\b|--ui\b(?! [a-z])"
    r"|\bng test\b(?![^&|;]*--(?:no-watch|watch[= ]false))|\bkarma start\b(?![^&|;]*--single-run)"
)
# For a script that is one command: the flag that makes it run once.
_RUN_ONCE = (
    (r".*\bjest\b.* --watchAll\b.*", "--watchAll=false"),
    (r".*\bjest\b.* --watch\b.*", "--watch=false"),
    (r"ng test\b(?!.*--watch).*", "--watch=false"),
    (r"karma start\b.*", "--single-run"),
)
_PYTEST_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py")
_PYTHON_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(cfg|py)|tox\.ini|Pipfile|[^/]*requirements[^/]*(/[^/]+)?\.txt"
)
_PYTHON_TEST = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test)\.py")
_VIRTUALENVS = (".venv", "venv", "env")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_TEST_TARGET = re.compile(r"(?m)^(?:[\w./-]+ +)*test(?: +[\w./-]+)* *:(?!:?=)")
_NO_PART_OF_THE_PROJECT = re.compile(
    r"(?i)\..*|docs?|examples?|samples?|templates?|fixtures|testdata|vendor|third_party|node_modules"
)


class Found(NamedTuple):
    command: str  # Empty if there is none.
    notes: list[str]  # Why a test script was passed over.


class _Folder(NamedTuple):
    """A folder that may have a suite of its own."""

    path: str
    top: str  # The repository's. A workspace keeps its lock file there, or on the way there.
    files: frozenset[str]  # All below it that git does not ignore.

    def read(self, name: str) -> bytes:
        return storage.read_file(os.path.join(self.path, name)) or b""

    def text(self, name: str) -> str:
        return self.read(name).decode("utf-8-sig", "replace")

    def toml(self, name: str) -> dict[str, Any]:
        try:
            return parse_toml(self.read(name))
        except ValueError:
            return {}  # Its own tool says what is wrong, at the first run.

    def upwards(self) -> Iterator["_Folder"]:
        """Yields this folder, and those above it in the repository."""
        yield self
        if len(self.path) > len(self.top):
            yield from self._replace(path=os.path.dirname(self.path)).upwards()

    def has(self, name: str) -> bool:
        return os.path.exists(os.path.join(self.path, name))


def find_command(root: str, top: str, paths: list[str]) -> Found:
    """Returns one command for all the suites at the root, or else for those one folder down."""
    notes: list[str] = []
    whole = _Folder(root, top, frozenset(paths))
    found = _declared_suites(whole, notes) or _make(whole)
    if not found:
        for name, folder in _subfolders(whole):
            if inner := _declared_suites(folder, notes):
                found.append(f"(cd {quote(name)} && {' && '.join(inner)})")
    if not found and _has_python_tests(whole):
        found = [_pytest_command(whole)]
    return Found(" && ".join(found), notes)


def _subfolders(whole: _Folder) -> Iterator[tuple[str, _Folder]]:
    files: dict[str, set[str]] = {}
    for path in whole.files:
        name, slash, rest = path.partition("/")
        if slash and name.isprintable() and not _NO_PART_OF_THE_PROJECT.fullmatch(name):
            files.setdefault(name, set()).add(rest)
    for name in sorted(files):
        folder = _Folder(os.path.join(whole.path, name), whole.top, frozenset(files[name]))
        yield (f"./{name}" if name.startswith("-") else name), folder


def _declared_suites(folder: _Folder, notes: list[str]) -> list[str]:
    """Returns a command for each language. One that the package's script runs is not repeated."""
    node, script = _node(folder, notes)
    others = {"pytest": _pytest(folder), "cargo test": _cargo(folder), "go test": _go(folder)}
    found = [node, *(command for runner, command in others.items() if runner not in script)]
    return [command for command in found if command]


def _node(folder: _Folder, notes: list[str]) -> tuple[str, str]:
    """Returns the command for the package's tests, and the text of the script that it runs."""
    if "package.json" not in folder.files:
        return "", ""
    package = parse_object(folder.read("package.json"))
    if package.problem:
        notes.append(f"package.json:{package.problem_line}: {package.problem}")
    listed = _table(package.values, "scripts")
    scripts = {name: text for name, text in listed.items() if isinstance(text, str)}
    manager = _package_manager(folder)
    watching = []
    for name in _SCRIPTS:
        script = _expanded(scripts, name)
        if not _runs_something(script):
            continue
        if command := _running_once(manager, name, scripts[name], script):
            return command, script
        watching.append(f"the script `{shorten(scripts[name])}` watches, and would never end")
    notes += watching[:1]
    return "", ""


def _expanded(scripts: Mapping[str, str], name: str) -> str:
    """Returns a script's text, with a line for each script that it calls."""
    names = [name]
    for caller in names:  # It grows while it is walked.
        called = _CALLED_SCRIPT.findall(scripts.get(caller, ""))
        names += [other for other in dict.fromkeys(called) if other not in names]
    return " ;\n".join(scripts[one] for one in names if one in scripts)


def _runs_something(script: str) -> bool:
    return any(words[0] not in _RUNS_NO_TEST for words, _ in commands(script) if words)


def _running_once(manager: str, name: str, own_text: str, whole_text: str) -> str:
    """Returns the command that runs a script and ends. It is empty if we know of none."""
    is_built_in = name == "test" and manager != "bun"  # `bun test` is bun's own runner.
    command = f"{manager} test" if is_built_in else f"{manager} run {name}"
    if not _WATCHES.search(whole_text):
        return f"CI=true {command}" if _WATCHES_OUTSIDE_CI.search(whole_text) else command
    if re.search(r"[&|;]", whole_text):
        return ""
    for pattern, flag in _RUN_ONCE:
        if re.fullmatch(pattern, own_text.strip()):
            return f"{command} -- {flag}" if manager == "npm" else f"{command} {flag}"
    return ""


def _package_manager(folder: _Folder) -> str:
    for place in folder.upwards():
        declared = parse_object(place.read("package.json")).values.get("packageManager")
        name, _, _ = str(declared).partition("@")
        if name in _LOCK_FILES.values():
            return name
        for lock_file, manager in _LOCK_FILES.items():
            if place.has(lock_file):
                return manager
    return "npm"


def _pytest(folder: _Folder) -> str:
    manifests = filter(_PYTHON_MANIFEST.fullmatch, folder.files)
    is_named = any("pytest" in folder.text(name) for name in manifests)
    is_declared = is_named or not folder.files.isdisjoint(_PYTEST_CONFIGS)
    return _pytest_command(folder) if is_declared and _has_python_tests(folder) else ""


def _has_python_tests(folder: _Folder) -> bool:
    tests = filter(_PYTHON_TEST.fullmatch, folder.files)
    folders = {path.partition("/")[0] for path in map(posixpath.dirname, tests)}
    return not all(map(_NO_PART_OF_THE_PROJECT.fullmatch, folders))


def _pytest_command(folder: _Folder) -> str:
    project = folder.toml("pyproject.toml")
    if any(place.has("uv.lock") for place in folder.upwards()) or _table(project, "tool", "uv"):
        return f"uv run {_uv_options(project)}pytest"
    for name in _VIRTUALENVS:
        if folder.has(f"{name}/bin/python"):
            return f"{name}/bin/python -m pytest"
    for lock_file, tool in (("poetry.lock", "poetry"), ("pdm.lock", "pdm"), ("Pipfile", "pipenv")):
        if folder.has(lock_file):
            return f"{tool} run pytest"
    return "python -m pytest" if shutil.which("python") else "python3 -m pytest"


def _uv_options(project: dict[str, Any]) -> str:
    """Returns the option that brings pytest in. By itself, uv installs only the group `dev`."""
    groups = _table(project, "dependency-groups")
    by_default = [groups.get("dev"), _table(project, "project").get("dependencies")]
    if "pytest" in str([*by_default, _table(project, "tool", "uv")]):
        return ""
    extras = _table(project, "project", "optional-dependencies")
    for option, sets in (("--group", groups), ("--extra", extras)):
        for name, requirements in sets.items():
            if "pytest" in str(requirements):
                return f"{option} {quote(name)} "
    return ""


def _table(document: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = document.get(key)
        document = inner if isinstance(inner, dict) else {}
    return document


def _cargo(folder: _Folder) -> str:
    if "Cargo.toml" not in folder.files:
        return ""
    manifest = folder.toml("Cargo.toml")
    # In a workspace with a package at its root, cargo would test only that package.
    has_members = "package" in manifest and _table(manifest, "workspace")
    return "cargo test --workspace" if has_members else "cargo test"


def _go(folder: _Folder) -> str:
    return "go test ./..." if "go.mod" in folder.files else ""


def _make(folder: _Folder) -> list[str]:
    makefiles = [name for name in _MAKEFILES if name in folder.files]
    return ["make test"] if makefiles and _TEST_TARGET.search(folder.text(makefiles[0])) else []
