"""`init` adds our lines to husky's and lefthook's files. tests/real has the tools themselves."""

import os
import shutil
import sys

import pytest

from continuity_hooks.adapters.managers.lefthook_config import OUR_FILE, parse_config

from support import FIXTURES, Repo
from support.managers import adopt, faults, project_with

TESTS = {"Makefile": "test:\n\t@echo 3 passed;\n"}
AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
# It notes each call in ~/calls, in place of the checker.
FAKE = '#!/bin/sh\necho "$*" >>~/calls\n'


@pytest.fixture
def path_with(tmp_path):
    """Gives a PATH that has git, make and a shell, and only these scripts besides."""

    def path_with(**scripts):
        folder = tmp_path / "bin"
        folder.mkdir()
        for name in ("git", "make", "sh"):
            (folder / name).symlink_to(shutil.which(name))
        for name, text in scripts.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)
        return {"PATH": str(folder)}

    return path_with


def tracked_changes(repo):
    return repo.git("diff", "--name-only", "HEAD").stdout.split()


@pytest.mark.parametrize(
    ("script", "passes"),
    [
        ("", True),
        ("true # no newline", True),
        ("false && true\n", False),
        ("#!/usr/bin/env sh\n[ -e nothing ] || exit 0\nfalse\n", True),
        ("#!/bin/sh\ncd / && true\n", True),
        ("exec true\n", True),
        ("exec false\n", False),
        ("false\nexit 0", False),
    ],
)
def test_our_call_follows_any_script_that_passes(tmp_path, home, path_with, script, passes):
    repo = project_with(tmp_path, {".husky/pre-commit": script})
    repo.continuity("init")
    once = repo.files(".husky")
    env = path_with(continuity=FAKE, true="#!/bin/sh\n", false="#!/bin/sh\nexit 1\n")
    ran = repo.run("sh", "-e", ".husky/pre-commit", status=None, env=env)  # As husky runs it.
    assert (ran.status == 0) == (home / "calls").exists() == passes

    repo.continuity("init")
    assert repo.files(".husky") == once
    repo.continuity("uninstall")
    assert repo.read(".husky/pre-commit") == script and tracked_changes(repo) == []
    assert os.listdir(repo.path / ".husky") == ["pre-commit"]


def test_a_line_that_the_user_added_to_our_script_outlives_uninstall(tmp_path):
    repo = project_with(tmp_path, {".husky/pre-commit": "true\n"})
    repo.continuity("init")
    repo.append(".husky/pre-push", "npm test\n")
    repo.continuity("uninstall")
    assert "npm test" in repo.read(".husky/pre-push") and "hook" not in repo.read(".husky/pre-push")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.yml", "# Only comments\n"),
        ("lefthook.yml", "\ufeffpre-commit:\r\n  commands: {a: {run: b}} # c"),
        ("lefthook.yml", "pre-push:\n  jobs:\n    - run: |\n        a"),
        (".lefthook.yaml", "# extends: [x]\nextends:\n  # Ours\n  - a.yml\ncolors: false\n"),
        (".config/lefthook.yml", "extends: [ 'a.yml' ]\n"),
        ("lefthook.toml", "\ufeff# Ours\r\n[pre-commit]\r\n"),
        ("lefthook.toml", 'extends = [\n  "a.yml",\n]\n'),
        ("lefthook.json", '{\n\t"colors": false\n}\n'),
        ("lefthook.json", "{}"),
        ("lefthook.jsonc", '// {\n{ "extends": ["a.yml"] }'),
    ],
)
def test_lefthooks_config_gains_our_file_and_gets_its_bytes_back(tmp_path, name, text):
    repo = project_with(tmp_path, {name: text})
    before = parse_config(name, text.encode())
    repo.continuity("init")
    repo.continuity("init")
    after = parse_config(name, repo.read(name).encode())
    assert after == before | {"extends": [OUR_FILE, *before.get("extends", ())]}
    repo.continuity("uninstall")
    assert repo.read(name) == text and not any("lefthook" in row for row in repo.status())


def test_a_config_that_cannot_be_read_is_left_alone(tmp_path):
    repo = project_with(tmp_path, {"lefthook.yml": "a: [\n"})
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\n# lefthook\n", executable=True)
    assert OUR_FILE in repo.continuity("init", status=1).stderr and tracked_changes(repo) == []


@pytest.fixture
def under_husky(tmp_path, path_with):
    """Git runs the scripts itself, as before husky 9. No `continuity` is on the PATH it gives."""
    repo = project_with(tmp_path, TESTS | {".husky/pre-commit": "#!/bin/sh\n:\n"})
    repo.git("config", "core.hooksPath", ".husky")
    env = path_with()
    adopt(repo, env=env)
    return repo, env


@pytest.mark.slow
def test_a_clone_that_ran_install_is_guarded_with_any_path(under_husky):
    repo, env = under_husky
    assert repo.baseline_status() == "fresh" and faults(repo) == []
    repo.append(".husky/continuity", "# Edited\n")
    assert "frozen-file-edited" in repo.commit(env=env | AGENT, status=1).output
    (fault,) = faults(repo)
    repo.run(sys.executable, "-m", "continuity_hooks", *fault["help"].split()[1:])
    assert faults(repo) == []

    repo.git("config", "continuity.python", "/gone/python")
    repo.write("fares.py", "")
    assert "is gone" in repo.commit(env=env, status=1).output
    repo.commit("Work", "--no-verify", env=env)


@pytest.mark.slow
def test_doctor_fires_our_line_behind_one_that_needs_the_project(under_husky):
    repo, _ = under_husky

    def status():
        checks = repo.continuity("doctor", "--format", "json", status=None).json["checks"]
        return next(check["status"] for check in checks if "pre-commit" in check.values())

    repo.replace(".husky/pre-commit", "\n:\n", "\nmake test\n")
    assert status() == "ok" and "make test" in repo.read(".husky/pre-commit")
    repo.replace(".husky/pre-commit", "make test", "if true; then exit 0; fi")
    assert status() != "ok"


@pytest.mark.quick
def test_without_continuity_a_person_commits_and_an_agent_cannot(under_husky, tmp_path):
    repo, env = under_husky
    repo.git("clone", "-q", "-c", "core.hooksPath=.husky", ".", tmp_path / "theirs")
    theirs = Repo(tmp_path / "theirs")
    theirs.write("fares.py", "")
    for options in ((), ("--no-verify",)):
        assert "not installed" in theirs.commit("Work", *options, env=env | AGENT, status=1).output
    theirs.commit(env=env, agent="be-1", status=1)
    assert theirs.commit(env=env).output.count("nothing was checked") == 1


def test_the_frozen_lines_still_reach_us_and_come_out(quiet):
    shutil.copytree(FIXTURES / "v3/husky", quiet.path / ".husky")
    quiet.bypass("lead")
    quiet.append("package.json")
    quiet.git("add", "-A")
    refusal = quiet.run("sh", "-e", ".husky/pre-commit", agent="be-1", status=1).output
    assert "frozen-file-edited" in refusal
    quiet.continuity("uninstall")
    assert os.listdir(quiet.path / ".husky") == ["pre-commit"]
    assert quiet.read(".husky/pre-commit") == "#!/usr/bin/env sh\ncd . && exit 0\n"
