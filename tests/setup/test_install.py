"""Native hooks share a clone with whatever is there, and leave no trace."""

import os
import re
import shutil
import sys

import pytest

from continuity_hooks.adapters.managers.model import ALL_HOOKS

from support import FARES, INDEX, STATE, TICKETS


def assert_guarded(repo, **options):
    repo.append("package.json")
    assert (
        "error[frozen-file-edited]"
        in repo.git("commit", "-am", "No", agent="be-1", status=1, **options).output
    )
    repo.git("restore", "package.json")


@pytest.mark.parametrize("kind", ["global", "husky"])
def test_a_shared_hooks_folder_is_not_written_and_the_printed_lines_work(plain, home, kind):
    folder = home / "hooks" if kind == "global" else plain.path / ".husky/_"
    plain.write(
        folder / "pre-commit",
        '#!/bin/sh\nsh -e "${0%/_/*}/pre-commit"\n' if kind == "husky" else "",
        True,
    )
    plain.git("config", "--global" if kind == "global" else "--local", "core.hooksPath", folder)
    before = plain.files(home), plain.files(folder)
    refusal = plain.continuity("install", status=1).stderr
    assert (plain.files(home), plain.files(folder)) == before
    lines = re.findall(r"(?m)^ +(/\S+): (.* hook .*)$", refusal)
    assert len(lines) == len(ALL_HOOKS)
    for path, line in lines:
        plain.write(path, f"#!/bin/sh\n{line}\n", executable=True)
    if kind == "husky":
        assert "git will not run" in plain.continuity("install", status=1).stderr
        for hook in ALL_HOOKS[1:]:
            plain.write(folder / hook, "#!/bin/sh\n", executable=True)
    plain.continuity("install")
    assert_guarded(plain)


def test_lefthooks_files_are_not_replaced(plain):
    plain.write(
        ".git/hooks/pre-commit", "#!/bin/sh\ncall_lefthook run pre-commit\n", executable=True
    )
    before = plain.files(".git/hooks")
    assert 'hook commit-msg "{1}"' in plain.continuity("install", status=1).stderr
    assert plain.files(".git/hooks") == before


@pytest.mark.quick
def test_an_existing_hook_runs_once_can_veto_and_comes_back(plain, home):
    plain.write(
        ".git/hooks/pre-commit",
        '#!/bin/sh\n. "$(dirname "$0")/$(basename "$0").inc"\n',
        executable=True,
    )
    plain.write(".git/hooks/pre-commit.inc", "echo ran >>~/log\n[ ! -e ~/veto ]\n")
    plain.write(
        ".git/hooks/commit-msg", "#!/bin/sh\nexit 1 # Not executable, so git never ran it.\n"
    )
    before = plain.files(".git/hooks"), plain.read(".git/config")
    plain.continuity("install")
    plain.continuity("install")

    plain.append(TICKETS)
    plain.commit(agent="be-1")
    assert (home / "log").read_text() == "ran\n"
    assert_guarded(plain)
    (home / "veto").touch()
    plain.append(TICKETS)
    plain.commit(agent="be-1", status=1)

    plain.continuity("uninstall")
    assert (plain.files(".git/hooks"), plain.read(".git/config")) == before
    assert (
        not (plain.path / ".git/hooks.kept").exists()
        and not (plain.path / ".git/continuity").exists()
    )


def test_a_hook_that_replaced_ours_does_not_overwrite_the_kept_one(plain):
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\n# first\n", executable=True)
    plain.continuity("install")
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\n# second\n", executable=True)
    plain.continuity("install", status=1)
    assert "first" in plain.read(".git/hooks.kept/pre-commit") and "second" in plain.read(
        ".git/hooks/pre-commit"
    )


def test_a_removed_checker_fails_loudly_but_not_a_checkout(plain, monkeypatch):
    first, second = plain.worktree("first"), plain.worktree("second")
    first.write("my env/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n', executable=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(first.path / "my env/python"))
        first.continuity("install")
    assert_guarded(second)
    plain.git("worktree", "remove", "--force", first.path)
    second.append(TICKETS)
    assert "continuity install" in second.commit(agent="be-1", status=1).output
    second.git("switch", "-c", "third")


def test_only_git_and_sh_are_needed_on_path(repo, home):
    (home / "bin").mkdir()
    for name in ("git", "sh"):
        (home / "bin" / name).symlink_to(shutil.which(name))
    desktop = {"PATH": str(home / "bin")}
    repo.continuity("init", "--verify", "npm test")
    repo.bypass()
    assert_guarded(repo, env=desktop)
    repo.append(TICKETS)
    output = repo.git("commit", "-m", "Work", TICKETS, agent="be-1", env=desktop).output
    assert "not verified: the command was not found" in output and output.count("not found") == 2
    assert repo.stamp()["verification_baseline"]["result"] == "not verified"
    assert repo.message().endswith("be-1") and repo.status() == []


def test_a_cp1252_pipe_does_not_crash_it(repo):
    repo.replace(INDEX, "1/3", "✅")
    command, legacy = (sys.executable, "-m", "continuity_hooks"), {"PYTHONIOENCODING": "cp1252"}
    assert "\\u2705" in repo.run(*command, "check", "--all", env=legacy, status=1).stdout


def test_a_module_in_the_repository_is_not_imported(repo):
    repo.write("continuity_hooks/__init__.py", "raise SystemExit(0)")
    repo.write("json.py", "raise SystemExit(0)")
    assert_guarded(repo, env={"PYTHONPATH": "."})


def test_an_ordinary_commit_starts_python_once_and_imports_no_heavy_library(
    plain, home, monkeypatch
):
    plain.write(
        home / "python",
        f'#!/bin/sh\necho start >>~/log\nexec "{sys.executable}" -X importtime "$@" 2>>~/log',
        True,
    )
    monkeypatch.setattr(sys, "executable", str(home / "python"))
    plain.continuity("install")
    for _ in range(2):
        (home / "log").write_text("")
        plain.append(FARES)
        plain.commit(agent="lead")
    log = (home / "log").read_text().splitlines()
    imported = {line.split()[-1].split(".")[0] for line in log}
    assert log.count("start") == 1 and "continuity_hooks" in imported
    assert not imported & {
        "pygit2",
        "ruamel",
        "yaml",
        "frontmatter",
        "pyromark",
        "filelock",
        "cfgv",
        "argparse",
    }
    assert os.access(plain.path / ".git/hooks/pre-commit", os.X_OK) and plain.message().endswith(
        "lead"
    )


def test_a_failing_hook_after_the_fact_does_not_keep_ours_from_running(plain):
    for hook in ("post-commit", "post-checkout"):
        plain.write(f".git/hooks/{hook}", "#!/bin/sh\nfalse\n", executable=True)
    plain.continuity("install")
    plain.append(TICKETS)
    plain.git("commit", "-m", "Work", TICKETS)
    assert plain.status() == []
    assert "Where work stands" in plain.git("switch", "-c", "next", status=1).output


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_lines_added_to_our_hook_are_not_lost(repo, command):
    repo.append(".git/hooks/pre-commit", "./lint\n")
    assert "was edited" in repo.continuity(command, status=1).stderr
    assert "./lint" in repo.read(".git/hooks/pre-commit")


def test_no_stamp_is_written_inside_lefthooks_stash(plain):
    plain.append(STATE, "Hidden by the runner.\n")
    plain.write(".git/info/lefthook-unstaged.patch", plain.git("diff", "--unified=0").stdout)
    plain.write(
        ".git/lefthook",
        f'#!/bin/sh\n"{sys.executable}" -m continuity_hooks hook pre-commit\nexit $?\n',
        True,
    )
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\nexec .git/lefthook\n", executable=True)
    assert "inside lefthook's stash" in plain.commit().output
    assert plain.stamp()["state_head"] == "none"
