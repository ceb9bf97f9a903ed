"""Whose turn it is, in a slice that has the protocol's one QA task with no label."""

from support import PHASE2

PLAN = "# Phase 3\n## Slice 1: Ramps\n- `BE` Lower\n- `QA` Load test\n- Oil the hinge\n"


def planned(repo):
    repo.write("../plan.md", PLAN)
    repo.continuity("plan", "../plan.md", "--commit", agent="lead")


def test_next_shows_an_untagged_task_but_no_criterion(plain):
    planned(plain)
    plain.append(
        PHASE2.replace("phases/phase-02", "slices/phase-03-slice-01"), "- [ ] It is quiet\n"
    )
    tasks = plain.continuity("next", "--format", "json").json["tasks"]
    titles = [task["title"] for task in tasks if task["task"].startswith("3.")]
    assert titles == ["BE Lower", "QA Load test", "Oil the hinge"]


def test_only_qa_claims_its_finished_task_again(plain):
    planned(plain)
    plain.continuity("done", "3.1.QA", "--commit", agent="lead")
    claim = ("claim", "3.1.QA", "--files", "load.test.ts")
    assert "is done" in plain.continuity(*claim, agent="BE", status=1).stderr
    assert "qa-1 holds" in plain.continuity(*claim, agent="qa-1").stdout


def test_a_claim_ahead_of_the_tests_warns_on_the_claims_branch(forge):
    worker = forge.clone("tickets", hooks=False)
    said = worker.continuity("claim", "1.2.BE", "--files", "src/sell.ts").output
    assert "warning[tdd-order]" in said


def test_a_worker_resumes_at_its_own_task(plain):
    def task_of(agent):
        summary = plain.continuity("resume", "--format", "json", agent=agent).json
        return summary["resume_at"]["task"]

    assert (task_of("fe-1"), task_of("lead")) == ("FE Ticket form", "BE Ticket endpoints")
