"""Each protocol's lesson, and its line in the reminder."""

import re
import shlex

import pytest

from continuity_hooks.commands.catalogue import COMMANDS

from support import STATE, Repo

SKILL = ".claude/skills/continuity-hooks/SKILL.md"
AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
EVERYTHING = ("--with", "quality", "--with", "modes", "--with", "team")


@pytest.fixture(scope="module")
def taught_template(template, tmp_path_factory):
    repo = Repo.copy_of(template, tmp_path_factory.mktemp("taught"))
    repo.write("ops/TASKS.md", "## Active\n")
    repo.continuity("spec", "init", "fares", agent="lead")
    repo.continuity("init", *EVERYTHING, agent="lead")
    repo.continuity("install", "--agent", "claude")
    repo.bypass()
    return repo.path


@pytest.fixture
def taught(taught_template, tmp_path):
    return Repo.copy_of(taught_template, tmp_path)


@pytest.mark.quick
def test_the_skill_teaches_each_protocol_in_use_and_the_block_stays_short(taught):
    skill = taught.read(SKILL)
    verbs = ("blocker", "pattern", "decision", "session", "spec", "wrap", "quality", "context")
    assert all(f"continuity {verb}" in skill for verb in (*verbs, "mode", "team"))
    assert len(taught.read("CLAUDE.md").split()) < 300


def test_every_taught_flag_exists(taught):
    for command in re.findall(r"`continuity ([a-z][^`]*--[^`]*)`", taught.read(SKILL)):
        words = shlex.split(command)
        assert words[0] in COMMANDS
        verb = words[:2] if re.fullmatch("[a-z]+", words[1]) else words[:1]
        usage = taught.continuity(*verb, "--help").stdout
        assert all(word in usage for word in words if word.startswith("--")), command


def test_a_project_with_only_a_todo_list_hears_of_nothing_else(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    repo.write("TODO.md", "- [ ] Bake rye\n")
    repo.continuity("init", "--verify", "true")
    repo.continuity("install", "--agent", "claude")
    text = (repo.read(SKILL) + repo.read("CLAUDE.md")).lower()
    unused = ("slice", "pattern", "quality", "continuity mode", "continuity team", "sprint")
    assert not [word for word in unused if word in text]
    repo.commit(agent="lead")
    repo.event("SessionStart")
    repo.write("rye.txt", "flour\n")
    repo.commit(env=AGENT)
    assert "decision" not in repo.event("Stop").stdout


@pytest.mark.slow
def test_one_reminder_has_a_line_of_each_protocol(taught):
    owner = "project-owner"
    taught.continuity("pause", "--next", "Buy a scanner", "--commit", agent="lead")
    taught.continuity("mode", "plan")
    taught.event("SessionStart", agent=owner)
    taught.continuity(
        "claim", "2.1.1", "--files", "src/scan.ts", "--commit", agent=owner, env=AGENT
    )
    taught.write("src/scan.ts", "export {}\n")
    taught.commit(agent=owner, env=AGENT)
    reason = taught.event("Stop", agent=owner).json["reason"]
    lines = ("session close", "pattern add", "context save", "mode done", "team handoff")
    assert all(line in reason for line in (*lines, "onboarding.md", "CLAUDE.md")), reason
    assert "decision" not in taught.event("Stop", agent=owner).stdout


@pytest.mark.slow
def test_an_agent_with_no_name_is_reminded_only_of_what_it_left(quiet):
    quiet.continuity("pause", "--next", "Buy a scanner", "--commit", agent="lead")
    quiet.event("SessionStart")
    assert not quiet.event("Stop").stdout
    quiet.write("src/scan.ts", "export {}\n")
    quiet.commit(env=AGENT)
    quiet.continuity("done", "2.1.1", "--commit", env=AGENT)
    quiet.continuity("session", "close", "--commit", env=AGENT)
    reason = quiet.event("Stop").json["reason"]
    assert "next actions" in reason and "no log" not in reason


def test_a_damaged_snapshot_costs_only_its_own_line(plain):
    plain.event("SessionStart")
    plain.write("src/api/tickets.ts", "export {}\n")
    plain.commit("Work\n\nContinuity-By: agent")
    plain.write(STATE, plain.read(STATE) + "<<<<<<< ours\n=======\n>>>>>>> theirs\n```\n")
    stop = plain.event("Stop")
    assert not stop.stderr and "next actions" not in stop.stdout
