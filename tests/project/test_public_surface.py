"""The manual names every command, flag, config key, variable and JSON field, and invents none."""

import re
import tomllib
from argparse import _SubParsersAction

import pytest

from continuity_hooks.commands.catalogue import COMMANDS
from continuity_hooks.commands.parser import parser_for
from continuity_hooks.engine.config import DEFAULT_CONFIG, parse_config
from continuity_hooks.engine.protocols import all_rules

from support import PACKAGE, Repo, blocks, doc, follow_guide

VARIABLE = r"CONTINUITY_[A-Z_]+"


def flags_by_command(name, parser):
    """A command with actions counts as one command for each, such as `team task add`."""
    for argument in parser._actions:
        if isinstance(argument, _SubParsersAction):
            for action, inner in argument.choices.items():
                yield from flags_by_command(f"{name} {action}", inner)
            return
    yield name, {flag for argument in parser._actions for flag in argument.option_strings}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_synopsis_has_exactly_the_flags_of_its_command(command):
    text = "".join(blocks(doc("docs/commands.md"), "text"))
    synopses = text.replace("\n    ", " ").splitlines()
    for name, flags in flags_by_command(command, parser_for(command)):
        own = [line for line in synopses if f"{line} ".startswith(f"continuity {name} ")]
        assert own, name
        documented = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(own)))
        assert documented == flags - {"-h", "--help"}, name


def test_every_config_key_is_documented_with_its_default():
    example, *defaults = blocks(doc("docs/configuration.md"), "toml")
    assert not parse_config(example.encode()).problem
    text = "".join(defaults)
    documented = parse_config(text.encode())
    assert not documented.problem
    assert dict(documented.values) == {
        "integration_branch": "main",
        "rules.broken-link": all_rules()["broken-link"].level,
    }
    tables = tomllib.loads(text)
    for setting in DEFAULT_CONFIG.all_settings():
        table, _, key = setting.key.rpartition(".")
        assert key in (tables[table] if table else tables), setting.key


def test_every_variable_is_documented():
    source = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    between_our_processes = {
        "CONTINUITY_SHIM_PID",
        "CONTINUITY_SHIM_CALLER",
        "CONTINUITY_UNSAID",
        "CONTINUITY_IS_DEMO",
        "CONTINUITY_RUN_ALL",
    }
    used = set(re.findall(VARIABLE, source)) - between_our_processes
    assert set(re.findall(VARIABLE, doc("docs/configuration.md"))) == used


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item)}
    return set()


@pytest.mark.slow
def test_every_json_field_of_the_demo_is_documented(home, tmp_path):
    Repo(home).continuity("demo", str(tmp_path / "demo"))
    repo = Repo(tmp_path / "demo")
    repo.continuity("checkpoint", "save", "now")
    section = doc("docs/commands.md").partition("\n## JSON\n")[2]
    documented = set(re.findall(r'[`".](\w+)(?=[`".])', section))
    commands = ("check", "resume", "claims", "status", "next", "audit", "doctor", "mode")
    others = ("review", "mode detect plan", "checkpoint list", "checkpoint show now")
    for command in (*commands, *others):
        printed = repo.continuity(*command.split(), "--format", "json").json
        assert keys_in(printed) <= documented, command


@pytest.mark.slow
def test_the_example_on_ci_is_refused_for_the_frozen_file(tmp_path):
    repo = Repo.create(tmp_path / "mine")
    example = doc("docs/ci.md").partition("\n## ")[0]
    assert "error[frozen-file-edited] package.json" in follow_guide(repo, example)


@pytest.mark.slow
def test_the_workers_day_in_the_list_of_commands(tmp_path):
    repo = Repo.create(tmp_path / "mine")
    slices = "## Slice 1: Units\n- `BE` Convert\n## Slice 2: Range\n- `BE` Work out the range\n"
    repo.write("plan.md", f"# Phase 1: Tides\n{slices}")
    repo.continuity("init")
    repo.continuity("plan", "plan.md")
    repo.commit()
    repo.continuity("whoami", "--set", "be-1")
    repo.write("src/range.sh", "echo 3\n")
    follow_guide(repo, doc("docs/commands.md"))
    assert repo.status() == []
    tasks = repo.continuity("status", "--all", "--format", "json").json["tasks"]
    assert {task["task"]: task["state"] for task in tasks} == {"1.1.1": "open", "1.2.1": "done"}
