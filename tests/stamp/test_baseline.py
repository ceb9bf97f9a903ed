"""A baseline is green only for content that the command passed on."""

import contextlib
import os
import signal
import subprocess
import time

import pytest

from support import CONFIG, FARES, FORM, INDEX, STATE, runs

NOT_VERIFIED = {"command": "none", "result": "not verified", "commit": "none", "content": "none"}


@pytest.fixture
def green(quiet):
    quiet.append(FARES)
    quiet.commit()
    assert quiet.baseline_status() == "fresh" and runs() == 1
    return quiet


def configure(repo, settings="", command=None):
    repo.append(CONFIG, f"[verify]\n{settings}\n")
    if command:
        repo.continuity("init", "--verify", command)
    repo.bypass()


def baseline(repo):
    return repo.stamp()["verification_baseline"]


@pytest.mark.quick
def test_new_content_without_a_run_is_never_green(green):
    earlier = baseline(green)
    green.append(FARES)
    assert green.baseline_status() == "stale"
    green.bypass()
    assert green.baseline_status() == "stale"
    configure(green, "commit_seconds = 0")
    for _ in range(2):
        green.append(FARES)
        green.commit()
    assert baseline(green) == NOT_VERIFIED and green.stamp()["last_verified"] == earlier
    assert green.baseline_status() == "unverified" and runs() == 1


def test_a_proof_outlives_bookkeeping_amend_and_clone(green, tmp_path):
    earlier = baseline(green)
    green.git("commit", "--amend", "-m", "Reworded")
    green.git("clone", "-q", ".", tmp_path / "clone")
    clone = type(green)(tmp_path / "clone")
    clone.continuity("install")
    clone.append(INDEX, "\nA note.\n")
    clone.commit()
    assert baseline(clone) == earlier and clone.baseline_status() == "fresh" and runs() == 1


def test_included_bookkeeping_is_content(green):
    configure(green, f'include = ["{INDEX}"]')
    green.continuity("verify")
    green.append(INDEX, "\nA note.\n")
    assert green.baseline_status() == "stale"


@pytest.mark.quick
def test_verify_makes_it_fresh_at_once_and_the_commit_reuses_the_proof(quiet):
    configure(quiet, "commit_seconds = 0")
    other = quiet.worktree("other")
    for repo in (quiet, other):
        repo.append(FARES)
        repo.write("new/file.ts", "x")
        repo.write("new/tool", "x", executable=True)
        (repo.path / "link").symlink_to(FARES)
        (repo.path / FORM).unlink()
    before = quiet.status()
    assert "3 passed" in quiet.continuity("verify").stdout
    assert quiet.status() == before and quiet.baseline_status() == "fresh"
    other.commit()
    assert baseline(other)["result"] == "exit 0: 3 passed" and runs() == 1


def hide_edit(repo):
    repo.git("update-index", "--assume-unchanged", FORM)
    repo.append(FORM)


@pytest.mark.parametrize(
    "differ", [lambda r: r.append(FORM), lambda r: r.write(FORM + "x", "new"), hide_edit]
)
def test_a_commit_that_is_not_the_working_tree_is_tested_in_a_copy(quiet, differ):
    quiet.append(FARES)
    differ(quiet)
    output = quiet.git("commit", "-m", "Work", FARES).output
    assert f"since the working tree differs from the commit in {FORM}" in output
    assert baseline(quiet)["content"] == quiet.stamp()["state_content"] and runs() == 1
    assert quiet.baseline_status() == "stale"


def test_a_failing_run_is_recorded_and_does_not_block(green):
    green.write("red", "")
    green.commit()
    assert baseline(green)["result"] == "exit 1: 1 failed" and green.baseline_status() == "failing"
    green.continuity("verify", status=1)


def test_require_green(green):
    configure(green, "require_green = true")
    start = green.id()
    green.write("red", "")
    assert "error[baseline-not-green]" in green.commit(status=1).output
    assert green.status() == ["A  red"]
    assert green.findings() == ["error baseline-not-green STATE.md"]
    green.continuity("refresh")
    green.bypass()
    assert green.findings("--range", f"{start}..HEAD") == ["error baseline-not-green STATE.md"]

    start = green.id()
    green.append(INDEX, "\nA note.\n")
    green.append(CONFIG, "# A comment.\n")
    green.commit()
    green.git("rm", "-q", "red")
    green.commit()
    assert green.findings("--range", f"{start}..HEAD") == []


@pytest.mark.parametrize(
    "command", ["no-such-tool", "./package.json", "kill -9 $$", f"echo x >>{FORM}"]
)
def test_some_runs_prove_nothing(quiet, command):
    configure(quiet, command=command)
    quiet.append(FARES)
    assert "not verified" in quiet.commit().output
    assert baseline(quiet) == NOT_VERIFIED
    quiet.continuity("verify", status=1)
    assert quiet.baseline_status() == "unverified"


def test_a_strangers_command_runs_only_once_it_is_approved(quiet, home):
    quiet.replace(STATE, "sh test.sh", "touch ~/ran")
    quiet.bypass()
    quiet.git("switch", "-c", "stranger")
    quiet.append(FARES)
    assert "has not approved `touch ~/ran`" in quiet.commit().output
    assert not (home / "ran").exists()
    quiet.continuity("verify")
    quiet.append(FARES)
    quiet.commit()
    assert baseline(quiet)["result"] == "exit 0: tests not counted"


def write_by_hand(repo, result, commit):
    run = baseline(repo)
    repo.replace(STATE, run["result"], result)
    repo.replace(STATE, f'commit: "{run["commit"]}"', f"commit: {commit}")


@pytest.mark.parametrize(
    ("result", "status"), [("exit 0, by me", "fresh"), ("exit 2", "failing"), ("ok", "unverified")]
)
def test_a_hand_written_baseline_speaks_of_the_commit_it_names(green, result, status):
    configure(green, "commit_seconds = 0")
    named = green.id()[:7]
    write_by_hand(green, result, named)
    green.commit()
    assert f'result: "{result}"\n  commit: {named}\n  content: none\n' in green.show(STATE)
    assert green.baseline_status() == status
    green.append(FARES)
    assert green.baseline_status() == "stale"


def test_editing_a_failing_result_does_not_make_it_green(green, tmp_path):
    green.write("red", "")
    green.commit()
    green.continuity("uninstall")  # Without the stored proof, only the stamp speaks.
    green.replace(STATE, "exit 1: 1 failed", "exit 0: fine")
    assert green.baseline_status() == "failing"


def test_an_unstaged_hand_written_baseline_survives_a_commit(green):
    write_by_hand(green, "exit 0, by me", "abc1234")
    green.append(FARES)
    green.git("commit", "-m", "Work", FARES)
    assert "by me" in green.read(STATE) and "by me" not in green.show(STATE)


def test_the_command_cannot_reach_the_real_repository_through_gits_variables(quiet):
    script = (
        'cd "$(mktemp -d -p ~)" && git init -q && touch a && git add a && git commit -qm scratch '
        "&& echo 1 passed"
    )
    configure(quiet, command=script)
    other, config = quiet.worktree("other"), quiet.read(".git/config")
    other.append(FARES)
    other.git("commit", "-am", "Work")
    assert baseline(other)["result"] == "exit 0: 1 passed"
    assert other.id("HEAD^") == quiet.id() and other.status() == []
    assert quiet.read(".git/config") == config


SLOW = "sleep 600 & echo $! >~/child.new && mv ~/child.new ~/child; wait"


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid_file):
    pid = int(pid_file.read_text())
    try:
        os.kill(pid, 0)
        with contextlib.suppress(FileNotFoundError), open(f"/proc/{pid}/stat") as stat:
            return ") Z " in stat.read()  # A container may have nothing that reaps it.
    except ProcessLookupError:
        return True
    return False


@pytest.mark.slow
def test_a_suite_that_is_slow_twice_is_stopped_with_its_children_and_then_left_out(quiet, home):
    configure(quiet, "commit_seconds = 1", SLOW)
    for _ in range(2):
        quiet.append(FARES)
        assert "stopped after 1 s" in quiet.commit().output
        wait_until(lambda: has_ended(home / "child"))
        (home / "child").unlink()
    quiet.append(FARES)
    assert "did not fit in 1 s" in quiet.commit().output
    assert baseline(quiet) == NOT_VERIFIED and not (home / "child").exists()


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGKILL), (os.kill, signal.SIGTERM)],
)
def test_an_interrupted_commit_loses_nothing_and_leaves_nothing(quiet, home, send, number):
    configure(quiet, "commit_seconds = 600", SLOW)
    quiet.append(FARES)
    quiet.git("add", FARES)
    quiet.append(STATE, "Unstaged prose.\n")
    head, status, text = quiet.id(), quiet.status(), quiet.read(STATE)
    commit = subprocess.Popen(
        ["git", "commit", "-m", "Work"],
        cwd=quiet.path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until((home / "child").exists)
    send(commit.pid, number)
    assert b"Traceback" not in commit.communicate(timeout=30)[1]
    wait_until(lambda: has_ended(home / "child"))
    assert (quiet.id(), quiet.status(), quiet.read(STATE)) == (head, status, text)
    assert list(quiet.path.glob(".git/**/*.lock")) == []


def test_a_command_that_stages_its_own_repair_proves_nothing(quiet):
    configure(quiet, command=f"echo repaired >{FORM} && git add {FORM}")
    assert "files changed while the command ran" in quiet.continuity("verify", status=1).stderr
    quiet.git("reset", "-q", "--hard")
    assert quiet.baseline_status() == "unverified"
    quiet.append(FARES)
    assert "was staged while the command ran" in quiet.commit(status=1).output


def test_a_baseline_written_as_a_sentence_is_kept(quiet):
    quiet.replace(STATE, "wave: none", "wave: none\nverification_baseline: 41 passed on Friday")
    configure(quiet, "commit_seconds = 0")
    quiet.append(FARES)
    quiet.commit()
    assert quiet.stamp()["last_verified"]["result"] == "41 passed on Friday"


def test_verify_starts_its_own_line_after_the_commands_output(quiet):
    configure(quiet, command="printf fine")
    lines = quiet.continuity("verify").stdout.splitlines()
    assert lines[1:] == ["fine", "verified, exit 0: tests not counted"]
