"""A worktree that we make is guarded, and Spec Kit's commands work in it."""

import json
import os
import sys

import pytest

from support import Repo
from support.managers import faults, follow_install

POINTER = ".specify/feature.json"
SCRIPT = ".specify/scripts/bash/common.sh"
COMMAND = ".claude/skills/speckit-implement/SKILL.md"


@pytest.fixture(autouse=True)
def continuity_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def dispatch(repo, task="2.1.BE", *options):
    tree = Repo(repo.path.with_name("ann"))
    where = ("--agent", "ann", "--worktree", str(tree.path))
    return tree, repo.continuity("claim", task, *where, *options, agent="lead").stdout


def assert_guarded(tree):
    assert tree.status() == []
    tree.append("package.json")
    assert "error[frozen-file-edited]" in tree.commit(agent="ann", status=1).output


@pytest.mark.slow
@pytest.mark.parametrize("folder_is", ["untracked", "ignored", "committed without our lines"])
def test_a_worktree_runs_hooks_that_its_branch_lacks(plain, folder_is):
    plain.git("config", "core.hooksPath", ".githooks")
    plain.write(".githooks/pre-commit", "#!/bin/sh\ntrue\n", executable=True)
    if folder_is == "ignored":
        plain.write(".git/info/exclude", ".githooks\n")
    elif folder_is != "untracked":
        plain.bypass("lead")
    follow_install(plain)
    plain.continuity("install")
    tree, said = dispatch(plain, "2.1.BE", "--files", "scan.ts")
    assert "no hook guards" not in said and faults(plain) == []
    assert_guarded(tree)
    assert plain.git("config", "core.hooksPath").stdout == ".githooks\n"
    plain.continuity("uninstall")
    assert "includeif" not in plain.read(".git/config").lower()


@pytest.mark.slow
def test_a_fork_of_a_checkpoint_is_guarded_too(plain, tmp_path):
    plain.git("config", "core.hooksPath", ".githooks")
    plain.write(".git/info/exclude", ".githooks\n")
    follow_install(plain)
    plain.continuity("checkpoint", "save", "start")
    plain.continuity("checkpoint", "fork", "start", str(tmp_path / "fork"))
    assert_guarded(Repo(tmp_path / "fork"))


@pytest.mark.slow
def test_a_worktree_is_guarded_before_lefthooks_config_is_committed(plain):
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\n# lefthook\n", executable=True)
    plain.write("lefthook.yml", "pre-push: {}\n")
    follow_install(plain)
    tree, said = dispatch(plain, "2.1.BE", "--files", "scan.ts")
    assert "only our hooks run" in said
    assert_guarded(tree)


def spec_kit_project(tmp_path, ignored):
    repo = Repo.create(tmp_path / "kit")
    repo.write(".gitignore", ignored)
    for path in (SCRIPT, COMMAND):
        repo.write(path, "text\n", executable=True)
    repo.write(".specify/integrations/claude.manifest.json", json.dumps({"files": {COMMAND: ""}}))
    repo.write(POINTER, '{"feature_directory":"specs/002-fines"}\n')
    for name in ("001-loans", "002-fines"):
        repo.write(f"specs/{name}/tasks.md", f"- [ ] T001 Write src/{name}.py\n")
    repo.commit()
    repo.continuity("init", "--no-install", "--verify", "true")
    repo.bypass("lead")
    return repo


def feature_in(tree):
    return json.loads(tree.read(POINTER))["feature_directory"]


@pytest.mark.slow
@pytest.mark.parametrize("ignored", ["feature.json\n", ".specify/\n.claude/\n"])
def test_spec_kit_finds_the_feature_of_each_task(tmp_path, ignored):
    repo = spec_kit_project(tmp_path, ignored)
    tree, _ = dispatch(repo, "001-loans:T001")
    assert (feature_in(tree), feature_in(repo)) == ("specs/001-loans", "specs/002-fines")
    assert os.access(tree.path / SCRIPT, os.X_OK) and tree.read(COMMAND) and tree.status() == []
    for name in ("001-loans", "002-fines"):
        dispatch(repo, f"{name}:T001")
        assert feature_in(tree) == f"specs/{name}"
        tree.write(f"src/{name}.py", "")
        tree.bypass("ann")
        tree.continuity("done", "--commit")
        repo.continuity("merge", tree.git("branch", "--show-current").stdout.strip(), agent="lead")
    tree.write(".specify/notes/feature.json", "mine\n")
    assert "kept" in repo.continuity("tidy", agent="lead").stdout
    os.remove(tree.path / ".specify/notes/feature.json")
    assert "removed the worktree" in repo.continuity("tidy", agent="lead").stdout


@pytest.mark.slow
def test_a_tracked_pointer_is_left_as_it_is(tmp_path):
    tree, said = dispatch(spec_kit_project(tmp_path, ""), "001-loans:T001")
    assert "SPECIFY_FEATURE_DIRECTORY=specs/001-loans" in said and tree.status() == []
