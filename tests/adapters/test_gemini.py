"""Gemini CLI switches git's hooks off. Ours come back on, and no others."""

import pytest

from support import TICKETS, Repo

SHELL = {
    "GEMINI_CLI": "1",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.hooksPath",
    "GIT_CONFIG_VALUE_0": "",
}


def reply_to(repo, command, agent="be-1"):
    call = {
        "tool_name": "run_shell_command",
        "tool_input": {"command": command, "description": "d"},
    }
    reply = repo.event("BeforeTool", "gemini", agent=agent, **call)
    return reply.json if reply.stdout else {}


def rewritten(repo, command, agent="be-1"):
    tool_input = reply_to(repo, command, agent)["hookSpecificOutput"]["tool_input"]
    assert tool_input["description"] == "d"
    return tool_input["command"]


def run_as_gemini(repo, command, agent="be-1", status=0):
    line = rewritten(repo, command, agent)
    return repo.run("sh", "-c", line, agent=agent, env=SHELL, status=status)


@pytest.mark.parametrize(
    "command", ["git commit -am Work", "sh ../release.sh", "echo $(git commit -am Work) >&2; false"]
)
def test_a_commit_is_judged_by_whichever_route(repo, command):
    head = repo.id()
    repo.write("../release.sh", "git commit -am Work\n")
    repo.append("package.json")
    assert "frozen-file-edited" in run_as_gemini(repo, command, status=1).output
    assert repo.id() == head


@pytest.mark.quick
def test_a_commit_is_named_and_stamped_and_no_other_hook_runs(repo):
    for hook in (".git/hooks.kept/pre-commit", ".git/hooks/reference-transaction"):
        repo.write(hook, "#!/bin/sh\ntouch ../ran\n", executable=True)
    repo.append(TICKETS)
    run_as_gemini(repo, "git commit -am Work")
    assert "Continuity-Agent: be-1" in repo.message()
    assert repo.baseline_status() == "fresh"
    assert not (repo.path / "../ran").exists()


def test_another_worktree_is_guarded_whatever_the_clones_path_holds(repo):
    moved = Repo(repo.path.rename(repo.path.with_name("it's $HOME")))
    moved.worktree("other").append("package.json")
    refused = run_as_gemini(moved, "cd ../other && git commit -am Work", status=1)
    assert "frozen-file-edited" in refused.output


def test_another_repository_is_left_as_gemini_has_it(repo, tmp_path):
    other = Repo.create(tmp_path / "other", fixture="project")
    other.append("package.json")
    run_as_gemini(repo, "git -C ../other commit -am Work")
    assert other.message() == "Work"


@pytest.mark.parametrize("command", ["ls -l | wc -l", "git status && git diff", "cd src; cat x"])
def test_a_command_that_cannot_commit_is_left_alone(plain, command):
    assert reply_to(plain, command) == {}


def test_our_own_line_is_no_bypass_but_hides_none(plain):
    line = rewritten(plain, "git commit -am Work")
    assert rewritten(plain, line) == line
    assert reply_to(plain, f"{line} --no-verify")["decision"] == "deny"


def test_install_says_what_is_done_and_finds_the_real_hooks_folder(plain):
    said = plain.continuity("install", "--agent", "gemini", env=SHELL).stdout
    assert "Every other git hook stays off" in said
    assert (plain.path / ".git/hooks/pre-commit").exists()
