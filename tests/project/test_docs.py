"""The docs say what the code does."""

import re
import shlex

import pytest
from ruamel.yaml import YAML

from continuity_hooks.claims import frozen
from continuity_hooks.commands.catalogue import COMMANDS
from continuity_hooks.engine.config import parse_config
from continuity_hooks.engine.protocols import all_rules

from support import INDEX, PHASE, ROOT, Repo, blocks, doc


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
    assert not documented.problem
    assert dict(documented.values) == {
        "integration_branch": "main",
        "rules.broken-link": all_rules()["broken-link"].level,
    }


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
