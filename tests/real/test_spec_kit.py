"""The real Spec Kit's scripts find their feature in a worktree that `claim` makes."""

import os
import sys

import pytest
from real.tools import from_pypi

from support import Repo

VERSION = "1.2.3"
SCRIPTS = ".specify/scripts/bash"


def plan_feature(repo, name):
    script = f"{SCRIPTS}/create-new-feature.sh"
    repo.run("bash", script, "--json", "--short-name", name, f"Keep the {name}")
    repo.run("bash", f"{SCRIPTS}/setup-plan.sh", "--json")
    (folder,) = (repo.path / "specs").glob(f"*-{name}")
    repo.write(folder / "tasks.md", f"- [ ] T001 Keep them in src/{name}.py\n")


@pytest.mark.parametrize("ignored", ["", ".specify/\n.claude/\n"])
def test_the_first_step_of_implement_finds_the_claimed_feature(tmp_path, ignored):
    packages = {"PYTHONPATH": str(from_pypi("specify-cli", VERSION).parent)}
    repo = Repo.create(tmp_path / "library")
    specify = (sys.executable, "-c", "import specify_cli; specify_cli.main()")
    options = ("--integration", "claude", "--script", "sh", "--ignore-agent-tools")
    repo.run(*specify, "init", "--here", "--force", *options, env=packages)
    repo.write(".gitignore", ignored)
    for name in ("loans", "fines"):
        plan_feature(repo, name)
    repo.commit()
    repo.continuity("init", "--verify", "true")
    repo.bypass("lead")

    tree = Repo(tmp_path / "ann")
    where = ("--agent", "ann", "--worktree", str(tree.path))
    repo.continuity("claim", "001-loans:T001", *where, agent="lead")
    found = tree.run("bash", f"{SCRIPTS}/check-prerequisites.sh", "--json", "--require-tasks").json
    assert os.path.samefile(found["FEATURE_DIR"], tree.path / "specs/001-loans")
    assert tree.read(".claude/skills/speckit-implement/SKILL.md") and tree.status() == []
