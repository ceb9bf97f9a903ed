"""What the views say of the claims on the claims branch."""

import time
from unittest import mock

import pytest

from support import PHASE2
from support.pull_requests import CLAIMS_BRANCH, live_claims, push


def offered(repo):
    return [task["task"] for task in repo.continuity("next", "--format", "json").json["tasks"]]


def report(repo):
    repo.continuity("report", "-o", "../report.html")
    return repo.read("../report.html")


def test_a_claim_from_its_start_to_its_review(forge):
    worker = forge.worker(1, hooks=False)
    lead = forge.lead
    waiver = ("frozen-file-edited", "package.json", "--agent", "part-1", "--reason", "why")
    lead.continuity("waive", *waiver)
    output = lead.continuity("claims").stdout
    assert "continuity release --branch part-1" in output and "package.json: why" in output
    assert live_claims(lead)[0]["branch_gone"]

    worker.replace(PHASE2, "Crew list\n", "Crew list\n    - [x] Ranks\n    - [ ] Names\n")
    worker.bypass("part-1")
    push(worker)
    with mock.patch("time.time", return_value=time.time() + 86400):
        [claim] = live_claims(forge.lead)
        assert claim["subtasks"] == {"done": 1, "total": 2}
        assert claim["stale"] and not claim["in_review"] and not claim["branch_gone"]
        worker.replace(PHASE2, "[ ] Crew", "[x] Crew")
        worker.bypass("part-1")
        push(worker)
        [claim] = live_claims(forge.lead)
        assert claim["in_review"] and not claim["stale"]
    output = lead.continuity("claims").stdout
    assert "in review" in output and "continuity merge" not in output
    assert "in review" in report(lead)
    reminder = worker.event("Stop").output
    assert "no log yet" in reminder and "still holds" not in reminder


def test_a_task_that_main_no_longer_has_is_lost(forge):
    worker = forge.worker(2, hooks=False)
    assert not live_claims(worker)[0]["lost"]
    worker.git("switch", "-q", "main")
    worker.replace(PHASE2, "  - [ ] Cargo weights\n", "")
    worker.bypass("lead")
    worker.git("push", "-q", env={"MERGING": "1"})
    assert live_claims(worker)[0]["lost"] and "task lost" in report(worker)
    assert "lost: " in worker.continuity("claims").stdout


def test_next_leaves_out_a_claimed_task_and_not_its_twin(forge):
    worker = forge.clone("scan", hooks=False)
    worker.replace(PHASE2, "  - [ ] `BE` Scan endpoint\n", "  - [ ] `BE` Scan endpoint\n" * 2)
    worker.bypass("lead")
    before = offered(worker)
    worker.continuity("claim", "2.1.2", "--files", "src/scan.ts")
    assert set(before) - set(offered(worker)) == {"2.1.2"}


def test_an_agent_is_told_the_address_that_its_branch_has(forge):
    worker = forge.worker(2, hooks=False)
    worker.replace(PHASE2, "  - [ ] Crew list\n", "  - [ ] Pets\n  - [ ] Crew list\n")
    worker.bypass("part-2")
    summary = worker.resume()
    assert [claim["task"] for claim in summary["claims"]] == ["2.2.3"]
    assert summary["resume_at"]["task"] == "Cargo weights"
    briefing = worker.event("SessionStart").stdout
    assert "holds task 2.2.3" in briefing and "not committed" not in briefing
    reminder = worker.event("Stop", status=None).output
    assert "continuity done 2.2.3" in reminder and "continuity session close" in reminder


@pytest.mark.parametrize("path", ["claims/bad.json", "waivers/bad.json"])
def test_a_damaged_file_is_named_in_every_view(forge, path):
    worker = forge.worker(1, hooks=False)
    worker.git("switch", "-q", CLAIMS_BRANCH)
    worker.write(path, '{"version": 2}')
    worker.bypass()
    push(worker)
    worker.git("switch", "-q", "part-1")
    outputs = [
        worker.continuity("claims", status=2).output,
        worker.continuity("claims", "--format", "json", status=2).stderr,
        worker.continuity("next", status=2).stderr,
        worker.continuity("resume").stdout,
        worker.continuity("whoami").stdout,
        worker.event("SessionStart").stdout,
        worker.event("Stop", status=None).output,
        report(worker),
    ]
    assert [output for output in outputs if f"{CLAIMS_BRANCH}:{path}" not in output] == []
