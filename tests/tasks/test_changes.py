"""What happened to the tasks between two states, and which tasks need no work."""

import pytest

from continuity_hooks.core.model import Project
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import open_project
from continuity_hooks.git.repository import open_repository
from continuity_hooks.tasks.changes import task_changes
from continuity_hooks.tasks.check_tasks import needs_no_work
from continuity_hooks.tasks.work import names_fitting

from support import CONFIG, Repo

LIST = "openspec/changes/fines/tasks.md"
OTHER = "openspec/changes/holds/tasks.md"
ARCHIVED = "openspec/changes/archive/2026-03-01-fines/tasks.md"
COUNT = "- [x] 1.1 Count the late days\n"
CHARGE = "- [ ] 1.2 Charge the reader for each late day\n"
MAIL = "- [ ] 1.3 Mail a reminder\n"
START = COUNT + CHARGE + MAIL


def ticked(text):
    return text.replace("[ ]", "[x]")


@pytest.fixture(scope="module")
def empty(sealed_session, tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("changes") / "repo", "--template=")
    repo.write(CONFIG, "version = 1\n[lists]\npaths = ['openspec/changes/*/tasks.md']\n")
    repo.commit()
    with open_repository(str(repo.path)) as opened:
        yield open_project(opened.tree(opened.head))


def changes(empty, before, after):
    def state(files):
        data = {path: text.encode() for path, text in files.items()}
        return Project(ProposedTree(empty.tree, data), empty.layout)

    found = task_changes(state(before), state(after))
    assert found == task_changes(state(before), state(after), [*before, *after])
    return [f"{change.kind} {change.item.id}" for change in found]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({LIST: COUNT + ticked(CHARGE) + MAIL}, ["ticked 1.2"]),
        ({LIST: START.replace("[x]", "[ ]")}, ["reopened 1.1"]),
        ({LIST: COUNT + MAIL}, ["dropped 1.2"]),
        ({}, ["dropped 1.1", "dropped 1.2", "dropped 1.3"]),
        ({LIST: f"{COUNT}{CHARGE}\n<!--\n{MAIL}-->\n"}, ["dropped 1.3"]),
        ({LIST: START.replace("1.3 Mail a reminder", "~~1.3 Mail a reminder~~")}, ["dropped 1.3"]),
        ({LIST: START.replace("[ ] 1.3", "[ ]* 1.3")}, ["dropped 1.3"]),
        ({LIST: START.replace("Mail a reminder", "Paint the shelves")}, ["dropped 1.3"]),
        ({LIST: COUNT + CHARGE + "- [x] 1.3 Nothing was needed\n"}, ["ticked 1.3"]),
        ({LIST: START, OTHER: "- [x] 2.1 Hold a book\n- [ ] 2.2 Tell\n"}, ["ticked 2.1"]),
        ({ARCHIVED: COUNT + ticked(CHARGE) + MAIL}, ["ticked 1.2", "archived 1.3"]),
        ({LIST: START.replace("Count the", "Never count the")}, ["dropped 1.1", "ticked 1.1"]),
        # None of these changes a task.
        ({LIST: MAIL + COUNT + CHARGE}, []),
        ({LIST: "## Later\n\n" + START.replace("1.", "4.")}, []),
        ({LIST: START.replace("for each late", "for every late")}, []),
        ({LIST: START.replace("reader for", "reader\n      for")}, []),
        ({LIST: "\ufeff" + START.replace("\n", "\r\n").replace("- [", "* [")}, []),
        ({LIST: START.replace("[ ] 1.2", "[-] 1.2") + "- [ ] 1.4 Waive a fine\n"}, []),
        ({LIST: COUNT + CHARGE, OTHER: MAIL}, []),
        ({OTHER: START}, []),
    ],
)
def test_what_an_edit_does_to_the_tasks(empty, after, expected):
    assert changes(empty, {LIST: START}, after) == expected


def test_tasks_that_read_the_same_are_told_apart_by_their_place(empty):
    twins = "## Lend\n- [x] 1 Test it\n## Renew\n- [ ] 2 Test it\n"
    swapped = "## Lend\n- [ ] 1 Test it\n## Renew\n- [x] 2 Test it\n"
    assert changes(empty, {LIST: twins}, {LIST: swapped}) == ["reopened 1", "ticked 2"]


@pytest.mark.parametrize(
    "title",
    [
        "make lint passes",
        "All tests pass.",
        "Verify that no caller is left",
        "[P] [US1] Manually confirm the page loads",
        "**Review** the wording",
        "Checkpoint - Ensure all tests pass",
        "Run the linter",
        "Smoke test the installer",
        "Open a pull request",
    ],
)
def test_a_task_that_only_checks_needs_no_work(title):
    assert needs_no_work(title)


@pytest.mark.parametrize(
    "title",
    [
        "Make the tests pass",
        "Add a check for late days",
        "Checkout page for fines",
        "Review the prices and update the table",
        "Write tests that pass",
        "Test the tax",
        "Validate the reader's address in the form",
    ],
)
def test_any_other_task_needs_work(title):
    assert not needs_no_work(title)


def test_a_task_may_leave_out_the_first_folders_of_a_path():
    names = ["api/cart.py", "cart.py", "api/", "art.py", "cart.py/", "web/api/cart.py"]
    assert names_fitting(["src/api/cart.py"], names) == {"api/cart.py", "cart.py", "api/"}
