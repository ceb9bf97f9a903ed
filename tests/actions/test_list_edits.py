"""`task`, `note`, `blocker` and `session close` in a project that has only lists."""

import pytest

from support import Repo
from support.task_lists import FERRY, FERRY_TASKS, KIRO, OPENSPEC, adopt, project_with_lists

TODO = """\
# To do

* [x] Buy rope
* [ ] Paint the hull
  before the winter
  * [ ] Sand it
* [ ] Fly a flag"""


@pytest.fixture(scope="module")
def adopted(sealed_session, tmp_path_factory):
    repo = project_with_lists(tmp_path_factory.mktemp("edits") / "repo")
    repo.write("TODO.md", TODO)
    repo.write(FERRY, FERRY_TASKS)
    return adopt(repo, "--no-install").path


@pytest.fixture
def lists(adopted, tmp_path):
    return Repo.copy_of(adopted, tmp_path)


def run(repo, *arguments, status=0):
    said = repo.continuity(*arguments, agent="lead", status=status).output
    assert "slice" not in said.lower()
    return said


def address(repo, words):
    rows = repo.continuity("status", "--all", "--format", "json").json["tasks"]
    return next(row["task"] for row in rows if words in row["title"])


@pytest.mark.parametrize(
    ("where", "path", "lines"),
    [
        (["TODO"], "TODO.md", "* [ ] Fly a flag\n* [ ] Moor"),
        (["001-ferry:US1"], FERRY, "ticket prints\n- [ ] T011 [US1] Moor\n\n"),
        (["001-ferry", "--before", "001-ferry:T010"], FERRY, "- [ ] T011 Moor\n- [ ] T010"),
        (["add-fines"], OPENSPEC, "for them\n- [ ] 1.3 Moor\n"),
        (["shelves"], KIRO, "test.ts`\n- [ ] 2. Moor\n"),
        (["shelves:1.1"], KIRO, "2.1_\n  - [ ] 1.3 Moor\n"),
    ],
)
def test_a_new_task_looks_like_its_neighbours(lists, where, path, lines):
    run(lists, "task", "add", where[0], "Moor", *where[1:])
    assert lines in lists.read(path)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_plain_list_is_edited_in_its_own_style(lists, newline):
    lists.write("TODO.md", b"\xef\xbb\xbf" + TODO.replace("\n", newline).encode())
    run(lists, "task", "rename", address(lists, "hull before the winter"), "Tar the hull")
    run(lists, "note", address(lists, "Tar the"), "[x] Use pitch")
    run(lists, "task", "move", address(lists, "Buy rope"), "--to", address(lists, "Tar the"))
    run(lists, "task", "drop", address(lists, "Sand it"))
    text = (
        "# To do\n\n* [ ] Tar the hull\n  - Note: \\[x] Use pitch\n* [x] Buy rope\n* [ ] Fly a flag"
    )
    expected = b"\xef\xbb\xbf" + text.replace("\n", newline).encode()
    assert (lists.path / "TODO.md").read_bytes() == expected


def test_a_claim_on_a_story_goes_with_its_tasks_and_keeps_them(lists):
    run(lists, "claim", "001-ferry:US2", "--agent", "ann")
    run(lists, "task", "rename", "001-ferry:T007", "Book a sleeping cabin in src/cabins.ts")
    run(lists, "task", "move", "001-ferry:T005", "--to", "001-ferry:US2")
    assert "T007 [US2] Book a sleeping" in lists.read(FERRY)
    assert "decks.ts\n- [ ] T005 [US2] Verify" in lists.read(FERRY)
    assert "is claimed" in run(lists, "task", "drop", "001-ferry:T008", status=1)
    assert "several tasks" in run(lists, "task", "drop", "001-ferry:US1", status=2)
    assert [claim["task"] for claim in lists.resume()["claims"]] == ["001-ferry:T006..T008"]
    run(lists, "claim", "001-ferry:US2")
    assert [claim["task"] for claim in lists.resume()["claims"]] == ["001-ferry:US2"]


def test_a_log_names_the_finished_and_the_blocked_tasks(lists):
    run(lists, "session", "close", "--commit")
    run(lists, "done", address(lists, "Fly a flag"), "--commit")
    details = ("--impact", "Late", "--needs", "Ink", "--commit")
    run(lists, "blocker", "add", "No printer", "--task", "001-ferry:T004", *details)
    run(lists, "session", "close", "--commit")
    [log] = (lists.path / ".memory/pipeline/progress/sessions").iterdir()
    last = log.read_text().rpartition("# Session")[2]
    assert "Fly a flag" in last and "Buy rope" not in last
    assert "001-ferry:T004" in last and "blocked by BLK-001" in last
    assert "No printer" in run(lists, "resume") and "No printer" in run(lists, "status")
    run(lists, "report", "-o", str(lists.path.with_name("page.html")))
    page = lists.path.with_name("page.html").read_text()
    assert "No printer" in page and "slice" not in page.lower()
    assert lists.findings("--all") == []


@pytest.mark.parametrize("command", ["note 2.3 Text", "task add 2.3 Text", "done 2.3", "claim 2.3"])
def test_a_wrong_address_is_refused_with_no_word_of_slices(lists, command):
    run(lists, *command.split(), status=2)


def test_a_list_that_git_ignores_is_named_and_not_offered(lists):
    lists.write(".gitignore", "specs/009-raft/\n")
    lists.write("specs/009-raft/tasks.md", "- [ ] T001 Build the raft\n")
    offer = lists.continuity("next")
    assert "009-raft" not in offer.stdout and "git add -f" in offer.stderr
