"""Other tools' task lists: how they are found, read and addressed."""

import re
import shlex

import pytest

from support import CONFIG
from support.list_stories import ready, staged
from support.task_lists import KIRO, KIT, LISTS, OPENSPEC, project_with_lists, tick


def test_every_reader_spans_the_lists(lists):
    lists.write("specs/005-prose/tasks.md", "### T001 A heading\n")
    lists.write("openspec/changes/archive/2026-02-01-old/tasks.md", "- [ ] 1.1 Left open\n")
    counts = {
        entry["name"]: (entry["done"], entry["total"], entry["state"])
        for entry in lists.resume()["lists"]
    }
    assert counts == {
        "004-loans": (1, 4, "open"),
        "005-prose": (0, 0, "unknown"),
        "add-fines": (1, 2, "open"),
        "shelves": (2, 3, "open"),
    }
    assert "004-loans 1/4; next: 004-loans:T002" in lists.continuity("resume").stdout
    assert ready(lists) == ["add-fines:1.2", "004-loans:T002", "004-loans:T003", "shelves:1.2"]
    assert "shelves:1.2" in lists.continuity("status").stdout
    page = lists.path.with_name("report.html")
    lists.continuity("report", "--output", str(page))
    assert "4/9" in page.read_text() and "add-fines" in page.read_text()


def test_without_the_key_only_audit_looks_at_lists(tmp_path):
    repo = project_with_lists(tmp_path / "repo")
    tick(repo, KIT, "T002")
    repo.commit("Tick")
    repo.write(CONFIG, "version = 1\n")
    repo.commit("Adopt")
    tick(repo, KIT, "T003")
    assert staged(repo) == [] and repo.resume()["lists"] is None
    repo.commit("Tick")
    repo.write("src/renew.py", "")
    tick(repo, KIT, "T004")
    repo.commit("Work")
    audit = repo.continuity("audit", "--format", "json", status=None).stdout
    assert "004-loans:T002" in audit and "004-loans:T003" in audit
    assert "004-loans:T004" not in audit and "tick-without-proof" in audit


def test_a_tick_keeps_the_baseline_and_an_edit_beside_it_does_not(lists):
    lists.continuity("verify")
    lists.continuity("refresh")
    lists.commit()
    tick(lists, KIT, "T002")
    lists.commit()
    assert lists.baseline_status() == "fresh"
    lists.append("specs/004-loans/plan.md")
    lists.commit()
    assert lists.baseline_status() == "stale"


def test_a_folder_is_refused_as_a_list(lists):
    lists.replace(CONFIG, '"specs/*/tasks.md"', '"specs/"')
    assert "end in .md" in lists.continuity("check", "--all", status=2).stderr


def test_an_ambiguous_address_is_refused_with_choices_that_work(lists):
    lists.append(KIT, "- [ ] T004 Fine the late\n- [ ] Read it through\n")
    lists.write("specs/add-fines/tasks.md", "- [ ] 1.2 Another\n")
    refusal = lists.continuity("done", "004-loans:T004", status=2).stderr
    [_, twin] = re.findall(r"004-loans:T004@\w+", refusal)
    [unnumbered] = re.findall(r"004-loans:@\w+", lists.continuity("status").stdout)
    assert f"{OPENSPEC}:1.2" in lists.continuity("done", "add-fines:1.2", status=2).stderr
    for address in (twin, unnumbered, f"{OPENSPEC}:1.2"):
        lists.continuity("done", address)
    assert lists.read(KIT) == LISTS[KIT] + "- [X] T004 Fine the late\n- [X] Read it through\n"
    assert lists.read(OPENSPEC) == LISTS[OPENSPEC].replace("[ ]", "[x]")


@pytest.mark.parametrize("verb", ["claim", "done", "release", "recover"])
@pytest.mark.parametrize(("typed", "meant"), [("t002", "004-loans:T002"), ("1.2", "add-fines:1.2")])
def test_an_id_without_its_list_is_answered_with_the_address(lists, verb, typed, meant):
    assert meant in lists.continuity(verb, typed, agent="lead", status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "claim 004-loans:T002 --agent ann --worktree ../ann",
        "claim 004-loans:T002 --agent ann --branch lend",
        "waive frozen-file-edited package.json --branch lend --reason Needed",
    ],
)
def test_a_lead_who_has_not_said_so_is_told_how_to(lists, command):
    lists.git("branch", "lend")
    assert "whoami" not in lists.continuity(*command.split(), agent="bo", status=1).stderr
    refusal = lists.continuity(*command.split(), status=1).stderr
    lists.continuity(*re.search(r"if you lead: continuity (.*)", refusal)[1].split())
    lists.continuity(*command.split())


def test_a_person_hears_how_to_lead_only_when_handing_a_task_out(lists):
    assert "whoami" not in lists.continuity("init", "--no-install").stdout
    dispatch = ("claim", "004-loans:T002", "--agent", "ann", "--worktree", "../ann")
    assert "whoami --set lead" in lists.continuity(*dispatch, status=1).stderr


def test_a_refusal_speaks_of_fetching_only_if_there_is_a_remote(lists):
    lists.git("switch", "-c", "lend")
    lists.continuity("claim", "004-loans:T002")
    lists.write("src/dates.py", "")
    lists.git("add", "-A")
    assert "continuity claim --files src/dates.py\n" in lists.continuity("check", status=1).output
    lists.git("remote", "add", "origin", "../server.git")
    assert "as of your last git fetch" in lists.continuity("check", status=1).output


def test_a_claim_with_no_subtasks_shows_its_branch_and_no_count(lists):
    lists.git("switch", "-c", "lend")
    lists.continuity("claim", "004-loans:T002")
    listed = lists.continuity("claims").stdout
    assert "branch: lend" in listed and "subtasks" not in listed


def test_an_address_with_no_id_never_comes_to_mean_another_box(lists):
    lists.write(KIT, "## Lend\n- [ ] Test it\n")
    [address] = [task for task in ready(lists) if task.startswith("004")]
    added = "## Find\n- [ ] Test it\n- [ ] Test it\n"
    lists.write(KIT, f"{added}## Lend\n- [ ] Test it\n")
    assert len(set(re.findall(r"004-loans:\S+", lists.continuity("status").stdout))) == 3
    lists.continuity("done", address)
    assert lists.read(KIT) == f"{added}## Lend\n- [x] Test it\n"
    lists.write(KIT, added)
    assert "has no task" in lists.continuity("done", address, status=2).stderr


@pytest.mark.parametrize(
    "name", ["009 (new) rooms", "-rooms", "ann's $rooms", "a:rooms", "{rooms}"]
)
def test_a_printed_address_works_as_one_word_in_a_shell(lists, name):
    path = f"specs/{name}/tasks.md"
    lists.write(path, "- [ ] T001 Book a room\n")
    addresses = set()
    for verb in ("next", "status"):
        [line] = [line for line in lists.continuity(verb).stdout.splitlines() if "rooms" in line]
        addresses.add(shlex.split(line)[0])
    [address] = addresses
    lists.continuity("done", address)
    assert lists.read(path) == "- [x] T001 Book a room\n"


def test_the_address_that_a_claim_had_before_a_renumbering_is_ambiguous(lists):
    lists.continuity("claim", "004-loans:T002", agent="ann")
    lists.write(KIT, LISTS[KIT].replace("T002", "T009").replace("T003", "T002"))
    lists.commit()
    for verb in ("release", "done"):
        refusal = lists.continuity(verb, "004-loans:T002", agent="lead", status=2).stderr
        assert "004-loans:T009" in refusal and f"./{KIT}:T002" in refusal
    lists.continuity("done", f"./{KIT}:T002", agent="lead")
    assert "[X] T002 [P] [US1] Take" in lists.read(KIT)


def test_a_claim_does_not_pass_to_a_new_task_that_looks_like_its_own(lists):
    lists.continuity("claim", "004-loans:T002", agent="ann")
    lists.replace(KIT, "Lend a book in src/lend.py", "Mend a book in src/mend.py")
    assert staged(lists, "lead") == ["error claimed-task-lost tasks.md"]


def test_a_list_with_tasks_that_were_not_read_is_not_complete(lists):
    lists.write(KIT, "- [x] T001 Lend\n- [!] T002 Renew\n")
    lists.write(OPENSPEC, "- [x] 1.1 Count\n```\n- [ ] 1.2 Charge\n")
    states = [(entry["state"], entry["unread_lines"]) for entry in lists.resume()["lists"]]
    assert states == [("unknown", []), ("unknown", [2]), ("open", [])]
    assert "1/1 and 1 not read (no box at line 2)" in lists.continuity("resume").stdout


def test_tasks_that_are_headings_are_reported_wherever_they_are_missed(lists):
    lists.write(KIT, "- [x] T001 Lend\n### [ ] T002 Renew\n### Task T003: Fine\n")
    lists.write(OPENSPEC, "Count the days, and charge for them.\n")
    lists.replace(KIRO, "[ ]", "[x]")
    lists.commit()
    unread = f"{KIT}:2: 2 tasks with no `- [ ]` box"
    for command in (["init", "--no-install"], ["status"], ["next"]):
        output = lists.continuity(*command).output
        assert unread in output and f"{OPENSPEC} has no `- [ ]` boxes" in output
    assert unread in lists.continuity("claim", "004-loans:T002", agent="ann", status=2).stderr
    lists.continuity("report", "-o", "../report.html")
    assert "1/1 and 2 not read" in lists.read("../report.html")


def test_audit_shows_a_tick_once_before_and_after_adoption(tmp_path):
    repo = project_with_lists(tmp_path / "repo")
    tick(repo, KIT, "T002")
    repo.commit()
    assert repo.continuity("audit").stdout.count("004-loans:T002") == 1
    assert "found 3 task lists" in repo.continuity("init", "--no-install").stdout
    repo.commit(agent="lead")
    assert repo.continuity("audit").stdout.count("004-loans:T002") == 1


def test_what_is_offered_next_can_be_claimed(lists):
    lists.write(
        KIT,
        "- [ ] ~~T001~~ Dropped\n- [ ] T002 [P] Lend in src/a.py\n"
        "- [ ] T003 [P] Renew in src/a.py\n- [ ] T004 [P] Find in src/b.py\n",
    )
    lists.commit()
    assert [task for task in ready(lists) if "loans" in task] == [
        "004-loans:T002",
        "004-loans:T004",
    ]
    lists.continuity("claim", "004-loans:T002", agent="ann")
    assert "next: 004-loans:T004" in lists.continuity("resume").stdout


def test_status_keeps_the_order_of_a_list(lists):
    lists.write(KIRO, "- [ ] 1. Shelves\n  - [ ] 1.1 Number them\n- [ ] 2. Rooms\n")
    assert re.findall(r"shelves:(\S+)", lists.continuity("status").stdout) == ["1", "1.1", "2"]


def test_done_changes_one_byte_of_a_list_as_windows_saves_it(lists):
    saved = "\ufeff" + LISTS[KIRO].replace("\n", "\r\n")
    lists.write(KIRO, saved)
    lists.continuity("done", "shelves:1.2")
    assert lists.read(KIRO) == saved.replace("[ ]", "[x]")
