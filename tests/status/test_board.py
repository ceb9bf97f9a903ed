"""`status` and `next --claim`, in both flows."""

import pytest

from support import PHASE, PHASE2, TICKETS, add_tasks
from support.pull_requests import push

BLOCKER = (
    "blocker",
    "add",
    "No tide data",
    "--slice",
    "2.1",
    "--impact",
    "Late",
    "--needs",
    "Data",
)


def board(repo, *options):
    found = repo.continuity("status", *options, "--format", "json").json["tasks"]
    return {task["task"]: task for task in found}


def states(repo, *options):
    return {key: (row["state"], row["owner"]) for key, row in board(repo, *options).items()}


@pytest.mark.quick
def test_the_board_shows_what_is_not_merged_from_any_worktree(plain):
    worker = plain.worktree("agent/be-1")
    worker.continuity(*BLOCKER)
    worker.append(TICKETS)
    plain.write("src/ui/new.ts", "x\n")
    plain.write("notes.txt", "the lead's\n")
    assert TICKETS in board(plain)["1.2.1"]["uncommitted"]
    assert board(plain)["1.2.2"]["uncommitted"] == ["src/ui/new.ts"]
    assert "(on agent/be-1, not merged yet)" in plain.continuity("status").stdout
    worker.continuity("done", "1.2.1.1")
    worker.continuity("done", "1.2.1")
    assert states(plain)["1.2.1"] == ("claimed", "be-1")
    worker.commit()
    expected = {
        "1.2.1": ("in-review", "be-1"),
        "1.2.2": ("claimed", "fe-1"),
        "1.2.3": ("open", None),
        "2.1.1": ("open", None),
    }
    assert states(plain) == states(worker) == expected
    plain.git("worktree", "remove", worker.path)
    assert states(plain) == expected and "No tide data" in plain.continuity("status").stdout
    plain.git("merge", "-q", "agent/be-1")
    assert "1.2.1" not in board(plain) and states(plain, "--all")["1.2.1"] == ("done", None)
    assert "not merged" not in plain.continuity("status").stdout


def test_a_claim_next_door_and_a_blocked_task_show(plain):
    plain.worktree("scan").continuity("claim", "2.1.1", "--files", "scan.ts", agent="be-2")
    plain.replace(PHASE, "[ ] `QA`", "[!] `QA`")
    assert states(plain)["2.1.1"] == ("claimed", "be-2")
    assert states(plain)["1.2.3"] == ("blocked", None)


def test_the_board_follows_a_pull_request(forge):
    worker = forge.worker(1, hooks=False)
    assert states(forge.lead)["2.2.1"] == ("claimed", "part-1")
    worker.continuity(*BLOCKER)
    worker.continuity("done", "--commit")
    worker.commit()
    push(worker)
    assert states(forge.lead)["2.2.1"] == ("in-review", "part-1")
    assert "(on part-1, not merged yet)" in forge.lead.continuity("status").stdout
    forge.merge("part-1")
    assert states(forge.lead, "--all")["2.2.1"] == ("done", None)
    assert forge.lead.continuity("status").stdout.count("No tide data") == 1


def test_next_claims_one_task_and_leaves_a_contract_to_the_lead(plain):
    plain.replace(PHASE, "[ ] `QA`", "[!] `QA`")
    plain.replace(PHASE2, "`BE` Scan endpoint", "Contract: scans")
    add_tasks(plain, 1)
    for _ in range(2):
        taken = plain.continuity("next", "--claim", "--files", "a.ts", "--format=json", agent="ann")
        assert [task["task"] for task in taken.json["tasks"]] == ["2.2.1"]
    refusal = plain.continuity("next", "--claim", "--files", "b.ts", agent="bob", status=1)
    assert "only a contract is ready" in refusal.stderr
    assert "2.1.1" in plain.continuity("next", "--claim", "--files", "b.ts", agent="lead").stdout
    assert "--claim" in plain.continuity("next", "--files", "b.ts", status=2).stderr


def test_next_claims_what_other_clones_have_left(forge):
    clones = [forge.clone(name, hooks=False) for name in ("one", "two")]
    for clone in clones:
        clone.continuity("next", "--claim", "--files", f"{clone.path.name}.ts")
    owners = [owner for state, owner in states(forge.lead).values() if state == "claimed"]
    assert owners == ["one", "two"]
