"""A claim that is made on the integration branch is for the task that the address means here."""

import pytest

from support import PHASE2

SCAN = "  - [ ] `BE` Scan endpoint\n"
WORKTREE = ("--files", "scan.ts", "--agent", "be-2", "--worktree", "../be-2")


@pytest.fixture
def replanned(plain):
    """On this branch 2.1.1 is a new task, and on main it is the scan endpoint."""
    plain.replace(PHASE2, SCAN, SCAN + "  - [ ] `BE` Gate log\n")
    plain.bypass("lead")
    plain.git("switch", "-qc", "replan")
    plain.replace(PHASE2, SCAN, "  - [ ] `BE` Turnstile motor\n" + SCAN)
    plain.bypass("lead")
    return plain


def test_the_task_is_followed_to_its_address_there(replanned):
    claimed = replanned.continuity("claim", "2.1.2", *WORKTREE, agent="lead")
    assert "2.1.1 (BE Scan endpoint)" in claimed.stdout
    assert "Scan endpoint [!]" in replanned.show(PHASE2, "agent/be-2")


def test_a_task_that_is_not_there_is_not_swapped_for_another(replanned):
    refusal = replanned.continuity("claim", "2.1.1", *WORKTREE, agent="lead", status=1)
    assert "Turnstile motor" in refusal.stderr
    assert "[!]" not in replanned.show(PHASE2, "main")


def test_it_is_followed_in_the_pull_request_flow_too(forge):
    lead = forge.lead
    lead.replace(PHASE2, "  - [ ] Crew list\n", "  - [ ] Turnstile motor\n  - [ ] Crew list\n")
    assert "2.2.1 (Crew list)" in lead.continuity("claim", "2.2.2", *WORKTREE).stdout
