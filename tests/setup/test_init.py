"""With no flags, `init` is the whole set-up. test_manager_lines.py has husky and lefthook."""

import os
import sys

import pytest

from continuity_hooks.adapters.clients import CLIENTS
from continuity_hooks.git.repository import open_repository
from continuity_hooks.setup import agents
from continuity_hooks.setup.agent_signs import SIGNS

from support import CONFIG, INDEX, STATE
from support.managers import adopt, faults, project_with

TODO = "# To do\n\n- [x] Harbours\n- [ ] Fares\n"
TESTS = {"Makefile": "test:\n\t@echo 3 passed\n"}
SKILL = ".claude/skills/continuity-hooks/SKILL.md"
AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.fixture(autouse=True)
def continuity_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def lists_of(repo):
    return [entry["path"] for entry in repo.resume().get("lists") or ()]


def hooked(repo):
    with open_repository(str(repo.path)) as opened:
        return agents.installed(opened)


@pytest.mark.quick
def test_one_person_with_an_agent_and_a_todo(tmp_path):
    repo = project_with(tmp_path, TESTS | {"TODO.md": TODO, "CLAUDE.md": "# Rules\n"})
    said = adopt(repo)
    assert "tests: make test" in said and "agents: claude" in said and "whoami" not in said
    assert repo.status() == [] and repo.baseline_status() == "fresh"
    assert lists_of(repo) == ["TODO.md"] and "progress" not in repo.read(".gitattributes")
    taught = repo.read("CLAUDE.md") + repo.read(SKILL)
    assert "you need no claim" in taught
    assert not any(word in taught for word in ("slice", "sub-item", "whoami --set"))

    assert "wrote" not in repo.continuity("init").stdout and repo.status() == []
    repo.write("fares.py", "FARE = 3\n")
    repo.commit(env=AGENT)
    task = repo.resume()["lists"][0]["next"]["task"]
    repo.continuity("done", task, "--commit", env=AGENT)
    assert "[x] Fares" in repo.show("TODO.md")


def test_with_no_plan_an_agent_is_guarded_and_hears_of_no_claim(tmp_path):
    repo = project_with(tmp_path, TESTS | {"CLAUDE.md": "# Rules\n"})
    adopt(repo, env=AGENT)
    assert "claim" not in (repo.read("CLAUDE.md") + repo.read(SKILL)).lower()
    assert "no plan" in repo.continuity("next", status=None).output
    repo.append(CONFIG, "# Mine\n")
    assert "frozen-file-edited" in repo.commit(env=AGENT, status=1).output
    repo.commit()


def test_plans_are_read_and_forms_are_not(tmp_path):
    plans = ["@fix_plan.md", "IMPLEMENTATION_PLAN.md", "Plan.md", "tasks/todo.md"]
    plans += ["docs/plans/2026-01-05-email-template.md", "docs/superpowers/plans/fares.md"]
    forms = [".github/pull_request_template.md", "RELEASE.md", "node_modules/a/TODO.md"]
    forms += ["docs/plans/_template.md", "docs/plans/release-checklist.md", "docs/plans/README.md"]
    files = dict.fromkeys([*plans, *forms], TODO) | {"TODO.md": "# Release checklist\n- [ ] Tag\n"}
    repo = project_with(tmp_path, files)
    assert "Superpowers" in repo.continuity("init", "--no-install").stdout
    assert lists_of(repo) == sorted(plans)


def test_a_plan_that_is_not_read_is_named(tmp_path):
    files = {".planning/ROADMAP.md": TODO, "PLAN.md": "1. Fares\n", "TODO.md": TODO}
    repo = project_with(tmp_path, files | {".gitignore": "TODO.md\n.planning/\n"})
    said = repo.continuity("init", "--no-install").stdout
    assert "TODO.md, since git ignores it" in said and "PLAN.md, since it has no" in said
    assert "GSD" in said and lists_of(repo) == []


def test_a_second_run_keeps_each_choice_that_was_changed(tmp_path):
    files = {"TODO.md": TODO, "PLAN.md": TODO, ".cursorrules": "", ".claude/a": ""}
    repo = project_with(tmp_path, TESTS | files)
    repo.continuity("init")
    repo.continuity("init", "--verify", "sh mine.sh")
    repo.continuity("uninstall", "--agent", "cursor")
    repo.replace(CONFIG, '"PLAN.md", ', "")
    said = repo.continuity("init").stdout
    assert "tests: sh mine.sh" in said and "not read: PLAN.md" in said
    assert hooked(repo) == ["claude"] and lists_of(repo) == ["TODO.md"]


@pytest.mark.parametrize(
    ("signs", "names"),
    [
        (["README.md", ".github/workflows/ci.yml"], []),
        (["AGENTS.md", "GEMINI.md"], ["codex", "gemini"]),
        (["AGENTS.md", "opencode.json"], ["opencode"]),
        (["CLAUDE.md", ".github/copilot-instructions.md"], ["claude", "copilot"]),
    ],
)
def test_the_agents_in_use_are_hooked_and_our_own_files_are_no_sign(tmp_path, signs, names):
    repo = project_with(tmp_path, dict.fromkeys(signs, "{}\n"))
    repo.continuity("init")
    repo.continuity("init")
    assert hooked(repo) == names


def test_each_client_has_signs():
    assert list(SIGNS) == list(CLIENTS)


def test_one_agents_broken_settings_hold_up_nothing_else(tmp_path):
    repo = project_with(tmp_path, {".claude/settings.json": "{,", "GEMINI.md": "Rules\n"})
    said = repo.continuity("init", status=2)
    assert ".claude/settings.json" in said.stderr and "Commit the set-up" in said.stdout
    assert hooked(repo) == ["gemini"] and repo.read(".claude/settings.json") == "{,"
    assert "continuity" in repo.read(".git/hooks/pre-commit")


def test_the_commit_suits_commitlint_and_what_git_ignores(tmp_path):
    files = {".gitignore": ".continuity.*\n.claude/\n", "commitlint.config.js": ""}
    repo = project_with(tmp_path, TESTS | files)
    repo.write(".claude/settings.local.json", "{}\n")
    repo.write("TODO.md", TODO)
    adopt(repo)
    assert repo.message().startswith("chore: adopt") and repo.status() == []
    assert "TODO.md" in repo.show(CONFIG) and ".claude" not in repo.git("ls-files").stdout


def test_other_uncommitted_work_is_left_out_of_the_commit_and_its_run(tmp_path):
    repo = project_with(tmp_path, TESTS)
    repo.write("draft.py", "")
    assert "draft.py" in adopt(repo)
    assert repo.status() == ["?? draft.py"] and "exit 0: 3 passed" in repo.show(STATE)


@pytest.mark.slow
def test_a_first_lock_file_spoils_no_stamp_but_a_tracked_one_is_content(tmp_path):
    repo = project_with(tmp_path, {"Makefile": "test:\n\t@echo x >> Cargo.lock; echo 3 passed\n"})
    adopt(repo)
    assert repo.status() == ["?? Cargo.lock"] and repo.baseline_status() == "fresh"
    assert "files changed while the command ran: Cargo.lock" in repo.commit().output


def test_an_agent_may_run_it_again_but_not_to_change_the_checks(tmp_path):
    repo = project_with(tmp_path, TESTS)
    adopt(repo)
    repo.continuity("init", env=AGENT)
    for options in (("--verify", "true"), ("--flow", "pull-request")):
        refusal = repo.continuity("init", *options, env=AGENT, status=1)
        assert "a terminal of their own" in refusal.stderr and repo.status() == []


def test_uninstall_gives_an_agents_files_back_to_prettier(tmp_path):
    repo = project_with(tmp_path, TESTS | {"CLAUDE.md": "", ".prettierignore": "dist\n"})
    adopt(repo)
    assert SKILL in repo.read(".prettierignore")
    repo.continuity("uninstall")
    patterns = [line for line in repo.read(".prettierignore").splitlines() if line[:1] not in "#"]
    assert patterns == ["dist", f"/{STATE}"]


@pytest.mark.slow
def test_a_tree_that_is_planned_later_has_its_merge_driver_and_its_lessons(tmp_path):
    repo = project_with(tmp_path, TESTS | {"CLAUDE.md": "# Rules\n"})
    repo.write(".git/info/attributes", "*.png binary\n")
    adopt(repo)
    (tmp_path / "plan.md").write_text("# Phase 1: Fares\n## Slice 1: Tickets\n- `BE` Price\n")
    planned = repo.continuity("plan", str(tmp_path / "plan.md"), "--commit")
    assert "continuity-progress" in repo.git("check-attr", "merge", INDEX).stdout
    assert "continuity init" in planned.stdout
    adopt(repo)
    assert "sub-item" in repo.read("CLAUDE.md")
    assert faults(repo) == []
    repo.continuity("uninstall")
    assert repo.read(".git/info/attributes") == "*.png binary\n"
