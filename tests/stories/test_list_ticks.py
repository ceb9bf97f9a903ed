"""Ticks in a list: the work and the run that they need, and their entries."""

import re

import pytest

from support import CONFIG
from support.list_stories import dispatch, owners, ready, staged
from support.task_lists import KIRO, KIT, LISTS, OPENSPEC, tick

NO_WORK = "warning tick-without-work tasks.md"
NO_PROOF = "warning tick-without-proof tasks.md"


def test_what_counts_as_work(lists):
    lists.replace(KIT, "in src/lend.py, per plan.md", "in plan.md")
    lists.commit()
    tick(lists, KIT, "T002")
    lists.write("specs/004-loans/tasks.meta.json", "{}")
    assert staged(lists) == [NO_WORK]
    lists.append("specs/004-loans/plan.md")  # The task names it.
    assert staged(lists) == []
    lists.commit()
    lists.write("src/give_back.py", "")
    lists.commit()
    tick(lists, KIT, "T003")
    assert staged(lists) == []
    lists.commit()
    tick(lists, KIT, "T004")
    assert staged(lists) == [NO_WORK]


def test_honest_ticks_in_commits_of_their_own_pass_in_the_hook_a_range_and_audit(lists):
    lists.write(
        KIRO,
        "- [ ] 1. Shelves\n  - [ ] 1.1 Number them\n  - [ ] 1.2 Label them in web/label.ts\n"
        "  - [ ]* 1.3 Test them\n- [ ] 2. Checkpoint - All is well\n- [ ] 3. Run the linter\n"
        "- [ ] 4. Colour them in web/label.ts\n",
    )
    lists.commit("Plan")
    start = lists.id()
    lists.write("web/label.ts", "")
    lists.replace(KIRO, "[ ] 1.1", "[-] 1.1")
    lists.commit()
    lists.replace(KIRO, "[-] 1.1", "[ ] 1.1")
    for task in ("1.1 ", "1.2 ", "1. ", "2. ", "3. "):
        tick(lists, KIRO, task)
        assert staged(lists) == [], task
        lists.commit()
    tick(lists, KIRO, "4. ")  # Its file was changed for 1.2.
    assert staged(lists) == [NO_WORK]
    lists.commit()
    assert lists.findings("--range", f"{start}..HEAD") == [NO_WORK]
    audit = lists.continuity("audit", status=None).stdout
    assert re.findall(r"shelves:\S+", audit) == ["shelves:4"]


def test_planning_on_a_branch_is_not_work(lists):
    lists.git("switch", "-qc", "loans")
    lists.replace(KIT, " in src/renew.py", "")
    for path in ("CLAUDE.md", "specs/005-holds/spec.md", ".specify/memory/constitution.md"):
        lists.write(path, "Plans\n")
    lists.commit()
    tick(lists, KIT, "T004")
    assert staged(lists) == [NO_WORK]
    lists.write("specs/unit/renew.json", "{}")
    assert staged(lists) == []


def test_a_tick_is_seen_under_a_new_title_and_in_the_commit_that_archives_it(lists):
    lists.replace(OPENSPEC, "[ ] 1.2 Charge for them", "[x] 1.2 Nothing was needed")
    assert staged(lists) == [NO_WORK]
    (lists.path / "openspec/changes/archive").mkdir()
    lists.git("mv", "openspec/changes/add-fines", "openspec/changes/archive/2026-03-01-add-fines")
    lists.write("openspec/specs/fines/spec.md", "# Fines\n")
    assert staged(lists) == [NO_WORK]


def test_a_tick_is_judged_by_a_known_result_and_else_skipped(lists):
    tick(lists, KIT, "T002")
    lists.write("src/lend.py", "")
    lists.write("src/broken", "")
    assert staged(lists) == []
    assert "tick-without-proof" in lists.continuity("check", "--format", "json").stdout
    lists.continuity("verify", status=1)
    assert staged(lists) == [NO_PROOF]


def test_the_frameworks_stamping_hook_judges_a_tick_by_its_run(lists):
    tick(lists, KIT, "T002")
    lists.write("src/broken", "")
    lists.git("add", "-A")
    hook = lists.continuity("framework-hook", "refresh", env={"GIT_INDEX_FILE": ".git/index"})
    assert "warning[tick-without-proof]" in hook.output


@pytest.mark.slow
def test_as_an_error_it_stops_a_commit_and_a_merge_by_their_own_run(lists):
    lists.append(CONFIG, '\n[rules]\ntick-without-proof = "error"\n')
    lists.commit()
    lists.continuity("install")
    ann = dispatch(lists, "004-loans:T002", "ann")
    ann.write("src/lend.py", "")
    tick(ann, KIT, "T002")
    ann.commit()
    lists.write("src/broken", "")
    tick(lists, KIT, "T004")
    assert "tick-without-proof" in lists.commit(agent="lead", status=1).output
    lists.git("restore", "--staged", "--worktree", KIT)
    lists.commit(agent="lead")
    merge = lists.continuity("merge", "agent/ann", agent="lead", status=1)
    assert "tick-without-proof" in merge.output


@pytest.mark.slow
def test_with_pull_requests_ticks_are_entries_that_sync_folds(lists):
    lists.continuity("init", "--flow", "pull-request", "--no-install")
    lists.commit()
    for task, name in (("T002", "lend"), ("T003", "give_back")):
        worker = lists.worktree(name)
        worker.continuity("claim", f"004-loans:{task}")
        worker.write(f"src/{name}.py", "")
        worker.commit()
        worker.continuity("done")
        assert staged(worker) == [] and worker.read(KIT) == LISTS[KIT]
        worker.commit()
    lists.git("merge", "-q", "--no-edit", "lend", "give_back")
    assert owners(lists) == [] and "004-loans:T004" in ready(lists)
    lists.continuity("done", "add-fines:1.2", agent="lead")
    lists.commit()
    lists.write("src/broken", "")
    lists.commit()
    lists.continuity("verify", status=1)
    assert "tick-without-proof" in lists.continuity("sync", agent="lead").output
    assert lists.read(KIT) == LISTS[KIT].replace("[ ] T002", "[X] T002").replace(
        "[ ] T003", "[X] T003"
    )
    assert NO_WORK not in staged(lists, "lead")
