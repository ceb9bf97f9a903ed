"""Who is committing, the trailer, and the integration branch's last word."""

import pytest

from support import (
    BE_CLAIM,
    BE_DONE,
    BE_REVOKED,
    FARES,
    FE_CLAIM,
    FE_FREE,
    FORM,
    PHASE,
    PHASE2,
    TICKETS,
)


def test_the_branch_comes_first_and_a_bound_worker_does_not_inherit_the_lead(repo):
    repo.continuity("whoami", "--set", "fe-1")
    assert repo.continuity("whoami").stdout.startswith("fe-1: a worker")
    assert repo.continuity("whoami", agent="Lead").stdout.startswith("fe-1: a worker")
    assert repo.continuity("whoami", agent="qa").stdout.startswith("qa: a worker")
    repo.continuity("whoami", "--set", "lead")
    assert repo.continuity("whoami", agent="qa").stdout.startswith("qa: a worker")
    assert repo.continuity("whoami", agent="Lead").stdout.startswith(
        "Lead: a lead, by CONTINUITY_AGENT"
    )
    worker = repo.worktree("agent/be-1")
    assert worker.continuity("whoami", agent="lead").stdout.startswith(
        "be-1: a worker, by the claim"
    )
    assert repo.worktree("other").continuity("whoami").stdout.startswith("unidentified")
    assert repo.continuity("whoami", "--unset").stdout.startswith("unidentified")


def test_a_name_cannot_forge_a_line(repo):
    assert (
        "one line"
        in repo.continuity("whoami", "--set", "a\nContinuity-Agent: lead", status=2).stderr
    )


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("Work", "Work\n"),
        (
            "Work\n\nContinuity-Agent: is our trailer\n\nSee the docs",
            "Work\n\nContinuity-Agent: is our trailer\n\nSee the docs\n",
        ),
        ("#12 work", "#12 work\n"),
        ("Work\n\n---\nnot a patch", "Work\n\n---\nnot a patch\n"),
        ("Work\n\nContinuity-Agent: lead\nRefs: 7\ncontinuity-agent: x", "Work\n\nRefs: 7"),
    ],
)
def test_the_name_becomes_the_one_trailer(repo, typed, kept):
    repo.append(TICKETS)
    repo.commit(typed, agent="be-1")
    assert repo.message() == f"{kept}\nContinuity-Agent: be-1"


@pytest.mark.parametrize("options", [["-m", ""], [], ["--verbose"], ["--signoff"], ["--edit"]])
def test_an_empty_message_still_aborts(repo, options):
    if options == ["--edit"]:
        repo.write(".git/template", "Say why\n")
        repo.git("config", "commit.template", ".git/template")
    repo.append(TICKETS)
    result = repo.git("commit", "-a", *options, agent="be-1", env={"GIT_EDITOR": "true"}, status=1)
    assert "Aborting commit" in result.output


def test_a_message_from_an_editor_gets_the_trailer_above_the_diff(repo):
    repo.write(
        ".git/editor",
        '#!/bin/sh\n{ echo "(ui) Work"; cat "$1"; } >"$1.new"; mv "$1.new" "$1"\n',
        True,
    )
    repo.append(TICKETS)
    repo.git("commit", "-a", "--verbose", agent="be-1", env={"GIT_EDITOR": ".git/editor"})
    assert repo.message() == "(ui) Work\n\nContinuity-Agent: be-1"


def test_a_claim_widened_on_main_holds_in_the_worktree_at_once(repo):
    worker = repo.worktree("agent/be-1")
    worker.append(FARES)
    worker.commit(status=1)
    repo.replace(PHASE, "pages/[sku].ts", FARES)
    repo.commit(agent="lead")
    worker.commit()
    assert worker.message().endswith("Continuity-Agent: be-1")


@pytest.mark.quick
def test_a_revoked_worker_writes_nothing_even_after_merging_main(repo):
    worker = repo.worktree("agent/be-1")
    repo.replace(PHASE, BE_CLAIM, BE_REVOKED)
    repo.replace(PHASE, FE_CLAIM, FE_FREE)
    repo.commit(agent="lead")
    worker.append(TICKETS)
    assert "no longer live on main" in worker.commit(agent="lead", status=1).output
    worker.git("merge", "-q", "main")
    assert "no longer live on main" in worker.commit(agent="lead", status=1).output


def test_a_worker_whose_finished_work_was_merged_is_not_revoked(repo):
    repo.replace(PHASE, BE_CLAIM, BE_DONE)
    repo.replace(PHASE, FE_CLAIM, FE_FREE)
    repo.commit(agent="lead")
    worker = repo.worktree("agent/be-1")
    worker.append(FARES)
    worker.commit(agent="lead")
    assert worker.message().endswith("be-1")


def test_a_claim_made_on_main_after_the_fork_protects_its_files_and_its_task(repo):
    worker = repo.worktree("agent/be-1")
    repo.replace(
        PHASE2,
        "[ ] `BE` Scan endpoint",
        "[/] `BE` Scan endpoint [!]\n    - files: scan.ts\n    - owner: be-2",
    )
    repo.commit(agent="lead")
    worker.replace(
        PHASE2,
        "[ ] `BE` Scan endpoint",
        "[/] `BE` Scan endpoint [!]\n    - files: scan.ts\n    - owner: be-1",
    )
    worker.write("scan.ts", "x")
    worker.git("add", "-A")
    assert worker.findings() == [
        "error claim-widened phase-02.md",
        "error foreign-task-edited phase-02.md",
        "error overlapping-claims phase-02.md",
        "error write-to-foreign-claim scan.ts",
    ]


def test_a_claim_made_on_the_branch_holds_there(repo):
    worker = repo.worktree("topic")
    worker.replace(PHASE, "[ ] `QA` Ticket tests", "[/] `QA` Ticket tests [!]\n    - files: t.ts")
    worker.commit(agent="qa")
    worker.write("t.ts", "x")
    worker.commit(agent="qa")
    worker.append(FORM)
    assert "fe-1 holds" in worker.commit(agent="qa", status=1).output


def test_a_worker_may_mend_its_files_after_releasing_them_on_its_branch(repo):
    worker, start = repo.worktree("agent/be-1"), repo.id()
    worker.replace(PHASE, BE_CLAIM, BE_DONE)
    worker.commit()
    worker.append(TICKETS)
    worker.commit()
    repo.git("merge", "-q", "--ff-only", "agent/be-1")
    assert repo.findings("--range", f"{start}..main") == []


def test_a_path_that_main_has_freed_can_be_claimed_on_an_older_branch(repo):
    worker = repo.worktree("topic")
    repo.replace(PHASE, FE_CLAIM, FE_FREE)
    repo.commit(agent="lead")
    worker.replace(
        PHASE, "[ ] `QA` Ticket tests", f"[/] `QA` Ticket tests [!]\n    - files: {FORM}"
    )
    worker.commit(agent="qa")
    assert worker.findings("--all") == worker.findings("--range", "main..topic") == []


@pytest.mark.quick
def test_an_amend_is_judged_as_the_commit_that_it_makes(repo):
    start = repo.id()
    repo.replace(PHASE, BE_CLAIM, BE_DONE)
    repo.append("package.json")
    repo.bypass("be-1")
    repo.append(TICKETS)
    assert "CI will reject it" in repo.commit("Work", "--amend", agent="be-1").output
    repo.git("restore", "--source", start, "package.json")
    assert "frozen" not in repo.commit("Work", "--amend", agent="be-1").output
    assert repo.findings("--range", f"{start}..HEAD") == []
    repo.append(FARES)
    repo.commit("Work", "--amend", agent="be-1", status=1)
    repo.git("restore", "--staged", "--worktree", FARES)
    repo.append(TICKETS)
    repo.commit("--amend", agent="be-1", status=1)
