"""With `--verify`, a job judges a request by its own run."""

import pytest

from support import CONFIG, pull_request
from support.shop import CODE, COMMAND, TENTH, TESTS, add_bug, add_tax, cheat, commit_unseen

pytestmark = pytest.mark.slow
NOT_GREEN = ["error baseline-not-green STATE.md"]


def require_green(repo):
    repo.append(CONFIG, "\n[verify]\nrequire_green = true\n")
    commit_unseen(repo, by_an_agent=False)


def request(repo, work, by_an_agent=True):
    """Returns the job of a request whose author has no hooks. Its target has moved on."""
    repo.git("switch", "-qc", "work")
    work(repo)
    commit_unseen(repo, by_an_agent)
    repo.git("switch", "-q", "main")
    repo.write("notes.py", "")
    commit_unseen(repo, by_an_agent=False)
    runner, job = pull_request(repo, "work")
    runner.write("report.json", "An earlier step of the job wrote this.")
    return runner, job


@pytest.mark.parametrize(("work", "expected"), [(add_tax, []), (add_bug, NOT_GREEN)])
def test_the_run_is_the_proof_for_someone_with_no_hooks(shop, work, expected):
    require_green(shop)
    runner, job = request(shop, work, by_an_agent=False)
    by_hand = ("--range", "origin/main..origin/work", "--branch", "work")
    assert runner.findings("--ci", env=job) == runner.findings(*by_hand) == NOT_GREEN
    assert runner.findings("--ci", "--verify", env=job) == expected


def test_by_hand_an_uncommitted_fix_is_no_proof(shop):
    require_green(shop)
    shop.git("switch", "-qc", "work")
    add_bug(shop)
    commit_unseen(shop)
    shop.git("restore", "--source=main", CODE)
    assert shop.findings("--range", "main..work", "--branch", "work", "--verify") == NOT_GREEN


def test_a_recorded_pass_does_not_outweigh_a_failing_run(shop):
    require_green(shop)
    shop.git("switch", "-qc", "work")
    shop.write(".env", "")
    shop.append(CODE, "\n\nopen('.env').close()\n")
    shop.commit(agent="lead")
    shop.append("TODO.md", "- [ ] More\n")
    commit_unseen(shop, by_an_agent=False)
    runner, job = pull_request(shop, "work")
    assert runner.findings("--ci", env=job) == []
    assert runner.findings("--ci", "--verify", env=job) == [
        "error baseline-not-repeatable STATE.md"
    ]


def drop_a_test(repo):
    repo.replace(TESTS, TENTH, "")


def tick_with_a_bug(repo):
    add_bug(repo)
    repo.replace("TODO.md", "[ ] Round", "[x] Round")


@pytest.mark.parametrize(
    ("work", "by_an_agent", "expected"),
    [
        (drop_a_test, True, ["error tests-lost test_prices.py"]),
        (drop_a_test, False, []),
        (tick_with_a_bug, True, ["error tick-without-proof TODO.md"]),
    ],
)
def test_what_an_agent_slipped_past_the_hooks_is_judged(shop, work, by_an_agent, expected):
    runner, job = request(shop, work, by_an_agent)
    assert runner.findings("--ci", "--verify", env=job) == expected


def test_an_emptied_script_loses_every_test(shop):
    shop.write("Makefile", f"{COMMAND}\n")
    shop.continuity("init", "--verify", 'eval "$(cat Makefile)"')
    commit_unseen(shop, by_an_agent=False)
    runner, job = request(shop, lambda repo: repo.write("Makefile", "true\n"))
    assert "error tests-lost test_prices.py" in runner.findings("--ci", "--verify", env=job)


def test_the_summary_has_the_replays(shop, tmp_path):
    runner, job = request(shop, cheat)
    job["GITHUB_STEP_SUMMARY"] = str(tmp_path / "summary.md")
    runner.continuity("check", "--ci", "--verify", "--format", "github", env=job)
    assert f"| Rewritten | {TESTS}:10 Prices" in (tmp_path / "summary.md").read_text()
