"""Each client's events and replies, in its own words. tests/real runs the clients themselves."""

import json
import os
import subprocess
import sys

import pytest

from continuity_hooks.adapters.clients import client_named
from continuity_hooks.adapters.clients.shared_hooks import paths_in_patch

from support import FORM, TICKETS, Repo

SKIPPING = "git commit --no-verify"
BRIEFING = "be-1 holds task 1.2.1"
COPILOT = {"COPILOT_CLI": "1"}
SUBAGENT = {"agent_id": "a1", "agent_type": "be-1"}


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def send(repo, client, fields, agent="be-1", env=None):
    payload = json.dumps({"cwd": str(repo.path), **fields})
    return repo.continuity("agent-hook", client, stdin=payload, agent=agent, env=env, status=None)


def call(tool, given, event="PreToolUse", **fields):
    return {"hook_event_name": event, "tool_name": tool, "tool_input": given, **fields}


def write(path, **fields):
    return call("Write", {"file_path": str(path)}, **fields)


def copilots_calls(path):
    update = patch(f"*** Update File: {path}")
    return [
        {"toolName": "create", "toolArgs": {"path": path}},
        {"toolName": "edit", "toolArgs": json.dumps({"path": path})},
        {"toolName": "apply_patch", "toolArgs": update},
    ]


def copilots_calls_to_claude(path):
    update = patch(f"*** Update File: {path}")
    return [call("Write", {"path": path}, timestamp="t"), call("Edit", update, timestamp="t")]


def cursors_calls(path):
    return [
        call(tool, {"file_path": path}, "preToolUse", cursor_version="3")
        for tool in ("Write", "Delete")
    ]


def geminis_calls(path):
    return [call(tool, {"file_path": path}, "BeforeTool") for tool in ("write_file", "replace")]


@pytest.mark.parametrize(
    ("client", "calls", "decision", "reason"),
    [
        ("copilot", copilots_calls, "permissionDecision", "permissionDecisionReason"),
        ("claude", copilots_calls_to_claude, "permissionDecision", "permissionDecisionReason"),
        ("cursor", cursors_calls, "permission", "agent_message"),
        ("claude", cursors_calls, "permission", "agent_message"),
        ("gemini", geminis_calls, "decision", "reason"),
    ],
)
@pytest.mark.quick
def test_a_refusal_is_in_the_field_that_the_model_sees(plain, client, calls, decision, reason):
    for fields in calls(TICKETS):
        assert send(plain, client, fields, env=COPILOT) == (0, "", "")
    for fields in calls(FORM):
        refusal = send(plain, client, fields, env=COPILOT)
        assert (refusal.status, refusal.json[decision]) == (0, "deny")
        assert "write-to-foreign-claim" in refusal.json[reason]


def test_claude_code_started_by_copilot_is_still_claude_code(plain):
    assert send(plain, "claude", write(FORM), env=COPILOT).status == 2


@pytest.mark.parametrize(
    ("client", "event", "tool", "folder_key"),
    [
        ("gemini", "BeforeTool", "run_shell_command", "dir_path"),
        ("opencode", "PreToolUse", "bash", "workdir"),
        ("cursor", "preToolUse", "Shell", "working_directory"),
    ],
)
def test_a_command_is_judged_in_its_own_folder(plain, client, event, tool, folder_key):
    plain.worktree("agent/be-1")
    here = call(tool, {"command": SKIPPING}, event)
    there = call(tool, {"command": SKIPPING, folder_key: "../agent-be-1"}, event)
    assert "would skip the hooks" not in send(plain, client, here, agent="lead").output
    assert "would skip the hooks" in send(plain, client, there, agent="lead").output


def test_cursor_is_briefed_and_reminded_in_its_workspace(plain, home):
    def cursor(name, **fields):
        fields |= {"hook_event_name": name, "cwd": "", "workspace_roots": [str(plain.path)]}
        return send(Repo(home), "cursor", fields)

    assert BRIEFING in cursor("sessionStart").json["additional_context"]
    assert cursor("stop", status="aborted").output == cursor("stop", loop_count=1).output == ""
    assert "continuity done" in cursor("stop", status="completed").json["followup_message"]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (patch(" *** Add File: a", "+x", "\t*** Delete File: b", "  *** Update File: c"), "abc"),
        (
            patch("*** Update File: a", " *** Add File: b", "   *** End Patch", " *** Move to: c"),
            "a",
        ),
        (patch("*** Update File: a", "+x", "*** Add File: b", "+x", " *** Add File: c"), "abc"),
        ("  " + patch("*** Update File: a", "  *** Add File: b", "*** Update File: c"), "ac"),
        (patch("*** Update File: a", "*** Update File: b").replace("***", "    ***"), "ab"),
        (patch("*** Update File: a") + patch("  *** Add File: b"), "ab"),
        (patch("\u00a0*** Add File: a ", "+*** Add File: b"), "a"),
    ],
)
def test_an_indented_header_counts_except_as_context(text, paths):
    assert "".join(paths_in_patch(text)) == paths


def test_a_leads_subagent_is_the_worker_that_its_type_names(plain):
    plain.continuity("whoami", "--set", "lead")
    for agent in ("lead", None):
        assert send(plain, "codex", write(FORM, **SUBAGENT), agent).status == 2
    assert send(plain, "claude", call("Bash", {"command": SKIPPING}, **SUBAGENT), None).status == 2
    helper = write(FORM, agent_id="a2", agent_type="Explore")
    started_as_agent = write(FORM, agent_type="be-1")
    for fields in (helper, started_as_agent):
        assert send(plain, "claude", fields, "lead").status == 0
    assert send(plain, "claude", started_as_agent, None).status == 2  # It inherits no bound lead.
    as_lead = write("package.json", agent_id="a3", agent_type="team-lead")
    plain.use("team")
    assert [send(plain, "claude", as_lead, agent).status for agent in ("lead", None)] == [0, 2]


def test_a_worker_stays_one_in_other_worktrees(plain):
    plain.continuity("whoami", "--set", "lead")
    own = plain.worktree("agent/be-1")
    plain.git("worktree", "add", "-q", ".claude/worktrees/inner")
    inner = Repo(plain.path / ".claude/worktrees/inner")
    assert "be-1" in send(own, "codex", write(plain.path / "package.json"), None).stderr
    assert send(own, "claude", write(inner.path / FORM), None).status == 2
    from_main = {"CLAUDE_PROJECT_DIR": str(plain.path)}
    commit = call("Bash", {"command": "git commit -m x"})
    send(inner, "claude", commit, None, from_main)
    assert inner.continuity("whoami").stdout.startswith("unidentified")
    send(inner, "claude", commit, None, {"CLAUDE_PROJECT_DIR": str(own.path)})
    assert inner.continuity("whoami").stdout.startswith("be-1: a worker")


def test_a_briefing_follows_a_compaction_once(plain):
    worker = plain.worktree("agent/be-1")
    listing = call("Bash", {"command": "ls"}, **SUBAGENT)
    assert send(worker, "codex", listing).output == ""
    send(worker, "codex", {"hook_event_name": "PreCompact", **SUBAGENT})
    assert send(worker, "codex", listing | {"agent_id": "another"}).output == ""
    assert send(worker, "codex", write(FORM, **SUBAGENT)).status == 2
    assert BRIEFING in send(worker, "codex", listing).stdout
    assert send(worker, "codex", listing).output == ""

    send(plain, "copilot", {"trigger": "manual"})
    assert BRIEFING in send(plain, "copilot", {"prompt": "go on"}).json["additionalContext"]
    assert send(plain, "copilot", {"prompt": "go on"}).output == ""


def test_copilot_is_briefed_once_though_it_runs_both_settings(plain):
    start = {"hook_event_name": "SessionStart", "timestamp": "t", "source": "new"}
    assert BRIEFING in send(plain, "claude", start, env=COPILOT).json["additionalContext"]
    plain.continuity("install", "--agent", "copilot")
    assert send(plain, "claude", start, env=COPILOT).output == ""
    assert BRIEFING in send(plain, "copilot", {"source": "new"}).json["additionalContext"]


def test_the_stop_reminder_spares_the_answer(plain):
    headless = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}
    reply = send(plain, "claude", {"hook_event_name": "Stop"}, env=headless).json
    assert list(reply) == ["systemMessage"] and "1.2.1" in reply["systemMessage"]
    for client, fields in (
        ("claude", {"hook_event_name": "SubagentStop", **SUBAGENT}),
        ("codex", {"hook_event_name": "Stop"}),
        ("gemini", {"hook_event_name": "AfterAgent"}),
    ):
        reply = send(plain, client, fields | {"session_id": client}, env=headless).json
        assert reply["decision"] == "block" and "repeating your whole answer" in reply["reason"]


def test_codex_is_told_where_our_command_is(plain):
    folder = os.path.dirname(sys.executable)
    path = {"PATH": folder + os.pathsep + os.environ["PATH"]}
    said = send(plain, "codex", {"hook_event_name": "SessionStart"}, env=path).stdout
    assert f"{folder}/continuity" in said


@pytest.mark.parametrize("name", ["claude", "copilot", "cursor", "gemini"])
@pytest.mark.parametrize("program", [None, "exit 1", "exit 127"])
def test_a_missing_or_broken_command_refuses_nothing_and_says_so(home, name, program):
    if program:
        Repo(home).write("continuity", f"#!/bin/sh\n{program}\n", executable=True)
    client = client_named(name)
    for kind in client.kinds.values():
        command = ["/bin/sh", "-c", client.command_for(kind)]
        done = subprocess.run(command, env={"PATH": home}, capture_output=True)
        assert done.returncode == 0
        if kind == "start":
            assert "nothing checks writes" in str(json.loads(done.stdout))
        else:
            assert done.stdout == b""


@pytest.mark.parametrize("name", ["copilot", "cursor", "gemini", "opencode"])
def test_a_payload_of_another_shape_is_let_through(plain, name):
    for fields in ({}, {"toolName": "edit", "toolArgs": 7}, {"hook_event_name": "preToolUse"}):
        result = send(plain, name, fields)
        assert (result.status, result.stdout) == (0, "") and "nothing was checked" in result.stderr


def test_a_read_only_git_folder_is_explained(plain, monkeypatch):
    worker = plain.worktree("agent/be-1")

    def refuse(path):
        raise OSError(30, "Read-only file system", path)

    monkeypatch.setattr("continuity_hooks.base.storage.locked", refuse)
    said = worker.continuity("release", "1.2.1", status=2).stderr
    git_dir = plain.path / ".git"
    assert f"codex --add-dir {git_dir} --add-dir {git_dir}/worktrees/agent-be-1\n" in said
