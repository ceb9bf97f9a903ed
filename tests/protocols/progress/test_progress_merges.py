"""The merge driver of the progress tree, `pre-merge-commit`, and `merge`."""

import pytest

from support import (
    BE_CLAIM,
    BE_DONE,
    BE_REVOKED,
    FARES,
    FORM,
    INDEX,
    PHASE,
    PHASE2,
    PROGRESS,
    TICKETS,
)

HEAD = "**Status**: in-progress\n**Progress**: 0/2 slices\n\n"
BASE = f"""{HEAD}\
- [/] **Slice 1**: One
  - [/] `BE` Build the API [!]
    - files: a
    - owner: be-1
    - [ ] First
    - [ ] Second
  - [ ] `FE` Build the page
- [ ] **Slice 2**: Two
"""
RELEASE = (
    "[/] `BE` Build the API [!]\n    - files: a\n    - owner: be-1",
    "[x] `BE` Build the API",
)
RECOVER = (RELEASE[0], "[ ] `BE` Build the API")
FIRST, SECOND = ("[ ] First", "[x] First"), ("[ ] Second", "[x] Second")


def claim_page(owner):
    return (
        "[ ] `FE` Build the page",
        f"[/] `FE` Build the page [!]\n    - files: p\n    - owner: {owner}",
    )


def edited(text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def drive(repo, base, ours, theirs, path=PHASE):
    for name, text in (("base", base), ("ours", ours), ("theirs", theirs)):
        repo.write(name, text)
    status = repo.continuity(
        "merge-progress", "base", "ours", "theirs", "7", path, status=None
    ).status
    return repo.read("ours"), status


CLEAN = {
    "neighbouring ticks": ([FIRST], [SECOND], [FIRST, SECOND]),
    "a tick beside a claim": ([SECOND], [claim_page("fe-1")], [SECOND, claim_page("fe-1")]),
    "widened, and finished": ([("files: a", "files: a, b")], [RELEASE], [RELEASE]),
    "recovered, and finished": ([RECOVER], [RELEASE], [RELEASE]),
    "recovered, and ticked": ([RECOVER], [FIRST], [RECOVER, FIRST]),
    "reworded, and finished": (
        [("the API", "the whole API")],
        [RELEASE],
        [RELEASE, ("the API", "the whole API")],
    ),
    "claimed, and finished": (
        [claim_page("fe-1")],
        [("[ ] `FE`", "[x] `FE`")],
        [("[ ] `FE`", "[x] `FE`")],
    ),
    "a slice and a task at the end": (
        [("Two\n", "Two\n- [ ] **Slice 3**\n"), ("0/2", "0/3")],
        [("Two\n", "Two\n  - [ ] Task\n")],
        [("Two\n", "Two\n  - [ ] Task\n- [ ] **Slice 3**\n"), ("0/2", "0/3")],
    ),
    "two slices ticked": (
        [("[/] **Slice 1", "[x] **Slice 1"), ("0/2", "1/2")],
        [("[ ] **Slice 2", "[x] **Slice 2"), ("0/2", "1/2")],
        [("[/] **", "[x] **"), ("[ ] **", "[x] **"), ("0/2", "2/2"), ("in-progress", "complete")],
    ),
}
CONFLICTS = {
    "two claims on one task": ([claim_page("fe-1")], [claim_page("fe-2")]),
    "two rewordings": ([("the page", "the form")], [("the page", "the pane")]),
    "handed over, and finished": ([("be-1", "be-2")], [RELEASE]),
    "removed, and ticked": ([("    - [ ] Second\n", "")], [SECOND]),
    "replaced, and ticked": ([("Second", "Another job")], [SECOND]),
    "a lookalike is added, and ticked": (
        [("    - [ ] Second\n", "    - [ ] Seconds\n    - [ ] Second (x)\n")],
        [SECOND],
    ),
    "removed, and added to": (
        [("  - [ ] `FE` Build the page\n", "")],
        [("page\n", "page\n    - [ ] Sub\n")],
    ),
    "blocked, and finished": ([("[ ] Second", "[!] Second")], [SECOND]),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("case", CLEAN)
def test_items_merge(plain, case, newline):
    base, ours, theirs, result = (
        edited(BASE, *edits).replace("\n", newline) for edits in ([], *CLEAN[case])
    )
    assert drive(plain, base, ours, theirs) == drive(plain, base, theirs, ours) == (result, 0)


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_true_conflict_stays_one(plain, case):
    ours, theirs = (edited(BASE, *edits) for edits in CONFLICTS[case])
    merged, status = drive(plain, BASE, edited(ours, FIRST), theirs)
    assert status == 1 and merged.count("<<<<<<<") == 1 and "[x] First" in merged
    assert all(
        line in merged
        for side in (ours, theirs)
        for line in set(side.split("\n")) - set(BASE.split("\n"))
    )


def test_a_tick_follows_its_slice_when_another_takes_its_number(plain):
    base = "- [ ] **Slice 1**: Refund an order\n  - [ ] `BE` Endpoints\n"
    ours = base.replace("Refund", "Track") + base.replace("Slice 1", "Slice 2")
    merged = base.replace("Refund", "Track") + base.replace("Slice 1", "Slice 2").replace(
        "[ ] `BE`", "[x] `BE`"
    )
    assert drive(plain, base, ours, base.replace("[ ] `BE`", "[x] `BE`")) == (merged, 0)


@pytest.mark.parametrize("base", ["", "# Session\n"])
def test_both_sides_of_a_log_are_kept(plain, base):
    ours, theirs = (f"\n## Accomplished\n- [x] {work}\n" for work in ("API", "Page"))
    merged, status = drive(
        plain, base, "# Session\n" + ours, "# Session\n" + theirs, f"{PROGRESS}/sessions/a.md"
    )
    assert status == 0 and merged.split() == f"# Session{ours}{theirs}".split()


@pytest.mark.quick
def test_two_workers_merge_with_plain_git_and_both_count(repo):
    start = repo.id()
    for branch, agent, task, path in (
        ("agent/be-1", "be-1", "1.2.1", TICKETS),
        ("ui", "fe-1", "1.2.2", FORM),
    ):
        worker = repo.worktree(branch, start)
        worker.append(path)
        for address in (f"{task}.1", task):
            worker.continuity("done", address, agent=agent)
        worker.commit(agent=agent)
    for branch in ("agent/be-1", "ui"):
        repo.git("merge", "--no-ff", "--no-edit", branch, agent="lead")
    assert BE_DONE in repo.read(PHASE) and "[x] `FE` Ticket form\n    - [x] Pick" in repo.read(
        PHASE
    )
    assert repo.resume()["claims"] == [] and repo.findings("--range", f"{start}..main") == []


def tick_on_two_branches(repo, ours, theirs):
    other = repo.worktree("other")
    for side, addresses in ((repo, ours), (other, theirs)):
        for address in addresses:
            side.continuity("done", address, "--commit", agent="lead")


@pytest.mark.slow
def test_slices_of_two_phases_merge_to_the_right_total(repo):
    tick_on_two_branches(repo, ["1.3"], ["2.2"])
    repo.git("merge", "--no-edit", "other", agent="lead")
    assert "3/5 slices (60%)" in repo.read(INDEX)


@pytest.mark.slow
def test_a_merge_that_makes_drift_is_rejected_and_the_verb_mends_it(repo):
    tick_on_two_branches(repo, ["2.1.1", "2.1"], ["2.2"])
    assert "error[index-row-drift]" in repo.git("merge", "--no-edit", "other", status=1).output
    repo.git("merge", "--abort")
    repo.continuity("merge", "other", agent="lead")
    assert "| complete | 2/2 |" in repo.show(INDEX) and repo.status() == []
    assert "merged already" in repo.continuity("merge", "other").stdout


@pytest.mark.parametrize("has_hooks", [True, False])
def test_merge_judges_stamps_and_commits(plain, has_hooks):
    plain.continuity("install" if has_hooks else "verify")
    start, worker = plain.id(), plain.worktree("agent/be-1")
    worker.append(FARES)
    worker.bypass()
    assert "error[write-outside-claim]" in plain.continuity("merge", "agent/be-1", status=1).stdout
    assert plain.id() == start and plain.status() == []

    worker.git("reset", "-q", "--hard", start)
    worker.append(TICKETS)
    worker.replace(PHASE, BE_CLAIM, BE_DONE)
    worker.commit()
    plain.continuity("claim", "1.2.1", "--files", "more.ts", "--commit", agent="lead")
    plain.continuity("merge", "agent/be-1", agent="lead")
    assert plain.message() == "Merge branch 'agent/be-1'\n\nContinuity-Agent: lead"
    assert plain.stamp()["state_head"] == plain.id("HEAD^") and plain.baseline_status() == "fresh"
    assert BE_DONE in plain.read(PHASE) and plain.status() == []


def test_merge_stops_at_a_true_conflict_and_never_takes_staged_work(repo):
    other = repo.worktree("other")
    for side, word in ((repo, "Roll"), (other, "Roster")):
        side.replace(PHASE2, "Manifest", word)
        side.commit(agent="lead")
    repo.replace(PHASE, BE_CLAIM, BE_REVOKED)
    repo.git("add", "-A")
    assert "is staged" in repo.continuity("merge", "other", status=1).stderr
    repo.git("reset", "-q")
    assert f"conflict in {PHASE2}" in repo.continuity("merge", "other", status=1).stderr
    assert "Roster" in repo.read(PHASE2) and BE_REVOKED in repo.read(PHASE)
    assert "names no commit" in repo.continuity("merge", "nothing", status=2).stderr


@pytest.mark.slow
def test_a_commit_from_a_post_merge_hook_is_judged_as_any_other(repo):
    tick_on_two_branches(repo, ["1.3"], ["2.2"])
    repo.write(
        ".git/hooks/post-merge",
        "#!/bin/sh\necho >>package.json\ngit commit -am Late\n",
        executable=True,
    )
    assert (
        "error[frozen-file-edited]" in repo.git("merge", "--no-edit", "other", agent="be-1").output
    )
