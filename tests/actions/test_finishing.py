"""Which task `done` means, and when it refuses, in both flows."""

import pytest

from support.paths import PHASE, TICKETS


@pytest.fixture(params=["direct", "pull-request"])
def worker(request):
    """be-1, who holds 1.2.1 with TICKETS and has finished its subtask."""
    if request.param == "direct":
        repo = request.getfixturevalue("plain")
        repo.git("switch", "-qc", "agent/be-1")
        repo.continuity("whoami", "--set", "be-1")
    else:
        repo = request.getfixturevalue("forge").clone("be-1", hooks=False)
        repo.continuity("claim", "1.2.1", "--files", TICKETS)
    repo.continuity("done", "1.2.1.1", "--commit")
    return repo


def test_the_workers_own_task_is_done_once_its_files_are_committed(worker):
    worker.append(TICKETS)
    assert TICKETS in worker.continuity("done", "--commit", status=1).output
    assert "Ticket endpoints) is done" in worker.continuity("done").stdout
    assert TICKETS in worker.continuity("done", "--commit", status=1).output
    worker.git("add", TICKETS)
    worker.git("commit", "-qm", "Issue tickets")
    assert "committed" in worker.continuity("done", "--commit").stdout
    assert worker.status() == []


@pytest.mark.quick
def test_an_old_address_does_not_tick_the_task_that_has_it_now(worker):
    worker.replace(PHASE, "Tickets (M)\n", "Tickets (M)\n  - [ ] Import the stops\n")
    worker.bypass("lead")
    assert "outside your claim on 1.2.2" in worker.continuity("done", "1.2.1", status=1).output
    assert worker.status() == []
    assert "1.2.2 (" in worker.continuity("done").stdout


def test_with_no_claim_the_task_must_be_named(plain):
    assert "name the task" in plain.continuity("done", agent="lead", status=1).output


def test_of_a_workers_two_claims_the_one_for_this_branch_is_meant(plain):
    second = ("2.1.1", "--files", "scan.ts", "--agent", "be-1", "--branch", "scan", "--commit")
    plain.continuity("claim", *second, agent="lead")
    plain.git("switch", "-qc", "scan")
    assert "2.1.1 (" in plain.continuity("done", agent="be-1").stdout


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("worker", ["direct"], indirect=True)
def test_done_ends_the_claim_of_a_task_that_was_ticked_by_hand(worker, is_named):
    (line,) = [line for line in worker.read(PHASE).splitlines() if "Ticket endpoints" in line]
    worker.replace(PHASE, line, line.replace("[/]", "[x]"))
    worker.git("add", PHASE)
    assert "continuity done 1.2.1 --commit" in worker.continuity("check", status=1).output
    address = ["1.2.1"] if is_named else []
    assert "claim is released" in worker.continuity("done", *address, "--commit").stdout
    assert TICKETS not in worker.show(PHASE) and worker.status() == []
    worker.continuity("check", "--range", "main..HEAD")
