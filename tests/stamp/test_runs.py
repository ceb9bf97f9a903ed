"""What a commit says and stores about a run of the tests."""

import json
import shutil
import stat
import sys
import time

import pytest

from continuity_hooks.base import storage
from continuity_hooks.context import leftovers
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import find_run
from continuity_hooks.core.runs import Case, Counts, Run
from continuity_hooks.git.repository import open_repository
from continuity_hooks.git.status import Difference
from continuity_hooks.stamp import suite
from continuity_hooks.stamp.failures import logged_content

from support import CONFIG, FARES, FIXTURES, INDEX, STATE

SECRET = "MadeUpPw123"
LOG = ".git/continuity/last-run.log"
TESTS = """\
import os, unittest

class Fares(unittest.TestCase):
    def test_old(self): self.fail(os.environ["PASSWORD"])
    def test_adult(self): assert not os.path.exists("red")
    def test_child(self): pass
"""


def use(repo, command, settings=""):
    repo.append(CONFIG, f"[verify]\n{settings}\n")
    repo.continuity("init", "--verify", command)
    repo.bypass()
    repo.append(FARES)


def result(repo):
    return repo.stamp()["verification_baseline"]["result"]


def doctor(repo):
    checks = repo.continuity("doctor", "--format", "json", status=None).json["checks"]
    return "\n".join(f"{check['status']} {check['message']} {check['help']}" for check in checks)


@pytest.mark.quick
def test_a_failure_names_its_tests_and_its_log_and_commits_no_output(quiet, monkeypatch):
    monkeypatch.setenv("PASSWORD", SECRET)
    quiet.write("test_fares.py", TESTS)
    use(quiet, f"{sys.executable} -B -m unittest")
    quiet.commit()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")  # A person's failure is old once committed.
    quiet.write("red", "")
    output = quiet.commit().output
    assert "new failure: test_fares.py::Fares::test_adult" in output and LOG in output
    assert "old failure: test_fares.py::Fares::test_old" in output
    baseline = quiet.resume()["baseline"]
    assert baseline["tests"] == {"passed": 1, "failed": 2, "skipped": 0}
    assert baseline["failures"] == [
        {"name": "test_fares.py::Fares::test_adult", "new": True},
        {"name": "test_fares.py::Fares::test_old", "new": False},
    ]
    assert SECRET in quiet.read(LOG) and SECRET not in output + quiet.git("log", "-p").stdout
    assert stat.S_IMODE((quiet.path / LOG).stat().st_mode) == 0o600
    assert "ok the last run named 3 tests of unittest" in doctor(quiet)


def test_output_in_an_old_proof_or_stamp_goes_no_further(quiet):
    quiet.append(FARES)
    quiet.continuity("refresh")
    [proof] = quiet.path.glob(".git/continuity/proofs/*")
    for path in (proof, STATE):
        quiet.replace(path, "exit 0: 3 passed", f"exit 0: 3 passed, using {SECRET}")
    assert SECRET not in quiet.continuity("resume").stdout
    quiet.commit()
    assert result(quiet) == "exit 0: tests not counted" and quiet.status() == []
    quiet.replace(STATE, "tests not counted", SECRET)
    quiet.bypass()
    proof.unlink()
    quiet.append(INDEX, "\nA note.\n")
    quiet.commit()
    assert SECRET not in quiet.show(STATE) and quiet.baseline_status() == "fresh"


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("echo 1 failed", "failing", "though the command exited 0"),
        ("echo 0 passed", "unverified", "ran no test"),
        ("echo 2 skipped, 0 passed", "unverified", "every test was skipped"),
        ("sh test.sh | tail -1", "unverified", "bash -o pipefail -c"),
        ("sh test.sh || true", "unverified", "`|| true` can hide a failure"),
        ("bash -o pipefail -c 'sh test.sh | tail -1'", "fresh", "3 passed"),
    ],
)
def test_exit_0_is_not_enough_for_a_pass(quiet, command, status, said):
    use(quiet, command)
    assert said in quiet.continuity("verify", status=int(status != "fresh")).output
    assert quiet.baseline_status() == status


def test_recording_can_be_turned_off(quiet):
    use(quiet, 'test -z "$PYTHONPATH$NODE_OPTIONS"', "record_tests = false")
    quiet.continuity("verify", env={"PYTHONPATH": "", "NODE_OPTIONS": ""})
    assert quiet.resume()["baseline"]["tests"] is None
    assert "unproven verify.record_tests is false" in doctor(quiet)


def test_doctor_says_what_a_run_without_names_leaves_unguarded(quiet):
    quiet.continuity("verify")
    assert "unproven runs give counts and no names" in doctor(quiet)
    use(quiet, "sh test.sh | tail")
    assert "warning in `sh test.sh | tail`, `| tail` can hide a failure" in doctor(quiet)


@pytest.mark.slow
def test_a_slow_run_says_so_may_tear_down_and_is_not_the_last(quiet, home):
    hang = "trap 'sleep 0.2; touch ~/tidied; exit' TERM; sleep 600 & wait"
    quiet.write("hang.sh", hang)
    use(quiet, "sh hang.sh >~/log 2>&1 && sh test.sh", "commit_seconds = 3")
    output = quiet.commit().output
    assert "waiting for `sh hang.sh" in output and "stopped after 3 s" in output
    assert (home / "tidied").exists()
    quiet.write("hang.sh", "")
    quiet.commit()
    assert result(quiet) == "exit 0: 3 passed"


def test_a_suite_that_is_always_slow_is_tried_again_later(quiet, monkeypatch):
    with open_repository(str(quiet.path)) as repo:
        proofs = Proofs(repo, "sh test.sh")
        proofs.record_duration(31, "first")
        assert proofs.is_too_slow(30, "first") and not proofs.is_too_slow(30, "second")
        proofs.record_duration(31, "second")
        assert proofs.is_too_slow(30, "third")
        [path] = quiet.path.glob(".git/continuity/durations/*")
        record = json.loads(path.read_text())
        storage.write_record(str(path), record | {"ended": record["ended"] - 4000})
        assert not proofs.is_too_slow(30, "third")


def test_a_long_log_keeps_its_start_and_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(suite, "MAX_LOG_BYTES", 5)
    with suite.logging_to(str(tmp_path / "log"), len) as write:
        for chunk in (b"start", b"x" * 200_000, b"end"):
            write(chunk)
    log = (tmp_path / "log").read_bytes()
    assert log.startswith(b"start") and log.endswith(b"end") and len(log) < 100_000


def test_a_stored_run_is_read_unless_it_is_damaged(plain):
    runs = shutil.copytree(FIXTURES / "v3/runs", plain.path / ".git/continuity/runs")
    tests = (
        Case("test_a.py", "test_fare", "[2]", "failed"),
        Case("test_a.py", "test_b", "", "not run"),
    )
    expected = Run(1, Counts(failed=1), tests, ("test_b.py",), ("pytest",), True, True, True)
    with open_repository(str(plain.path)) as repo:
        assert find_run(Proofs(repo, "pytest -x"), "0123") == expected
        [path] = runs.iterdir()
        plain.replace(path, '"failed"', '"passed"')
        assert find_run(Proofs(repo, "pytest -x"), "0123") is None


def test_the_stored_notes_on_the_last_run_are_read(plain, monkeypatch):
    shutil.copytree(FIXTURES / "v3/last-run", plain.path / ".git/continuity", dirs_exist_ok=True)
    monkeypatch.setattr(time, "time", lambda: 1_800_000_060.0)
    monkeypatch.setattr(leftovers, "_version", lambda *_: 1_800_000_000 * 10**9)
    with open_repository(str(plain.path)) as repo:
        assert Proofs(repo, "pytest -x").is_too_slow(30, "other content")
        assert logged_content(repo) == "0123"
        assert not leftovers.without_leftovers(repo, [Difference("junit.xml", "100644", False)])


@pytest.mark.slow
def test_a_tick_and_the_stamp_share_a_run_that_proves_nothing(plain):
    plain.write("TODO.md", "- [ ] Raise the fare\n")
    use(plain, "echo run >> .git/runs; echo 0 passed")
    plain.write(".git/runs", "")
    plain.write("TODO.md", "- [x] Raise the fare\n")
    said = plain.commit(agent="lead").output
    assert "skipped tick-without-proof" in said and said.count("not verified") == 1, said
    assert plain.read(".git/runs") == "run\n"
