"""Recording a run: Python's runners, JUnit XML, summaries, and commands that hide a failure.

tests/real/test_runners.py drives the other runners.
"""

import os
import sys

import pytest

from continuity_hooks.adapters.runners import reports
from continuity_hooks.adapters.runners.masked_failures import masking_part
from continuity_hooks.adapters.runners.summaries import counts_in_output
from continuity_hooks.core.runs import Counts, Run, counts_in, result_of
from continuity_hooks.protocols.snapshot.model import Baseline
from continuity_hooks.stamp.suite import why_no_pass

from support.recorded import Folder, rows

PYTEST = f"{sys.executable} -m pytest -q"
UNITTEST = f"{sys.executable} -m unittest"
XML = """<?xml version="1.0"?>
<testsuites><testsuite name="fares">
  <testcase classname="Fares" name="adult[4]" file="test/Fares.java"/>
  <testcase classname="Fares" name="child"><failure message="wrong"/></testcase>
  <testcase classname="Fares" name="dog"><skipped/></testcase>
</testsuite></testsuites>
"""
REPORT = 'cp report.xml "$CONTINUITY_TEST_REPORTS"'


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return Folder(tmp_path / "a project")


@pytest.mark.quick
def test_pytest_names_each_test_and_leaves_no_trace(project):
    tests = f"""\
import os, subprocess, sys, pytest
import sitecustomize

@pytest.mark.parametrize("fare", [2, 4])
def test_fare(fare): assert fare == 4

@pytest.fixture
def leaky():
    yield
    raise OSError

def test_teardown(leaky): pass

@pytest.mark.xfail
def test_known_bug(): assert False

def test_nested_run():
    assert sitecustomize.IS_THE_USERS and os.environ["PYTHONPATH"] == "src"
    assert "NODE_OPTIONS" not in os.environ
    assert subprocess.run("{UNITTEST} missing", shell=True).returncode == 1
"""
    project.write({"test_a.py": tests, "src/sitecustomize.py": "IS_THE_USERS = True"})
    assert rows(project.record(f"unset NODE_OPTIONS; PYTHONPATH=src {PYTEST}")) == [
        "test_a.py::test_fare[2] failed",
        "test_a.py::test_fare[4] passed",
        "test_a.py::test_known_bug skipped",
        "test_a.py::test_nested_run passed",
        "test_a.py::test_teardown failed",
    ]


FAILS_FIRST = "def test_a(): assert False\ndef test_b(): pass\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "command", "result"),
    [
        ({"test_a.py": FAILS_FIRST}, f"{PYTEST} -x", "exit 1: 1 failed"),
        ({"test_a.py": "def ("}, PYTEST, "exit 2: 1 not loaded"),
        ({"conftest.py": "def ("}, f"{PYTEST}; true", "exit 1: no tests, though"),
        ({"test_a.py": "import os\ndef test_a(): os._exit(0)"}, PYTEST, "exit 1: did not finish"),
        (
            {"test_a.py": "import pytest\ndef test_a(): pytest.exit('enough', returncode=0)"},
            PYTEST,
            "exit 1: did not finish",
        ),
        (
            {"test_a.py": "def test_a(cache): assert cache.get('cache/lastfailed', 0)"},
            f"{PYTEST} || {PYTEST} --lf",
            "exit 0: 1 passed",
        ),
        (
            {"test_a.py": FAILS_FIRST},
            f"{PYTEST} -x --junitxml=$CONTINUITY_TEST_REPORTS/a.xml",
            "exit 1: 1 failed",
        ),
    ],
)
def test_how_a_pytest_run_ends(project, files, command, result):
    run = project.write(files).record(command)
    assert result_of(run).startswith(result)
    assert run.is_cut_short == (result.startswith(("exit 1: 1", "exit 1: no", "exit 2")))


@pytest.mark.parametrize(
    "line", ["PYTHONPATH=src:$PYTHONPATH", "PYTHONPATH=${PYTHONPATH:-src}", "PYTHONPATH=$EMPTY", ""]
)
@pytest.mark.parametrize("is_in_a_script", [False, True])
def test_python_finds_what_it_would_without_us(project, monkeypatch, line, is_in_a_script):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    command = f"{line} python lib/run.py"
    script = "import sys, unittest\nprint(sys.path)\nunittest.main()"
    project.write({"lib/run.py": script, "test.sh": command})
    run = project.record_and_compare("sh test.sh" if is_in_a_script else command)
    assert run.runners == ("unittest",)


def test_unittest_names_subtests_skipped_classes_and_broken_files(project):
    tests = """\
import unittest

class Fares(unittest.TestCase):
    def test_adult(self): pass
    def test_each(self):
        for fare in (1, 2):
            with self.subTest(fare): self.assertEqual(fare, 1)

class Database(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest
    def test_store(self): pass
"""
    run = project.write({"test_a.py": tests, "test_b.py": "import missing"}).record(UNITTEST)
    assert run.broken_files == ("test_b.py",) and rows(run) == [
        "test_a.py::Database::test_store skipped",
        "test_a.py::Fares::test_adult passed",
        "test_a.py::Fares::test_each failed",
    ]


@pytest.mark.parametrize(
    "text",
    [
        XML,
        "\ufeff" + XML.replace("\n", "\r\n"),
        XML.replace("<testsuites", '<testsuites xmlns="a:b"'),
    ],
)
def test_junit_xml_serves_any_runner(project, text):
    run = project.write({"report.xml": text}).record(REPORT)
    assert run.has_failed and rows(run) == [
        "Fares::child failed",
        "Fares::dog skipped",
        "test/Fares.java::Fares::adult[4] passed",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        XML[:150],
        "<html/>",
        XML.replace("?>", ' encoding="x"?>'),
        '<testsuite failures="many"/>',
    ],
)
def test_a_damaged_report_is_no_pass(project, text):
    run = project.write({"report.xml": text}).record(f"{REPORT}; echo 3 passed")
    assert run == Run(0, is_damaged=True) and "unknown" in why_no_pass("", run)


def test_a_huge_report_is_not_read(project, monkeypatch):
    monkeypatch.setattr(reports, "MAX_REPORTS_BYTES", len(XML) - 1)
    assert project.write({"report.xml": XML}).record(REPORT).is_damaged


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("=== 1 failed, 40 passed, 2 skipped, 1 error in 0.5s ===", (40, 2, 2)),
        ("Test Suites: 9 passed, 9 total\nTests: 2 skipped, 58 passed\nTime: 1 s", (58, 0, 2)),
        (" Test Files  2 passed (2)\n\x1b[2m Tests \x1b[0m 1 failed | 7 passed (8)", (7, 1, 0)),
        ("  12 passing (9ms)\n  1 pending\n  2 failing", (12, 2, 1)),
        ("# tests 4\n# suites 0\n# pass 3\n# fail 1\n# skipped 0", (3, 1, 0)),
        ("Ran 5 tests in 0.1s\n\nFAILED (failures=1, errors=1, skipped=1)", (2, 2, 1)),
        ("test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 1 ignored", (2, 0, 1)),
        ("10 examples, 1 failure, 2 pending", (7, 1, 2)),
        ("[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1\n[INFO] SUCCESS", (4, 0, 1)),
        ("Passed!  - Failed:     0, Passed:     5, Skipped:     1, Total:     6", (5, 0, 1)),
        ("3 passed\nFound 2 errors (2 fixed)", (3, 0, 0)),
        ("ok 1 locks the account after 3 failed logins", None),
        ("✓ 3 failed logins lock the account", None),
        ("could not connect to db:5432 passed", None),
        ("", None),
    ],
)
def test_counts_in_a_summary(output, counts):
    assert counts_in_output(output.encode()) == counts


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("sh test.sh 2>&1 | tail -5", "| tail"),
        ("(cd api && make test) | tee log", "| tee"),
        ("sh -c 'make test | grep -v noise'", "| grep"),
        ("make test || true", "|| true"),
        ("make test && echo good || echo bad", "|| echo"),
        ("make test; rm -f db && echo done", "; rm"),
        ("make test\nexit 0", "; exit"),
        ("bash -o pipefail -c 'make test | tail'", ""),
        ("set -e; make test; echo done", ""),
        ("make test && echo done", ""),
        ("make test || { cat log; exit 1; }", ""),
        ("rm db || true; make test", ""),
        ("make test -k 'a|b'", ""),
        ("prove $(ls t | head -3)", ""),
        ("cat input | ./check", ""),
        ("./program | diff - expected", ""),
    ],
)
def test_what_can_hide_a_failure(command, part):
    assert masking_part(command) == part


@pytest.mark.parametrize(
    "run",
    [
        Run(0),
        Run(0, Counts()),
        Run(3, Counts(41, 1, 2), broken_files=("a",)),
        Run(0, Counts(passed=1), is_finished=False),
    ],
)
def test_a_result_reads_back_and_is_not_taken_for_output(run):
    baseline = Baseline("make test", result_of(run), "commit", "digest")
    assert baseline.without_output() == baseline and counts_in(baseline.result) == run.counts
    assert bool(baseline.exit_status) == run.has_failed
