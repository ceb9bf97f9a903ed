"""The `task` verbs, and a lead's claim of a finished task."""

import pytest

from support import CONFIG, PHASE, PHASE2, PROGRESS, SLICE, Repo
from support.pull_requests import live_claims, push


def task(repo, *arguments, status=0):
    return repo.continuity("task", *arguments, agent="lead", status=status)


def holders(repo):
    return {claim["task"]: claim["owner"] for claim in live_claims(repo)}


def errors(repo):
    return [finding for finding in repo.findings("--all") if finding.startswith("error")]


@pytest.mark.parametrize(("newline", "bullet"), [("\n", "-"), ("\r\n", "*")])
@pytest.mark.quick
def test_edits_that_undo_each_other_leave_every_byte(plain, newline, bullet):
    plain.replace(PHASE, "Ticket tests\n", "Ticket tests\n    - [x] Unit\n    <!-- ask Ann -->\n")
    text = plain.read(PHASE).replace("\n", newline).replace("- [", f"{bullet} [")
    plain.write(PHASE, text)
    task(plain, "add", "1.2", "Seat [!] map", "--before", "1.2.1")
    assert holders(plain) == {"1.2.2": "be-1", "1.2.3": "fe-1"}
    task(plain, "rename", "1.2.BE", "Fare endpoints")
    assert f"`BE` Fare endpoints [!]{newline}" in plain.read(PHASE)
    task(plain, "move", "1.2.QA", "--to", "2.1")
    assert "Ticket tests" not in plain.read(PHASE) and "<!-- ask Ann -->" in plain.read(PHASE2)
    task(plain, "move", "2.1.QA", "--to", "1.2")
    task(plain, "rename", "1.2.BE", "`BE` Ticket endpoints")
    task(plain, "drop", "1.2.1")
    assert plain.read(PHASE).replace("- [x] Unit", f"{bullet} [x] Unit") == text


def test_a_claim_keeps_its_owner_and_a_finished_slice_reopens(plain):
    plain.replace(PHASE, "    - owner: fe-1\n", "")
    plain.git("add", PHASE)
    task(plain, "rename", "1.2.FE", "`UI` Form")
    task(plain, "move", "1.2.2", "--to", "1.1", "--commit")
    assert holders(plain) == {"1.1.1": "FE", "1.2.1": "be-1"}
    assert plain.resume()["progress"]["done"] == 0 and errors(plain) == plain.status() == []


def test_a_criterion_that_repeats_a_task_follows_it(plain):
    plain.append(SLICE, "- [ ] QA Ticket tests\n")
    task(plain, "rename", "1.2.QA", "Fare tests")
    plain.continuity("done", "1.2.QA", agent="lead")
    assert "- [x] QA Fare tests" in plain.read(SLICE)
    task(plain, "reopen", "1.2.QA")
    assert "- [ ] QA Fare tests" in plain.read(SLICE)
    task(plain, "drop", "1.2.QA")
    assert "tests" not in plain.read(SLICE) and "→ [log]" in plain.read(PHASE)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("drop 1.2.BE", "be-1"),
        ("drop 1.2", "is a slice"),
        ("add 9.9 Text", "no item 9.9"),
        ("add 2.1 Text --before 1.2.1", "not in the slice"),
        ("move 1.2.3 --to 2.1.1", "not a slice"),
        ("move 1.2.1.1 --to 2.1", "part of a claimed task"),
        ("reopen 1.2.3", "is not done"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(plain, arguments, cause):
    result = task(plain, *arguments.split(), status=None)
    assert result.status and cause in result.stderr and plain.status() == []


def test_a_claim_that_is_only_next_door_holds_its_task_in_place(plain):
    plain.worktree("scan").continuity("claim", "2.1.1", "--files", "scan.ts", agent="be-2")
    for arguments in (["drop", "2.1.1"], ["rename", "2.1.1", "Gate"]):
        assert "be-2" in task(plain, *arguments, status=1).stderr


def test_only_a_leads_claim_reopens_a_finished_task(plain):
    for address in ("2.1.1", "2.1"):
        plain.continuity("done", address, "--commit", agent="lead")
    claim = ("claim", "2.1.1", "--files", "scan.ts", "--agent", "be-2")
    assert "is done" in plain.continuity(*claim, agent="be-2", status=1).stderr
    plain.continuity(*claim, "--commit", agent="lead")
    assert holders(plain)["2.1.1"] == "be-2" and "✅" not in plain.read(PHASE2)
    assert plain.resume()["progress"]["done"] == 1 and errors(plain) == plain.status() == []


def test_a_claim_on_the_claims_branch_follows_or_the_edit_is_refused(forge):
    lead = forge.lead
    worker = forge.worker(1, hooks=False)
    assert "only a lead" in worker.continuity("task", "drop", "2.2.2", status=1).stderr
    assert "part-1" in task(lead, "drop", "2.2.1", status=1).stderr
    assert "could not follow" in task(lead, "rename", "2.2.1", "Sailors", status=1).stderr
    assert lead.status() == []
    forge.lead_lands(lambda lead: task(lead, "add", "2.2", "Crew list", "--before=2.2.1"))
    assert holders(forge.lead) == {"2.2.2": "part-1"}  # Not the twin that took its place.
    forge.lead_lands(lambda lead: task(lead, "drop", "2.2.1"))
    forge.lead_lands(lambda lead: task(lead, "move", "2.2.1", "--to", "1.3"))
    assert holders(forge.lead) == {"1.3.1": "part-1"}


def test_a_task_that_only_an_entry_has_finished_is_reopened(forge):
    worker = forge.worker(1, hooks=False)
    worker.continuity("done", "--commit")
    push(worker)
    forge.merge("part-1")
    assert "sync" in task(forge.lead, "rename", "2.2.1", "Sailors", status=1).stderr
    forge.lead_lands(lambda lead: task(lead, "reopen", "2.2.1"))
    forge.lead.continuity("claim", "2.2.1", "--files", "src/part1.ts", "--agent", "ann")
    assert holders(forge.lead) == {"2.2.1": "ann"}


@pytest.mark.slow
def test_a_claim_is_still_known_when_main_has_moved_a_planned_task(repo, tmp_path):
    """`plan` repeats each task in its slice's own file."""
    tasks = "- `BE` Scales\n- `FE` Display\n- `FE` Labels\n- `FE` Receipt\n"
    (tmp_path / "plan.md").write_text(f"# Phase 3: Cargo\n## Slice 1: Weigh\n{tasks}")
    repo.append(CONFIG, "\n[claims]\nself_service = true\n")
    repo.continuity("plan", str(tmp_path / "plan.md"), agent="lead")
    assert "Scales" in repo.read(f"{PROGRESS}/slices/phase-03-slice-01.md")
    repo.commit(agent="lead")
    late = repo.worktree("agent/late")
    ann = Repo(tmp_path / "ann")
    terms = ("--files", "a.ts", "--agent", "ann", "--worktree", str(ann.path))
    repo.continuity("claim", "3.1.1", *terms, agent="lead")
    repo.continuity("task", "add", "3.1", "Tare", "--before", "3.1.1", "--commit", agent="lead")

    assert "a.ts, b.ts" in ann.continuity("claim", "--files", "b.ts", "--commit").stdout
    refusal = late.continuity("claim", "3.1.1", "--files", "c.ts", agent="late", status=1)
    assert "is taken: ann holds" in refusal.output
