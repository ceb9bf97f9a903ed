"""A lead sends a finished task back by claiming it, where claims live on the claims branch."""

import pytest

from support import PHASE2, Repo
from support.pull_requests import live_claims, push
from support.task_lists import KIT, adopt, project_with_lists


def state_of(repo, task):
    rows = repo.continuity("status", "--all", "--format", "json").json["tasks"]
    [row] = [row for row in rows if row["task"] == task]
    return row["state"]


def ready(repo):
    return [task["task"] for task in repo.continuity("next", "--format", "json").json["tasks"]]


def send_back(lead, task, folder, *options):
    terms = ("--files", "src/part1.ts", "--agent", "ann", "--worktree", str(folder))
    lead.continuity("claim", task, *terms, *options, agent="lead")
    return Repo(folder)


def finish_part_1(forge):
    worker = forge.worker(1, hooks=False)
    worker.continuity("done", "--commit")
    push(worker)
    forge.merge("part-1")


def sync(lead):
    lead.continuity("sync")


@pytest.mark.slow
@pytest.mark.parametrize("is_folded", [False, True])
def test_a_correction_is_a_request_that_edits_no_shared_file(forge, tmp_path, is_folded):
    finish_part_1(forge)
    if is_folded:
        forge.lead_lands(sync)
    main = forge.server.id("main")
    ann = send_back(forge.lead, "2.2.1", tmp_path / "ann")
    assert forge.server.id("main") == main and forge.lead.status() == []
    forge.lead_lands(lambda lead: lead.append("CHANGES.md") if is_folded else sync(lead))
    assert state_of(forge.lead, "2.2.1") == "claimed"
    assert ann.resume()["resume_at"]["task"] == "Crew list"

    ann.write("src/part1.ts", "mended\n")
    ann.commit()
    ann.continuity("done", "--commit")
    assert "done already" in ann.continuity("done").stdout
    assert state_of(forge.lead, "2.2.1") == "in-review"
    added = ann.git("diff", "--name-status", main).stdout.splitlines()
    assert [line[0] for line in added] == ["A", "A"]
    push(ann)
    assert forge.judge("agent/ann") == []
    forge.merge("agent/ann")
    assert live_claims(forge.lead) == [] and state_of(forge.lead, "2.2.1") == "done"
    forge.lead_lands(sync)
    assert "[x] Crew list" in forge.lead.read(PHASE2)


@pytest.mark.slow
def test_a_correction_binds_like_any_claim(forge, tmp_path):
    def plan(lead):
        lead.replace(PHASE2, "[ ] Crew list", "[x] `BE` Crew list")
        lead.replace(PHASE2, "[ ] Customs form", "[ ] `QA` GREEN: Customs form")

    forge.lead_lands(plan)
    other = forge.worker(2, hooks=False)
    assert "only a lead" in other.continuity("claim", "2.2.1", "--files", "a.ts", status=1).stderr
    assert "2.2.5" in ready(forge.lead)
    ann = send_back(forge.lead, "2.2.1", tmp_path / "ann")
    assert "2.2.5" not in ready(forge.lead)
    assert "tdd-order" in other.continuity("claim", "2.2.5", "--files", "a.ts", status=1).output
    assert "taken" in other.continuity("claim", "--files", "src/part1.ts", status=1).stderr
    assert "foreign-task-edited" in other.continuity("done", "2.2.1", status=1).output
    other.write("src/part1.ts", "")
    other.git("add", "-A")
    assert other.findings() == ["error write-to-foreign-claim part1.ts"]
    lead = forge.lead
    assert "Crew list" in lead.continuity("done", "2.2", status=1).stderr
    again = ("claim", "2.2.3", "--files", "b.ts", "--worktree", str(ann.path))
    assert "still on 2.2.1" in lead.continuity(*again, status=1).stderr
    lead.continuity("recover", "2.2.1", "--to", "bob")
    assert state_of(lead, "2.2.1") == "claimed"
    assert "--branch" in lead.continuity("recover", "2.2.1").stdout
    assert state_of(lead, "2.2.1") == "done"


@pytest.mark.slow
def test_a_correction_ends_when_its_box_is_reopened_and_ticked(forge, tmp_path):
    finish_part_1(forge)
    send_back(forge.lead, "2.2.1", tmp_path / "ann")
    forge.lead_lands(lambda lead: lead.continuity("task", "reopen", "2.2.1"))
    assert len(live_claims(forge.lead)) == 1
    forge.lead_lands(lambda lead: lead.replace(PHASE2, "[ ] Crew list", "[x] Crew list"))
    assert live_claims(forge.lead) == []


@pytest.mark.slow
def test_a_lead_reopens_no_task_that_it_takes_for_open(forge, tmp_path):
    lead = forge.lead
    finish_part_1(forge)
    for where in (("--branch", "fix"), ("--worktree", str(tmp_path / "ann"))):
        refusal = lead.continuity("claim", "2.2.1", "--files", "a.ts", *where, status=1)
        assert "is done on main" in refusal.stderr
    lead.continuity("done", "2.2.2")
    refusal = lead.continuity("claim", "2.2.2", "--files", "a.ts", status=1)
    assert "continuity task reopen 2.2.2" in refusal.stderr and live_claims(lead) == []


@pytest.fixture
def lists(tmp_path):
    return adopt(project_with_lists(tmp_path / "repo"), "--no-install")


def test_a_lists_box_is_opened_in_a_commit_and_ticked_again(lists, tmp_path):
    lists.append(KIT, "- A note of the lead's\n")
    ann = send_back(lists, "004-loans:T001", tmp_path / "ann")
    assert "[ ] T001" in ann.read(KIT) and "lead's" not in ann.read(KIT)
    assert "[ ] T001" in lists.read(KIT) and "lead's" in lists.read(KIT)
    lists.bypass("lead")
    assert state_of(lists, "004-loans:T001") == "claimed"
    ann.continuity("done", "--commit")
    lists.git("merge", "-q", "--no-edit", "agent/ann")
    assert live_claims(lists) == [] and state_of(lists, "004-loans:T001") == "done"


def test_a_refused_claim_leaves_a_lists_box_ticked(lists, tmp_path):
    lists.continuity("claim", "004-loans:T002", "--agent", "bob", agent="lead")
    before = lists.git("for-each-ref").stdout
    claim = ("claim", "004-loans:T001", "--agent", "ann")
    for terms in ("--files src/lend.py", "--files a.py --worktree package.json/ann"):
        assert lists.continuity(*claim, *terms.split(), agent="lead", status=None).status
    lists.continuity(*claim, "--files", "a.py", agent="ann", status=1)
    assert lists.git("for-each-ref").stdout == before and lists.status() == []


def test_a_list_on_a_feature_branch_is_reopened_there(lists, tmp_path):
    main = lists.id()
    lists.git("switch", "-qc", "005-holds")
    lists.write("specs/005-holds/tasks.md", "- [x] T001 Hold a book\n")
    lists.bypass("lead")
    ann = send_back(lists, "005-holds:T001", tmp_path / "ann")
    assert "[ ] T001" in ann.read("specs/005-holds/tasks.md") and lists.id("main") == main


def test_a_shared_claim_shares_its_reopening(lists, tmp_path):
    server = Repo(tmp_path / "server.git")
    lists.git("clone", "-q", "--bare", ".", server.path)
    lists.git("remote", "add", "origin", server.path)
    lists.git("push", "-q", "-u", "origin", "main")
    lists.continuity("claim", "004-loans:T002", "--agent", "bob", "--push", agent="lead")
    claim = ("claim", "004-loans:T001", "--agent", "ann", "--files", "a.py")
    assert "--push" in lists.continuity(*claim, agent="lead", status=1).stderr
    lists.continuity(*claim, "--push", agent="lead")
    assert "[ ] T001" in server.show(KIT, "main") and len(live_claims(lists)) == 2
