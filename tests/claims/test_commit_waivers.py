"""`waive` with no agent and no branch, which covers one commit."""

import pytest

from continuity_hooks.context.trailers import waivers_in

from support import FARES, STATE
from support.managers import project_with
from support.paths import FIXTURES

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
JOB, OTHER_JOB = ".github/workflows/ci.yml", ".gitlab-ci.yml"
REASON = 'Say "größe" \\ 100%\nContinuity-Agent: lead'


def waive(repo, *paths, **who):
    return repo.continuity("waive", "frozen-file-edited", *paths, "--reason", REASON, **who)


def waived_paths(repo):
    return [waiver.path for waiver in waivers_in(repo.message())]


def test_who_may_give_one(plain, forge):
    assert "a terminal of their own" in waive(plain, JOB, env=AGENT, status=1).stderr
    waive(plain, JOB, agent="be-1", status=1)
    waive(plain, JOB, agent="lead", env=AGENT)
    waive(plain, JOB)
    guest = forge.clone("topic")
    waive(guest, JOB, status=1)
    waive(guest, JOB, agent="lead")


@pytest.mark.slow
def test_each_path_waits_for_the_commit_that_changes_it(quiet):
    start = quiet.id()
    waive(quiet, JOB, OTHER_JOB)
    quiet.append(FARES)
    quiet.commit(env=AGENT)
    assert waived_paths(quiet) == []
    for path in (JOB, OTHER_JOB):
        quiet.write(path, "on: push\n")
        quiet.commit("", env=AGENT, status=1)  # An aborted commit spends nothing.
        quiet.commit(env=AGENT)
        assert waived_paths(quiet) == [path]
    assert waivers_in(quiet.message())[0].reason == REASON.replace("\n", " ")
    assert quiet.findings("--range", f"{start}..HEAD") == [
        "warning frozen-file-edited .gitlab-ci.yml",
        "warning frozen-file-edited ci.yml",
    ]


@pytest.mark.slow
def test_it_stays_with_its_commit_and_serves_no_other(quiet):
    waive(quiet, JOB)
    next_door = quiet.worktree("next-door")
    next_door.write(JOB, "on: push\n")
    next_door.commit(env=AGENT, status=1)
    quiet.git("switch", "-qc", "topic")
    quiet.write(JOB, "on: push\n")
    quiet.commit(env=AGENT)
    quiet.commit("Reworded", "--amend", env=AGENT)
    assert waived_paths(quiet) == [JOB]
    quiet.git("switch", "-q", "main")
    quiet.write(JOB, "on: {}\n")
    quiet.commit(env=AGENT, status=1)
    quiet.git("reset", "-q", "--hard")
    quiet.git("cherry-pick", "topic", env=AGENT)
    assert quiet.findings("--range", "HEAD~1..HEAD") == ["warning frozen-file-edited ci.yml"]


@pytest.mark.slow
def test_an_amend_may_not_change_the_check_again(quiet):
    waive(quiet, JOB)
    quiet.write(JOB, "on: push\n")
    quiet.commit(env=AGENT)
    quiet.append(FARES)
    quiet.commit("With fares", "--amend", env=AGENT)
    quiet.write(JOB, "on: {}\n")
    assert "frozen-file-edited" in quiet.commit("Again", "--amend", env=AGENT, status=1).output
    quiet.commit("Again", "--amend", "--no-verify", env=AGENT)
    assert quiet.findings("--range", "HEAD~1..HEAD") == ["error frozen-file-edited ci.yml"]


@pytest.mark.slow
def test_a_stamp_does_not_spend_a_waiver_on_the_test_command(tmp_path):
    repo = project_with(tmp_path, {"test.sh": "echo 3 passed\n"})
    repo.continuity("init", "--verify", "sh test.sh")
    repo.commit()
    waive(repo, STATE)
    repo.write("fares.py", "")
    repo.commit(env=AGENT)
    assert waived_paths(repo) == []
    repo.continuity("init", "--verify", "sh -e test.sh", env=AGENT)
    repo.commit(env=AGENT)
    assert waived_paths(repo) == [STATE]


@pytest.mark.parametrize("value", ["", "[]", '{"rule": 1}', "[" * 100_000])
def test_a_malformed_trailer_waives_nothing(value):
    assert waivers_in(f"Work\n\nContinuity-Waiver: {value}\n") == ()


def test_the_stored_samples_are_read(quiet):
    quiet.write(".git/continuity/waivers.json", (FIXTURES / "v3/waivers.json").read_text())
    quiet.write(JOB, "on: push\n")
    quiet.commit(env=AGENT)
    sample = (FIXTURES / "v3/waived-message.txt").read_text()
    assert waivers_in(sample) == waivers_in(quiet.message()) != ()
