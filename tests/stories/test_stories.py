"""A feature that is built story by story, through pull requests that a forge merges."""

import itertools
import json

import pytest

from continuity_hooks.core.claim_files import read_claim, render_claim
from continuity_hooks.tasks.outline import Outline

from support import FIXTURES, Repo
from support.pull_requests import Forge, live_claims, push
from support.task_lists import FERRY, FERRY_TASKS, adopt, project_of, project_with_lists, tick

INBOX = ".continuity/inbox"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(sealed_session, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stories")
    repo = Repo.create(folder / "seed", "--template=")
    repo.write(FERRY, FERRY_TASKS)
    for path in ("README.md", "src/rates.ts", "src/tickets.ts"):
        repo.write(path, "Text\n")
    repo.write("test.sh", "test ! -e src/broken\n")
    repo.commit("Start")
    adopt(repo, "--flow", "pull-request", "--no-install")
    repo.git("clone", "-q", "--bare", "--template=", ".", folder / "server.git")
    return folder / "server.git"


@pytest.fixture
def forge(server, tmp_path):
    return Forge(server, tmp_path)


def working_on(forge, branch, unit, *files):
    repo = forge.clone(branch, hooks=False)
    repo.continuity("claim", f"001-ferry:{unit}")
    for path in files:
        repo.append(path) if (repo.path / path).exists() else repo.write(path, "// Work\n")
    repo.commit("Work", "--allow-empty")
    return repo


def finish(repo, *address):
    repo.git("fetch", "-q")
    said = repo.continuity("done", *address, "--commit").output
    push(repo)
    return said


def entries(repo):
    return sorted(path.name for path in (repo.path / INBOX).glob("*.json"))


def open_ids(repo):
    return [line[6:10] for line in repo.read(FERRY).splitlines() if line.startswith("- [ ]")]


def by_hand(repo, *ids):
    for task in ids:
        tick(repo, FERRY, task)
    repo.git("fetch", "-q")
    repo.git("add", "-A")
    findings = [finding for finding in repo.findings() if "tick-without" not in finding]
    repo.commit("Tick")
    return findings


def sync(forge):
    forge.lead_lands(lambda lead: lead.continuity("sync"))


@pytest.mark.quick
def test_a_story_takes_one_claim_and_one_done(forge):
    ann = working_on(forge, "ann", "US1", "tests/fares.test.ts", "src/fares.ts", "src/tickets.ts")
    [claim] = live_claims(ann)
    assert claim["files"] == ["tests/fares.test.ts", "src/fares.ts", "src/tickets.ts", "README.md"]
    assert (claim["task"], claim["subtasks"]) == ("001-ferry:US1", {"done": 0, "total": 4})
    rows = ann.continuity("status", "--format", "json").json["tasks"]
    claimed = [row["task"][-4:] for row in rows if row["state"] == "claimed"]
    assert claimed == ["T002", "T003", "T004", "T005"]
    finish(ann)
    assert entries(ann) == [] and open_ids(ann) == ["T006", "T007", "T008", "T009", "T010"]
    assert forge.judge("ann") == []
    forge.merge("ann")
    assert live_claims(forge.lead) == []


def test_no_task_of_a_story_is_another_agents_to_take_tick_or_release(forge):
    working_on(forge, "ann", "US1")
    bo = working_on(forge, "bo", "T009")
    for unit in ("T004", "T005..T007", "US1", "Phase 2"):
        assert "ann holds" in bo.continuity("claim", f"001-ferry:{unit}", status=1).output
    bo.continuity("done", "001-ferry:T004", status=1)
    bo.continuity("done", "001-ferry:phase-4", status=1)
    assert "error foreign-task-edited tasks.md" in by_hand(bo, "T004")
    lead = forge.lead
    assert "001-ferry:US1" in lead.continuity("release", "001-ferry:T004", status=1).output
    lead.continuity("recover", "001-ferry:US1", "--to", "cy")
    assert [claim["owner"] for claim in live_claims(lead)] == ["cy", "bo"]
    lead.continuity("release", "001-ferry:T002..T005")
    assert [claim["owner"] for claim in live_claims(lead)] == ["bo"]


def test_a_claim_follows_its_tasks_and_ends_with_the_last(forge):
    ann = working_on(forge, "ann", "T003..T005", "src/fares.ts", "src/tickets.ts")
    renumbered = FERRY_TASKS.replace("T00", "T10").replace("Print a ticket", "Print the ticket")
    forge.lead_lands(lambda lead: lead.write(FERRY, renumbered))
    assert [claim["task"] for claim in live_claims(forge.lead)] == ["001-ferry:T103..T105"]
    finish(ann, "001-ferry:T003")
    forge.merge("ann", "merge")
    assert len(live_claims(forge.lead)) == 1
    finish(ann)
    forge.merge("ann", "merge")
    assert live_claims(forge.lead) == []
    sync(forge)
    assert open_ids(forge.lead) == ["T102", "T106", "T107", "T108", "T109", "T010"]


def test_a_plan_edit_may_not_lose_one_task_of_a_claim(forge):
    working_on(forge, "ann", "US1")
    lead = forge.lead
    lead.replace(FERRY, "- [ ] T005 [US1] Verify that a ticket prints\n", "")
    lead.git("add", "-A")
    assert "error claimed-task-lost tasks.md" in lead.findings()


def test_requests_that_done_finished_merge_in_every_order(forge):
    """The ranges meet in the middle of a section, and two agents tick by hand first."""
    units = {"ann": "T002..T004", "bo": "T005..T007", "cy": "T008..T010"}
    repos = {name: working_on(forge, name, unit) for name, unit in units.items()}
    assert by_hand(repos["bo"], "T007") == ["warning ticked-by-hand tasks.md"]
    assert by_hand(repos["cy"], "T009", "T010") == []
    for repo in repos.values():
        finish(repo)
    assert [len(entries(repo)) for repo in repos.values()] == [2, 2, 1]
    lead = forge.lead
    lead.write(".git/info/attributes", "* merge=text\n")  # As on a forge.
    for order in itertools.permutations(units):
        lead.git("switch", "-qC", "trial", "main")
        for name in order:
            lead.git("-c", "core.hooksPath=/dev/null", "merge", "-q", "--no-edit", f"origin/{name}")
    for name in units:
        forge.merge(name)
        sync(forge)
    assert open_ids(forge.lead) == [] and entries(forge.lead) == []


def test_a_tick_by_hand_stays_and_sync_waits_for_it(forge):
    ann = working_on(forge, "ann", "T007", "src/cabins.ts")
    assert by_hand(ann, "T007") == []
    finish(ann)
    assert "T007" not in open_ids(ann) and entries(ann) == []
    bo = working_on(forge, "bo", "T008", "src/decks.ts")
    bo.continuity("note", "001-ferry:T007", "Cabins have bunks", "--commit")
    assert "an entry stands for the tick on 001-ferry:T008" in finish(bo)
    forge.merge("bo")
    sync(forge)
    assert len(entries(forge.lead)) == 2
    forge.merge("ann")
    sync(forge)
    assert "cabins.ts\n  - Note: Cabins have bunks\n- [x] T008" in forge.lead.read(FERRY)


def test_a_branch_may_be_stacked_on_a_story_that_is_ticked(forge):
    ann = working_on(forge, "ann", "US2", "tests/cabins.test.ts", "src/cabins.ts", "src/decks.ts")
    finish(ann)
    ann.git("switch", "-qc", "next")
    ann.continuity("claim", "001-ferry:phase-4")
    ann.write("docs/handbook.md", "# Handbook\n")
    ann.write("src/menus.ts", "// Menus\n")
    ann.commit()
    finish(ann)
    assert forge.judge("next") == []
    forge.merge("ann")
    working_on(forge, "bo", "T002")  # It files the claim that has landed.
    assert forge.judge("next") == []
    forge.merge("next")


def test_a_tick_under_a_released_claim_is_refused(forge):
    finish(working_on(forge, "ann", "T002", "tests/fares.test.ts"))
    forge.lead.continuity("release", "001-ferry:T002")
    assert "error done-after-release tasks.md" in forge.judge("ann")


def test_a_file_that_a_task_only_mentions_does_not_stop_a_person(forge):
    working_on(forge, "ann", "US1")
    person = forge.clone("typo", hooks=False)
    for path in ("src/rates.ts", "README.md", "src/tickets.ts"):
        person.append(path)
    person.commit()
    push(person)
    assert sorted(forge.judge("typo")) == [
        "error write-to-foreign-claim tickets.ts",
        "warning write-to-foreign-claim README.md",
    ]


def test_done_on_a_detached_head_says_how_to_keep_the_work(forge):
    ann = working_on(forge, "ann", "T002")
    ann.git("switch", "-q", "--detach")
    ann.write("tests/fares.test.ts", "// Work\n")
    ann.commit()
    refusal = ann.continuity("done", "--commit", agent="ann", status=1).output
    ann.run("sh", "-c", refusal.partition("there first: ")[2])
    finish(ann)
    forge.merge("ann")
    assert forge.lead.read("tests/fares.test.ts") == "// Work\n"


def test_resume_does_not_offer_what_has_landed(forge):
    ann = working_on(forge, "ann", "US2")
    finish(working_on(forge, "bo", "US1", "src/fares.ts"))
    forge.merge("bo")
    ann.git("fetch", "-q")
    assert ann.resume()["lists"][0]["next"] is None


def test_the_frozen_claim_on_a_story_is_read_whole():
    data = (FIXTURES / "v3/stories/claim.json").read_bytes()
    claim = read_claim(data)
    unit = project_of({FERRY: FERRY_TASKS}).load(Outline).follow(claim.task)
    assert (unit.address, len(unit.members), claim.guessed) == ("001-ferry:US1", 4, ("README.md",))
    assert json.loads(render_claim(claim)) == json.loads(data)


def test_the_job_guards_a_task_whose_claim_has_no_files(forge):
    working_on(forge, "ann", "T005")
    person = forge.clone("tick", hooks=False)
    by_hand(person, "T005")
    push(person)
    assert "error foreign-task-edited tasks.md" in forge.judge("tick")


def test_merge_does_not_leave_commits_on_a_detached_head_behind(tmp_path):
    lead = adopt(project_with_lists(tmp_path / "lead"), "--no-install")
    ann = Repo(tmp_path / "ann")
    terms = ("--agent", "ann", "--worktree", str(ann.path))
    lead.continuity("claim", "004-loans:T002", *terms, agent="lead")
    ann.git("switch", "-q", "--detach")
    ann.write("src/lend.py", "# Work\n")
    ann.commit()
    refusal = lead.continuity("merge", "agent/ann", agent="lead", status=1).output
    lead.run("sh", "-c", refusal.partition("first: ")[2])
    lead.continuity("merge", "agent/ann", agent="lead")
    assert lead.read("src/lend.py") == "# Work\n"


def test_a_claim_does_without_a_mentioned_file_that_is_taken(forge):
    bo = working_on(forge, "bo", "T009")
    bo.continuity("claim", "--files", "README.md")
    ann = working_on(forge, "ann", "T004")
    files = {claim["owner"]: claim["files"] for claim in live_claims(ann)}
    assert files["ann"] == ["src/tickets.ts"]


def test_one_task_of_a_story_needs_only_its_own_work_committed(forge):
    ann = working_on(forge, "ann", "US2", "tests/cabins.test.ts")
    ann.write("src/cabins.ts", "// Work\n")
    for address in ("001-ferry:T007", "001-ferry:US2"):
        assert "src/cabins.ts" in ann.continuity("done", address, "--commit", status=1).output
    ann.continuity("done", "001-ferry:T006", "--commit")
    assert "T006" not in open_ids(ann)
