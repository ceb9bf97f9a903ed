"""The layers hold: each imports only those below it, wherever and however the import is made."""

import ast
import graphlib
import importlib.util
import re
from functools import cache

import pytest

from continuity_hooks.base.lazy import load

from support import LAYERS, PACKAGE

# These use less than all that is below them.
MAY_USE_ONLY = {
    "adapters": {"git", "core", "formats", "base"},
    "engine": {"protocols", "claims", "core", "formats", "base"},
    "git": {"core", "base"},
}
THE_SYSTEM = {"os", "time", "datetime", "subprocess"}
# Such as "commands.check" or "protocols.team.rules:RULES".
LAZY = re.compile(rf"({'|'.join(LAYERS)})(\.[a-z_][a-z0-9_]*)+(:\w+)?")
# Strings of that form that name no module: a file such as "claims.md", or git's "core.bare".
FILE_NAME = re.compile(r".*\.(md|json|toml|txt|ya?ml|mutex|lock|exe)")
GIT_SETTING = re.compile(r"core\.(bare|editor|filemode|symlinks|autocrlf|hookspath|worktree)")
ONLY_POSIX = re.compile(
    r"\b(fcntl|termios|select\.(select|poll)|signal\.SIG"
    r"|os\.(killpg|getpgid|getpgrp|posix_spawnp|fork|waitpid))"
)


def name_of(path):
    """Such as "git.tree". A package is named as its folder, and the whole package is ""."""
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(part for part in parts if part != "__init__")


MODULES = {name_of(path): path for path in sorted(PACKAGE.rglob("*.py"))}


def layer_of(module):
    return "cli" if module == "__main__" else module.partition(".")[0]


@cache
def nodes_of(module):
    return list(ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))))


@cache
def imported_names(module):
    """The full names, with those imported inside functions and under TYPE_CHECKING."""
    package = ".".join(MODULES[module].parent.relative_to(PACKAGE.parent).parts)
    names = []
    for node in nodes_of(module):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{source}.{alias.name}" for alias in node.names]
    return names


def imported_modules(module):
    """Those of ours."""
    found = set()
    for full_name in imported_names(module):
        top, _, name = full_name.partition(".")
        if top == PACKAGE.name:
            found.add(name if name in MODULES else name.rpartition(".")[0])
    return found


def is_lazy(text):
    if FILE_NAME.fullmatch(text) or GIT_SETTING.fullmatch(text):
        return text in MODULES
    return bool(LAZY.fullmatch(text))


def setting_keys(module):
    """The first argument of each `Setting(...)`. A key such as "claims.tests" names no module."""
    keys = set()
    for node in nodes_of(module):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Setting":
            keys.update(node.args[:1])
    return keys


def lazy_strings(module):
    nodes = set(nodes_of(module)) - setting_keys(module)
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return {value for value in constants if isinstance(value, str) and is_lazy(value)}


@cache
def used_modules(module):
    lazily = {target.partition(":")[0] for target in lazy_strings(module)}
    return sorted(imported_modules(module) | lazily)


def modules_in(layer):
    return [module for module in MODULES if layer_of(module) == layer]


def test_every_module_is_in_a_layer():
    assert {layer_of(module) for module in MODULES if module} == set(LAYERS)


def test_the_package_itself_imports_no_layer():
    """Every layer may read its version, so it is below them all."""
    assert used_modules("") == []


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_uses_only_those_below_it(layer):
    below = LAYERS[LAYERS.index(layer) + 1 :]
    allowed = {layer, "", *MAY_USE_ONLY.get(layer, below)}
    faults = []
    for module in modules_in(layer):
        for used in used_modules(module):
            if layer_of(used) not in allowed:
                faults.append(f"{module} uses {used}")
    assert not faults, "\n".join(faults)


def test_there_is_no_circle_among_modules():
    graph = {module: imported_modules(module) - {module} for module in MODULES}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        _, circle = error.args
        pytest.fail(" imports ".join(reversed(circle)), pytrace=False)


def test_no_protocol_uses_another():
    protocols = {path.parent.name for path in PACKAGE.glob("protocols/*/__init__.py")}
    faults = []
    for protocol in sorted(protocols):
        others = tuple(f"protocols.{other}." for other in protocols - {protocol})
        for module in MODULES:
            if f"{module}.".startswith(f"protocols.{protocol}."):
                foreign = [used for used in used_modules(module) if f"{used}.".startswith(others)]
                faults += [f"{module} uses {used}" for used in foreign]
    assert protocols and not faults, "\n".join(faults)


def test_protocols_import_neither_the_system_nor_the_clock():
    faults = []
    for module in modules_in("protocols"):
        for name in imported_names(module):
            if name.partition(".")[0] in THE_SYSTEM:
                faults.append(f"{module} imports {name}")
    assert not faults, "\n".join(faults)


def test_every_lazy_string_resolves():
    assert lazy_strings("cli") and lazy_strings("commands.catalogue")
    faults = []
    for module in MODULES:
        for target in sorted(lazy_strings(module)):
            try:
                load(target)
            except (ImportError, AttributeError) as error:
                faults.append(f"{module} names {target}: {error}")
    assert not faults, "\n".join(faults)


def test_calls_that_only_posix_has_are_in_one_module():
    users = [name for name, path in MODULES.items() if ONLY_POSIX.search(path.read_text("utf-8"))]
    assert users == ["base.posix"]
