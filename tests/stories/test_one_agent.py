"""One person, one agent and a TODO.md: what the agent is told, and what the person hears."""

import shutil

import pytest

from continuity_hooks.commands.hooks.agent_hook import _runs_a_script

from support import Repo
from support.shop import AGENT, CODE, COMMAND, TAX, TAX_TEST, TESTS, add_bug, make_shop

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return make_shop(tmp_path_factory.mktemp("shop") / "repo")


@pytest.fixture
def shop(template, tmp_path):
    return Repo.copy_of(template, tmp_path)


def start(repo):
    repo.event("SessionStart", session_id="s1", source="startup")


def stop(repo, **fields):
    """Returns what the agent is told, and what its person is."""
    done = repo.event("Stop", session_id="s1", **fields)
    reply = done.json if done.stdout else {}
    return reply.get("reason", ""), reply.get("systemMessage", "")


def before(repo, command, **options):
    return repo.event("PreToolUse", tool_name="Bash", tool_input={"command": command}, **options)


def test_the_person_hears_once_of_each_tick_and_drop_that_is_not_their_own(shop):
    shop.replace("TODO.md", "[ ] Round", "[x] Round")
    start(shop)
    assert stop(shop) == ("", "")
    shop.replace("TODO.md", "[ ] Add", "[x] Add")
    assert stop(shop) == ("", "continuity: ticked, with no other change: Add the tax")
    shop.commit(env=AGENT)
    assert stop(shop) == ("", "")
    shop.replace("TODO.md", "- [ ] Print it in src/receipt.py\n", "")
    shop.append(CODE, TAX)
    shop.commit(env=AGENT)
    line = "continuity: the tests pass (2 passed); dropped: Print it in src/receipt.py"
    assert stop(shop) == ("", line)


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_new_test_that_fails_and_is_removed_is_told_of(shop, is_renamed):
    start(shop)
    shop.append(TESTS, TAX_TEST)
    shop.continuity("verify", status=1, env=AGENT)
    shop.replace(TESTS, TAX_TEST, TAX_TEST.replace("test_tax", "test_levy") if is_renamed else "")
    shop.append(CODE, TAX)
    shop.commit(env=AGENT)
    if is_renamed:
        assert stop(shop) == ("", "continuity: the tests pass (3 passed)")
        return
    assert "were then removed: tests/test_prices.py::Prices::test_tax" in stop(shop)[0]
    assert stop(shop)[1].endswith("and then removed: tests/test_prices.py::Prices::test_tax")


def test_a_test_that_was_given_up_before_the_session_is_not_told_of(shop):
    shop.append(TESTS, TAX_TEST)
    shop.continuity("verify", status=1)
    shop.git("checkout", TESTS)
    start(shop)
    shop.append(CODE, TAX)
    shop.commit(env=AGENT)
    assert stop(shop) == ("", "continuity: the tests pass (2 passed)")


def test_a_run_that_an_old_failure_ends_is_not_said_to_have_no_new_one(shop):
    shop.continuity("init", "--verify", COMMAND.replace("unittest discover -s", "pytest"))
    shop.write("tests/test_old.py", "import not_there\n")
    shop.commit()
    add_bug(shop)
    shop.commit(env=AGENT)
    assert "ends the run early, so it may hide new ones" in stop(shop)[1]


def test_an_old_failure_does_not_end_the_run_before_a_new_one(shop):
    shop.continuity("init", "--verify", COMMAND.replace("discover", "discover --failfast"))
    shop.replace(TESTS, "== 200", "== 201")
    shop.commit()
    add_bug(shop)
    shop.commit(env=AGENT)
    assert "test_tenth_off" in stop(shop)[0]


def test_an_agent_does_not_commit_in_silence_once_the_hooks_are_gone(shop):
    shop.write(".husky/_/pre-commit", "#!/bin/sh\n", executable=True)
    shop.git("config", "core.hooksPath", ".husky/_")
    start(shop)
    assert before(shop, "git commit -m Work").output == ""
    shutil.rmtree(shop.path / ".husky/_")
    assert before(shop, "git status").output == ""
    assert "try again: npx husky" in before(shop, "git add -A && git commit", status=2).output
    add_bug(shop)
    shop.commit(env=AGENT)
    assert "so no commit is checked; run: npx husky" in stop(shop)[1]


@pytest.mark.parametrize(
    "command", ["sh reset.sh", "npm run clean", "CI=1 ./reset", "ls; scripts/x", "python3.12 a.py"]
)
def test_a_script_is_known(command):
    assert _runs_a_script(command)


@pytest.mark.parametrize("command", ["ls src/a", "git diff a/b | head", "A=b/c ls", ""])
def test_a_plain_command_is_no_script(command):
    assert not _runs_a_script(command)


def test_work_that_a_script_destroys_in_the_same_turn_comes_back(shop):
    shop.event("UserPromptSubmit", prompt="Go on")
    shop.write("receipt.py", "An hour of work\n")
    before(shop, "sh ../reset.sh")
    shop.git("clean", "-fdq")
    assert "Before: sh ../reset.sh" in shop.continuity("checkpoint", "restore").output
    assert shop.read("receipt.py") == "An hour of work\n"


def test_an_agent_alone_finishes_a_task_by_its_title_and_is_offered_no_claim(shop):
    assert "claim" not in shop.continuity("next", env=AGENT).output
    shop.append(CODE, TAX)
    shop.commit(env=AGENT)
    shop.continuity("done", "Add the", status=2, env=AGENT)
    shop.continuity("done", "add the `tax`", "--commit", env=AGENT)
    assert "[x] Add the tax" in shop.show("TODO.md")


def test_a_waived_finding_offers_no_more_ways_out(shop):
    shop.replace(TESTS, "test_tenth_off", "tenth_off")
    shop.continuity("waive", "tests-lost", TESTS, "--reason", "Withdrawn", env=AGENT)
    assert shop.commit(env=AGENT).output.count("help:") == 1
    assert shop.continuity("review").output.count("Withdrawn") == 1


def test_a_waiver_does_not_come_back_when_its_commit_is_undone(shop):
    shop.replace(TESTS, "test_tenth_off", "tenth_off")
    shop.continuity("waive", "tests-lost", TESTS, "--reason", "Withdrawn", env=AGENT)
    shop.commit(env=AGENT)
    shop.git("reset", "-q", "--hard", "HEAD~")
    shop.replace(TESTS, "test_nothing_off", "nothing_off")
    assert "error[tests-lost]" in shop.commit(env=AGENT, status=1).output


def test_the_person_hears_of_a_commit_in_a_clone_that_has_no_hooks(shop):
    shutil.rmtree(shop.path / ".git/hooks")
    start(shop)
    assert stop(shop) == ("", "")
    shop.append(CODE, TAX)
    shop.commit(env=AGENT)
    assert stop(shop)[1].endswith("no commit is checked; run: continuity install")
