"""Which tasks may leave their tests failing, and which tick ends that."""

import pytest

from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import open_project
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import open_repository
from continuity_hooks.tasks.final_ticks import tick_that_settles, writes_tests_first
from continuity_hooks.tasks.outline import Outline

from support import Repo

CONFIG = b'version = 1\n[lists]\npaths = ["TODO.md"]\n'


@pytest.fixture(scope="module")
def outline_of(tmp_path_factory):
    path = Repo.create(tmp_path_factory.mktemp("empty") / "repo").path
    with open_repository(str(path)) as repo:

        def read(text):
            files = {".continuity.toml": CONFIG, "TODO.md": text.encode()}
            return open_project(ProposedTree(DiskTree(repo), files)).load(Outline)

        yield read


@pytest.mark.parametrize(
    ("title", "has_only_tests", "may_fail"),
    [
        ("Pin down the tax", True, True),
        ("Pin down the tax", False, False),
        ("Test the tax", False, True),
        ("Write contract tests for the tax", False, True),
        ("Write a failing test in src/tax.rs", False, True),
        ("Cover the tax in tests/tax.py", False, True),
        ("Write tests for src/tax.py", True, True),
        ("Add the tax in src/tax.py", True, False),
        ("Add the tax in src/tax.py and tests/tax.py", False, False),
        ("Add tax and tests", False, False),
        ("Add tax with tests", False, False),
        ("Fix flaky tests", False, False),
        ("Ensure all tests pass", False, False),
        ("Run unit tests", True, False),
        ("Make the failing tests pass", False, False),
        ("Fix the failing test", False, False),
    ],
)
def test_which_tasks_write_their_tests_first(outline_of, title, has_only_tests, may_fail):
    outline = outline_of(f"- [ ] T1 {title}\n")
    task = outline.find("TODO:T1")
    found = writes_tests_first(task, outline, lambda path: "tests/" in path, has_only_tests)
    assert found == may_fail


@pytest.mark.parametrize(
    ("rest", "ticks", "settling"),
    [
        ("- [ ] T2 Tax\n- [ ] T3 Fees\n", "T2", None),
        ("- [x] T2 Tax\n- [ ] T3 Fees\n", "T3", "T3"),
        ("- [ ] T2 Tax\n- [ ] T3 Fees\n", "T2 T3", "T3"),
        ("- [ ] T2 Tax\n- [ ]* T3 Fees\n", "T2", "T2"),
        ("- [ ] T2 Charges\n  - [ ] T3 Fees\n", "T3", "T3"),
        ("- [ ] T2 Write a failing test for the fees\n", "T2", None),
    ],
)
def test_the_last_task_that_a_list_requires_settles_what_is_owed(outline_of, rest, ticks, settling):
    outline = outline_of(f"- [x] T1 Test the tax\n{rest}")
    tasks = [outline.find(f"TODO:{task}") for task in ticks.split()]
    found = tick_that_settles(outline.find("TODO:T1"), tasks, outline)
    assert (found and found.id) == settling
