"""A claim in the plan finds its task on a worker's branch, after a lead has edited the plan."""

import pytest

from support import PHASE2

PLAN = """\
# Phase 2: Boarding

## Slices

- [ ] **Slice 1**: Gates
  - [ ] `BE` Open the gate in src/gate.py
  - [ ] `BE` Write tests
- [ ] **Slice 2**: Cabins
  - [ ] `BE` Assign a cabin in src/cabin.py
  - [ ] `BE` Write tests
"""
EDITS = {
    "a folder moves": [(" in src/", " in backend/src/")],
    "a detail is added": [("Gates", "Gates and ramps"), ("Open the gate", "Open the gates")],
    "a slice takes its number": [
        ("**Slice 2**", "**Slice 3**"),
        ("**Slice 1**", "**Slice 2**"),
        ("## Slices\n\n", "## Slices\n\n- [ ] **Slice 1**: Decks\n  - [ ] `BE` Write tests\n"),
    ],
}


def claimed_and_replanned(repo, address, edits):
    """Returns the worktree of be-2, which was made before the edits."""
    repo.write(PHASE2, PLAN)
    repo.continuity("fix", agent="lead")
    repo.bypass("lead")
    options = ("--files", "gate.py", "--agent", "be-2", "--branch", "agent/be-2", "--commit")
    repo.continuity("claim", address, *options, agent="lead")
    worker = repo.worktree("agent/be-2")
    for old, new in edits:
        repo.write(PHASE2, repo.read(PHASE2).replace(old, new))
    repo.continuity("fix", agent="lead")
    repo.bypass("lead")
    worker.write("gate.py", "OPEN = True\n")
    worker.bypass("be-2")
    return worker


@pytest.mark.slow
@pytest.mark.parametrize("address", ["2.1.1", "2.1.2"])
@pytest.mark.parametrize("edit", EDITS)
def test_the_worker_finishes_its_own_task(plain, edit, address):
    worker = claimed_and_replanned(plain, address, EDITS[edit])
    assert address not in worker.continuity("next").stdout
    assert address in worker.continuity("done", "--commit").stdout
    plain.continuity("merge", "agent/be-2", agent="lead")
    _, gates = plain.read(PHASE2).split("Gates")
    assert plain.read(PHASE2).count("[x]") == gates.split("Cabins")[0].count("[x]") == 1


def test_a_task_that_is_turned_round_is_not_followed(plain):
    worker = claimed_and_replanned(plain, "2.1.1", [("Open the gate", "Close the gate")])
    assert "is not in these files" in worker.continuity("done", "2.1.1", status=1).stderr


def test_a_task_that_was_reworded_and_done_elsewhere_is_not_offered(plain):
    edits = [("[ ] `BE` Assign a cabin in src/", "[x] `BE` Assign a cabin in backend/src/")]
    worker = claimed_and_replanned(plain, "2.1.1", edits)
    offered = worker.continuity("next").stdout
    assert "2.2.2" in offered and "2.2.1" not in offered
