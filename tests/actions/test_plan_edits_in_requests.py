"""Plan edits that meet other requests."""

import pytest

from support.paths import PHASE2
from support.pull_requests import push


def rules_in(findings):
    return [" ".join(finding.split()[:2]) for finding in findings]


@pytest.mark.slow
def test_a_request_may_not_drop_a_task_whose_tick_was_merged_after_it_forked(forge):
    lead = forge.clone("replan", hooks=False)
    lead.replace(PHASE2, "  - [ ] Customs form\n", "")
    lead.bypass("lead")
    push(lead)
    assert "error claimed-task-lost" not in rules_in(forge.judge("replan"))

    worker = forge.worker(5, hooks=False)
    worker.continuity("done", "--commit")
    push(worker)
    forge.merge("part-5")
    assert "error claimed-task-lost" in rules_in(forge.judge("replan"))

    lead.git("fetch", "-q")
    lead.git("reset", "-q", "--soft", "HEAD^")
    assert "bring in main" in lead.continuity("check", agent="lead", status=1).output


def test_a_workers_plan_edit_warns_and_a_tick_or_a_leads_edit_does_not(forge):
    worker = forge.worker(1, hooks=False)
    worker.replace(PHASE2, "[ ] Crew list", "[x] Crew list")
    worker.git("add", "-A")
    assert "warning planned-by-hand" not in rules_in(worker.findings())

    worker.replace(PHASE2, "[x] Crew list\n", "[ ] Crew list\n    - [ ] Deck hands\n")
    worker.git("add", "-A")
    assert "warning planned-by-hand" in rules_in(worker.findings())

    worker.git("switch", "-qc", "replan")
    assert "warning planned-by-hand" not in rules_in(worker.findings(agent="lead"))


@pytest.mark.slow
def test_a_request_may_not_add_work_below_a_tick_that_was_merged_after_it_forked(forge):
    lead = forge.clone("replan", hooks=False)
    lead.append(PHASE2, "    - [ ] Duty free\n")
    lead.bypass("lead")
    push(lead)
    worker = forge.worker(5, hooks=False)
    worker.continuity("done", "--commit")
    push(worker)
    forge.merge("part-5")
    assert "error stuck-entry" in rules_in(forge.judge("replan"))
