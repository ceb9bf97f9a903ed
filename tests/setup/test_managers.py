"""Beside other tools' hooks we work, or say what to run. tests/real has the tools themselves."""

import os
import sys

import pytest

from support import TICKETS
from support.managers import (
    assert_guards_a_worktree,
    assert_judges_pushes,
    assert_refuses_and_stamps,
    faults,
    follow_install,
)

LEFTHOOKS_HOOK = "#!/bin/sh\ncall_lefthook run\n"


@pytest.fixture(autouse=True)
def continuity_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def with_own_scripts(plain):
    plain.git("config", "core.hooksPath", ".githooks")
    plain.write(".githooks/pre-commit", "#!/bin/sh\ntest ! -e ~/veto\n", executable=True)
    plain.write(".githooks/pre-push", "#!/bin/sh\ncat >/dev/null\n", executable=True)
    follow_install(plain)
    plain.continuity("install")
    return plain


@pytest.mark.slow
def test_our_lines_fit_scripts_that_can_fail_or_read_the_input(with_own_scripts, home):
    repo = with_own_scripts
    repo.bypass("lead")
    assert_refuses_and_stamps(repo)
    assert_judges_pushes(repo)
    (home / "veto").touch()
    repo.append(TICKETS)
    repo.commit(agent="be-1", status=1)


def test_uninstall_takes_out_the_lines_that_install_printed(with_own_scripts):
    repo = with_own_scripts
    repo.append(".githooks/pre-commit", "echo mine\r\n")
    said = repo.continuity("uninstall").stdout
    assert "took our lines out of .githooks/" in said and "still call" not in said
    assert repo.read(".githooks/pre-commit") == "#!/bin/sh\ntest ! -e ~/veto\necho mine\r\n"
    assert not any(b"continuity" in data for data, _ in repo.files(".githooks").values())


@pytest.mark.parametrize(
    "script",
    ["lint && continuity hook pre-commit\n", "if true; then\ncontinuity hook pre-commit\nfi\n"],
)
def test_uninstall_names_a_call_that_is_part_of_the_users_own_code(with_own_scripts, script):
    with_own_scripts.write(".githooks/pre-commit", script)
    assert ".githooks still call continuity" in with_own_scripts.continuity("uninstall").stdout
    assert with_own_scripts.read(".githooks/pre-commit") == script


def test_uninstall_leaves_scripts_that_other_repositories_may_share(plain, home):
    plain.git("config", "core.hooksPath", home / "hooks")
    follow_install(plain)
    before = plain.files(home / "hooks")
    assert "still call continuity" in plain.continuity("uninstall").stdout
    assert plain.files(home / "hooks") == before


def test_uninstall_takes_out_what_was_pasted_for_lefthook(plain):
    config = "pre-commit:\n  commands:\n    own: {run: lint}\n"
    plain.write(".git/hooks/pre-commit", LEFTHOOKS_HOOK, executable=True)
    plain.write("lefthook.yml", config)
    follow_install(plain)
    assert "took our lines out of lefthook" in plain.continuity("uninstall").stdout
    assert plain.read("lefthook.yml") == config and plain.status() == ["?? lefthook.yml"]


def test_a_worktree_without_the_scripts_is_named(with_own_scripts, tmp_path):
    repo = with_own_scripts
    assert "no hook guards" in repo.git("worktree", "add", tmp_path / "bare").output
    (fault,) = faults(repo)
    repo.run("sh", "-c", fault["help"])
    assert faults(repo) == []


@pytest.mark.parametrize("start", ["# ", "exit 0\n", "exec true\n"])
def test_a_line_that_cannot_run_does_not_count(with_own_scripts, start):
    with_own_scripts.write(".githooks/pre-commit", f"{start}continuity hook pre-commit\n")
    assert "hook pre-commit" in with_own_scripts.continuity("install", status=1).stderr


@pytest.mark.slow
def test_a_relative_path_into_the_git_directory_is_mended_as_printed(plain):
    plain.git("config", "core.hooksPath", ".git/hooks")
    refusal = plain.continuity("install", status=1).stderr
    plain.run("sh", "-c", refusal.partition("help:")[2])
    assert_guards_a_worktree(plain)


@pytest.mark.parametrize("config", ["lefthook.yml", ".config/lefthook.yml"])
def test_lefthooks_lines_are_accepted_only_while_they_always_run(plain, config):
    plain.write(".git/hooks/pre-commit", LEFTHOOKS_HOOK, executable=True)
    plain.write(config, "pre-commit:\n  commands:\n    own: {run: lint}\n")
    follow_install(plain)
    for line in plain.read("lefthook-continuity.yml").splitlines():
        plain.write(f".git/hooks/{line.partition(':')[0]}", LEFTHOOKS_HOOK, executable=True)
    plain.continuity("install")
    whole = plain.read("lefthook-continuity.yml")
    for part in (", use_stdin: true", " # {files}", ' "{1}"'):
        plain.write("lefthook-continuity.yml", whole.replace(part, ""))
        plain.continuity("install", status=1)


@pytest.mark.parametrize(
    ("config", "text", "line"),
    [
        ("lefthook.toml", "[pre-commit]\n", 'extends = ["lefthook-continuity.yml"]'),
        (".lefthook.json", "{}", '"extends": ["lefthook-continuity.yml"],'),
        ("lefthook.yml", "extends: [a.yml]\n", 'extends: ["a.yml", "lefthook-continuity.yml"]'),
    ],
)
def test_the_line_for_lefthook_suits_its_config(plain, config, text, line):
    plain.write(".git/hooks/pre-commit", LEFTHOOKS_HOOK, executable=True)
    plain.write(config, text)
    assert line in plain.continuity("install", status=1).stderr


def test_a_commit_says_that_lefthook_has_put_our_hook_aside(repo):
    os.rename(repo.path / ".git/hooks/pre-commit", repo.path / ".git/hooks/pre-commit.old")
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\n# lefthook\n", executable=True)
    repo.append(TICKETS)
    assert "lefthook has replaced" in repo.commit(agent="be-1").output


def test_each_managers_config_is_frozen(plain):
    names = ["lefthook.toml", ".lefthook-local.yml", ".config/lefthook.yml", ".lefthook/a/b.sh"]
    names += ["prek.toml", "web/.lintstagedrc.json", ".githooks/pre-commit"]
    for name in names:
        plain.write(name, "# off\n")
    plain.git("add", "-A")
    found = plain.findings(agent="be-1")
    assert sum("frozen-file-edited" in finding for finding in found) == len(names)


def test_appended_lines_run_with_the_input_and_hide_no_refusal(repo, home):
    repo.append(".git/hooks/pre-commit", "test ! -e ~/veto\n")
    repo.append(".git/hooks/pre-push", "cat >~/refs\n")
    assert_refuses_and_stamps(repo)
    repo.git("push", ".", "main:copy")
    assert "refs/heads/copy" in (home / "refs").read_text()
    (home / "veto").touch()
    repo.append(TICKETS)
    repo.commit(agent="be-1", status=1)


def test_a_formatter_after_us_is_named_by_the_commit(repo):
    repo.append(".git/hooks/pre-commit", f"echo // tidy >>{TICKETS} && git add {TICKETS}\n")
    repo.append(TICKETS)
    assert "stamp is stale" in repo.commit(agent="be-1").output
    assert repo.message().endswith("be-1")
