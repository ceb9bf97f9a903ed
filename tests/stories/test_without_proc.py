"""Commits where there is no /proc, as on macOS, and where `ps` cannot run, as in its sandboxes."""

import os
import shutil

import pytest

from support import TICKETS
from support.without_proc import install_without_proc

pytestmark = pytest.mark.slow
FROZEN = "error[frozen-file-edited]"


@pytest.fixture(params=[True, False], ids=["ps", "no-ps"])
def mac(request, plain, home, monkeypatch):
    if request.param and not os.path.exists("/bin/ps"):
        pytest.skip("this system has no ps")
    return install_without_proc(plain, home, monkeypatch, has_ps=request.param)


def test_a_commit_is_judged_stamped_and_named(mac, home):
    mac.append("test.sh", "sleep 0.5\n")
    mac.bypass("lead")
    mac.continuity("install")
    mac.append(TICKETS)
    assert "continuity: /" not in mac.commit(agent="be-1").output
    assert mac.message() == "Work\n\nContinuity-Agent: be-1"
    assert mac.stamp()["state_head"] == mac.id("HEAD^") and mac.baseline_status() == "fresh"
    runs = home / "ps-runs"
    assert not runs.exists() or len(runs.read_text()) <= 2  # For the shim, and for git.
    mac.append("package.json")
    assert FROZEN in mac.commit(agent="be-1", status=1).output


@pytest.mark.parametrize("amend", ["--amend -m Mended", "-m Mended --amend"])
def test_an_amend_is_told_from_a_message_with_that_word(mac, home, amend):
    git = home / "Some Client.app" / "git"
    git.parent.mkdir()
    git.symlink_to(shutil.which("git"))
    mac.append("package.json")
    mac.append(TICKETS)
    mac.bypass("be-1", env={"GIT_AUTHOR_DATE": "2020-01-01T10:00:00Z"})
    mac.git("checkout", "HEAD^", "--", "package.json")
    for message in ("Undo it without --amend", "--amend"):
        assert FROZEN in mac.run(git, "commit", "-m", message, agent="be-1", status=1).output
    mac.run(git, "commit", *amend.split(), agent="be-1")
    assert mac.findings("--range", "HEAD^..HEAD") == []


def test_a_commit_whose_dates_are_pinned_is_no_amend(mac):
    mac.append("package.json")
    mac.bypass("be-1")
    mac.git("checkout", "HEAD^", "--", "package.json")
    date = {"GIT_AUTHOR_DATE": mac.git("log", "-1", "--format=%aI").stdout.strip()}
    pinned = date | {"GIT_COMMITTER_DATE": date["GIT_AUTHOR_DATE"]}
    assert FROZEN in mac.commit("No --amend", agent="be-1", status=1, env=pinned).output


def test_an_amend_that_comes_too_soon_to_be_known_is_told_to_run_again(mac):
    mac.append("package.json")
    mac.append(TICKETS)
    mac.bypass("be-1", env={"GIT_AUTHOR_DATE": "2090-01-01T10:00:00Z"})  # Never an earlier second.
    mac.git("checkout", "HEAD^", "--", "package.json")
    assert "run it again" in mac.commit("Mended", "--amend", agent="be-1", status=1).output
    assert "run it again" not in mac.commit("Mended", agent="be-1", status=1).output
