"""What version 1 installed in a clone works with today's code behind it.

fixtures/v1-installed is never edited.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zlib

import pytest

import continuity_hooks

from support import (
    CONVENTIONS,
    FARES,
    FIXTURES,
    FORM,
    INDEX,
    PHASE2,
    QUALITY,
    STATE,
    TICKETS,
    Repo,
)
from support.managers import faults

FROZEN = FIXTURES / "v1-installed"
SETTINGS = {
    "claude": ("claude-settings.json", ".claude/settings.json"),
    "codex": ("codex-hooks.json", ".codex/hooks.json"),
}
HOOKS = sorted(path.name for path in (FROZEN / "hooks").iterdir())


def filled(path):
    text = path.read_text(encoding="utf-8")
    text = text.replace("@PYTHON@", shlex.quote(sys.executable))
    return text.replace("@PACKAGE@", shlex.quote(continuity_hooks.__file__))


def shim(path):
    """Sealed as version 1 did it, with the CRC-32 of all that is above the last line."""
    script = filled(path).removesuffix("# checksum @CHECKSUM@\n")
    return f"{script}# checksum {zlib.crc32(script.encode()):08x}\n"


def install_version_1(repo):
    repo.write(".gitattributes", filled(FROZEN / "gitattributes"))
    for frozen, path in SETTINGS.values():
        repo.write(path, filled(FROZEN / frozen))
    repo.bypass("lead")
    for hook in HOOKS:
        repo.write(f".git/hooks/{hook}", shim(FROZEN / "hooks" / hook), executable=True)
    repo.append(".git/config", filled(FROZEN / "git-config"))
    shutil.copytree(FROZEN / "git-folder", repo.path / ".git/continuity", dirs_exist_ok=True)
    return repo


@pytest.fixture(autouse=True)
def continuity_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def upgraded(plain):
    return install_version_1(plain)


@pytest.fixture
def server(plain, tmp_path):
    """A bare `origin` that has no hook yet."""
    bare = Repo(tmp_path / "server.git")
    plain.git("clone", "-q", "--bare", ".", bare.path)
    plain.git("remote", "add", "origin", bare.path)
    plain.git("fetch", "-q")
    return bare


def guard_with_version_1(server):
    server.write("hooks/pre-receive", shim(FROZEN / "server-hooks/pre-receive"), executable=True)


def test_a_bad_commit_is_refused(upgraded):
    upgraded.append("package.json")
    assert "error[frozen-file-edited]" in upgraded.commit(agent="be-1", status=1).output


def test_a_good_commit_is_verified_stamped_and_signed(upgraded):
    upgraded.append(TICKETS)
    upgraded.commit(agent="be-1")
    assert upgraded.stamp()["state_head"] == upgraded.id("HEAD^")
    assert upgraded.stamp()["verification_baseline"]["result"] == "exit 0: 3 passed"
    assert upgraded.message().endswith("Continuity-Agent: be-1")


def test_a_message_that_the_shim_cannot_sign_itself_is_signed(upgraded):
    upgraded.append(TICKETS)
    upgraded.commit("[api] Work", agent="be-1")
    assert upgraded.message().endswith("Continuity-Agent: be-1")


def test_a_commit_of_one_path_is_stamped_and_leaves_the_index_clean(upgraded):
    upgraded.append(TICKETS)
    upgraded.git("commit", "-m", "Work", TICKETS, agent="be-1")
    assert upgraded.stamp()["state_head"] == upgraded.id("HEAD^")
    assert upgraded.status() == []


def test_a_checkout_prints_the_summary(upgraded):
    assert "Where work stands" in upgraded.git("switch", "-c", "next").output


def test_a_merge_is_judged(upgraded):
    other = upgraded.worktree("other")
    other.replace(INDEX, "1/3", "3/3")
    other.bypass("lead")
    upgraded.append(FARES)
    upgraded.bypass("lead")
    assert "index-row-drift" in upgraded.git("merge", "other", agent="lead", status=None).output


def assert_pushes_are_judged(repo, *options):
    repo.git("switch", "-q", "-c", "agent/be-1")
    repo.append(TICKETS)
    repo.commit(agent="be-1")
    repo.git("push", *options, "origin", "HEAD")
    repo.append(FORM)
    repo.bypass("be-1")
    refused = repo.git("push", *options, "origin", "HEAD", status=1)
    assert "error[write-to-foreign-claim]" in refused.output


def test_a_push_is_judged(upgraded, server):
    assert_pushes_are_judged(upgraded)


def test_the_server_judges(upgraded, server):
    guard_with_version_1(server)
    assert_pushes_are_judged(upgraded, "--no-verify")


def merge_what_git_alone_cannot(repo, other, path):
    """A driver that cannot start falls back to git's own merge, so that one must fail."""
    for name, revision in (("ours", "main"), ("base", "main^"), ("theirs", "other")):
        other.write(name, repo.show(path, revision))
    assert "<<<<<<<" in other.git("merge-file", "-p", "ours", "base", "theirs", status=None).stdout
    repo.git("merge", "--no-commit", "other")
    return repo.read(path)


def test_the_driver_of_the_snapshot(upgraded):
    other = upgraded.worktree("other")
    upgraded.append(TICKETS)
    upgraded.commit(agent="be-1")
    for _ in range(2):  # So that its stamp names another parent.
        other.append(FARES)
        other.commit(agent="lead")
    assert merge_what_git_alone_cannot(upgraded, other, STATE) == upgraded.show(STATE)


def test_the_driver_of_the_progress_tree(upgraded):
    upgraded.append(PHASE2, "  - [ ] `A` One\n  - [ ] `B` Two\n")
    upgraded.bypass()
    other = upgraded.worktree("other")
    for side, task in ((upgraded, "`A`"), (other, "`B`")):
        side.replace(PHASE2, f"[ ] {task}", f"[x] {task}")
        side.bypass()
    merged = merge_what_git_alone_cannot(upgraded, other, PHASE2)
    assert "  - [x] `A` One\n  - [x] `B` Two\n" in merged


def test_the_driver_of_the_team_memory(plain):
    repo = install_version_1(plain.use("team"))
    other = repo.worktree("other")
    for side, note in ((repo, "Ours"), (other, "Theirs")):
        side.append(CONVENTIONS, f"\n## {note}\n\nA note of {note}.\n")
        side.bypass()
    merged = merge_what_git_alone_cannot(repo, other, CONVENTIONS)
    assert "A note of Ours." in merged and "A note of Theirs." in merged


def test_the_driver_of_the_quality_state(plain):
    repo = install_version_1(plain.use("quality"))
    other = repo.worktree("other")
    for side, score in ((repo, 91), (other, 97)):
        side.replace(QUALITY, ": 90", f": {score}")
        side.bypass()
    merged = merge_what_git_alone_cannot(repo, other, QUALITY)
    assert json.loads(merged)["quality_score"] == 97


def fire(repo, client, event, **fields):
    """Runs the command that the client's settings give for an event, as the client would."""
    _, path = SETTINGS[client]
    (group,) = json.loads(repo.read(path))["hooks"][event]
    (handler,) = group["hooks"]
    payload = {"session_id": "s1", "cwd": str(repo.path), "hook_event_name": event, **fields}
    return subprocess.run(
        ["sh", "-c", handler["command"]],
        cwd=repo.path,
        env=os.environ | {"CONTINUITY_AGENT": "be-1"},
        input=json.dumps(payload),
        capture_output=True,
        text=True,
    )


def write_by(client, path):
    if client == "claude":
        return {"tool_name": "Write", "tool_input": {"file_path": path, "content": "new\n"}}
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n+new\n*** End Patch"
    return {"tool_name": "apply_patch", "tool_input": {"command": patch}}


@pytest.mark.parametrize("client", SETTINGS)
def test_the_agent_settings_guard_a_write(upgraded, client):
    assert fire(upgraded, client, "PreToolUse", **write_by(client, TICKETS)).returncode == 0
    refused = fire(upgraded, client, "PreToolUse", **write_by(client, "package.json"))
    assert refused.returncode == 2 and "frozen-file-edited" in refused.stderr


@pytest.mark.parametrize("client", SETTINGS)
def test_the_agent_settings_serve_a_session(upgraded, client):
    assert "Where work stands" in fire(upgraded, client, "SessionStart").stdout
    for event in ("SubagentStart", "UserPromptSubmit", "PreCompact", "SubagentStop", "Stop"):
        done = fire(upgraded, client, event)
        assert (event, done.returncode, done.stderr) == (event, 0, "")


def test_doctor_names_the_outdated_scripts_and_its_command_renews_them(plain):
    repo = install_version_1(plain.use("quality").use("team"))
    found = [fault for fault in faults(repo) if fault["subject"] in ("hooks", "merge driver")]
    assert [fault["subject"] for fault in found] == ["hooks", *["merge driver"] * 4]
    assert all("outdated" in fault["message"] for fault in found)
    assert all(hook in found[0]["message"] for hook in HOOKS)
    (command,) = {fault["help"] for fault in found}
    repo.run("sh", "-c", command)
    assert faults(repo) == []


def test_install_takes_the_shims_for_its_own(upgraded):
    upgraded.continuity("install")
    assert not (upgraded.path / ".git/hooks.kept").exists()
    upgraded.append("package.json")
    assert upgraded.commit(agent="be-1", status=1).output.count("error[frozen-file-edited]") == 1


def test_install_takes_the_servers_shim_for_its_own(server):
    guard_with_version_1(server)
    server.continuity("install", "--server")
    assert not (server.path / "hooks.kept").exists()


def test_uninstall_takes_everything_out(upgraded):
    upgraded.continuity("uninstall", "--agent", "claude", "--agent", "codex")
    upgraded.continuity("uninstall")
    assert upgraded.files(".git/hooks") == {}
    assert "continuity" not in upgraded.read(".git/config")
    for _, path in SETTINGS.values():
        assert not (upgraded.path / path).exists()


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_an_edited_shim_is_still_noticed(upgraded, command):
    upgraded.replace(".git/hooks/pre-commit", "hook=pre-commit\n", "hook=pre-commit\n./lint\n")
    assert "was edited" in upgraded.continuity(command, status=1).stderr
