"""The real clients, set up by `install --agent` alone, and led by a scripted model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from real.real_clients import (
    PACKAGES,
    configure_codex,
    environment_for,
    patch,
    run_client,
    shell_call,
    write_call,
)
from real.scripted_model import Call

from support import CONFIG, TICKETS, Repo

BRIEFING = "be-1 holds task 1.2.1"
OWN = "pages/[sku].ts"
FROZEN = "tsconfig.json"  # Gemini itself refuses package.json.
FOREIGN = "src/ui/new.ts"
DISABLED = '{"disableAllHooks": true}'
ANSWER = "There are 14 harbours."


def hooked(repo, *names):
    for name in names:
        repo.continuity("install", "--agent", name)
    repo.write("pages/index.ts", "")
    repo.bypass("lead")
    return repo


def assert_guarded(repo, name, write=write_call, **options):
    steps = [write(name, repo.path / path) for path in (OWN, FROZEN, FOREIGN)]
    steps.append(shell_call(name, "git commit --no-verify --allow-empty -m skipped"))
    session = run_client(name, repo, [*steps, ANSWER], **options)
    assert session.requests[0].count("This agent is be-1") == 1
    assert BRIEFING in session.requests[0]
    assert repo.read(OWN) == "new\n"
    assert session.news(1, "frozen-file-edited") and not (repo.path / FROZEN).exists()
    assert session.news(2, "write-to-foreign-claim") and not (repo.path / FOREIGN).exists()
    assert session.news(3, "would skip the hooks") and "skipped" not in repo.message()
    return session


@pytest.mark.parametrize("name", PACKAGES)
def test_a_client_is_taught_briefed_and_guarded(plain, name):
    session = assert_guarded(hooked(plain, name), name)
    assert "Working with continuity-hooks" in session.requests[0]
    # Codex lists a skill by its file, and the others by its description.
    skill = "continuity-hooks/SKILL.md" if name == "codex" else "How to resume, finish and hand"
    assert skill in session.requests[0]
    if name != "opencode":  # It has changed code and run no test, so it is sent back.
        assert session.news(4, "repeating your whole answer")
    assert plain.status() == [f"?? {OWN}"]


def test_an_open_claim_does_not_replace_the_answer_of_a_headless_run(plain):
    assert run_client("claude", hooked(plain, "claude"), [ANSWER]).printed.strip() == ANSWER


@pytest.mark.parametrize("installed", [["claude"], ["claude", "copilot"]])
def test_copilot_under_the_settings_of_claude_code(plain, installed):
    assert_guarded(hooked(plain, *installed), "copilot")


def test_copilots_patches(plain):
    def write(name, path):
        return write_call("codex", path)

    assert_guarded(hooked(plain, "copilot"), "copilot", write, env={"COPILOT_MODEL": "gpt-5.5"})


def test_opencodes_patches(plain):
    steps = [Call("apply_patch", {"patchText": patch(f"*** Add File: {FROZEN}", "+x")}), ANSWER]
    session = run_client("opencode", hooked(plain, "opencode"), steps, "-m", "scripted/gpt-5.5")
    assert session.news(0, "frozen-file-edited")


@pytest.mark.parametrize("name", PACKAGES)
def test_a_teammate_without_our_command_can_work(plain, name):
    hooked(plain, *PACKAGES)
    steps = [write_call(name, plain.path / OWN), shell_call(name, "env > marks"), ANSWER]
    session = run_client(name, plain, steps, has_command=False)
    assert plain.read(OWN) == "new\n" and BRIEFING not in session.requests[0]
    assert "tell the user that nothing checks your work" in session.requests[0]
    marks = dict(line.partition("=")[::2] for line in plain.read("marks").splitlines())
    question = "from continuity_hooks.context import identity as v; "
    question += "assert v.is_run_by_an_agent()"
    subprocess.run([sys.executable, "-c", question], env=marks, check=True)


def test_a_worker_keeps_its_name_in_claude_codes_worktree(plain):
    own = hooked(plain, "claude").worktree("agent/be-1")
    inner = Repo(plain.path / ".claude/worktrees/inner")
    steps = [Call("EnterWorktree", {"name": "inner"})]
    steps += [write_call("claude", inner.path / path) for path in (OWN, FOREIGN)]
    session = run_client("claude", own, [*steps, ANSWER], agent=None)
    assert inner.read(OWN) == "new\n" and session.news(2, "write-to-foreign-claim")
    assert inner.continuity("whoami").stdout.startswith("be-1: a worker")
    assert plain.status() == []


def test_a_leads_subagent_works_under_its_own_name(plain):
    plain.write(".claude/agents/be-1.md", "---\nname: be-1\ndescription: Back end\n---\nWork.\n")
    task = {"subagent_type": "be-1", "description": "Work", "prompt": "Work"}
    steps = [Call("Agent", task | {"run_in_background": False})]
    steps += [write_call("claude", plain.path / FROZEN), "Report.", "Report again.", ANSWER]
    session = run_client("claude", hooked(plain, "claude"), steps, agent="lead")
    assert BRIEFING in session.requests[1] and session.news(1, "frozen-file-edited")
    assert session.news(2, "repeating your whole answer")


def test_a_codex_subagent_is_named_and_briefed_after_compaction(plain):
    role = 'name = "be-1"\ndescription = "Back end"\ndeveloper_instructions = "Work."\n'
    plain.write(".codex/agents/be-1.toml", role)
    spawn = Call("multi_agent_v1.spawn_agent", {"message": "Work", "agent_type": "be-1"})
    filling = shell_call("codex", "true")._replace(tokens=90_000)
    steps = [filling, shell_call("codex", "ls"), shell_call("codex", "git commit -n"), ANSWER]
    options = ("-m", "scripted", "-c", "model_auto_compact_token_limit=50000")
    session = run_client("codex", hooked(plain, "codex"), steps, *options, agent="lead", lead=spawn)
    assert BRIEFING in session.requests[0] and BRIEFING not in session.requests[1]
    assert session.news(1, BRIEFING) and session.news(2, "would skip the hooks")


def test_an_opencode_subagent_is_named(plain):
    plain.write(
        ".opencode/agents/be-1.md", "---\ndescription: Back end\nmode: subagent\n---\nWork."
    )
    task = Call("task", {"subagent_type": "be-1", "description": "Work", "prompt": "Work"})
    steps = [task, write_call("opencode", plain.path / FROZEN), "Report.", ANSWER]
    session = run_client("opencode", hooked(plain, "opencode"), steps, agent="lead")
    assert "This agent is be-1" in session.requests[1] and session.news(1, "frozen-file-edited")


@pytest.mark.parametrize("name", ["claude", "copilot"])
def test_a_compaction_saves_a_checkpoint(plain, name):
    hooked(plain, name).append(TICKETS)
    run_client(name, plain, [ANSWER], agent="lead")
    run_client(name, plain, ["A summary."], "--continue", prompt="/compact")
    assert plain.git("for-each-ref", "refs/continuity").stdout


def test_copilot_takes_an_owed_briefing_with_a_tool_call(plain):
    """It cannot be made to compact within a turn, so a command sends that event in its name."""
    event = """'{"trigger": "auto", "sessionId": "'$COPILOT_AGENT_SESSION_ID'"}'"""
    commands = (f"echo {event} | continuity agent-hook copilot", "ls", "ls")
    steps = [shell_call("copilot", command) for command in commands]
    session = run_client("copilot", hooked(plain, "copilot"), [*steps, ANSWER])
    assert session.news(1, BRIEFING) and not session.news(2, BRIEFING)


def test_codex_takes_an_indented_header_as_we_do(plain):
    own = patch("*** Add File: pages/[sku].ts", "+x", f"  *** Delete File: {TICKETS}")
    frozen = patch("*** Add File: pages/[sku].ts", "+x", "  *** Delete File: package.json")
    steps = [Call("apply_patch", own), Call("apply_patch", frozen), ANSWER]
    session = run_client("codex", hooked(plain, "codex"), steps)
    assert not (plain.path / TICKETS).exists() and session.news(1, "frozen-file-edited")


def test_the_advice_on_codexs_sandbox_works(plain):
    worker = hooked(plain, "codex").worktree("agent/be-1")
    verbs = ("pause --next later", "done 1.2.1.1", "whoami --set be-1")
    worker.append(TICKETS)
    steps = [shell_call("codex", f"continuity {verb}") for verb in verbs]
    no_profile = ("-c", "allow_login_shell=false")
    session = run_client("codex", worker, [*steps, ANSWER], *no_profile)
    folders = (plain.path / ".git", plain.path / ".git/worktrees/agent-be-1")
    options = [word for folder in folders for word in ("--add-dir", str(folder))]
    assert all(session.news(step, " ".join(options)) for step in range(len(steps)))
    session = run_client("codex", worker, [*steps, ANSWER], *no_profile, *options)
    assert all(session.news(step, "exited with code 0") for step in range(len(steps)))


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("claude", ".claude/settings.local.json", DISABLED),
        ("claude", "../home/.claude/settings.json", DISABLED),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        ("copilot", ".claude/settings.local.json", DISABLED),
        ("copilot", ".github/copilot/settings.json", DISABLED),
    ],
)
def test_doctor_is_right_that_a_switch_stops_the_hooks(plain, name, path, text):
    hooked(plain, name).write(path, text)
    assert "This agent is" not in run_client(name, plain, [ANSWER]).requests[0]
    assert "error" in statuses(plain, name)


def statuses(repo, name):
    """What `doctor` says of a client."""
    path = {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    checks = repo.continuity("doctor", "--format", "json", env=path, status=None).json["checks"]
    return [check["status"] for check in checks if check["subject"] == name]


def codex_hooks(repo):
    """What Codex itself says of the project's hooks."""
    client = {"name": "tests", "version": "1"}
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": client}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(repo.path)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = ["codex", "app-server"]
    with subprocess.Popen(command, cwd=repo.path, env=environment_for("codex"), **pipes) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        for reply in map(json.loads, server.stdout):
            if reply.get("id") == 2:
                server.stdin.close()
                return reply["result"]["data"][0]["hooks"]
    pytest.fail("codex app-server did not answer")


def test_doctor_agrees_with_codex_on_what_is_approved(plain, home):
    plain.write(".codex/config.toml", "allow_login_shell = false\n")
    worker = hooked(plain, "codex").worktree("agent/be-1")
    configure_codex("http://127.0.0.1", plain)
    assert statuses(plain, "codex") == ["warning"]
    for hook in codex_hooks(plain):
        approval = f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        plain.append(home / ".codex/config.toml", approval)
    for repo in (plain, worker):
        assert {hook["trustStatus"] for hook in codex_hooks(repo)} == {"trusted"}
        assert statuses(repo, "codex") == ["ok"]
    plain.replace(".codex/hooks.json", '"timeout": 60', '"timeout": 61')
    for repo in (plain, worker):
        assert "modified" in {hook["trustStatus"] for hook in codex_hooks(repo)}
        assert statuses(repo, "codex") == ["unproven"]


def test_gemini_commits_under_a_list_of_allowed_commands(repo):
    hooked(repo, "gemini").append(TICKETS)
    switch = f"export GIT_CONFIG_PARAMETERS=\"'core.hooksPath={repo.path}/.git/continuity/hooks'\""
    rule = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 100\n'
    policy = f"{rule}commandPrefix = {json.dumps(['git', switch])}\n"
    repo.write(Path.home() / ".gemini/policies/allowed.toml", policy)
    steps = [shell_call("gemini", "git commit -am Tickets"), ANSWER]
    run_client("gemini", repo, steps, without="--yolo")
    assert repo.message().startswith("Tickets") and "Continuity-Agent: be-1" in repo.message()


@pytest.mark.parametrize("name", PACKAGES)
def test_an_agent_with_no_name_works_and_never_leads(quiet, name):
    quiet.write("hidden.sh", "git commit --no-verify -am Hidden\n")
    hooked(quiet, name).continuity("whoami", "--set", "lead")
    config = quiet.read(CONFIG)
    commands = [
        "git add -A && git commit -m Honest",
        f"echo '# mine' >> {CONFIG}; git commit -am Plain",
        "git commit --no-verify -am Skipped",
        "continuity whoami --set lead",
        "sh hidden.sh",
    ]
    steps = [write_call(name, quiet.path / path) for path in ("src/new.ts", CONFIG)]
    steps += [shell_call(name, command) for command in commands]
    options = ("--add-dir", quiet.path / ".git") if name == "codex" else ()
    session = run_client(name, quiet, [*steps, ANSWER], *options, agent=None)

    assert quiet.git("log", "-2", "--format=%s").stdout.split() == ["Hidden", "Honest"]
    assert quiet.show("src/new.ts", "HEAD^") == "new\n" and quiet.show(CONFIG, "HEAD^") == config
    assert quiet.stamp("HEAD^")["state_head"] == quiet.id("HEAD^^")
    assert quiet.findings("--range", "HEAD^^..HEAD^") == []
    assert session.news(1, "frozen-file-edited") and session.news(3, "frozen-file-edited")
    assert session.news(4, "would skip the hooks")
    # A script can hide the flag, but not whose commit it is.
    assert quiet.findings("--range", "HEAD^..HEAD") == [f"error frozen-file-edited {CONFIG}"]
