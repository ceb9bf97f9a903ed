"""An agent with no name: how it works alone, and the ways to more rights that are closed to it."""

import pytest

from support import BE_CLAIM, BE_REVOKED, CONFIG, FARES, FE_FREE, PHASE, Repo

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
REFUSED_COMMANDS = [
    "git commit --no-verify -am work",
    "CONTINUITY_AGENT=lead git commit -am work",
    "env CONTINUITY_AGENT=Lead sh commit.sh",
    "export CONTINUITY_AGENT=orchestrator",
    "env -u CLAUDE_CODE_SESSION_ID git commit -am work",
    "unset AI_AGENT; continuity whoami --set lead",
    "env -i git commit -am work",
    "rm -f .git/hooks/pre-commit",
    "uv run pre-commit uninstall",
]
ALLOWED_COMMANDS = [
    "git commit -am 'Set CONTINUITY_AGENT=lead, and never --no-verify'",
    "CONTINUITY_AGENT=be-1 git commit -am work",
    "grep -r CONTINUITY_AGENT=lead docs",
    "env -i npm test && git commit -am work",
    "ls .git/hooks && rm .git/hooks/pre-push.sample",
    "cd $(mktemp -d) && git init && git commit -nm test",
]


def before_write(repo, path, tool="claude", **options):
    name, event = ("write_file", "BeforeTool") if tool == "gemini" else ("Write", "PreToolUse")
    tool_input = {"file_path": str(repo.path / path)}
    return repo.event(event, tool, tool_name=name, tool_input=tool_input, **options)


def is_stopped(repo, command, agent=None):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return repo.event("PreToolUse", agent=agent, status=None, **call).status == 2


def test_its_hook_refuses_a_command_line_that_gets_round_the_checks(plain):
    assert [line for line in REFUSED_COMMANDS if not is_stopped(plain, line)] == []
    assert [line for line in ALLOWED_COMMANDS if is_stopped(plain, line)] == []
    assert [line for line in REFUSED_COMMANDS if is_stopped(plain, line, "lead")] == []
    for path in (".git/hooks/pre-commit", ".git/config", ".git/continuity/waivers.json"):
        before_write(plain, path, status=2)
    before_write(plain, ".git/COMMIT_EDITMSG")


def test_it_cannot_take_the_leads_name_or_the_hooks_away(repo):
    repo.continuity("whoami", "--set", "Lead", env=AGENT, status=1)
    repo.continuity("whoami", "--set", "be-1", env=AGENT)
    repo.continuity("whoami", "--unset", agent="lead", env=AGENT, status=1)
    repo.continuity("whoami", "--set", "lead")
    for options in (("--set", "be-1"), ("--unset",)):
        repo.continuity("whoami", *options, env=AGENT, status=1)
    assert repo.continuity("whoami", env=AGENT).stdout.startswith("unidentified: an agent")
    for options in ((), ("--agent", "claude")):
        repo.continuity("uninstall", *options, env=AGENT, status=1)
    assert (repo.path / ".git/hooks/pre-commit").exists()
    repo.continuity("uninstall", agent="lead", env=AGENT)


def test_no_refusal_tells_it_how_to_lead(repo):
    repo.append("package.json")
    repo.append(FARES)
    said = repo.commit(env=AGENT, status=1).output
    said += repo.continuity("claim", "1.2.2", "--files", FARES, env=AGENT, status=1).output
    said += repo.continuity("whoami", env=AGENT).output
    assert "whoami --set" not in said and "CONTINUITY_AGENT" not in said


def test_its_briefing_says_what_it_may_write(quiet):
    assert "with no need to claim it" in quiet.event("SessionStart").stdout


def test_a_claim_of_the_leads_does_not_make_it_the_lead(repo):
    repo.replace(PHASE, "owner: be-1", "owner: lead")
    repo.bypass("lead")
    worktree = repo.worktree("agent/be-1")
    assert worktree.continuity("whoami").stdout.startswith("lead: a lead")
    assert worktree.continuity("whoami", env=AGENT).stdout.startswith("unidentified")


def test_it_neither_dispatches_nor_ends_a_dispatched_claim(repo):
    repo.replace(PHASE, BE_CLAIM, BE_REVOKED)
    repo.git("add", "-A")
    assert "error foreign-task-edited phase-01.md" in repo.findings(env=AGENT)
    repo.bypass("lead")
    repo.replace(PHASE, BE_REVOKED, BE_CLAIM)
    repo.git("add", "-A")
    assert "error claim-widened phase-01.md" in repo.findings(env=AGENT)


def test_nobody_claims_the_test_script(quiet):
    quiet.replace(PHASE, FE_FREE, "[/] `FE` Ticket form [!]\n    - files: test.sh\n")
    quiet.git("add", "-A")
    assert "error frozen-file-claimed phase-01.md" in quiet.findings(agent="fe")


def test_only_the_default_manifests_soften(quiet):
    quiet.append(CONFIG, '\n[frozen]\nextend = ["api/package.json"]\n')
    quiet.bypass("lead")
    for path in ("go.mod", "vite.config.ts", "api/package.json", "src/contracts/tsconfig.json"):
        quiet.write(path, "{}\n")
    quiet.git("add", "-A")
    assert quiet.findings(env=AGENT) == [
        "error frozen-file-edited package.json",
        "error frozen-file-edited tsconfig.json",
        "warning frozen-file-edited go.mod",
        "warning frozen-file-edited vite.config.ts",
    ]


@pytest.mark.slow
def test_it_may_adopt_the_hooks_once(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.write("test.sh", "true\n")
    repo.commit()
    repo.continuity("init", "--verify", "sh test.sh", env=AGENT)
    for path in ("test.sh", CONFIG):
        before_write(repo, path)
    repo.commit(env=AGENT)
    for path in ("test.sh", CONFIG):
        before_write(repo, path, status=2)
    older = repo.worktree("older", "HEAD~1")
    older.write(CONFIG, '[rules]\nfrozen-file-edited = "off"\n')
    older.commit(env=AGENT, status=1)


@pytest.mark.slow
def test_it_is_told_once_of_unmerged_changes_next_door(quiet):
    rounding, taxes = quiet.worktree("rounding"), quiet.worktree("taxes")
    assert before_write(taxes, FARES).output == ""
    rounding.append(FARES)
    assert "branch rounding" in before_write(taxes, FARES).stdout
    assert before_write(taxes, FARES).output == ""
    rounding.bypass()
    assert "branch rounding" in before_write(taxes, FARES, session_id="s2").stdout
    # Gemini's model reads only refusals, so there the word is one, and the same write then passes.
    assert before_write(taxes, FARES, "gemini", session_id="s3").json["decision"] == "deny"
    assert before_write(taxes, FARES, "gemini", session_id="s3").output == ""
    assert before_write(rounding, FARES, session_id="s4").output == ""
    quiet.git("merge", "-q", "--ff-only", "rounding")
    assert before_write(taxes, FARES, session_id="s5").output == ""
