"""`tick-without-work` judges each tick by its own task: at a commit, in a range, in `audit`."""

import pytest

from support import Repo
from support.task_lists import KIT, OPENSPEC, adopt, tick

MISSING, NO_WORK = "file is missing", "no work goes"
TODO = "- [ ] Lend a book\n- [ ] Renew a loan\n- [ ] Fine the late\n- [ ] Mail them\n"


def kinds(messages):
    return [kind for message in messages for kind in (MISSING, NO_WORK) if kind in message]


def said(repo, *options):
    repo.git("add", "-A")
    verdict = repo.continuity("check", "--format", "json", *options, status=None).json
    return kinds(finding["message"] for finding in verdict["findings"])


def audited(repo):
    agents = repo.continuity("audit", "--format", "json", status=None).json["agents"]
    return kinds(finding["message"] for agent in agents for finding in agent["findings"])


@pytest.mark.quick
def test_work_on_one_task_does_not_stand_for_anothers_file(lists):
    lists.write("src/lend.py", "")
    tick(lists, KIT, "T002")
    assert said(lists) == []
    tick(lists, KIT, "T004")
    assert said(lists) == [MISSING]
    lists.write("app/src/renew.py", "")
    assert said(lists) == []


def test_work_in_other_tasks_files_does_not_stand_for_an_untouched_one(lists):
    lists.write("src/lend.py", "")
    lists.write("src/renew.py", "")
    lists.commit()
    path = "specs/005-holds/tasks.md"
    lists.write(path, "- [ ] T001 Hold in src/lend.py\n- [ ] T002 Wait in src/renew.py\n")
    lists.commit()
    lists.write("src/lend.py", "hold = 1\n")
    lists.write("tests/test_lend.py", "")
    tick(lists, path, "T001")
    assert said(lists) == []
    tick(lists, path, "T002")
    assert said(lists) == [NO_WORK]
    lists.write("src/waiting.py", "")
    assert said(lists) == []


def test_a_file_is_not_missing_if_it_is_cited_removed_respelt_or_the_programs(lists):
    lists.write("web/src/routes/Fines.ts", "read('fines.json')\n")
    for task in (
        "Show the fines in web/routes/fines.js",
        "Keep the fines in fines.json",
        "Delete src/never.py",
        "Sum the fines as in legacy/fines.rb",
        "Wrap store/loans.Ledger",
        "Set up Prism.js for the samples",
    ):
        lists.append(KIT, f"- [x] {task}\n")
    assert said(lists) == []
    lists.commit()
    lists.append(KIT, "- [x] Sort fines.json\n")
    assert said(lists) == []
    for name in ("web/fines.ts", "holds.json", "Holds.js"):
        lists.write(KIT, f"- [x] List the holds in {name}\n")
        assert said(lists) == [MISSING]


def test_a_file_that_is_gone_or_ignored_is_not_missing(lists):
    lists.write("src/old.py", "")
    lists.write(".gitignore", "build/\n")
    lists.commit()
    lists.git("rm", "-q", "src/old.py")
    lists.append(KIT, "- [x] T005 Remove src/old.py\n- [x] T006 Pack build/app.js\n")
    assert said(lists) == []
    lists.commit()
    lists.append(KIT, "- [x] T007 Stop importing src/old.py\n- [x] T008 Write .cache/loans.json\n")
    assert said(lists) == []


def test_a_note_may_cite_a_file_of_another_project(lists):
    lists.append(KIT, "- [x] T005 Port the fines\n  - Source: legacy/fines.rb\n")
    assert said(lists) == []
    lists.append(KIT, "- [x] T006 Show the fines\n  - Write `web/fines.ts`\n")
    assert said(lists) == [MISSING]


def test_a_report_that_the_list_asks_for_is_work(lists):
    lists.write(OPENSPEC, "- [ ] 1.1 Weigh each fine\n- [ ] 1.2 Put the findings in FINES.md\n")
    lists.commit()
    lists.write("openspec/changes/add-fines/FINES.md", "Too high\n")
    lists.commit()
    tick(lists, OPENSPEC, "1.1")
    assert said(lists) == [NO_WORK]
    tick(lists, OPENSPEC, "1.2")
    assert said(lists) == []


def test_a_list_that_arrives_ticked_is_judged_by_its_files(lists):
    lists.write("specs/005-holds/tasks.md", "- [x] T001 Plan the holds\n")
    assert said(lists) == []
    lists.append("specs/005-holds/tasks.md", "- [x] T002 Hold a book in src/hold.py\n")
    assert said(lists) == [MISSING]


def test_a_task_of_the_progress_tree_is_judged_by_its_files(plain):
    phase = plain.path / ".memory/pipeline/progress/phases/phase-01.md"
    plain.append(str(phase.relative_to(plain.path)), "  - [x] Print the tickets in src/print.ts\n")
    assert said(plain) == [MISSING]
    plain.write("src/print.ts", "")
    assert said(plain) == []


@pytest.mark.parametrize(
    ("old", "new", "file"),
    [("[x] T004", "[ ] T004", None), ("src/renew.py", "test.sh", None), ("", "", "src/renew.py")],
)
def test_in_a_request_the_warning_goes_once_its_advice_is_followed(lists, old, new, file):
    lists.git("switch", "-qc", "loans")
    tick(lists, KIT, "T004")
    lists.commit()
    assert said(lists, "--range", "main..HEAD") == [MISSING]
    lists.write(file, "") if file else lists.replace(KIT, old, new)
    lists.commit()
    assert MISSING not in said(lists, "--range", "main..HEAD")


def test_ticks_that_catch_up_with_a_batch_of_work_pass(lists):
    lists.write(OPENSPEC, TODO)
    lists.commit()
    lists.write("src/loans.py", "")
    tick(lists, OPENSPEC, "Lend")
    tick(lists, OPENSPEC, "Renew")
    lists.commit()
    tick(lists, OPENSPEC, "Fine")
    assert said(lists) == []
    lists.commit()
    tick(lists, OPENSPEC, "Mail")
    assert said(lists) == [NO_WORK]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("Count the days in src/loans.py", []),
        ("Add a late fine", []),
        ("Mail the readers", [NO_WORK]),
        ("Return a book", [NO_WORK]),
    ],
)
def test_work_that_came_with_anothers_tick_counts_if_it_is_about_the_task(lists, second, expected):
    lists.write(OPENSPEC, f"- [ ] Lend a book in src/loans.py\n- [ ] {second}\n")
    lists.commit()
    lists.write("src/loans.py", "def lend(book):\n    return book\n\nlateFine = 2\n")
    tick(lists, OPENSPEC, "Lend")
    lists.commit()
    tick(lists, OPENSPEC, second)
    assert said(lists) == expected


def test_a_link_to_work_elsewhere_goes_with_a_tick(lists):
    lists.write(OPENSPEC, TODO)
    lists.commit()
    tick(lists, OPENSPEC, "Mail")
    assert said(lists) == [NO_WORK]
    lists.replace(OPENSPEC, "Mail them", "Mail them: https://example.org/mailings/4")
    assert said(lists) == []


def test_an_agents_first_tick_cannot_lean_on_work_from_before_we_were_adopted(tmp_path):
    repo = Repo.create(tmp_path / "repo", "--template=")
    for path in ("TODO.md", "src/old.py"):
        repo.write(path, TODO)
        repo.commit()
    adopt(repo, "--no-install")
    tick(repo, "TODO.md", "Lend")
    assert said(repo) == []
    assert repo.findings(env={"AI_AGENT": "1"}) == ["warning tick-without-work TODO.md"]


def test_audit_judges_a_side_branch_as_one_where_it_knows_no_integration_branch(tmp_path):
    repo = Repo.create(tmp_path / "repo", "--template=")
    repo.write("TODO.md", TODO)
    repo.commit()
    repo.git("branch", "-m", "shelf")
    repo.git("switch", "-qc", "side")
    repo.write("src/loans.py", "")
    for task in ("Lend", "Renew"):
        tick(repo, "TODO.md", task)
        repo.commit()
    repo.git("switch", "-q", "--detach", "shelf")
    repo.git("merge", "-q", "--no-ff", "-m", "Loans", "side")
    repo.git("branch", "-D", "side")
    assert audited(repo) == []


def test_audit_sees_a_list_that_was_removed_later(tmp_path):
    repo = Repo.create(tmp_path / "repo", "--template=")
    for path in ("TODO.md", KIT):
        repo.write(path, TODO)
        repo.commit()
        tick(repo, path, "Lend")
        repo.commit()
    repo.git("rm", "-q", "TODO.md", KIT)
    repo.commit()
    assert audited(repo) == [NO_WORK, NO_WORK]
