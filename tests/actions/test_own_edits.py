"""A verb neither commits nor destroys what a person has typed, and hand-overs merge."""

from collections import Counter

import pytest

from continuity_hooks.formats.own_lines import Entangled, balance_of, without_persons_edits

from support import PHASE2, STATE
from support.pull_requests import push

MINE = "Ask Ann why the night fare differs.\n"


@pytest.mark.parametrize(
    ("staged", "old", "new", "committed"),
    [
        ("a\nb\n", "a\nb\n", "A\nb\n", None),
        ("a\nb\n", "a\nmine\nb\n", "A\nmine\nb\n", "A\nb\n"),
        ("a\nb\n", "a\nB\n", "a\nnew\nB\n", "a\nnew\nb\n"),
        ("a\nb\nc\n", "a\nc\n", "a\nC\n", "a\nb\nC\n"),
        ("a\r\nb", "mine\r\na\r\nb", "mine\r\na\r\nb\r\nnew\r\n", "a\r\nb\r\nnew\r\n"),
    ],
)
def test_only_the_writers_edit_is_committed(staged, old, new, committed):
    found = without_persons_edits(staged.encode(), old.encode(), new.encode(), Counter())
    assert found == (committed and committed.encode())


@pytest.mark.parametrize("new", [b"a\nMINE\n", b"a\nmine\n  under it\n"])
def test_an_edit_of_a_persons_line_cannot_be_told_apart(new):
    with pytest.raises(Entangled):
        without_persons_edits(b"a\n", b"a\nmine\n", new, Counter())


def test_a_block_cannot_move_without_a_line_that_a_person_deleted_from_it():
    with pytest.raises(Entangled):
        without_persons_edits(b"a\n  one\n  two\nb\n", b"a\n  one\nb\n", b"b\n", Counter())


def test_an_earlier_move_by_the_writer_is_committed():
    staged, moved = b"a\nb\nc\n", b"b\nc\na\n"
    old = b"mine\n" + moved
    assert without_persons_edits(staged, old, old, balance_of(staged, moved)) == moved


@pytest.mark.quick
def test_a_commit_takes_earlier_verbs_along_and_leaves_typed_edits(quiet):
    quiet.append(PHASE2, f"\n{MINE}")
    quiet.write("staged.txt", "staged")
    quiet.git("add", "staged.txt")
    quiet.continuity("task", "add", "2.1", "First", agent="lead")
    said = quiet.continuity("task", "add", "2.1", "Second", "--commit", agent="lead").stdout
    assert "stay unstaged" in said and quiet.status() == [f" M {PHASE2}", "A  staged.txt"]
    assert quiet.read(PHASE2) == f"{quiet.show(PHASE2)}\n{MINE}"
    assert "First" in quiet.show(PHASE2) and "Second" in quiet.show(PHASE2)
    assert not list(quiet.path.glob(".git/*.lock"))


def test_a_verb_that_builds_on_a_typed_edit_asks_for_it_to_be_staged(quiet):
    quiet.continuity("task", "add", "2.1", "First", "--commit", agent="lead")
    quiet.replace(PHASE2, "First", "Typed")
    claim = ("claim", "2.1.2", "--files", "a.ts", "--agent", "ann", "--commit")
    before = quiet.read(PHASE2)
    assert f"git add -- {PHASE2}" in quiet.continuity(*claim, agent="lead", status=1).stderr
    assert quiet.read(PHASE2) == before
    quiet.git("add", PHASE2)
    quiet.continuity(*claim, agent="lead")
    assert quiet.status() == []


def test_pause_replaces_its_own_text_and_keeps_what_was_typed(quiet):
    quiet.continuity("pause", "--next", "Old step", "--goal", "Old goal", agent="lead")
    for heading in ("## Next actions\n", "## Active sprint\n"):
        quiet.replace(STATE, heading, heading + MINE)
    quiet.continuity("refresh")
    quiet.continuity("pause", "--next", "New step", "--goal", "New goal", "--commit", agent="lead")
    assert quiet.read(STATE).count(MINE) == 2 and "Old " not in quiet.read(STATE)
    assert MINE not in quiet.show(STATE) and "New step" in quiet.show(STATE)
    assert quiet.status() == [f" M {STATE}"]


@pytest.mark.slow
def test_workers_hand_overs_merge_beside_the_leads(repo):
    for name in ("be-1", "fe-1"):
        worker = repo.worktree(f"agent/{name}")
        worker.continuity("whoami", "--set", name)
        worker.continuity("pause", "--next", f"Go on, {name}", "--context", "Cents", "--commit")
        assert worker.resume()["next_actions"] == [f"Go on, {name}"]
    repo.continuity("pause", "--next", "Review", "--commit", agent="lead")
    for name in ("be-1", "fe-1"):
        repo.continuity("merge", f"agent/{name}", agent="lead")
    said = repo.continuity("resume", agent="lead").stdout
    assert "be-1: Go on, be-1" in said and "fe-1: Go on, fe-1" in said
    assert repo.resume()["next_actions"] == ["Review"]


@pytest.mark.slow
def test_sync_commits_no_entrys_removal_without_its_tick(forge):
    worker = forge.worker(1, hooks=False)
    worker.continuity("verify")
    worker.continuity("done", "--commit")
    push(worker)
    forge.merge("part-1")
    lead = forge.clone("fold", hooks=False)
    lead.replace(PHASE2, "[ ] Crew list", "[x] Crew list")
    said = lead.continuity("sync", "--commit", agent="lead", status=1).stderr
    assert f"git add -- {PHASE2}" in said and lead.status() == [f" M {PHASE2}"]
    lead.replace(PHASE2, "[x] Crew list", "[ ] Crew list")
    lead.append(PHASE2, f"\n{MINE}")
    lead.continuity("sync", "--commit", agent="lead")
    assert "[x] Crew list" in lead.show(PHASE2) and MINE not in lead.show(PHASE2)


def test_uninstall_keeps_an_empty_file_of_the_users_and_text_typed_into_our_block(plain):
    plain.write("AGENTS.md", "")
    plain.bypass()
    plain.continuity("install", "--agent", "other")
    plain.bypass()
    plain.replace("AGENTS.md", "- **Start**", f"{MINE}- **Start**")
    assert "restore before-uninstall AGENTS.md" in plain.continuity("uninstall").stdout
    assert plain.read("AGENTS.md") == ""
    plain.continuity("checkpoint", "restore", "before-uninstall", "AGENTS.md")
    assert MINE in plain.read("AGENTS.md")
