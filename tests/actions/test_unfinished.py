"""A verb that is killed or interrupted is finished by running it again."""

import json
import os
import subprocess
import sys

import pytest

from support import BLOCKERS, FARES, FIXTURES, PHASE

ADD = "blocker add Storm --slice 1.2 --impact Late --needs Calm --commit"
VERB = "$(cat ../pid)"


def stop(repo, command, hook, how):
    """A hook signals the verb or its process group. Returns when all of that has ended."""
    repo.write(f".git/hooks/{hook}", f'#!/bin/sh\nrm "$0"\n{how}\n', executable=True)
    ended, held = os.pipe()
    subprocess.run(
        f"echo $$ > ../pid; exec {sys.executable} -m continuity_hooks {command}",
        shell=True,
        cwd=repo.path,
        env=os.environ | {"CONTINUITY_AGENT": "lead"},
        capture_output=True,
        start_new_session=True,
        pass_fds=[held],
    )
    os.close(held)
    with open(ended) as pipe:
        pipe.read()
    assert not (repo.path / ".git/hooks" / hook).exists()


def again(repo, command, unstaged=()):
    result = repo.continuity(*command.split(), agent="lead")
    assert repo.status() == [f" M {path}" for path in unstaged]
    assert not list(repo.path.glob(".git/*.lock"))
    return result


@pytest.mark.parametrize(
    ("hook", "how"),
    [
        ("pre-commit", f"kill -KILL {VERB}; exit 1"),
        ("pre-commit", f"kill -KILL {VERB}"),
        ("pre-commit", f"kill -KILL -{VERB}"),
        ("pre-commit", f"kill -INT -{VERB}; sleep 0.4; exit 1"),
        ("post-commit", f"kill -KILL -{VERB}"),
    ],
)
def test_an_entry_is_added_once(plain, hook, how):
    stop(plain, ADD, hook, how)
    assert "interrupted" in again(plain, ADD).stdout
    assert plain.show(BLOCKERS).count("Storm") == 1
    again(plain, ADD)
    assert plain.show(BLOCKERS).count("Storm") == 2


@pytest.mark.parametrize("damage", [{"files": {BLOCKERS: 3}}, {"paths": None}, {"head": []}])
def test_a_damaged_note_counts_as_none(plain, damage):
    stop(plain, ADD, "pre-commit", f"kill -KILL {VERB}; exit 1")
    [note] = plain.path.glob(".git/continuity/unfinished-*.json")
    note.write_text(json.dumps(json.loads(note.read_text()) | damage))
    plain.git("reset", "-q", "--hard")
    again(plain, ADD)
    assert plain.show(BLOCKERS).count("Storm") == 1


@pytest.mark.quick
def test_another_verb_may_come_between(plain):
    stop(plain, "recover 1.2.BE --commit", "pre-commit", f"kill -KILL {VERB}; exit 1")
    plain.continuity("claim", "1.2.QA", "--files", "qa.ts", agent="lead")
    again(plain, "recover 1.2.BE --commit")
    assert "be-1" not in plain.show(PHASE)


def test_edits_that_were_thrown_away_are_made_anew(plain):
    stop(plain, ADD, "pre-commit", f"kill -KILL {VERB}; exit 1")
    plain.git("reset", "-q", "--hard")
    plain.append(BLOCKERS, "\nA remark.\n")
    assert "interrupted" not in again(plain, ADD, unstaged=[BLOCKERS]).stdout
    assert plain.show(BLOCKERS).count("Storm") == 1 and "A remark." in plain.read(BLOCKERS)


@pytest.mark.parametrize("other_edit", ["", "\nA remark.\n"])
def test_a_claim_gets_its_worktree(plain, other_edit):
    command = "claim 1.2.QA --files qa.ts --agent qa-1 --worktree ../qa"
    stop(plain, command, "pre-commit", f"kill -KILL {VERB}; exit 1")
    plain.append(PHASE, other_edit)
    plain.continuity(*command.split(), agent="lead")
    assert "qa-1" in plain.show(PHASE, "agent/qa-1") and "A remark" not in plain.show(PHASE)
    assert plain.read(PHASE) == plain.show(PHASE) + other_edit


def test_a_younger_lock_is_not_taken_for_the_killed_commits(plain, monkeypatch):
    monkeypatch.setattr("continuity_hooks.git.commits.TRIES_WHILE_LOCKED", 1)
    stop(plain, ADD, "pre-commit", f"kill -KILL -{VERB}")
    lock = plain.path / ".git/index.lock"
    later = lock.stat().st_mtime + 5
    os.utime(lock, (later, later))
    assert "index.lock" in plain.continuity(*ADD.split(), agent="lead", status=1).output
    assert lock.exists()


def test_a_merge_is_committed(plain):
    side = plain.worktree("side")
    side.continuity(*ADD.split(), agent="lead")
    stop(plain, "merge side", "pre-commit", f"kill -KILL -{VERB}")
    again(plain, "merge side")
    assert plain.id("HEAD^2") == side.id() and plain.message().count("Continuity-Agent") == 1


def test_a_note_in_its_first_form_is_carried_out(plain):
    stop(plain, ADD, "pre-commit", f"kill -KILL {VERB}; exit 1")
    plain.git("reset", "-q", "--hard")
    [note] = plain.path.glob(".git/continuity/unfinished-*.json")
    note.write_bytes((FIXTURES / "v2/unfinished-verb.json").read_bytes())
    plain.write("notes/first.md", "Written\n")
    again(plain, ADD)
    assert plain.show("notes/second.md") == "Café\n" and not note.exists()


def test_the_index_catches_up_with_a_commit_that_was_killed_as_it_moved_the_branch(repo):
    kill = f'test "$1" = committed && rm "$0" && kill -KILL -{VERB}'
    repo.append(FARES)
    repo.commit(agent="lead")
    repo.write(".git/late", f"#!/bin/sh\n{kill}\nexit 0\n", executable=True)
    stop(repo, ADD, "reference-transaction", 'mv .git/late "$0"')
    again(repo, ADD)
    assert repo.show(BLOCKERS).count("Storm") == 1
