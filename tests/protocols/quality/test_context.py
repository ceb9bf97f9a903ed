"""Session contexts."""

import os
import time

import pytest

from support import CONTEXT, CONTEXTS, LATEST, race

TODAY = time.strftime("%Y-%m-%d")


@pytest.mark.slow
def test_two_sessions_at_once_keep_both(repo):
    other = repo.worktree("other")
    commands = [
        (side, ["context", "save", "Fares!", "--next", f"Step {n}"])
        for n, side in enumerate((repo, repo, other))
    ]
    assert {result.status for result in race(commands)} == {0}
    paths = [path for side in (repo, other) for path in (side.path / CONTEXTS).glob("*-session.md")]
    assert sorted(path.name for path in paths) == [
        f"{TODAY}-fares{n}-session.md" for n in ("-2", "-3", "")
    ]
    assert sorted(path.read_text().split()[-1] for path in paths) == ["0", "1", "2"]
    for side in (repo, other):
        assert side.findings("--all") == []
        side.continuity("init", "--no-install")
        side.commit(agent="lead")
    repo.git("merge", "-q", "--no-edit", "other")
    assert (
        len(list((repo.path / CONTEXTS).iterdir())) == 4
        and repo.findings("--range", "HEAD^..HEAD") == []
    )


def test_one_session_adds_to_its_own_file(repo):
    for word in ("One", "Two"):
        repo.continuity(
            "context",
            "save",
            "fares",
            "--session",
            "s_1",
            "--action",
            word,
            "--next",
            f"# {word}",
            "--commit",
        )
    text = repo.read(f"{CONTEXTS}/{TODAY}-fares-session.md")
    assert "- One\n- Two\n" in text and text == repo.read(LATEST) and repo.status() == []
    assert repo.resume()["context"] == {
        "description": "fares",
        "date": TODAY,
        "session": "s_1",
        "next_steps": ["# Two"],
    }


@pytest.mark.parametrize("form", ["link", "target", "copy", "none"])
def test_the_latest_is_read_in_any_form_and_never_written_through(repo, form):
    old = repo.use("quality").read(CONTEXT)
    if form == "link":
        os.symlink(os.path.basename(CONTEXT), repo.path / LATEST)
    elif form != "none":
        repo.write(LATEST, old if form == "copy" else os.path.basename(CONTEXT))
    assert "fares, 2026-04-09; next: Child fares" in repo.continuity("resume").stdout
    repo.continuity("context", "save", "seats")
    assert repo.read(CONTEXT) == old and repo.resume()["context"]["description"] == "seats"
    assert len(list((repo.path / CONTEXTS).iterdir())) == 3


def test_a_latest_that_was_written_by_hand_is_kept(repo):
    repo.write(LATEST, "# Monday\nThe only notes of that day.\n")
    repo.continuity("context", "save", "seats")
    assert "only notes" in repo.read(f"{CONTEXTS}/{TODAY}-earlier-session.md")


@pytest.mark.slow
def test_a_merge_does_not_drop_a_hand_edit_of_the_latest(repo):
    other = repo.use("quality").worktree("other")
    for side in (repo, other):
        side.continuity("context", "save", side.path.name, "--commit")
    other.append(LATEST, "Only here.\n")
    other.commit()
    repo.git("merge", "other", status=1)
    assert "Only here." in repo.read(LATEST)
