"""A merge is judged on what it adds to the automatic result."""

import pytest

from support import BE_CLAIM, BE_REVOKED, FARES, FORM, INDEX, PHASE, PHASE2, STATE, TICKETS


@pytest.fixture
def worker(repo):
    """A worker's branch with a commit of its own, behind a main that changed a frozen file."""
    worker = repo.worktree("agent/be-1")
    worker.append(TICKETS)
    worker.commit()
    repo.append("package.json")
    repo.replace(PHASE, "[ ] Pick", "[x] Pick")
    repo.commit(agent="lead")
    return worker


@pytest.mark.parametrize("stops", [False, True])
@pytest.mark.quick
def test_a_worker_merges_main(worker, stops):
    worker.git("merge", "--no-commit" if stops else "--no-edit", "main")
    if stops:
        worker.commit("Merge")
    assert worker.message().endswith("\n\nContinuity-Agent: be-1")
    assert worker.findings("--range", "main..HEAD") == []


@pytest.mark.parametrize("how", ["edits", "reverts"])
def test_a_worker_touches_the_frozen_file_in_the_merge(worker, how):
    worker.git("merge", "--no-commit", "main")
    worker.write("package.json", "{}" if how == "edits" else worker.show("package.json"))
    output = worker.commit(status=1).output
    assert "error[frozen-file-edited] package.json" in output and "--source=MERGE_HEAD" in output
    worker.bypass()
    assert worker.findings("--range", "main..HEAD") == ["error frozen-file-edited package.json"]


@pytest.mark.slow
def test_a_conflict_in_the_phase_file_may_be_settled_but_not_by_dropping_anothers_work(
    repo, worker
):
    worker.replace(PHASE, "Refunds", "Returns")
    worker.commit()
    repo.replace(PHASE, "Refunds", "Paybacks")
    repo.commit(agent="lead")
    worker.git("merge", "main", status=1)
    assert "unresolved conflict" in worker.continuity("check", status=2).stderr
    worker.git("checkout", "--ours", PHASE)
    assert "error[foreign-task-edited]" in worker.commit(status=1).output
    worker.replace(PHASE, "[ ] Pick", "[x] Pick")
    worker.commit()
    assert worker.findings("--range", "main..HEAD") == []


def test_two_right_counts_merge_cleanly_to_a_wrong_one(plain):
    plain.replace(PHASE2, "  - [ ] `BE` Scan endpoint\n", "\nFar\n\napart.\n")
    plain.commit()
    start, other = plain.id(), plain.worktree("other")
    for side, number in ((plain, 1), (other, 2)):
        side.replace(PHASE2, f"[ ] **Slice {number}", f"[x] **Slice {number}")
        side.continuity("fix")
        side.commit()
    plain.git("merge", "--no-commit", "other")
    assert "error phase-count-drift phase-02.md" in plain.findings()
    plain.commit()
    assert "error phase-count-drift phase-02.md" in plain.findings("--range", f"{start}..HEAD")
    plain.continuity("fix")
    plain.commit()
    assert (
        "3/5 slices (60%)" in plain.read(INDEX)
        and plain.findings("--range", f"{start}..HEAD") == []
    )


def test_an_octopus_of_clean_branches_is_clean(plain):
    start = plain.id()
    for branch, agent, path in (("one", "be-1", TICKETS), ("two", "fe-1", FORM)):
        side = plain.worktree(branch)
        side.append(path)
        side.bypass(agent)
    plain.append("package.json")
    plain.bypass("lead")
    plain.git("merge", "-q", "--no-edit", "one", "two")
    assert plain.findings("--range", f"{start}..HEAD") == []


def diverge(repo, ours, theirs):
    other = repo.worktree("other")
    for side, path, (old, new) in ((repo, FARES, ours), (other, FORM, theirs)):
        side.append(path)
        side.replace(STATE, old, new)
        side.commit()


def test_the_driver_keeps_our_stamp_and_both_sides_prose(quiet):
    diverge(quiet, ("## Active sprint\n", "## Active sprint\nOurs.\n"), ("phase: 1", "phase: 2"))
    ours = quiet.stamp()
    quiet.git("merge", "--no-edit", "other")
    assert quiet.stamp() == ours | {"phase": "2"}
    assert "Ours." in quiet.read(STATE)
    assert quiet.baseline_status() == "stale"


def test_the_driver_leaves_a_real_conflict_and_only_that(quiet):
    diverge(quiet, ("bicycles", "cars"), ("bicycles", "dogs"))
    quiet.git("merge", "other", status=1)
    text = quiet.read(STATE)
    assert text.count("<<<<<<<") == text.count("state_head") == 1
    assert "cars" in text and "dogs" in text


def test_a_conflict_does_not_bring_a_revoked_claim_back(repo, worker):
    repo.git("config", "--remove-section", "merge.continuity-progress")
    worker.replace(PHASE, "[ ] Issue a ticket", "[x] Issue a paper ticket")
    worker.commit()
    repo.replace(PHASE, BE_CLAIM, BE_REVOKED.replace("Issue", "Print"))
    repo.commit(agent="lead")
    worker.git("merge", "main", status=1)
    worker.git("checkout", "--ours", PHASE)
    worker.replace(PHASE, "[ ] Pick", "[x] Pick")
    assert "error[claim-widened]" in worker.commit(status=1).output
