"""The layers hold, and the docs say what the code does."""

import ast
import re
import shlex

import pytest
from ruamel.yaml import YAML

from continuity_hooks.claims import frozen
from continuity_hooks.commands.catalogue import COMMANDS
from continuity_hooks.core.config import Config, parse_config
from continuity_hooks.engine.rules import all_rules

from support import INDEX, PHASE, ROOT, Repo, blocks, doc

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
    only_posix = r"\b(fcntl|termios|select\.select|signal\.SIG|os\.(killpg|getpgid|getpgrp|posix_spawnp|fork|waitpid))"
    assert [
        path.name for path in PACKAGE.rglob("*.py") if re.search(only_posix, path.read_text())
    ] == ["posix.py"]


def test_the_rules_page_is_generated_from_the_rules(home):
    assert Repo(home).continuity("explain", "--markdown").stdout == doc("docs/rules.md")
    assert [
        line.split()[0] for line in Repo(home).continuity("explain").stdout.splitlines()
    ] == list(all_rules())
    assert (
        "mended by `continuity fix`" in Repo(home).continuity("explain", "index-row-drift").stdout
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_flag_is_documented(home, command):
    rows = "".join(
        line
        for line in doc("docs/commands.md").splitlines()
        if line.startswith(f"| `continuity {command}")
    )
    usage = Repo(home).continuity(command, "--help").stdout
    for action in re.findall(r"(?m)^    ([a-z]+) ", usage) if "ACTION" in usage else ():
        assert f"continuity {command} {action}" in rows
        usage += Repo(home).continuity(command, action, "--help").stdout
    flags = set(re.findall(r"--[a-z-]+", usage)) - {"--help"}
    assert rows and all(flag in rows for flag in flags)


def test_every_hook_id_frozen_default_and_page_is_documented():
    assert all(
        f"`{hook['id']}`" in doc("docs/hooks.md")
        for hook in YAML().load(doc(".pre-commit-hooks.yaml"))
    )
    assert all(
        f"`{name}`" in doc("docs/claims.md")
        for name in (*frozen.AT_ANY_DEPTH, *frozen.FROM_THE_ROOT)
    )
    assert all(f"(docs/{page.name})" in doc("README.md") for page in (ROOT / "docs").iterdir())


def test_the_documented_config_is_the_default():
    documented = parse_config(blocks(doc("docs/configuration.md"), "toml")[0].encode())
    assert documented == Config("main", levels=(("broken-link", all_rules()["broken-link"].level),))


def test_the_readmes_adoption_works_on_the_documented_tree(tmp_path):
    repo = Repo.create(tmp_path / "mine")
    for path, text in zip((INDEX, PHASE), blocks(doc("docs/progress.md"), "markdown"), strict=True):
        repo.write(path, text)
    repo.commit()
    for line in blocks(doc("README.md"), "sh")[1].splitlines()[2:]:
        program, *arguments = shlex.split(line, comments=True)
        repo.continuity(*arguments) if program == "continuity" else repo.run("sh", "-c", line)
    assert repo.status() == [] and repo.findings("--all") == []
    assert repo.stamp()["state_head"] == repo.id("HEAD^")
    assert "a lead" in repo.continuity("whoami").stdout
