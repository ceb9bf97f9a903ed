"""What an agent may do to the tasks that it does not hold, by every route."""

import pytest

from support import PHASE2
from support.task_lists import KIT, LISTS, OPENSPEC, tick

ERROR = ["error foreign-task-edited tasks.md"]
WARNING = ["warning foreign-task-edited tasks.md"]
AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
CHARGE = "- [ ] 1.2 Charge for them\n"


@pytest.fixture
def ann(lists):
    lists.git("switch", "-qc", "ann")
    lists.continuity("claim", "004-loans:T002")
    lists.write("src/lend.py", "")
    return lists


def archive(repo):
    (repo.path / "openspec/changes/archive").mkdir()
    repo.git("mv", "openspec/changes/add-fines", "openspec/changes/archive/2026-03-01-add-fines")


def judged(repo, *options, **how):
    repo.git("add", "-A")
    return repo.findings(*options, **how)


ROUTES = {
    "tick": lambda repo: tick(repo, OPENSPEC, "1.2"),
    "reopen": lambda repo: repo.replace(OPENSPEC, "[x]", "[ ]"),
    "drop": lambda repo: repo.replace(OPENSPEC, CHARGE, ""),
    "strike out": lambda repo: repo.replace(OPENSPEC, CHARGE, "- [ ] ~~1.2 Charge for them~~\n"),
    "delete the list": lambda repo: repo.git("rm", "-q", OPENSPEC),
    "move the list away": lambda repo: repo.git("mv", OPENSPEC, "openspec/changes/old.md"),
    "archive": archive,
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_worker_is_refused_at_the_commit_and_in_a_range(ann, route):
    ROUTES[route](ann)
    assert judged(ann) == ERROR
    ann.bypass("ann")
    assert judged(ann, "--range", "main..HEAD") == ERROR


@pytest.mark.parametrize("route", ROUTES)
def test_an_agent_with_no_claim_may_replan_with_a_warning(lists, route):
    lists.write("src/fines.py", "")
    ROUTES[route](lists)
    assert judged(lists, env=AGENT) == ([] if route == "tick" else WARNING)
    assert judged(lists) == []


def test_an_agent_may_tidy_finished_tasks_away(lists):
    lists.write(OPENSPEC, CHARGE)
    assert judged(lists, env=AGENT) == []


def test_a_worker_may_tick_its_own_and_reword_move_or_add_others(ann):
    tick(ann, KIT, "T002")
    ann.replace(KIT, "Renew a loan", "Renew the loan")
    ann.replace(OPENSPEC, CHARGE, "- [ ] 1.3 Waive a fine\n")
    ann.append(KIT, f"\n## Phase 3\n\n{CHARGE}- [x] T005 Name the module\n")
    assert judged(ann) == []


def test_a_worker_may_close_the_parent_and_archive_the_list_that_it_finished(lists):
    lists.write(OPENSPEC, "- [ ] 1 Fines\n  - [x] 1.1 Count\n  - [ ] 1.2 Charge in src/fines.py\n")
    lists.commit()
    lists.git("switch", "-qc", "ann")
    lists.continuity("claim", "add-fines:1.2")
    lists.write("src/fines.py", "")
    tick(lists, OPENSPEC, "1 ")
    assert ERROR[0] in judged(lists)
    tick(lists, OPENSPEC, "1.2")
    archive(lists)
    assert judged(lists) == []


def test_a_worker_may_take_back_a_wrong_tick(ann):
    tick(ann, OPENSPEC, "1.2")
    ann.bypass("ann")
    ann.write(OPENSPEC, LISTS[OPENSPEC])
    assert judged(ann) == []
    ann.bypass("ann")
    assert judged(ann, "--range", "main..HEAD") == []


@pytest.mark.parametrize(("keeps_their_tick", "expected"), [(True, []), (False, ERROR)])
def test_settling_a_conflict_keeps_what_main_did(ann, keeps_their_tick, expected):
    ann.replace(KIT, "per plan.md", "per plan.md, today")
    ann.bypass("ann")
    ours = ann.read(KIT)
    ann.git("switch", "-q", "main")
    tick(ann, KIT, "T003")
    ann.commit(agent="lead")
    ann.git("switch", "-q", "ann")
    ann.git("merge", "main", status=1)
    ann.write(KIT, ours.replace("[ ] T003", "[x] T003") if keeps_their_tick else ours)
    assert judged(ann) == expected


@pytest.mark.quick
def test_ticking_first_does_not_let_done_through(ann):
    tick(ann, KIT, "T004")
    assert "outside your claim" in ann.continuity("done", "004-loans:T004", status=1).stderr


def test_the_progress_tree_is_guarded_before_the_write_and_at_the_commit(plain):
    [line, *_] = [line for line in plain.read(PHASE2).splitlines() if "  - [ ] " in line]
    edit = {"file_path": PHASE2, "old_string": line, "new_string": line.replace("[ ]", "[x]")}
    refusal = plain.event("PreToolUse", agent="be-1", tool_name="Edit", tool_input=edit, status=2)
    assert "which it does not hold" in refusal.stderr
    plain.replace(PHASE2, line, edit["new_string"])
    assert "error foreign-task-edited phase-02.md" in judged(plain, agent="be-1")
