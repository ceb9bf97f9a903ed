"""The layers hold."""

import ast
import re

from support import ROOT

PACKAGE = ROOT / "continuity_hooks"
LAYERS = [
    {"__main__", "cli", "commands"},
    {"reports"},
    {"dispatch", "agents"},
    {"judging", "stamping", "installing", "summary", "briefing"},
    {"engine", "rules"},
    {"git"},
    {"protocols"},
    {"formats"},
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(name):
    return next((depth for depth, names in enumerate(LAYERS) if name in names), None)


def test_imports_run_downwards():
    for path in PACKAGE.rglob("*.py"):
        own = layer(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        for name in imports(path):
            used = layer(name.split(".")[1]) if name.startswith("continuity_hooks.") else None
            assert own is None or used is None or used >= own, f"{path} imports {name}"


def test_protocols_import_neither_the_system_nor_each_other():
    for path in PACKAGE.glob("protocols/*/*.py"):
        for name in imports(path):
            assert name.split(".")[0] not in ("os", "time", "datetime", "subprocess"), (
                f"{path} imports {name}"
            )
            assert ".protocols." not in name or f".protocols.{path.parent.name}." in name, (
                f"{path} imports {name}"
            )


def test_calls_that_only_posix_has_are_in_one_module():
    only_posix = (
        r"\b(fcntl|termios|select\.select|signal\.SIG"
        r"|os\.(killpg|getpgid|getpgrp|posix_spawnp|fork|waitpid))"
    )
    assert [
        path.name for path in PACKAGE.rglob("*.py") if re.search(only_posix, path.read_text())
    ] == ["posix.py"]
