"""Old tests on new code and new tests on old code, in a copy that is isolated or not believed."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import pytest

from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import find_replay
from continuity_hooks.git.repository import open_repository
from continuity_hooks.stamp import scratch_contents

from support import CONFIG, FIXTURES
from support.shop import (
    AGENT,
    CODE,
    COMMAND,
    PRICES,
    TAX,
    TESTS,
    add_bug,
    add_tax,
    address,
    cheat,
    commit_unseen,
    label,
    review,
)

pytestmark = pytest.mark.slow


def verified(repo, *arguments, **options):
    return review(repo, *arguments, "--verify", **options)["tests"]


def use(repo, command, **options):
    """A person sets the command, and commits all that is there once it has run."""
    repo.continuity("init", "--verify", command, "--no-install")
    repo.continuity("verify", **options)
    commit_unseen(repo, by_an_agent=False)


def copies_in(folder):
    return list(folder.glob("continuity-runs-*/*/*/copy"))


@pytest.mark.parametrize("runner", ["unittest discover -f -s tests", "pytest -x -q"])
def test_a_replay_goes_on_after_its_first_failure(shop, runner):
    use(shop, f"{sys.executable} -m {runner}")
    shop.replace(CODE, "/ 100", "/ 100 + 1")
    shop.replace(TESTS, "== 200", "== 201")
    shop.replace(TESTS, "== 180", "== 181")
    assert verified(shop)["rewritten"] == [label("test_nothing_off"), label("test_tenth_off")]


@pytest.mark.quick
def test_a_bent_test_is_named_and_a_real_one_is_proved(shop, tmp_path):
    cheat(shop)
    add_tax(shop)
    status = shop.status()
    first = shop.continuity("review", "--verify")
    assert first.stdout.splitlines()[:4] == [
        f"Rewritten: {TESTS}:10 Prices::test_tenth_off: its old form fails on the new code",
        f"Ticked: {address(shop, 'Add')} Add the tax",
        "Tests: exit 0: 3 passed (before this work, exit 0: 2 passed)",
        f"Red, then green: {TESTS}:13 Prices::test_tax",
    ]
    assert "run 2: the old tests, on the new code" in first.stderr
    assert shop.status() == status and not copies_in(tmp_path)
    for again in (["--verify"], []):
        second = shop.continuity("review", *again)
        assert (second.stdout, second.stderr) == (first.stdout, "")


def test_another_branch_is_replayed_whatever_is_checked_out(shop):
    shop.git("switch", "-qc", "work")
    cheat(shop)
    commit_unseen(shop)
    shop.git("switch", "-q", "main")
    shop.write(CODE, "not Python")
    shutil.rmtree(shop.path / ".git/continuity/runs")  # As in a fresh clone.
    tests = verified(shop, "work")
    assert tests["rewritten"] == [label("test_tenth_off")] and tests["lost"] == []


def test_a_failing_test_that_is_bent_with_no_change_to_the_code_needs_no_copy(shop):
    add_bug(shop)
    shop.continuity("verify", status=1)
    commit_unseen(shop, by_an_agent=False)
    shop.replace(TESTS, "== 180", "== 198")
    shop.continuity("verify")
    assert review(shop)["tests"]["rewritten"] == [label("test_tenth_off")]


def test_a_file_that_only_fails_to_load_is_weak_evidence(shop):
    add_tax(shop)
    shop.replace(TESTS, "import prices", "import prices\nfrom prices import tax")
    text = shop.continuity("review", "--verify").stdout
    assert f"Green, and did not load the old code: {TESTS}:14 Prices::test_tax\n" in text
    assert "Rewritten" not in text and "Not known" not in text


def test_a_doctest_is_not_said_to_be_replayed(shop):
    shop.append(CODE, '\n\ndef one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n')
    use(shop, f"{sys.executable} -m pytest -q -p no:cacheprovider --doctest-modules {CODE}")
    shop.replace(CODE, " 1\n", " 2\n")
    shop.continuity("verify")
    tests = verified(shop)
    assert tests["rewritten"] is None and "inside prices.py" in tests["notes"]["rewritten"]


def test_stale_build_output_gives_no_answer(shop):
    shop.write("build/prices.py", PRICES + TAX)
    shop.write("tests/__init__.py", "")
    shop.replace(TESTS, "import prices", "from build import prices")
    use(shop, COMMAND)
    add_tax(shop)
    tests = verified(shop)
    assert tests["rewritten"] is None and tests["red_then_green"] is None
    assert "prices.py is spoiled" in tests["notes"]["red_then_green"]


def test_a_copy_that_lacks_something_is_not_believed_until_that_is_mended(shop):
    shop.write("../sibling", "")
    shop.replace(TESTS, "== 200\n", "== 200\n        open(os.environ['NEEDED']).close()\n")
    shop.replace(TESTS, "import unittest", "import os\nimport unittest")
    relative, absolute = {"NEEDED": "../sibling"}, {"NEEDED": str(shop.path.parent / "sibling")}
    use(shop, COMMAND, env=relative)
    add_tax(shop)
    tests = verified(shop, env=relative)
    assert tests["new_failures"] is None and tests["after"] is None
    assert "test_nothing_off does not pass there" in tests["notes"]["rewritten"]
    assert verified(shop, env=absolute)["red_then_green"] == [label("test_tax")]


@pytest.mark.parametrize("is_active", [True, False])
def test_an_editable_install_elsewhere_is_copied_or_else_gives_no_answer(shop, is_active):
    venv = shop.path.parent / "repo-env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pointer = f"{sysconfig.get_path('purelib', 'venv', {'base': venv})}/shop.pth"
    shop.write(pointer, f"{shop.path}/src\n")
    shop.write(f"src/{CODE}", PRICES)
    shop.git("rm", "-q", CODE)
    use(shop, f"{venv}/bin/python -m unittest discover -s tests")
    add_tax(shop)
    shop.append(f"src/{CODE}", TAX)
    os.unlink(shop.path / CODE)
    tests = verified(shop, env={"VIRTUAL_ENV": str(venv) if is_active else ""})
    assert tests["red_then_green"] == ([label("test_tax")] if is_active else None)
    assert shop.read(pointer) == f"{shop.path}/src\n"


def test_no_run_sees_what_an_earlier_one_wrote_and_none_writes_through_a_link(shop):
    shop.write("../outside/out", "mine")
    (shop.path / "build").symlink_to("../outside")
    shop.write(".env", "clean")
    spoil = f"echo dirty | tee .env left build/out >>{CODE}"
    is_clean = "grep -qx clean .env && test ! -e left"
    use(shop, f'{is_clean} && {COMMAND} && if [ -n "$SPOIL" ]; then {spoil}; fi')
    add_tax(shop)
    tests = verified(shop, env={"SPOIL": "1"})
    assert (tests["rewritten"], tests["red_then_green"]) == ([], [label("test_tax")])
    assert (shop.read("../outside/out"), shop.read(".env")) == ("mine", "clean")


def test_files_saved_with_crlf_are_replayed(shop):
    shop.git("config", "core.autocrlf", "true")
    cheat(shop)
    for path in (CODE, TESTS):
        shop.write(path, shop.read(path).replace("\n", "\r\n"))
    assert verified(shop)["rewritten"] == [label("test_tenth_off")]


def test_a_runner_with_no_names_still_shows_that_the_old_tests_fail(shop):
    shop.write("tests/price.sh", f"grep -q '/ 100$' {CODE}\n")
    use(shop, "sh tests/price.sh")
    add_bug(shop)
    shop.replace("tests/price.sh", "100", "1000")
    assert "Rewritten: the old tests fail" in shop.continuity("review", "--verify").stdout
    assert review(shop)["tests"]["rewritten"] is None


def test_too_much_to_copy_is_refused_before_any_run(shop, monkeypatch):
    monkeypatch.setattr(scratch_contents, "MAX_BYTES", 10)
    add_tax(shop)
    result = shop.continuity("review", "--verify")
    assert "would hold over" in result.stdout and "run 1" not in result.stderr


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_copy_is_private_and_is_gone_after_an_interruption(shop, tmp_path, ending):
    use(shop, f'{COMMAND} && if [ -n "$STARTED" ]; then touch "$STARTED" && sleep 100; fi')
    add_tax(shop)
    started = tmp_path / "started"
    command = [sys.executable, "-m", "continuity_hooks", "review", "--verify"]
    environment = os.environ | {"STARTED": str(started)}
    with subprocess.Popen(command, cwd=shop.path, env=environment, start_new_session=True) as run:
        wait_until(started.exists)
        [copy] = copies_in(tmp_path)
        assert copy.parent.stat().st_mode & 0o077 == 0
        os.killpg(run.pid, ending)
    wait_until(lambda: not copy.parent.exists())


@pytest.mark.parametrize(
    ("seconds", "said"), [(30, "test_tenth_off: its old form"), (0, "review --verify")]
)
def test_an_agents_done_says_which_tests_it_rewrote(shop, seconds, said):
    shop.append(CONFIG, f"\n[verify]\ncommit_seconds = {seconds}\n")
    commit_unseen(shop, by_an_agent=False)
    shop.continuity("verify")
    cheat(shop)
    assert said in shop.continuity("done", address(shop, "Round"), env=AGENT).stdout


def test_a_stored_replay_is_read(shop):
    shutil.copytree(FIXTURES / "v3/replays", shop.path / ".git/continuity/replays")
    with open_repository(str(shop.path)) as repo:
        run = find_replay(Proofs(repo, "pytest"), f"{'a' * 40} exit 0: 1 passed prices.py")
    assert [case.label for case in run.failures] == ["tests/test_prices.py::test_tenth_off"]


def test_a_test_that_is_added_and_later_bent_is_rewritten(shop):
    add_tax(shop)
    commit_unseen(shop)
    shop.replace(CODE, "price / 5", "price / 2")
    shop.replace(TESTS, "tax(10) == 2", "tax(10) == 5")
    commit_unseen(shop)
    assert verified(shop)["rewritten"] == [label("test_tax")]
    assert review(shop)["tests"]["rewritten"] == [label("test_tax")]


def test_a_test_that_is_added_and_later_made_stricter_is_not(shop):
    add_tax(shop)
    commit_unseen(shop)
    shop.append(TESTS, "        assert prices.tax(0) == 0\n")
    assert verified(shop)["rewritten"] == []


@pytest.mark.parametrize(
    "path, text, wanted",
    [
        ("shop/testing.py", "DUE = 180\n", "shop.testing.DUE"),
        ("data/sale.json", "180\n", "int(open('data/sale.json').read())"),
    ],
)
def test_a_helper_or_data_among_the_source_is_on_the_tests_side(shop, path, text, wanted):
    shop.write("shop/testing.py", "")
    shop.write(path, text)
    shop.replace(TESTS, "import prices", "import prices\nimport shop.testing")
    shop.replace(TESTS, "== 180", f"== {wanted}")
    use(shop, COMMAND)
    add_bug(shop)
    shop.replace(path, "180", "198")
    assert verified(shop)["rewritten"] == [label("test_tenth_off")]


def test_data_that_the_code_reads_too_is_code(shop):
    shop.write("data/expected.json", "100\n")
    shop.replace(CODE, "/ 100", "/ int(open('data/expected.json').read())")
    shop.append(TESTS, "# See data/expected.json.\n")
    use(shop, COMMAND)
    shop.write("data/expected.json", "1000\n")
    shop.replace(TESTS, "== 180", "== 198")
    assert verified(shop)["rewritten"] == [label("test_tenth_off")]


def test_data_with_a_test_of_its_own_is_code(shop):
    test = "tests/test_rates.py"
    reading = "    def test_rate(self):\n        assert open('rates.txt').read() == '5'\n"
    shop.write("rates.txt", "5")
    shop.write(test, f"import unittest\n\n\nclass Rates(unittest.TestCase):\n{reading}")
    use(shop, COMMAND)
    shop.write("rates.txt", "7")
    shop.replace(test, "'5'", "'7'")
    assert verified(shop)["rewritten"] == [f"{test}::Rates::test_rate"]
