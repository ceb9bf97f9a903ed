"""Other tools' task lists: finding, claiming and ticking, in both flows."""

import re
import shlex

import pytest

from support import CONFIG, Repo
from support.task_lists import KIRO, KIT, LISTS, OPENSPEC, project_with_lists, tick

HOLDS = "specs/005-holds/tasks.md"
NO_WORK = "warning tick-without-work tasks.md"
NO_PROOF = "warning tick-without-proof tasks.md"


def owners(repo):
    return sorted(claim["owner"] for claim in repo.resume()["claims"])


def ready(repo):
    return [task["task"] for task in repo.continuity("next", "--format", "json").json["tasks"]]


def staged(repo, agent=None):
    repo.git("add", "-A")
    return repo.findings(agent=agent)


def dispatch(repo, task, name, *options):
    folder = repo.path.with_name(name)
    repo.continuity(
        "claim", task, "--agent", name, "--worktree", str(folder), *options, agent="lead"
    )
    return Repo(folder)


def with_remote(repo):
    server = Repo(repo.path.with_name("server.git"))
    repo.git("clone", "-q", "--bare", ".", server.path)
    repo.git("remote", "add", "origin", server.path)
    repo.git("push", "-q", "-u", "origin", "main")
    return server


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
