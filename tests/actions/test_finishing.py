"""Finishing is held to the tests: by `done`, by hand and in a merge, in a list and in the tree."""

import re
import shutil
import sys

import pytest

from continuity_hooks.check.ticks import judge_ticks_between
from continuity_hooks.engine.config import config_of
from continuity_hooks.git.repository import open_repository
from continuity_hooks.status.stop_report import Session, load_session

from support import FIXTURES, Repo

pytestmark = pytest.mark.slow

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
REFUSED = "error[tick-without-proof]"
PRICES = "def off(price):\n    return price - 10\n"
BUG = PRICES.replace("10", "11")
TAX = "def tax(price):\n    return price // 5\n"
TODO = """\
- [ ] T1 [US1] Pin down the tax
- [ ] T2 [US1] Round the prices
- [ ] T3 [US1] Add the tax
- [ ] T4 [US2] Print a receipt
"""
PLAN = """\
# Phase 1: Orders
## Slice 1: Place
- `QA` RED: failing tests
- `BE` Endpoints
- `QA` GREEN: everything passes
"""


def suite(name, check):
    return (
        "import unittest\nimport prices\n"
        f"class Suite(unittest.TestCase):\n    def test_{name}(self):\n        assert {check}\n"
    )


@pytest.fixture(scope="module")
def shop_template(tmp_path_factory):
    """A list, and a runner that names its tests."""
    repo = Repo.create(tmp_path_factory.mktemp("shop") / "repo")
    repo.write("prices.py", PRICES)
    repo.write("test_prices.py", suite("off", "prices.off(30) == 20"))
    repo.write("TODO.md", TODO)
    repo.commit("Start")
    repo.continuity("init", "--verify", f"{sys.executable} -B -m unittest 2>/dev/null")
    repo.commit("Adopt")
    return repo.path


@pytest.fixture
def shop(shop_template, tmp_path):
    return Repo.copy_of(shop_template, tmp_path)


@pytest.fixture(scope="module")
def after_red_template(tmp_path_factory):
    """A slice whose RED is done, under a runner that names nothing and logs each run."""
    repo = Repo.create(tmp_path_factory.mktemp("orders") / "repo")
    repo.write("test.sh", 'echo >> "$(git rev-parse --git-common-dir)/runs"; sh tests/orders.sh\n')
    repo.write("tests/orders.sh", "true\n")
    repo.continuity("init", "--verify", "sh test.sh")
    repo.commit("Adopt", agent="lead")
    repo.write(".git/plan.md", PLAN)
    repo.continuity("plan", ".git/plan.md", "--commit", agent="lead")
    repo.write("tests/orders.sh", "grep -q right api.txt\n")
    repo.commit(agent="qa-1")
    repo.continuity("done", "1.1.1", "--commit", agent="qa-1")
    return repo.path


@pytest.fixture
def orders(after_red_template, tmp_path):
    return Repo.copy_of(after_red_template, tmp_path)


def finish(repo, task, status=0, **who):
    """Commits what there is, and runs `done`. Returns what `done` says."""
    who = who or {"env": AGENT}
    repo.commit("Work", "--allow-empty", **who)
    return repo.continuity("done", task, "--commit", status=status, **who).output


def tick(repo, task):
    repo.replace("TODO.md", f"[ ] {task}", f"[x] {task}")


@pytest.mark.quick
def test_an_agents_own_failure_refuses_done_until_it_is_mended(shop):
    shop.write("prices.py", BUG)
    said = finish(shop, "TODO:T2", status=1)
    assert REFUSED in said and "test_off" in said and "say what still fails" in said
    shop.write("notes.txt", "A person's commit does not make it old.\n")
    shop.commit()
    assert REFUSED in finish(shop, "TODO:T2", status=1)
    assert shop.read("TODO.md") == TODO
    shop.write("prices.py", PRICES + "# Rounded\n")
    assert "tick-without-proof" not in finish(shop, "TODO:T2")


def test_done_runs_the_tests_with_no_time_limit_and_judges_a_box_that_is_ticked_already(shop):
    shop.append(".continuity.toml", "\n[verify]\ncommit_seconds = 0\n")
    shop.commit()
    shop.write("prices.py", BUG)
    tick(shop, "T2")
    said = shop.continuity("done", "TODO:T2", env=AGENT, status=1).output
    assert "running:" in said and REFUSED in said


@pytest.mark.parametrize("path", ["TODO.md", "test_prices.py"])
def test_a_waiver_lets_one_done_through_and_travels_with_it(shop, path):
    shop.write("prices.py", BUG)
    shop.commit(env=AGENT)
    shop.continuity("waive", "tick-without-proof", path, "--reason", "Rates are due", env=AGENT)
    said = shop.continuity("done", "TODO:T2", "--commit", env=AGENT).output
    assert said.count("Rates are due") == 1 and "Rates are due" in shop.message()
    assert REFUSED in finish(shop, "TODO:T3", status=1)


def test_reverting_someones_test_is_a_loss_though_the_old_content_has_passed(shop):
    shop.write("test_tax.py", suite("tax", "prices.tax(10) == 2"))
    shop.commit()
    shop.git("revert", "--no-edit", "HEAD", env=AGENT)
    said = shop.continuity("done", "TODO:T3", env=AGENT, status=1).output
    assert "error[tests-lost] test_tax.py" in said
    shop.continuity("waive", "tests-lost", "test_tax.py", "--reason", "No tax", env=AGENT)
    shop.continuity("done", "TODO:T3", "--commit", env=AGENT)
    assert "tests-lost" not in finish(shop, "TODO:T2")


def test_done_runs_no_command_that_this_clone_has_not_approved(shop):
    command = re.compile(r"(?m)^(verification_command:).*")
    shop.write("ops/STATE.md", command.sub(r"\1 touch ran", shop.read("ops/STATE.md")))
    shop.bypass()
    assert "has not approved" in finish(shop, "TODO:T2", status=1)
    shutil.rmtree(shop.path / ".git/continuity/approved")
    assert "not verified: this clone is not set up" in finish(shop, "TODO:T2")
    assert not (shop.path / "ran").exists()


def test_a_lead_agent_is_warned(shop):
    shop.write("prices.py", BUG)
    said = finish(shop, "TODO:T2", agent="lead", env=AGENT)
    assert said.count("warning[tick-without-proof]") == 1


def test_someone_elses_failure_stops_nothing(shop):
    shop.write("prices.py", BUG)
    shop.commit()
    shop.append("prices.py", TAX)
    assert "tick-without-proof" not in finish(shop, "TODO:T3")


@pytest.mark.parametrize("runner", ["unittest -f", "pytest -qx -p no:cacheprovider"])
def test_an_old_failure_hides_no_new_one_from_a_runner_that_stops_at_the_first(shop, runner):
    shop.continuity("init", "--verify", f"{sys.executable} -B -m {runner}")
    shop.write("test_a.py", suite("old", "False"))
    shop.commit()
    shop.write("prices.py", BUG)
    said = finish(shop, "TODO:T2", status=1)
    assert REFUSED in said and "test_off" in said
    shop.write("prices.py", PRICES + "# Rounded\n")
    assert "tick-without-proof" not in finish(shop, "TODO:T2")


def test_a_run_that_an_old_failure_broke_off_proves_no_tick(shop):
    shop.continuity("init", "--verify", f"{sys.executable} -B -m pytest -q -p no:cacheprovider")
    shop.write("test_a.py", "import not_there\n")
    shop.commit()
    shop.write("prices.py", BUG)
    assert "broke off the run" in finish(shop, "TODO:T2", status=1)
    tick(shop, "T2")
    assert "broke off the run" in shop.commit(env=AGENT, status=1).output
    shop.continuity("waive", "tick-without-proof", "TODO.md", "--reason", "Known", env=AGENT)
    shop.commit(env=AGENT)


@pytest.mark.parametrize("is_old", [True, False])
def test_done_runs_a_base_that_never_ran_here(shop, is_old):
    shop.write("prices.py", BUG if is_old else PRICES + "# A person's remark\n")
    shop.write("test_loading.py", suite("loading", "prices.off"))  # It shows that a copy is read.
    shop.bypass()
    shop.write("prices.py", BUG + TAX)
    tick(shop, "T3")
    assert "finds that out: continuity done TODO:T3" in shop.commit(env=AGENT, status=1).output
    shop.continuity("done", "TODO:T3", env=AGENT, status=int(not is_old))
    shop.commit(env=AGENT, status=int(not is_old))


def test_a_tick_by_hand_is_refused_and_the_open_box_is_the_way_out(shop):
    shop.write("prices.py", BUG)
    tick(shop, "T2")
    assert REFUSED in shop.commit(env=AGENT, status=1).output
    shop.write("TODO.md", TODO)
    shop.commit(env=AGENT)


def test_a_task_that_an_agent_adds_ticked_is_judged_too(shop):
    shop.write("prices.py", BUG)
    shop.append("TODO.md", "- [x] Deepen the discount\n")
    assert REFUSED in shop.commit(env=AGENT, status=1).output
    assert "tick-without-proof" not in shop.commit().output


def test_tests_that_come_first_are_owed_until_the_last_task_of_their_story(shop):
    shop.write("test_tax.py", suite("tax", "prices.tax(10) == 2"))
    finish(shop, "TODO:T1")
    shop.write("prices.py", BUG)
    said = finish(shop, "TODO:T2", status=1)
    assert "test_off" in said.partition(REFUSED)[2] and "test_tax" not in said.partition(REFUSED)[2]
    shop.write("prices.py", PRICES + "# Rounded\n")
    finish(shop, "TODO:T2")
    shop.append("prices.py", TAX.replace("5", "3"))
    assert "written first must pass: test_tax.py" in finish(shop, "TODO:T3", status=1)
    finish(shop, "TODO:T4")


def test_a_test_that_has_passed_is_owed_no_longer(shop):
    shop.write("test_tax.py", suite("tax", "prices.tax(10) == 2"))
    finish(shop, "TODO:T1")
    shop.append("prices.py", TAX)
    shop.commit(env=AGENT)
    shop.write("prices.py", PRICES)
    assert REFUSED in finish(shop, "TODO:T2", status=1)


def test_committing_a_tasks_tests_apart_from_its_code_does_not_make_it_red(shop):
    shop.append("prices.py", TAX.replace("5", "3"))
    shop.commit(env=AGENT)
    shop.write("test_tax.py", suite("tax", "prices.tax(10) == 2"))
    assert REFUSED in finish(shop, "TODO:T3", status=1)


def test_a_merge_and_a_job_judge_a_tick_whose_commit_ran_nothing(shop):
    ada = shop.worktree("ada")
    ada.write("prices.py", BUG)
    tick(ada, "T2")
    ada.commit(agent="ada")
    assert REFUSED in shop.continuity("merge", "ada", agent="lead", status=1).output
    with open_repository(str(shop.path)) as repo:
        config = config_of(repo.tree(repo.head))
        [finding] = judge_ticks_between(repo, shop.id(), ada.id(), config)
    assert finding.is_error and "test_off" in finding.message
    shop.continuity("waive", "tick-without-proof", "TODO.md", "--reason", "Known", agent="lead")
    shop.continuity("merge", "ada", agent="lead")


@pytest.mark.parametrize("is_old", [True, False])
def test_a_job_runs_a_base_that_has_no_stamp_before_it_refuses(shop, is_old):
    shop.write("prices.py", BUG if is_old else PRICES + "# A person's remark\n")
    shop.write("test_loading.py", suite("loading", "prices.off"))
    shop.bypass()
    ada = shop.worktree("ada")
    ada.write("prices.py", BUG + TAX)
    tick(ada, "T3")
    ada.commit(agent="ada")
    job = ada.continuity("check", "--range", "main..ada", "--verify", status=int(not is_old))
    assert ("tick-without-proof" in job.output) != is_old


def test_a_failure_that_main_has_does_not_refuse_a_merge(shop):
    ada = shop.worktree("ada")
    ada.write("receipt.py", "")
    tick(ada, "T4")
    ada.commit(agent="ada")
    shop.write("prices.py", BUG)
    shop.commit(env=AGENT)
    assert REFUSED not in shop.continuity("merge", "ada", agent="lead").output


def test_owed_failures_stop_green_and_a_lead_agents_slice_but_not_the_code(orders):
    orders.write("api.txt", "wrong\n")
    finish(orders, "1.1.2", agent="be-1")
    assert REFUSED in finish(orders, "1.1.3", status=1, agent="qa-2")
    assert "warning[tick-without-proof]" in finish(orders, "1.1.3", agent="lead", env=AGENT)
    assert REFUSED in finish(orders, "1.1", status=1, agent="lead", env=AGENT)
    orders.write("api.txt", "right\n")
    finish(orders, "1.1", agent="lead", env=AGENT)


def test_skipping_claim_does_not_escape_the_order(orders):
    orders.write("api.txt", "right\n")
    assert "error[tdd-order]" in finish(orders, "1.1.3", status=1, agent="be-1")
    finish(orders, "1.1.2", agent="be-1")
    finish(orders, "1.1.3", agent="qa-1")


def test_skipping_claim_does_not_escape_the_lock_on_reds_tests(orders):
    rule = "test-edited-by-implementer"
    write = {"tool_name": "Write", "tool_input": {"file_path": "tests/orders.sh"}}
    assert rule in orders.event("PreToolUse", status=2, **write).output
    orders.write("tests/orders.sh", "true\n")
    assert rule in orders.commit(agent="be-1", status=1).output
    assert rule in orders.commit(env=AGENT, status=1).output
    assert orders.findings(agent="qa-1") == []
    base = orders.id()
    orders.bypass("be-1")
    assert f"error {rule} orders.sh" in orders.findings("--range", f"{base}..HEAD")


def test_one_content_is_tested_once(orders):
    ada = orders.worktree("ada")
    ada.write("api.txt", "right\n")
    orders.write(".git/runs", "")
    ada.continuity("verify", agent="ada")
    finish(ada, "1.1.2", agent="ada")
    ada.event("Stop", agent="ada")
    orders.continuity("merge", "ada", agent="lead")
    assert orders.read(".git/runs") == "\n"


def stop(repo, **fields):
    """Returns what the agent is told, and what its person is."""
    done = repo.event("Stop", session_id="s1", **fields)
    reply = done.json if done.stdout else {}
    return reply.get("reason", ""), reply.get("systemMessage", "")


def test_an_agent_that_stops_is_told_once_for_each_content(shop):
    shop.write("draft.py", "# The person's own.\n")
    shop.event("SessionStart", session_id="s1", source="startup")
    shop.write("NOTES.md", "No code.\n")
    assert stop(shop) == ("", "")
    shop.write("prices.py", PRICES + TAX)
    assert "have not run on your changes to prices.py. Run `continuity verify`" in stop(shop)[0]
    assert stop(shop) == ("", "continuity: the tests have not run on the agent's changes")
    assert stop(shop) == ("", "")
    shop.write("prices.py", BUG)
    shop.commit(env=AGENT)
    assert "test_off" in stop(shop)[0]
    told, line = stop(shop, stop_hook_active=True)
    assert not told and "the tests fail (1 failed), new: test_prices.py::Suite::test_off" in line
    shop.write("prices.py", PRICES + "# Mended\n")
    shop.commit(env=AGENT)
    assert stop(shop) == ("", "continuity: the tests pass (1 passed)")


def test_the_person_hears_of_tests_that_were_changed_lost_or_waived(shop):
    shop.write("test_tax.py", suite("tax", "prices"))
    shop.commit()
    shop.replace("test_prices.py", "== 20", "> 0")
    (shop.path / "test_tax.py").unlink()
    shop.continuity("waive", "tests-lost", "test_tax.py", "--reason", "No tax", env=AGENT)
    shop.commit(env=AGENT)
    assert "continuity review --verify" in stop(shop)[0]
    line = stop(shop, stop_hook_active=True)[1]
    lost, waived, changed = line.split("; ")[1:4]
    assert lost.startswith("lost: ") and lost.endswith("test_tax")
    assert waived == "waived: tests-lost on test_tax.py (No tax)"
    assert changed.startswith("changed: ") and changed.endswith("test_off")


def test_an_old_failure_sends_nobody_back(shop):
    shop.write("prices.py", BUG)
    shop.commit()
    shop.append("prices.py", TAX)
    shop.commit(env=AGENT)
    assert stop(shop) == ("", "continuity: the tests fail (1 failed), none of that new")


def test_a_stored_session_is_read_and_a_damaged_one_is_ignored(shop):
    sample = (FIXTURES / "v3/sessions.json").read_text()
    with open_repository(str(shop.path)) as repo:
        shop.write(".git/continuity/sessions.json", sample)
        session = load_session(repo, "s1 ")
        assert list(session.uncommitted) == ["draft.py"] and session.shown.endswith("3 passed")
        shop.write(".git/continuity/sessions.json", sample.replace('"told": [', '"told": 1, "": ['))
        assert load_session(repo, "s1 ") == Session()
