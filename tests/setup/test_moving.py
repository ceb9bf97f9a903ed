"""A checkout that is moved with the Python inside it."""

import sys

import pytest

from support import PHASE2, Repo


@pytest.mark.slow
def test_hooks_and_merge_drivers_follow(plain, monkeypatch, home):
    plain.append(".git/info/exclude", "my env/\n")
    python = f'#!/bin/sh\necho "$@" >>~/calls\nexec "{sys.executable}" "$@"\n'
    plain.write("my env/python", python, executable=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(plain.path / "my env/python"))
        plain.continuity("install")
    moved = Repo(plain.path.rename(home / "elsewhere"))
    assert "is gone" not in moved.continuity("doctor", status=None).output

    worker = moved.worktree("side")
    worker.append("package.json", " ")
    assert "frozen-file-edited" in worker.commit(agent="be-1", status=1).output
    worker.git("reset", "-q", "--hard")
    for repo in (worker, moved):
        repo.append(PHASE2, f"  - [ ] Work in {repo.path.name}\n")
        repo.bypass("lead")
    worker.git("merge", "--no-commit", "main", agent="lead")
    assert "merge-progress" in (home / "calls").read_text()
