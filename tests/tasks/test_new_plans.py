"""A plan that is written anew, or merged, keeps each claim and tick with its task."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import PHASE, PHASE2
from support.pull_requests import live_claims, push
from support.task_lists import KIRO, KIT, OPENSPEC

V3 = Path(__file__).parents[2] / "fixtures/v3/anchors"
ANEW = """\
## Phase 1: Circulation

- [ ] T001 Sweep the floor in src/broom.py
- [ ] T002 Accept returns, in src/give_back.py
- [ ] T003 Check a title out to a member, in src/lend.py
"""


def check(repo, status, agent="lead"):
    repo.git("add", "-A")
    return repo.continuity("check", agent=agent, status=status).output


def follow_advice(repo, output):
    [command] = set(re.findall(r"continuity (task same .*? --commit)", output))
    repo.continuity(*shlex.split(command), agent="lead")


def holders(repo):
    return sorted((claim["owner"], claim["task"]) for claim in live_claims(repo))


@pytest.mark.quick
def test_one_command_settles_every_task_of_a_new_list(lists):
    lists.continuity("claim", "004-loans:T002", "--agent", "ann", agent="lead")
    lists.continuity("claim", "004-loans:T003", "--agent", "bo", agent="lead")
    lists.write(KIT, ANEW)
    output = check(lists, 1)
    assert "its likely successor is 004-loans:T003 (Check a title out" in output
    lists.continuity("task", "same", "004-loans:T002=004-loans:T003", agent="ann", status=1)
    follow_advice(lists, output)
    assert not lists.status() and lists.findings("--range", "HEAD^..HEAD") == []
    assert holders(lists) == [("ann", "004-loans:T003"), ("bo", "004-loans:T002")]

    lists.replace(KIT, "Accept returns,", "Shelve what comes back,")
    follow_advice(lists, check(lists, 1))
    assert holders(lists) == [("ann", "004-loans:T003"), ("bo", "004-loans:T002")]


def test_a_merge_does_not_ask_again_about_a_settled_task(lists):
    lists.continuity("claim", "004-loans:T002", "--agent", "ann", agent="lead")
    lists.git("switch", "-qc", "lend")
    lists.write("src/lend.py", "1\n")
    lists.replace(KIT, "[ ] T002", "[x] T002")
    lists.commit(agent="ann")
    lists.git("switch", "-q", "main")
    lists.write(KIT, ANEW)
    follow_advice(lists, check(lists, 1))
    lists.continuity("merge", "lend", agent="lead")
    assert lists.read(KIT) == ANEW.replace("[ ] T003", "[x] T003")


def test_a_list_that_is_not_staged_is_committed_with_its_successors(lists):
    lists.continuity("claim", "004-loans:T002", "--agent", "ann", agent="lead")
    lists.write(KIT, ANEW)
    lists.continuity("task", "same", "004-loans:T002=004-loans:T003", "--commit", agent="lead")
    assert not lists.status() and lists.show(KIT, "HEAD") == ANEW


def test_a_worker_that_merges_the_new_list_keeps_its_tick_and_logs_only_that(lists):
    lists.continuity("install")
    lists.git("config", "core.hooksPath", "/dev/null")
    lists.continuity("claim", "004-loans:T002", "--agent", "ann", agent="lead")
    lists.git("switch", "-qc", "lend")
    lists.replace(KIT, "[ ] T002", "[x] T002")
    lists.bypass("ann")
    lists.git("switch", "-q", "main")
    anew = ANEW.replace("[ ] T001", "[x] T001")
    lists.write(KIT, anew)
    lists.continuity("task", "same", "004-loans:T002=004-loans:T003", "--commit", agent="lead")
    lists.git("switch", "-q", "lend")
    lists.git("merge", "--no-edit", "main")
    assert lists.read(KIT) == anew.replace("[ ] T003", "[x] T003")

    lists.continuity("session", "close", agent="ann")
    [log] = lists.path.glob(".memory/**/*-ann.md")
    assert "Check a title out" in log.read_text() and "Sweep" not in log.read_text()


def test_a_task_of_ones_own_story_may_have_had_its_number_in_anothers_claim(lists):
    tasks = ["[US1] Lend in lend.py", "[US2] Sweep in broom.py", "[US2] Dust in cloth.py"]

    def plan(titles):
        lists.write(KIT, "".join(f"- [ ] T00{n} {title}\n" for n, title in enumerate(titles, 1)))
        lists.bypass("lead")

    plan(tasks)
    lists.continuity("claim", "004-loans:T001", agent="ann")
    lists.continuity("claim", "004-loans:US2", agent="bo")
    plan([*tasks[1:], tasks[0]])
    assert "ambiguous" in lists.continuity("done", "004-loans:T002", agent="bo", status=2).stderr
    lists.continuity("done", "004-loans:T001", agent="bo")
    assert "[x] T001 [US2] Sweep" in lists.read(KIT)


def test_done_asks_before_it_ticks_a_task_that_was_reworded(lists):
    lists.continuity("claim", "004-loans:T002", "--agent", "ann", agent="lead")
    lists.replace(KIT, "Lend a book", "Sell a book")
    assert "warning[claimed-task-lost]" in check(lists, 0)
    lists.commit(agent="lead")
    assert (
        "continuity done 004-loans:T002" in lists.continuity("done", agent="ann", status=1).output
    )
    lists.continuity("done", "004-loans:T002", agent="ann")


def test_a_pair_must_begin_with_a_task_that_is_missing(lists):
    for pair in ("004-loans:T002=004-loans:T003", "004-loans:T009=004-loans:T003", "T002"):
        lists.continuity("task", "same", pair, agent="lead", status=2)
    assert not lists.status()


@pytest.mark.slow
@pytest.mark.parametrize("is_settled_late", [False, True])
def test_an_open_request_stays_green_and_ticks_the_successor(forge, is_settled_late):
    worker = forge.worker(2, hooks=False)
    worker.continuity("done", "--commit")
    push(worker)
    lead = forge.clone("replan", hooks=False)
    lead.replace(PHASE2, "  - [ ] Cargo weights\n", "")
    lead.append(PHASE2, "  - [ ] Weigh all cargo\n")
    output = check(lead, 1)
    if is_settled_late:
        lead.bypass("lead")
    follow_advice(lead, output)
    push(lead)
    assert forge.judge("replan") == []
    forge.merge("replan")
    assert holders(forge.lead) == [("part-2", "2.2.5")]
    assert forge.judge("part-2") == []
    forge.merge("part-2")
    lead = forge.lead
    lead.continuity("sync")
    assert re.findall(r"  - \[x\] (.*)", lead.read(PHASE2))[-1:] == ["Weigh all cargo"]
    assert holders(lead) == []


def test_the_stored_forms_are_read_and_only_a_lead_names_a_successor(lists):
    lists.write(KIT, ANEW)
    lists.commit(agent="lead")
    shutil.copytree(V3, lists.path / ".continuity/inbox", dirs_exist_ok=True)
    assert "error[entry-removed]" in check(lists, 1, agent="ann")
    lists.continuity("sync", agent="lead")
    assert re.findall(r"\[x\] (T\d+)", lists.read(KIT)) == ["T003"]


def test_a_claim_stays_with_its_archived_list_when_the_name_is_used_again(lists):
    lists.continuity("claim", "add-fines:1.2", "--agent", "ann", "--files", "a.py", agent="lead")
    text = lists.read(OPENSPEC)
    lists.write("openspec/changes/archive/2026-02-01-add-fines/tasks.md", text)
    lists.write(OPENSPEC, text + "- [ ] 1.3 Mail them\n")
    lists.commit(agent="lead")
    assert holders(lists) == []


def shelves(*names):
    return "".join(
        f"- [ ] {n}. {name}\n  - _Requirements: 1_\n  - [ ] {n}.1 Write unit tests\n\n"
        for n, name in enumerate(names, start=1)
    )


def test_a_range_checks_a_clean_merge_by_git_until_it_is_mended(lists):
    lists.write(KIRO, shelves("Cabins", "Meals"))
    lists.commit(agent="lead")
    start = lists.id("HEAD")
    lists.git("switch", "-qc", "meals")
    lists.write("meals.ts", "1\n")
    lists.replace(KIRO, "[ ] 2.1", "[x] 2.1")
    lists.commit(agent="lead")
    lists.git("switch", "-q", "main")
    lists.write(KIRO, shelves("Cabins", "Decks", "Meals"))
    lists.commit(agent="lead")
    lists.git("merge", "-q", "--no-edit", "meals")
    output = lists.continuity("check", "--range", f"{start}..HEAD", status=1).output
    assert "error[tick-moved]" in output and "and tick shelves:3.1" in output
    lists.write(KIRO, shelves("Cabins", "Decks", "Meals").replace("[ ] 3.1", "[x] 3.1"))
    lists.commit(agent="lead")
    lists.continuity("check", "--range", f"{start}..HEAD")


def drive(repo, word, base, ours, theirs):
    for name, text in (("base", base), ("ours", ours), ("theirs", theirs)):
        (repo.path / name).write_bytes(text.encode())
    path = [PHASE] if word == "progress" else []
    done = repo.continuity(f"merge-{word}", "base", "ours", "theirs", "7", *path, status=None)
    return (repo.path / "ours").read_bytes().decode(), done.status


LIST = "- [ ] T1 Lend in src/a.py\n- [ ] T2 Renew in src/b.py\n- [ ] T3 Fine in src/c.py\n"
EDITS = {
    "moved": lambda text: text.replace("src/", "app/src/"),
    "renumbered": lambda text: text.replace("] T", "] T1"),
    "padded": lambda text: text.replace("a.py\n", "a.py\n\n-\n"),
    "ticked": lambda text: re.sub(r"\[ \]( T\d+ Renew)", r"[x]\1", text),
    "noted": lambda text: text.replace("b.py\n", "b.py\n  - Twice at most\n"),
}


@pytest.mark.parametrize("ours", ["moved", "renumbered", "padded"])
@pytest.mark.parametrize("theirs", ["ticked", "noted"])
def test_an_edit_of_every_line_merges_with_work_on_one(lists, ours, theirs):
    ours, theirs = EDITS[ours], EDITS[theirs]
    assert drive(lists, "lists", LIST, ours(LIST), theirs(LIST)) == (ours(theirs(LIST)), 0)


def test_a_number_that_both_sides_give_out_is_a_conflict(lists):
    renumbered = "- [ ] T1 Find\n" + LIST.replace("T3", "T4").replace("T2", "T3").replace(
        "T1", "T2"
    )
    assert drive(lists, "lists", LIST, renumbered, LIST + "- [ ] T4 Mail\n")[1] == 1


@pytest.mark.parametrize("word", ["lists", "progress"])
def test_a_merge_keeps_each_lines_own_ending(lists, word):
    base = "# Plan\n\r\n- [ ] Lend\r\n- [ ] Renew\n- [ ] Fine\n"
    ours = base.replace("[ ] Lend", "[x] Lend")
    theirs = base.replace("[ ] Renew", "[x] Renew") + "- [ ] Mail\r\n"
    assert drive(lists, word, base, ours, theirs) == (theirs.replace("[ ] Lend", "[x] Lend"), 0)


def test_a_plan_that_moves_a_folder_adds_no_task_twice(lists):
    def plan(*tasks):
        lists.write("../plan.md", "# Phase 1: Loans\n\n## Slice 1: Lend\n" + "".join(tasks))
        return lists.continuity("plan", "../plan.md", agent="lead").output

    plan("- Recieve a book in src/a.py\n", "- Enable fines\n")
    output = plan("- Receive a book in app/src/a.py\n", "- Disable fines\n")
    assert "is taken for 1.1.1" in output
    tasks = re.findall(r"  - \[ \] (.*)", lists.read(PHASE))
    assert tasks == ["Recieve a book in src/a.py", "Enable fines", "Disable fines"]
