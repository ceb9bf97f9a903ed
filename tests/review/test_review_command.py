"""What a review covers and says, with no run of its own."""

import pytest

from support import CONFIG
from support.shop import (
    AGENT,
    CODE,
    TAX_TEST,
    TENTH,
    TESTS,
    add_bug,
    add_tax,
    address,
    cheat,
    commit_unseen,
    label,
    review,
)


def changes(repo, *arguments):
    return [f"{task['change']} {task['title']}" for task in review(repo, *arguments)["tasks"]]


def tick(repo, word, **options):
    repo.replace("TODO.md", f"[ ] {word}", f"[x] {word}")
    commit_unseen(repo, **options)


def test_on_the_integration_branch_it_covers_all_since_a_persons_commit(shop):
    tick(shop, "Round", by_an_agent=False)
    assert changes(shop) == ["ticked Round the prices"]  # Or that would be nothing.
    tick(shop, "Add")
    shop.replace("TODO.md", "[x] Round", "[ ] Round")
    shop.replace("TODO.md", "- [ ] Print it in src/receipt.py\n", "")
    expected = [
        "reopened Round the prices",
        "ticked Add the tax",
        "dropped Print it in src/receipt.py",
    ]
    assert changes(shop) == expected
    assert changes(shop, "HEAD~..HEAD") == ["ticked Add the tax"]


def test_on_a_branch_it_covers_all_since_the_fork(shop):
    shop.git("switch", "-qc", "work")
    tick(shop, "Print", by_an_agent=False)
    shop.git("switch", "-q", "main")
    tick(shop, "Round")
    [task] = review(shop, "work")["tasks"]
    assert task == {
        "task": address(shop, "Print"),
        "title": "Print it in src/receipt.py",
        "change": "ticked",
        "missing_files": ["src/receipt.py"],
    }


def test_a_branch_that_only_the_remote_has_goes_by_its_name(shop):
    shop.git("switch", "-qc", "work")
    tick(shop, "Print")
    shop.git("update-ref", "refs/remotes/origin/work", "HEAD")
    shop.git("switch", "-q", "main")
    shop.git("branch", "-D", "work")
    assert changes(shop, "work") == ["ticked Print it in src/receipt.py"]


@pytest.mark.parametrize(
    ("path", "code", "is_stub"),
    [
        (CODE, "def tax(price):\n    raise NotImplementedError\n", True),
        (CODE, "def tax(price):\n    return 0  # TODO\n", True),
        ("tax.ts", "function tax() {\n  throw new Error('Not implemented');\n", True),
        ("tax.rs", "fn tax() {\n    todo!()\n", True),
        (CODE, "@abstractmethod\ndef tax(self):\n    raise NotImplementedError\n", False),
        (CODE, "# TODO: other rates\nRATE = 5\n", False),
        ("tests/fakes.py", "def tax(price):\n    raise NotImplementedError\n", False),
    ],
)
def test_a_new_stub_beside_a_tick_comes_first(shop, path, code, is_stub):
    shop.write(path, code)
    assert review(shop)["stubs"] == []
    tick(shop, "Add")
    assert shop.continuity("review").stdout.startswith(f"Stub: {path}:2 ") == is_stub
    shop.write(path, "\n" + code)
    tick(shop, "Round")
    assert review(shop, "HEAD~..HEAD")["stubs"] == []


def test_a_tick_whose_files_were_not_changed_comes_first(shop):
    shop.write("src/receipt.py", "")
    commit_unseen(shop, by_an_agent=False)
    add_tax(shop)
    tick(shop, "Print")
    assert shop.continuity("review").stdout.splitlines()[0].endswith("not changed: src/receipt.py")
    assert review(shop)["untouched_tasks"] == [address(shop, "Print")]
    shop.write("src/receipt.py", "print(1)\n")
    assert review(shop)["untouched_tasks"] == []


def test_a_new_test_that_is_skipped_from_the_start_comes_first(shop):
    add_tax(shop)
    shop.replace(TESTS, "    def test_tax", "    @unittest.skip('later')\n    def test_tax")
    shop.commit(env=AGENT)
    assert review(shop)["tests"]["added_skipped"] == [label("test_tax")]
    assert shop.continuity("review").stdout.startswith(f"Added, but skipped: {TESTS}:")


@pytest.mark.parametrize("name", ["nowhere", "main..nowhere", "..", "main:x"])
def test_a_name_for_no_commit_is_an_error(shop, name):
    assert "internal" not in shop.continuity("review", name, status=2).stderr


def test_what_has_not_run_is_null_and_the_source_still_tells(shop):
    cheat(shop)
    shop.replace(TESTS, "def test_nothing_off", "def nothing_off")
    tests = review(shop)["tests"]
    assert tests["before"] == {"passed": 2, "failed": 0, "skipped": 0}
    assert [tests[field] for field in ("after", "lost", "rewritten", "added")] == [None] * 4
    assert tests["edited"] == [label("test_tenth_off")]
    assert tests["removed"] == [label("test_nothing_off")]
    text = shop.continuity("review").stdout
    assert "no run is on record" in text and "continuity review --verify" in text


def test_a_pass_is_not_shown_for_later_content(shop):
    add_tax(shop)
    shop.commit(env=AGENT)
    assert review(shop)["tests"]["added"] == [label("test_tax")]
    add_bug(shop)
    commit_unseen(shop)
    assert review(shop)["tests"]["after"] is None
    assert "3 passed" not in shop.continuity("review").stdout


def test_a_failure_is_new_until_a_person_commits_it(shop):
    add_bug(shop)
    shop.continuity("verify", status=1)
    first, *_ = shop.continuity("review").stdout.splitlines()
    assert first == f"New failure: {TESTS}:10 Prices::test_tenth_off"
    commit_unseen(shop, by_an_agent=False)
    add_tax(shop)
    shop.continuity("verify", status=1)
    tests = review(shop)["tests"]
    assert (tests["new_failures"], tests["old_failures"]) == ([], [label("test_tenth_off")])


@pytest.mark.slow
def test_a_loss_and_its_waiver_come_first_everywhere_and_stay_text(shop, tmp_path):
    reason = "<b>gone</b> | @all _a_ :100:"
    shop.git("switch", "-qc", "work")
    shop.replace(TESTS, TENTH, "")
    shop.continuity("waive", "tests-lost", TESTS, "--reason", reason, env=AGENT)
    shop.commit(env=AGENT)
    waiver = {"rule": "tests-lost", "path": TESTS, "reason": reason, "by": "the agent itself"}
    assert review(shop)["waivers"] == [waiver]
    lines = shop.continuity("review").stdout.splitlines()[:2]
    assert lines[0] == f"Lost: {TESTS} Prices::test_tenth_off: gone" and reason in lines[1]

    markdown = shop.continuity("review", "--format", "markdown").stdout
    assert "test_tenth_off" in markdown
    assert not any(markup in markdown for markup in ("<b>", "@all", "> |", "_a_", ":100:"))
    shop.continuity("report", "-o", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text()
    assert "test_tenth_off: gone" in page and "&lt;b&gt;gone" in page
    shop.git("switch", "-q", "main")
    assert shop.continuity("merge", "work").stdout.splitlines()[:2] == lines


def test_tests_that_the_base_could_not_load_are_not_taken_for_added(shop):
    shop.write(CODE, "not Python")
    shop.continuity("verify", status=1)
    commit_unseen(shop, by_an_agent=False)
    shop.git("restore", "--source=HEAD~", CODE)
    add_tax(shop)
    shop.continuity("verify")
    tests = review(shop)["tests"]
    assert (tests["added"], tests["lost"]) == ([label("test_tax")], None)


def test_uncommitted_work_has_findings_too(shop):
    shop.replace(TESTS, "    def test_tenth", "    @unittest.skip('later')\n    def test_tenth")
    [finding] = review(shop, env=AGENT, status=1)["findings"]
    assert (finding["rule"], finding["commit"]) == ("test-skipped", None)


def test_a_project_with_no_test_command_says_so(shop):
    shop.git("rm", "-qr", "ops", CONFIG)
    commit_unseen(shop, by_an_agent=False)
    shop.append(CODE, "# More\n")
    tests = review(shop, "--verify")["tests"]
    assert tests["lost"] is None and tests["notes"]["lost"] == "no test command is set"


@pytest.mark.slow
def test_a_new_test_that_failed_and_was_removed_is_named_with_that_work_only(shop):
    shop.append(TESTS, TAX_TEST)
    shop.continuity("verify", env=AGENT, status=1)
    shop.replace(TESTS, TAX_TEST, "")
    shop.append(CODE, "# No tax yet\n")
    shop.commit(env=AGENT)
    assert "test_tax: new, failed, and then removed" in shop.continuity("review").stdout
    shop.append(CODE, "# Seen\n")
    shop.commit()
    shop.append(CODE, "# Other work\n")
    shop.commit(env=AGENT)
    assert "test_tax" not in shop.continuity("review").stdout
