"""Measuring, by hand and in a commit; accepting; the trend."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from support import (
    BE_CLAIM,
    BE_REVOKED,
    CONFIG,
    FARES,
    FE_CLAIM,
    FE_FREE,
    PHASE,
    QUALITY,
    STATE,
    Repo,
    runs,
)

PYTHON = shlex.quote(sys.executable)
# The score is whatever the file `score` says.
SCORER = """echo run >>"$HOME/runs"; echo "{\\"quality_score\\": $(cat score)}\""""


def configure(repo, on_commit=False, **commands):
    lines = "".join(f"{domain} = {json.dumps(command)}\n" for domain, command in commands.items())
    repo.append(
        CONFIG, f"[quality]\non_commit = {json.dumps(on_commit)}\n[quality.commands]\n{lines}"
    )


def state(repo, revision=None):
    return json.loads(repo.show(QUALITY, revision) if revision is not None else repo.read(QUALITY))


@pytest.fixture(scope="session")
def measured_template(installed_template, tmp_path_factory):
    """The repository, and the log of the one run that it took."""
    folder = tmp_path_factory.mktemp("measured")
    repo = Repo.copy_of(installed_template, folder)
    repo.replace(PHASE, BE_CLAIM, BE_REVOKED)
    repo.replace(PHASE, FE_CLAIM, FE_FREE)
    repo.commit("Start", "--amend", "--no-verify")
    configure(repo, on_commit=True, own=SCORER)
    repo.write("score", "90")
    log = Path.home() / "runs"
    log.unlink(missing_ok=True)
    repo.continuity("init", "--with", "quality", "--verify", "true")
    repo.commit(agent="lead")
    return repo.path, log.rename(folder / "runs")


@pytest.fixture
def measured(measured_template, tmp_path, home):
    """No claim is live, and each commit measures. The verification command counts no runs."""
    template, log = measured_template
    repo = Repo.copy_of(template, tmp_path)
    shutil.copy(log, home)
    assert state(repo, "HEAD")["quality_score"] == 90 and repo.status() == [] and runs() == 1
    return repo


def test_real_ruff_and_pytest(tmp_path):
    repo = Repo.create(tmp_path / "tool")
    repo.write("fares.py", "import os, sys\n")
    skipped = "import pytest\n@pytest.mark.skip\ndef test_later(): pass\n"
    repo.write(
        "test_fares.py", skipped + "".join(f"def test_{n}(): assert {n}\n" for n in range(4))
    )
    configure(
        repo,
        lint=f"{PYTHON} -m ruff check --isolated --select F401 --output-format sarif",
        tests=f'{PYTHON} -m pytest -q --junitxml="$CONTINUITY_REPORT"',
        build="""echo '{"compilation_warnings": 25, "total_apps": 2}'""",
    )
    repo.continuity("quality", "measure")
    found = state(repo)
    assert found["violation_counts"] == {"lint": 2, "tests": 1}
    assert found["domain_scores"] == {"lint": 98, "tests": 75, "build": 80}
    assert [
        found[key] for key in ("quality_score", "total_tests", "compilation_warnings", "generation")
    ] == [
        84,
        5,
        25,
        1,
    ]
    assert repo.findings("--all") == []
    repo.write("test_fares.py", "import nowhere\n")
    assert (
        "tests" in repo.continuity("quality", "measure", status=1).stderr and state(repo) == found
    )


SARIF = {"runs": [{"results": []}]}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("true", "reported nothing"),
        ("echo boom >&2; exit 2", "boom"),
        ("no-such-tool", "exited 127"),
        ("kill -9 $$", "killed"),
        ("echo All checks passed", "neither JSON nor XML"),
        ("echo {}", "none of the fields"),
        (f"echo '{json.dumps(SARIF)}'; exit 1", "holds no fault"),
        (f"echo '{json.dumps(SARIF)}' # $CONTINUITY_REPORT", "reported nothing"),
        ("""echo '{"runs": [{"results": null}]}'""", "without results"),
        (
            """echo '{"runs": [{"results": [], "invocations": """
            """[{"executionSuccessful": false}]}]}'""",
            "run failed",
        ),
        ("""echo '{"runs": [{"results": [1]}]}'""", "unknown shape"),
        (
            """echo '{"runs": [{"results": [{"ruleId": "invalid-syntax"}]}]}'; exit 1""",
            "could not read",
        ),
        (f"{PYTHON} -m ruff check --isolated --output-format sarif nowhere", "could not read"),
        ("""echo '<testsuite><error/><testcase name="a"/></testsuite>'""", "broke off"),
        ("""echo '<testsuite><testcase name="a"/><testcase/></testsuite>'""", "broke off"),
        ("""echo '<testsuite><testcase name="a" status="notrun"/></testsuite>'""", "no test ran"),
        ("echo '<testsuite/>'", "no test ran"),
        ("echo '<testsuite><testcase>'", "not well formed"),
        ("""echo '{"quality_score": "high"}'""", "whole number"),
        ("""echo '{"total_tests": 3}'""", "no command reports a score"),
        (f"echo x >>{FARES}; echo '{json.dumps(SARIF)}'", "files changed"),
    ],
)
def test_a_broken_tool_is_never_zero_violations(plain, command, cause):
    configure(plain, lint=command)
    assert cause in plain.continuity("quality", "measure", status=1).stderr
    assert not (plain.path / QUALITY).exists()


def test_only_open_findings_of_sarif_count(plain):
    results = [
        {},
        {"level": "note"},
        {"kind": "pass"},
        {"suppressions": [{"kind": "inSource"}]},
        {"baselineState": "absent"},
    ]
    configure(
        plain, lint=f"echo '{json.dumps({'runs': [{'results': results}, {'results': [{}]}]})}'"
    )
    plain.continuity("quality", "measure")
    assert state(plain)["violation_counts"] == {"lint": 3} and state(plain)["quality_score"] == 97


def test_a_measurement_keeps_every_other_byte(plain):
    plain.use("quality").replace(QUALITY, "\n", "\r\n")
    configure(plain, own="""echo '{"quality_score": 92}'""")
    plain.continuity("quality", "measure")
    text = plain.read(QUALITY)
    assert '  "generation": 8,\r\n  "fitness": 0.50,\r\n  "not_measured"' in text
    assert text.endswith('"\r\n}\r\n') and '"total_tests": 41' in text
    assert (
        "already" in plain.continuity("quality", "measure").stdout and plain.read(QUALITY) == text
    )


@pytest.mark.parametrize(
    "text", ['{"quality_score": 9', '{"a": 1, "a": 2}', '{"quality_score": NaN}', "[]", ""]
)
def test_bad_json_costs_one_line_and_is_left_alone(measured, text):
    measured.write(QUALITY, text)
    measured.bypass()
    assert QUALITY in measured.continuity("quality", "measure", status=2).stderr
    assert [problem.split(":")[0] for problem in measured.resume()["problems"]] == [QUALITY]
    measured.append(FARES)
    assert "not measured" in measured.commit().output and measured.read(QUALITY) == text


@pytest.mark.slow
@pytest.mark.quick
def test_the_ratchet_and_an_acceptance(measured):
    base = measured.id()
    measured.write("score", "80")
    assert "error[quality-regression]" in measured.commit(status=1).output
    assert measured.status() == ["M  score"]
    measured.continuity("quality", "measure", status=1)
    measured.continuity("quality", "accept", "--reason", "Mine", agent="be-1", status=1)
    measured.continuity("quality", "accept", "--reason", 'A "vendored" parser', agent="lead")
    assert 'accepted by lead: A "vendored" parser' in measured.commit(agent="lead").output
    measured.write("score", "83")
    measured.commit()
    assert measured.findings("--range", f"{base}..HEAD") == [
        "warning quality-regression current-state.json"
    ]
    trend = measured.continuity("quality", "history", "--format", "json").json["history"]
    assert [(p["quality_score"], p["change"], bool(p["accepted"])) for p in trend] == [
        (90, None, False),
        (80, -10, True),
        (83, 3, False),
    ]
    assert "-10" in measured.continuity("quality", "history").stdout
    assert (
        "score 83" in measured.continuity("resume").stdout and measured.baseline_status() == "fresh"
    )


def test_small_measurements_do_not_add_up_unseen(measured):
    for score, status in ((86, 0), (82, 1)):
        measured.write("score", str(score))
        measured.continuity("quality", "measure", status=status)


def test_a_fall_that_a_later_commit_mends_only_warns_in_a_range(quiet):
    base = quiet.use("quality").id()
    for old, new, level in ((90, 70, "error"), (70, 90, "warning")):
        quiet.replace(QUALITY, f": {old}", f": {new}")
        quiet.bypass()
        assert quiet.findings("--range", f"{base}..HEAD") == [
            f"{level} quality-regression current-state.json"
        ]


@pytest.mark.slow
def test_a_commit_needs_approval_time_and_the_same_content(measured):
    measured.write("score", "91")
    measured.git("add", "score")
    measured.write("score", "99")
    assert "not measured: the working tree differs" in measured.git("commit", "-m", "Part").output
    measured.replace(CONFIG, "echo run", "sleep 1; echo run")
    measured.bypass()
    measured.append(FARES)
    assert "not measured: this clone has not approved" in measured.commit(agent="lead").output
    assert state(measured)["quality_score"] == 90 and runs() == 1
    measured.append(CONFIG, "[verify]\ncommit_seconds = 0.3\n")
    measured.bypass("lead")
    measured.continuity("install")
    for cause in (*["own was stopped after 0.3 s"] * 2, "the last run did not fit"):
        measured.append(FARES)
        assert f"not measured: {cause}" in measured.commit().output
    measured.append(FARES)
    measured.continuity("quality", "measure")
    measured.git("restore", QUALITY)
    measured.commit()
    assert state(measured, "HEAD")["quality_score"] == 99 and runs() == 2


def test_unstaged_edits_of_the_state_stay_unstaged(measured):
    measured.replace(QUALITY, '{\n  "gen', '{\n  "mine": 1,\n  "gen')
    measured.write("score", "93")
    measured.git("commit", "-q", "-m", "By path", "score")
    assert "mine" not in state(measured, "HEAD") and state(measured, "") == state(measured, "HEAD")
    assert (
        state(measured) == {"mine": 1, **state(measured, "HEAD")}
        and state(measured)["quality_score"] == 93
    )


def test_an_aborted_commit_leaves_no_measurement_for_the_next(measured):
    measured.write("score", "95")
    measured.git("add", "score")
    measured.git("commit", "-m", "", status=1)
    measured.git("restore", "--staged", "--worktree", "score")
    assert "nothing to commit" in measured.git("commit", "-m", "Nothing", status=1).output
    assert measured.status() == []


@pytest.mark.slow
def test_a_workers_branch_is_judged_and_not_written(measured):
    worker = measured.worktree("side")
    worker.write("score", "70")
    assert "error[quality-regression]" in worker.commit(agent="be-1", status=1).output
    worker.write("score", "97")
    worker.commit(agent="be-1")
    assert state(worker, "HEAD")["quality_score"] == 90
    measured.continuity("merge", "side", agent="lead")
    assert state(measured, "HEAD")["quality_score"] == 97 and measured.status() == []


def test_two_measurements_merge(quiet):
    base, other = quiet.use("quality").id(), quiet.worktree("other")
    for side, score, more in ((quiet, 97, "0.50"), (other, 91, "0.75")):
        side.replace(QUALITY, ": 90", f": {score}")
        side.replace(QUALITY, "0.50", more)
        side.commit()
    quiet.git("merge", "-q", "--no-edit", "other")
    assert (state(quiet)["quality_score"], state(quiet)["fitness"]) == (97, 0.75)
    assert quiet.findings("--range", f"{base}..HEAD") == [] and "<<<" not in quiet.read(STATE)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["merge", "rebase"])
def test_an_acceptance_survives_a_merge(measured, way):
    base, other = measured.id(), measured.worktree("other")
    other.write("score", "80")
    other.continuity("quality", "accept", "--reason", "Vendored", "--commit", agent="lead")
    assert state(other, "HEAD")["quality_score"] == 80
    other.commit(agent="lead")
    measured.replace(QUALITY, 'score": 90', 'score": 89')
    measured.commit()
    other.git(way, "-q", "main", *["--no-edit"] * (way == "merge"))
    assert (state(other)["quality_score"], state(other)["accepted"]["reason"]) == (79, "Vendored")
    other.append(FARES)
    other.commit(agent="be-1")
    assert not any(
        finding.startswith("error") for finding in other.findings("--range", f"{base}..HEAD")
    )


def test_an_aborted_commit_by_path_leaves_no_stale_working_file(measured):
    for score, message in ((88, ""), (99, "Better")):
        measured.write("score", str(score))
        measured.git("commit", "-m", message, "score", status=int(not message))
    assert state(measured)["quality_score"] == 99 and measured.status() == []


@pytest.mark.slow
def test_one_repair_on_both_sides_counts_once(measured):
    other = measured.worktree("other")
    other.write("more", "")
    for side in (measured, other):
        side.write("score", "97")
        side.commit(side.path.name, agent="lead")
    assert "quality-regression" not in measured.continuity("merge", "other", agent="lead").output
