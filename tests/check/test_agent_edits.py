"""An edit to a task list gets the verdict before the write that it would get at the commit."""

import json
import re

import pytest

from support import Repo
from support.task_lists import KIT, LISTS, adopt, project_with_lists, tick

UNHELD = ["error[foreign-task-edited] specs/004-loans/tasks.md:11"]
REFUSAL = ["error[foreign-task-edited] specs/004-loans/tasks.md:10"]


@pytest.fixture(scope="module")
def claimed(sealed_session, tmp_path_factory):
    repo = adopt(project_with_lists(tmp_path_factory.mktemp("edits") / "repo"), "--no-install")
    repo.continuity("claim", "004-loans:T002", agent="ann")
    repo.continuity("claim", "004-loans:T003", agent="bo")
    return repo.path


@pytest.fixture
def lists(claimed, tmp_path):
    return Repo.copy_of(claimed, tmp_path)


def errors(result):
    return sorted(set(re.findall(r"error\[[\w-]+\] [\w./:-]+", result.output)))


def before_the_write(repo, client, tool, given, agent="ann"):
    event = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given}
    payload = json.dumps({"cwd": str(repo.path), **event})
    result = repo.continuity("agent-hook", client, stdin=payload, agent=agent, status=None)
    assert "nothing was checked" not in result.output
    return errors(result)


def edit(repo, old, new, agent="ann", **more):
    given = {"file_path": KIT, "old_string": old, "new_string": new, **more}
    return before_the_write(repo, "claude", "Edit", given, agent)


def calls_that_tick(task_id):
    old, new = f"[ ] {task_id}", f"[X] {task_id}"
    whole = LISTS[KIT].replace(old, new)
    [line] = [line for line in LISTS[KIT].splitlines() if old in line]
    patch = (
        "*** Begin Patch\n*** Update File: src/lend.py\n@@\n+pass\n"
        f"*** Update File: {KIT}\n@@\n-# Tasks: Loans\n+# Loans\n \n"
        f"@@ ## Phase 2: Lending\n-{line}\n+{line.replace(old, new)}\n*** End Patch\n"
    )
    edits = [{"old_string": "Loans", "new_string": "Loan"}, {"old_string": old, "new_string": new}]
    return [
        ("claude", "Write", {"file_path": KIT, "content": whole}),
        ("claude", "Edit", {"file_path": KIT, "old_string": old, "new_string": new}),
        ("claude", "MultiEdit", {"file_path": KIT, "edits": edits}),
        ("codex", "apply_patch", {"command": patch}),
        ("codex", "Bash", {"command": f"apply_patch <<'EOF'\n{patch}EOF"}),
        ("copilot", "create", {"path": KIT, "file_text": whole}),
        ("copilot", "edit", json.dumps({"path": KIT, "old_str": old, "new_str": new})),
        ("copilot", "apply_patch", patch),
        ("cursor", "Write", {"file_path": KIT, "content": whole}),
        ("gemini", "replace", {"file_path": KIT, "old_string": old, "new_string": new}),
        ("opencode", "edit", {"filePath": KIT, "oldString": old, "newString": new}),
        ("opencode", "apply_patch", {"patchText": patch}),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.quick
def test_each_client_may_tick_its_own_box_and_not_anothers(lists, line_end):
    lists.write(KIT, LISTS[KIT].replace("\n", line_end))
    for call in calls_that_tick("T002"):
        assert before_the_write(lists, *call) == [], call
    for call in calls_that_tick("T003"):
        assert before_the_write(lists, *call) == REFUSAL, call


@pytest.mark.parametrize(
    ("agent", "old", "new", "expected"),
    [
        ("ann", "[ ] T003", "[-] T003", REFUSAL),
        ("ann", "[ ]", "[x]", [*REFUSAL, *UNHELD]),
        ("ann", "Take it back", "Take it all back", REFUSAL),
        ("ann", "[ ] T004", "[x] T004", UNHELD),
        ("ann", "Renew a loan", "Renew the loan", []),
        ("ann", "T00", "T01", []),
        ("ann", "- [", "* [", []),
        ("lead", "[ ] T003", "[x] T003", []),
        (None, "[ ] T003", "[x] T003", []),
    ],
)
def test_the_commit_agrees(lists, agent, old, new, expected):
    assert edit(lists, old, new, agent, replace_all=True) == expected
    lists.write(KIT, LISTS[KIT].replace(old, new))
    lists.git("add", "-A")
    assert errors(lists.continuity("check", agent=agent, status=None)) == expected


def test_what_is_on_disk_already_is_not_held_against_an_edit(lists):
    tick(lists, KIT, "T003")
    assert edit(lists, "[ ] T002", "[x] T002") == []
    assert edit(lists, "[x] T003", "[ ] T003") == []


def test_settling_a_conflict_may_bring_in_anothers_tick(lists):
    [line] = [line for line in LISTS[KIT].splitlines(keepends=True) if "T003" in line]
    ticked = line.replace("[ ]", "[x]")
    conflict = f"<<<<<<< HEAD\n{line}=======\n{ticked}>>>>>>> agent/bo\n"
    lists.replace(KIT, line, conflict)
    assert edit(lists, conflict, ticked) == []


def test_half_of_a_move_and_an_edit_that_cannot_apply_pass(lists):
    [line] = [line for line in LISTS[KIT].splitlines(keepends=True) if "T003" in line]
    assert edit(lists, line, "") == []
    assert edit(lists, "[ ]", "[x]") == []
    assert before_the_write(lists, "claude", "Edit", {"file_path": KIT, "edits": [3]}) == []


@pytest.mark.parametrize("task_id", ["T003", "T004"])
def test_writing_the_whole_list_without_a_task_is_no_half_of_a_move(lists, task_id):
    kept = [line for line in LISTS[KIT].splitlines(keepends=True) if f"] {task_id}" not in line]
    given = {"file_path": KIT, "content": "".join(kept)}
    refusal = before_the_write(lists, "claude", "Write", given)
    assert refusal == [f"error[foreign-task-edited] {KIT}"]
