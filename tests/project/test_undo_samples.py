"""The frozen samples of checkpoints, hand-overs and waivers still open and work."""

import shutil

from continuity_hooks.core.claim_files import read_claim, read_waiver

from support import FIXTURES, PHASE2, Repo

SAMPLES = FIXTURES / "v3/lose-nothing"


def test_a_checkpoint_is_restored_with_its_staged_content(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.git("fetch", "-q", "--update-head-ok", SAMPLES / "checkpoint.bundle", "refs/*:refs/*")
    repo.git("reset", "-q", "--hard")
    repo.continuity("checkpoint", "restore")
    assert (repo.read("a.txt"), repo.show("a.txt", "")) == ("working\n", "staged\n")
    assert (repo.path / "a.txt").stat().st_mode & 0o777 == 0o600


def test_a_verbs_noted_lines_go_with_the_next_commit(plain):
    plain.continuity("task", "add", "2.1", "First", agent="lead")
    shutil.copy(SAMPLES / "own-edits.json", plain.path / ".git/continuity")
    plain.continuity("task", "add", "2.1", "Second", "--commit", agent="lead")
    assert "First" in plain.show(PHASE2) and plain.status() == []


def test_a_workers_hand_over_shows_in_resume(plain):
    plain.write("ops/handovers/be-1.md", (SAMPLES / "be-1.md").read_bytes())
    [note] = plain.resume()["hand_overs"]
    assert (note["context"], note["next_actions"]) == (["Fares are in cents"], ["Round the total"])


def test_a_claim_knows_whom_it_was_taken_from_and_a_waiver_its_commits():
    assert read_claim((SAMPLES / "claim.json").read_bytes()).replaced_owners == {"part-1"}
    assert read_waiver((SAMPLES / "waiver.json").read_bytes()).marks == ("4000000000 src/part1.ts",)
