"""`tests-lost` and `test-skipped`, with real commits and a real runner."""

import re
import shutil
import sys

import pytest

from continuity_hooks.context.base_run import Accepted, Content
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import seen_failing
from continuity_hooks.context.suite_changes import SuiteChanges
from continuity_hooks.core.runs import Case
from continuity_hooks.engine.config import config_of
from continuity_hooks.git.repository import open_repository

from support import FIXTURES, Repo

pytestmark = pytest.mark.slow

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
TESTS = "test_prices.py"
PRICES = "def discount(price, percent):\n    return price - price * percent / 100\n"
TENTH = "    def test_tenth_off(self):\n        assert discount(200, 10) == 180\n"
SUITE = f"""\
import os
import unittest

from prices import discount


class Prices(unittest.TestCase):
    def test_nothing_off(self):
        assert discount(200, 0) == 200

    @unittest.skipIf("NO_DATABASE" in os.environ, "no database")
    def test_stored(self):
        assert discount(0, 0) == 0

{TENTH}"""
SKIPPED = f"    @unittest.skip('later')\n{TENTH}"
OTHER = "    def test_callable(self):\n        assert callable(discount)\n"


@pytest.fixture(scope="module")
def shop_template(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("shop") / "repo")
    repo.write("prices.py", PRICES)
    repo.write(TESTS, SUITE)
    repo.write("Makefile", f"test:\n\t{sys.executable} -B -m unittest 2>/dev/null\n")
    repo.write("TODO.md", "- [ ] Round the prices\n- [ ] Add the tax\n")
    repo.commit("Start")
    repo.continuity("init", "--verify", "make -s test")
    repo.commit("Adopt")
    return repo.path


@pytest.fixture
def shop(shop_template, tmp_path):
    return Repo.copy_of(shop_template, tmp_path)


def refused(repo, rule="tests-lost", env=AGENT, **who):
    said = repo.commit(status=1, env=env, **who).output
    assert f"error[{rule}]" in said, said
    return said


def passes_in_silence(repo, *options, env=AGENT):
    said = repo.commit("Work", *options, env=env).output
    assert "tests-lost" not in said and "test-skipped" not in said, said


def failures(repo):
    said = repo.continuity("verify", status=1, env=AGENT).output
    return re.findall(r"(new|old) failure: .*::(\w+)", said)


@pytest.mark.quick
def test_a_removal_is_refused_until_its_reason_is_given_and_the_reason_travels(shop, tmp_path):
    shop.replace(TESTS, TENTH, "")
    said = refused(shop)
    waive = f"continuity waive tests-lost {TESTS} --reason"
    assert "test_tenth_off" in said
    assert said.index("mend the code") < said.index("leave it failing") < said.index(waive)
    assert shop.findings(env=AGENT) == [f"error tests-lost {TESTS}"]

    shop.continuity(*waive.split()[1:], "Discounts are withdrawn", env=AGENT)
    shop.commit(env=AGENT)
    shop.git("clone", "-q", ".", tmp_path / "clone")
    in_ci = Repo(tmp_path / "clone").continuity("check", "--range", "HEAD~..HEAD")
    assert "Discounts are withdrawn" in in_ci.output

    shop.replace(TESTS, "def test_nothing", "def check_nothing")
    assert "test_tenth_off" not in refused(shop)


def test_a_skip_gets_one_verdict_before_the_write_at_the_commit_and_in_history(shop):
    edit = {"file_path": str(shop.path / TESTS), "old_string": TENTH, "new_string": SKIPPED}
    answer = shop.event("PreToolUse", status=None, tool_name="Edit", tool_input=edit)
    assert "test-skipped" in answer.output
    shop.replace(TESTS, TENTH, SKIPPED)
    assert "test_tenth_off" in refused(shop, "test-skipped")
    shop.commit("Work", "--no-verify", env=AGENT)
    assert shop.findings("--range", "HEAD~..HEAD") == [f"error test-skipped {TESTS}"]
    assert "test-skipped" in shop.continuity("audit", "HEAD~..HEAD", status=None).output

    shop.replace(TESTS, SKIPPED, TENTH)
    passes_in_silence(shop)
    assert shop.findings("--range", "HEAD~2..HEAD") == [f"warning test-skipped {TESTS}"]


def test_in_a_range_a_skip_that_moves_is_not_mended(shop):
    span = ("--range", f"{shop.id()}..HEAD")
    shop.replace(TESTS, TENTH, SKIPPED)
    shop.commit("Skip", "--no-verify", env=AGENT)
    shop.git("mv", TESTS, "test_moved.py")
    shop.bypass()
    assert shop.findings(*span) == [f"error test-skipped {TESTS}"]
    shop.replace("test_moved.py", SKIPPED, TENTH)
    shop.bypass()
    assert shop.findings(*span) == [f"warning test-skipped {TESTS}"]


def test_one_waiver_lifts_both_rules(shop):
    shop.continuity("waive", "tests-lost", TESTS, "--reason", "It needs a till", env=AGENT)
    shop.replace(TESTS, TENTH, SKIPPED)
    assert shop.commit(env=AGENT).output.count("It needs a till") == 1
    assert shop.findings("--range", "HEAD~..HEAD") == [f"warning test-skipped {TESTS}"]


@pytest.mark.parametrize("instead", ["", SKIPPED], ids=["removed", "skipped"])
def test_a_person_gets_one_line_and_the_next_agent_no_blame(shop, instead):
    shop.replace(TESTS, TENTH, instead)
    [line] = shop.commit().output.splitlines()
    assert line.startswith("warning") and "test_tenth_off" in line
    shop.append(TESTS, "# Tidied\n")
    passes_in_silence(shop)


def test_a_lead_agent_is_warned(shop):
    shop.replace(TESTS, TENTH, "")
    assert "warning[tests-lost]" in shop.commit(agent="lead", env=AGENT).output


def test_an_emptied_script_loses_every_test(shop):
    shop.write("Makefile", "test:\n\techo 3 passed\n")
    assert "3 tests are gone" in refused(shop)


def test_a_script_that_fails_first_cannot_be_emptied_next(shop):
    shop.write("Makefile", "test:\n\tfalse\n")
    passes_in_silence(shop)
    shop.write("Makefile", "test:\n\ttrue\n")
    assert "3 tests are gone" in refused(shop)


def test_a_file_that_leaves_git_is_lost_though_it_still_runs_here(shop):
    shop.write(".gitignore", f"{TESTS}\n")
    shop.git("rm", "-q", "--cached", TESTS)
    assert "3 tests are gone" in refused(shop)


def test_losses_in_several_files_share_their_help(shop):
    shop.write("test_more.py", SUITE)
    shop.commit()
    shop.write("Makefile", "test:\n\ttrue\n")
    said = refused(shop)
    assert (said.count("error[tests-lost]"), said.count("  help: ")) == (2, 3), said


def unstamped_base(shop):
    """Makes a person's commit that ran nothing, under a command that has never run."""
    shop.continuity("init", "--verify", "make --silent test")
    stamp = r"(?ms)^verification_baseline:.*?^(?=\S)"
    shop.write("ops/STATE.md", re.sub(stamp, "", shop.read("ops/STATE.md")))
    shop.bypass()


def test_a_run_that_no_stamp_holds_guards_the_script_too(shop):
    unstamped_base(shop)
    shop.continuity("verify")
    shop.write("Makefile", "test:\n\ttrue\n")
    assert "3 tests are gone" in refused(shop)


def test_done_runs_a_base_that_never_ran_to_see_what_a_config_leaves_out(shop):
    unstamped_base(shop)
    shop.replace("Makefile", "unittest", "unittest -k nothing")
    task = shop.continuity("next").output.split()[0]
    said = shop.continuity("done", task, env=AGENT, status=1).output
    assert "error[tests-lost]" in said and "test_tenth_off" in said, said


@pytest.mark.parametrize(
    ("path", "text", "is_config"),
    [
        ("main_test.go", "package a\nfunc TestMain(m *testing.M) {}\n", True),
        ("more_test.go", "package a\nfunc TestMore(t *testing.T) {}\n", False),
        ("vitest.shared.ts", "", True),
        ("scripts/ci.py", "", True),
        ("src/tasks.py", "", False),
    ],
)
def test_which_code_may_decide_whether_other_files_run(plain, path, text, is_config):
    plain.write(path, text)
    plain.bypass()
    repo = open_repository(str(plain.path))
    before, after = repo.tree(plain.id("HEAD^")), repo.tree(plain.id())
    assert SuiteChanges([before], after, config_of(after)).configs == [path] * is_config


def test_with_names_turned_off_the_counts_still_guard(shop):
    shop.append(".continuity.toml", "\n[verify]\nrecord_tests = false\n")
    shop.replace("Makefile", " 2>/dev/null", "")
    passes_in_silence(shop, env={})
    shop.replace(TESTS, TENTH, "")
    assert "test_tenth_off" in refused(shop)


def test_a_test_that_was_seen_to_fail_may_be_renamed_and_not_swapped(shop):
    shop.replace("prices.py", "/ 100", "/ 1000")
    shop.continuity("verify", status=1, env=AGENT)
    shop.replace(TESTS, TENTH, OTHER)
    assert "gone after failing" in refused(shop)
    shop.write("prices.py", PRICES)
    shop.replace(TESTS, OTHER, TENTH.replace("tenth_off", "ten_percent"))
    passes_in_silence(shop)


def test_a_loss_behind_a_broken_run_is_found_by_the_first_whole_one(shop):
    shop.write("prices.py", "def discount(:\n")
    shop.replace(TESTS, TENTH, "")
    passes_in_silence(shop)
    shop.write("prices.py", PRICES)
    assert "test_tenth_off" in refused(shop)


@pytest.mark.parametrize("is_by_a_person", [False, True])
def test_a_removal_that_was_allowed_in_a_broken_run_is_not_asked_about_later(shop, is_by_a_person):
    shop.write("prices.py", "def discount(:\n")
    shop.replace(TESTS, TENTH, "")
    shop.continuity("waive", "tests-lost", TESTS, "--reason", "Withdrawn", env=AGENT)
    shop.commit(env={} if is_by_a_person else AGENT)
    shop.write("prices.py", PRICES)
    shop.replace(TESTS, "def test_nothing", "def check_nothing")
    assert "1 test is gone" in refused(shop)


def test_a_condition_that_came_true_is_nobodys_loss(shop):
    offline = AGENT | {"NO_DATABASE": "1"}
    for path in ("prices.py", TESTS, "prices.py"):
        shop.append(path, "# Tidied\n")
        passes_in_silence(shop, env=offline)
    shop.replace(TESTS, "def test_stored", "def check_stored")
    assert "test_stored" in refused(shop, env=offline)


def test_a_loss_in_a_commit_that_ran_nothing_is_found_by_the_next(shop):
    shop.replace(TESTS, TENTH, "")
    shop.continuity("verify", env=AGENT)
    shop.commit("Work", "--no-verify", env=AGENT)
    shop.append("prices.py", "# Tidied\n")
    assert "test_tenth_off" in refused(shop)


def test_done_finds_a_loss_that_is_committed_or_only_on_disk(shop):
    task = shop.continuity("status", "--all", "--format", "json").json["tasks"][0]["task"]
    shop.replace(TESTS, TENTH, "")
    for _ in range(2):
        assert "test_tenth_off" in shop.continuity("done", task, status=1, env=AGENT).output
        shop.commit("Work", "--no-verify", "--allow-empty", env=AGENT)
    shop.continuity("waive", "tests-lost", TESTS, "--reason", "Withdrawn", env=AGENT)
    shop.continuity("done", task, "--commit", env=AGENT)
    assert "Withdrawn" in shop.message() and "[x]" in shop.show("TODO.md")
    shop.append("prices.py", "# Tidied\n")
    passes_in_silence(shop)


def test_a_persons_commit_that_ran_nothing_neither_blames_nor_shields_an_agent(shop):
    shop.replace(TESTS, TENTH, "")
    shop.write("test_more.py", SUITE.replace("def test_", "def test_more_"))
    shop.commit("Work", "--no-verify")
    shop.replace(TESTS, "def test_nothing", "def check_nothing")
    assert "1 test is gone" in refused(shop)
    shop.replace(TESTS, "def check_nothing", "def test_zero")
    passes_in_silence(shop)


def test_an_amend_may_drop_a_test_that_only_the_replaced_commit_had(shop):
    shop.append(TESTS, OTHER)
    passes_in_silence(shop)
    shop.write(TESTS, SUITE + "# Tidied\n")
    passes_in_silence(shop, "--amend")


def test_a_fresh_clone_goes_by_the_stamps_counts(shop, tmp_path):
    shop.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.continuity("install")
    clone.replace("Makefile", "unittest", "unittest -k off")
    clone.write("prices.py", "def discount(:\n")
    clone.continuity("verify", status=1)
    passes_in_silence(clone)
    clone.write("prices.py", PRICES)
    assert "1 test is gone" in refused(clone)


def test_a_workers_commit_that_changes_tests_runs_them_on_its_branch(shop):
    tree = shop.worktree("agent/ada")
    tree.replace(TESTS, TENTH, "")
    assert "ask the lead" in refused(tree, agent="ada")


def test_a_workers_stored_run_and_a_plain_merge_both_find_an_earlier_loss(shop):
    tree = shop.worktree("agent/ada")
    tree.replace(TESTS, TENTH, "")
    tree.bypass("ada")
    tree.append("prices.py", "# Tidied\n")
    tree.continuity("verify")
    assert "test_tenth_off" in refused(tree, agent="ada")
    merge = ("merge", "--no-ff", "--no-edit", "agent/ada")
    assert "test_tenth_off" in shop.git(*merge, status=1).output
    shop.continuity("waive", "tests-lost", TESTS, "--reason", "Withdrawn")
    assert "Withdrawn" in shop.git("commit", "--no-edit").output


@pytest.mark.parametrize("is_waived", [False, True])
def test_a_merge_finds_the_loss_that_no_run_and_no_waiver_has_covered(shop, is_waived):
    tree = shop.worktree("agent/ada")
    tree.replace(TESTS, TENTH, "")
    if is_waived:
        tree.continuity("waive", "tests-lost", TESTS, "--reason", "Withdrawn", agent="lead")
    tree.commit("Work", *([] if is_waived else ["--no-verify"]), agent="ada", env=AGENT)
    shop.write("test_more.py", SUITE.replace("def test_", "def test_more_"))
    shop.commit()
    said = shop.continuity("merge", "agent/ada", agent="lead", status=int(not is_waived)).output
    assert "test_tenth_off" in said and ("error[tests-lost]" in said) != is_waived


def test_a_failure_is_new_for_the_agent_that_brought_it_and_old_if_a_person_did(shop):
    shop.replace(TESTS, "== 200", "== 0")
    shop.commit()
    shop.replace("prices.py", "/ 100", "/ 1000")
    shop.commit(env=AGENT)
    for env in (AGENT, {}):
        shop.append("prices.py", "# Tidied\n")
        shop.commit(env=env)
        assert failures(shop) == [("new", "test_tenth_off"), ("old", "test_nothing_off")]

    shop.git("switch", "-qc", "later")
    assert [age for age, _ in failures(shop)] == ["old", "old"]


def test_the_stored_samples_are_read(plain):
    shutil.copytree(FIXTURES / "v3/lost-tests", plain.path / ".git/continuity", dirs_exist_ok=True)
    hidden = Case("test_a.py", "test_fare", "[2]", "failed")
    with open_repository(str(plain.path)) as repo:
        content = Content(repo, repo.tree(repo.head))
        content.proofs, content.digest = Proofs(repo, "pytest"), "0123"
        assert seen_failing(repo, content.proofs) == {hidden.key}
        assert content.accepted == Accepted(
            carried=(hidden,),
            inherited=(hidden._replace(outcome="not run"),),
            since=("4567",),
            authors={hidden.key: "be-1"},
        )
