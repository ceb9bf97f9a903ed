"""`require_green` on every way onto the integration branch."""

import pytest

from support import CONFIG, FARES, FORM, INDEX, PHASE2, Repo, pull_request
from support.pull_requests import push

NOT_GREEN = ["error baseline-not-green STATE.md"]


@pytest.fixture
def strict(quiet):
    quiet.append(CONFIG, "[verify]\nrequire_green = true\n")
    quiet.bypass("lead")
    quiet.git("tag", "start")
    return quiet


def work(repo, path, with_hooks=False):
    """A worker's commit on the branch `work`. The suite fails if there is a file `red`."""
    worker = repo.worktree("work")
    worker.append(path)
    if with_hooks:
        worker.commit(agent="be-1")
    else:
        worker.bypass("be-1")
    return worker


def landed(repo):
    return repo.findings("--range", "start..main")


def record_a_pass(repo):
    repo.continuity("verify")
    repo.git("commit", "--allow-empty", "-m", "Record a pass")


@pytest.mark.quick
def test_a_merge_of_red_code_is_stopped(strict):
    work(strict, "red")
    merge = strict.git("merge", "--no-ff", "--no-edit", "work", agent="lead", status=1)
    assert "baseline-not-green" in merge.output
    strict.git("merge", "--abort")
    verb = strict.continuity("merge", "work", agent="lead", status=1)
    assert "baseline-not-green" in verb.output and strict.id() == strict.id("start")


def test_a_merge_that_passed_its_hook_is_green_in_a_clone_with_no_proofs(strict, tmp_path):
    work(strict, FARES)
    strict.git("merge", "--no-ff", "--no-edit", "work", agent="lead")
    strict.git("clone", "-q", ".", tmp_path / "clone")
    assert landed(Repo(tmp_path / "clone")) == []


@pytest.mark.parametrize("way", [("merge", "--ff-only"), ("cherry-pick",), ("rebase",)])
def test_a_way_with_no_hook_is_caught_until_a_pass_is_recorded(strict, way):
    work(strict, FARES)
    strict.git(*way, "work")
    strict.append(INDEX, "\nBookkeeping on top hides nothing.\n")
    strict.bypass("lead")
    assert landed(strict) == NOT_GREEN
    record_a_pass(strict)
    assert landed(strict) == []


def test_a_workers_commit_may_be_red_and_carries_its_pass(strict):
    worker = work(strict, "red", with_hooks=True)
    assert strict.findings("--range", "main..work") == []
    strict.git("merge", "--ff-only", "work")
    assert landed(strict) == NOT_GREEN
    worker.git("mv", "red", "green")
    worker.commit(agent="be-1")
    strict.git("merge", "--ff-only", "work")
    assert landed(strict) == []


def test_the_push_and_the_server_refuse_it(strict, tmp_path):
    strict.git("clone", "-q", "--bare", ".", tmp_path / "server.git")
    server = Repo(tmp_path / "server.git")
    server.continuity("install", "--server")
    work(strict, "red")
    strict.git("merge", "--ff-only", "work")
    for options in ((), ("--no-verify",)):
        push = strict.git("push", *options, server.path, "main", status=1)
        assert "baseline-not-green" in push.output


def test_a_request_needs_a_pass(strict):
    work(strict, FORM)
    runner, job = pull_request(strict, "work")
    assert runner.findings("--ci", env=job) == NOT_GREEN


def test_code_from_before_the_setting_is_not_judged(quiet):
    quiet.git("tag", "start")
    quiet.write("red", "")
    quiet.bypass("lead")
    quiet.append(CONFIG, "[verify]\nrequire_green = true\n")
    quiet.bypass("lead")
    assert landed(quiet) == []


@pytest.mark.slow
def test_a_request_that_finishes_a_task_is_green_unless_the_task_is_red(forge):
    def require_green(lead):
        lead.append(CONFIG, "\n[verify]\nrequire_green = true\n")
        lead.replace(PHASE2, "[ ] Cargo weights", "[ ] `QA` RED: cargo weights")
        lead.continuity("init", "--verify", "test ! -e src/part2.ts && test ! -s src/part1.ts")

    forge.lead_lands(require_green)
    builder = forge.worker(1, hooks=False)
    builder.write("src/part1.ts", "")
    builder.commit()
    builder.continuity("verify")
    builder.continuity("done", "--commit")
    push(builder)
    assert forge.judge("part-1") == []
    builder.append("src/part1.ts")
    builder.commit()
    push(builder)
    assert forge.judge("part-1") == NOT_GREEN

    tester = forge.worker(2, hooks=False)
    tester.append("src/part2.ts")
    tester.commit()
    tester.continuity("done", "--commit")
    push(tester)
    assert forge.judge("part-2") == []
