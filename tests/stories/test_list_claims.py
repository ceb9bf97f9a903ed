"""Claims on the tasks of a list, as the list is renumbered, archived or still unmerged."""

import pytest

from support import Repo
from support.list_stories import dispatch, owners, ready, staged, with_remote
from support.task_lists import KIT, LISTS, OPENSPEC, tick

HOLDS = "specs/005-holds/tasks.md"
NO_WORK = "warning tick-without-work tasks.md"


def test_a_claim_is_seeded_guards_its_box_and_can_be_widened(lists):
    ann = dispatch(lists, "004-loans:T002", "ann")
    dispatch(lists, "004-loans:T003", "bo")
    files = {claim["owner"]: claim["files"] for claim in lists.resume()["claims"]}
    assert files == {"ann": ["src/lend.py"], "bo": ["src/give_back.py"]}
    ann.write("src/more.py", "")
    assert staged(ann) == ["error write-outside-claim more.py"]
    ann.continuity("claim", "--files", "src/more.py")
    ann.write("src/lend.py", "")
    tick(ann, KIT, "T002")
    assert staged(ann) == []
    tick(ann, KIT, "T003")
    assert staged(ann) == ["error foreign-task-edited tasks.md"]


def test_a_named_worker_claims_on_main_and_its_history_passes(lists):
    start = lists.id()
    assert "needs a name" in lists.continuity("claim", "shelves:1.2", status=1).stderr
    lists.continuity("claim", "shelves:1.2", agent="ann")
    lists.continuity("claim", "004-loans:T002", agent="bo")
    lists.write("web/shelf.test.ts", "")
    assert staged(lists, "bo") == ["error write-to-foreign-claim shelf.test.ts"]
    lists.bypass("ann")
    lists.continuity("done", agent="ann")
    assert staged(lists, "ann") == []
    lists.bypass("ann")
    assert owners(lists) == ["bo"]
    lists.continuity("claim", "--files", "src/more.py", agent="bo")  # Files the ended claim away.
    assert lists.findings("--range", f"{start}..HEAD") == []
    lists.continuity("release", "004-loans:T002", agent="bo")
    assert owners(lists) == []


@pytest.mark.parametrize("is_ticked", [True, False])
def test_archiving_ends_a_claim_and_loses_nothing(lists, is_ticked):
    dispatch(lists, "add-fines:1.2", "ann", "--files", "src/fines.py")
    if is_ticked:
        tick(lists, OPENSPEC, "1.2")
        lists.write("src/charges.py", "")
    (lists.path / "openspec/changes/archive").mkdir()
    lists.git("mv", "openspec/changes/add-fines", "openspec/changes/archive/2026-03-01-add-fines")
    assert staged(lists, "lead") == []
    lists.commit()
    assert owners(lists) == []


@pytest.mark.parametrize("archive", ["_archived", ".archive", "Archives"])
def test_an_archive_that_users_made_up_is_one_too(lists, archive):
    dispatch(lists, "shelves:1.2", "ann")
    (lists.path / "web/.kiro/specs" / archive).mkdir()
    lists.git("mv", "web/.kiro/specs/shelves", f"web/.kiro/specs/{archive}")
    assert staged(lists, "lead") == []
    lists.commit()
    assert owners(lists) == []


@pytest.mark.quick
def test_a_claim_follows_a_renumbering_and_not_a_removal(lists):
    dispatch(lists, "004-loans:T004", "ann")
    lists.replace(KIT, "T004", "T009")
    lists.git("mv", "specs/004-loans", "specs/007-loans")
    assert staged(lists, "lead") == []
    lists.commit()
    assert [claim["task"] for claim in lists.resume()["claims"]] == ["007-loans:T009"]
    lists.git("mv", "specs/007-loans", "specs/008-other")
    assert staged(lists, "lead") == ["error claimed-task-lost tasks.md"]


def test_a_list_that_is_only_on_its_feature_branch(lists):
    path = "specs/005-holds/tasks.md"
    lists.git("switch", "-qc", "005-holds")
    lists.write(path, "- [ ] T001 Lay the project out in src/holds.py\n- [ ] T002 Tell them\n")
    lists.commit("Plan")
    ann = dispatch(lists, "005-holds:T001", "ann")
    assert "005-holds:T002" in lists.continuity("status").stdout
    ann.write("src/holds.py", "")
    ann.continuity("done")
    ann.bypass("ann")
    lists.continuity("merge", "agent/ann", agent="lead")
    assert owners(lists) == ["ann"] and "005-holds:T002" in ready(lists)
    lists.git("switch", "-q", "main")
    lists.continuity("merge", "005-holds", agent="lead")
    assert owners(lists) == []


@pytest.fixture
def feature(lists):
    """As Spec Kit leaves a project: the list is on its own branch, and not yet on main."""
    lists.git("switch", "-qc", "005-holds")
    lists.write(HOLDS, "- [ ] T001 [P] Hold in src/hold.py\n- [ ] T002 [P] Tell in src/tell.py\n")
    lists.commit("Plan")
    return lists


def test_anothers_box_is_guarded_in_a_list_that_is_not_merged_yet(feature):
    ann = dispatch(feature, "005-holds:T001", "ann")
    dispatch(feature, "005-holds:T002", "bo")
    edit = {"file_path": HOLDS, "old_string": "[ ] T002", "new_string": "[X] T002"}
    refusal = ann.event("PreToolUse", tool_name="Edit", tool_input=edit, status=2)
    assert f"error[foreign-task-edited] {HOLDS}:2" in refusal.stderr
    ann.write("src/hold.py", "")
    tick(ann, HOLDS, "T001")
    assert staged(ann) == []
    tick(ann, HOLDS, "T002")
    assert staged(ann) == ["error foreign-task-edited tasks.md", NO_WORK]
    ann.bypass("ann")
    merge = feature.continuity("merge", "agent/ann", agent="lead", status=1)
    assert "foreign-task-edited" in merge.output


def test_anothers_box_is_guarded_after_main_has_renumbered_the_folder(lists):
    ann = dispatch(lists, "004-loans:T002", "ann")
    dispatch(lists, "004-loans:T003", "bo")
    lists.git("mv", "specs/004-loans", "specs/007-loans")
    lists.commit()
    ann.write("src/lend.py", "")
    tick(ann, KIT, "T003")
    assert staged(ann) == ["error foreign-task-edited tasks.md"]


def test_status_has_one_row_for_each_task_of_a_list_that_is_not_merged_yet(feature):
    def states():
        rows = feature.continuity("status", "--format", "json").json["tasks"]
        return [(row["task"], row["state"]) for row in rows if "holds" in row["task"]]

    ann = dispatch(feature, "005-holds:T001", "ann")
    assert states() == [("005-holds:T001", "claimed"), ("005-holds:T002", "open")]
    ann.write("src/hold.py", "")
    tick(ann, HOLDS, "T001")
    ann.bypass("ann")
    assert states() == [("005-holds:T001", "in-review"), ("005-holds:T002", "open")]


@pytest.mark.parametrize("folder", ["ann", "ann-again"])
def test_an_agent_goes_on_to_a_second_task_of_a_list_that_is_not_merged_yet(feature, folder):
    ann = dispatch(feature, "005-holds:T001", "ann")
    ann.write("src/hold.py", "")
    tick(ann, HOLDS, "T001")
    ann.bypass("ann")
    feature.continuity("merge", "agent/ann", agent="lead")
    again = Repo(feature.path.with_name(folder))
    options = ("--agent", "ann", "--worktree", str(again.path))
    feature.continuity("claim", "005-holds:T002", *options, agent="lead")
    again.write("src/tell.py", "")
    again.continuity("done")
    again.bypass("ann")
    feature.continuity("merge", again.git("branch", "--show-current").stdout.strip(), agent="lead")
    assert "[ ]" not in feature.read(HOLDS)
    feature.git("switch", "-q", "main")
    feature.continuity("merge", "005-holds", agent="lead")
    assert owners(feature) == []


def test_a_worktree_whose_branch_still_waits_goes_on_with_a_branch_that_git_accepts(lists):
    ann = dispatch(lists, "004-loans:T002", "ann")
    ann.write("src/lend.py", "")
    tick(ann, KIT, "T002")
    ann.bypass("ann")
    dispatch(lists, "004-loans:T004", "ann")
    assert ann.git("branch", "--show-current").stdout == "agent/ann-004-loans-t004\n"


def test_a_task_that_names_only_a_frozen_file_is_claimed_without_it(lists):
    lists.append(KIT, "- [ ] T005 List the tools in package.json\n")
    lists.commit()
    said = lists.continuity("claim", "004-loans:T005", agent="ann").output
    assert "package.json is frozen" in said
    assert [claim["files"] for claim in lists.resume()["claims"]] == [[]]


def test_an_archived_list_of_the_same_name_is_not_the_claims(lists):
    archived = "openspec/changes/archive/2026-01-01-tidy/tasks.md"
    lists.write(archived, "- [x] 1.1 Run the tests\n")
    lists.commit()
    ann = lists.worktree("tidy")
    ann.write("openspec/changes/tidy/tasks.md", "- [ ] 1.1 Run the tests\n")
    ann.commit()
    ann.continuity("claim", "tidy:1.1", "--files", "src/tidy.py")
    lists.commit("Move on", "--allow-empty")
    assert owners(ann) == ["tidy"]


def test_a_claim_with_no_branch_is_kept_fresh_by_its_owners_commits(lists, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("time.time", lambda: 1_000_000_000)
        lists.continuity("claim", "004-loans:T002", agent="ann")
    assert lists.findings("--all") == ["warning stale-claim tasks.md"]
    lists.write("src/lend.py", "")
    lists.bypass("ann")
    assert lists.findings("--all") == []


def test_claims_stay_local_until_they_are_pushed(lists):
    server = with_remote(lists)
    other = Repo(lists.path.with_name("other"))
    lists.git("clone", "-q", server.path, other.path)
    lists.continuity("claim", "004-loans:T002", agent="ann")
    other.continuity("claim", "004-loans:T004", agent="bo")
    assert "continuity" not in server.git("branch").stdout
    lists.continuity("claim", "004-loans:T002", "--push", agent="ann")
    assert "is taken" in other.continuity("claim", "004-loans:T002", agent="bo", status=1).stderr
    other.continuity("claim", "004-loans:T003", agent="bo")
    lists.git("fetch", "-q")
    assert owners(lists) == ["ann", "bo", "bo"]
    tick(lists, KIT, "T002")
    lists.commit()
    assert owners(lists) == ["bo", "bo"]


def test_a_progress_tree_beside_the_lists_keeps_its_claims_in_its_files(plain):
    plain.write(KIT, LISTS[KIT])
    plain.continuity("init", "--no-install")
    plain.commit()
    before = plain.resume()["claims"]
    taken = before[0]["files"][0]
    refusal = plain.continuity("claim", "004-loans:T002", "--files", taken, agent="ann", status=1)
    assert "is taken" in refusal.stderr
    plain.continuity("claim", "004-loans:T002", agent="ann")
    assert plain.status() == [] and len(owners(plain)) == len(before) + 1
    plain.continuity("release", before[0]["task"], agent="lead")
    assert plain.status() != [] and len(owners(plain)) == len(before)
