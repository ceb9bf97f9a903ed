"""More branches, claims and commits add to a command's work. They do not multiply it."""

import subprocess
import time
from unittest import mock

import pytest

from continuity_hooks.check.range import commit as past_commits
from continuity_hooks.git.forks import changed_since, forks_of
from continuity_hooks.git.merges import has_landed
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import open_repository
from continuity_hooks.tasks.outline import Outline

from support import FARES, PHASE, PHASE2, TICKETS
from support.pull_requests import live_claims


def calls(owner, name, action):
    with mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name)) as spy:
        action()
    return spy.call_count


def add_commits(repo, branch, start, edits, agent="lead", delay=0):
    """Makes a commit of each dictionary of files, a second apart, with no hook."""
    stream = f"reset refs/heads/{branch}\nfrom {repo.id(start)}\n\n"
    for when, files in enumerate(edits, int(time.time()) + delay):
        message = f"Work\n\nContinuity-Agent: {agent}\n"
        stream += f"commit refs/heads/{branch}\ncommitter T <t@example.invalid> {when} +0000\n"
        stream += f"data {len(message)}\n{message}"
        for path, text in files.items():
            stream += f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n"
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(command, cwd=repo.path, input=stream.encode(), check=True)


def test_status_runs_git_as_often_however_many_branches_there_are(plain):
    def runs_with(numbers):
        for n in numbers:
            add_commits(plain, f"old-{n}", "main", [{FARES: f"{n}\n"}])
        return calls(Git, "start", lambda: plain.continuity("status"))

    ticked = plain.read(PHASE).replace("[ ] `QA` Ticket", "[x] `QA` Ticket")
    add_commits(plain, "tests", "main", [{PHASE: ticked}])
    assert runs_with(range(1)) == runs_with(range(1, 12))
    assert "in-review" in plain.continuity("status").stdout


def test_the_forks_of_many_branches_are_gits_own(plain):
    def merge(branch, other):
        parents = ("-p", branch, "-p", other)
        merged = plain.git("commit-tree", f"{branch}^{{tree}}", *parents, "-m", "Merge").stdout
        plain.git("update-ref", f"refs/heads/{branch}", merged.strip())

    for branch in ("plain", "caught-up", "side", "took-side"):
        add_commits(plain, branch, "main", [{f"{branch}.ts": "1\n"}])
    add_commits(plain, "stacked", "plain", [{":odd name.ts": "1\n"}])
    add_commits(plain, "main", "main", [{FARES: "1\n"}])
    merge("caught-up", "main")
    merge("took-side", "side")
    merge("main", "side")
    tips = [plain.id(name) for name in ("plain", "stacked", "caught-up", "took-side")]
    unrelated = plain.git("commit-tree", "main^{tree}", "-m", "Other").stdout.strip()
    with open_repository(str(plain.path)) as repo:
        forks = forks_of(repo, [*tips, unrelated, plain.id("side")], [plain.id()])
        assert forks == {tip: repo.merge_base(tip, plain.id()) for tip in tips}
        for tip, paths in changed_since(repo, forks).items():
            assert paths == list(repo.tree(forks[tip]).differences(repo.tree(tip))) != []


@pytest.mark.parametrize("files", [{FARES: "other\n"}, {FARES: "", "src/new.ts": "new\n"}])
def test_unmerged_work_costs_no_trial_merges_but_is_found_whenever_it_lands(plain, files):
    def runs(expected):
        def ask():
            assert has_landed(repo, plain.id("old"), plain.id()) is expected

        with open_repository(str(plain.path)) as repo:
            return calls(Git, "start", ask)

    add_commits(plain, "old", "main", [files])
    add_commits(plain, "main", "main", [{FARES: f"{n}\n"} for n in range(60)])
    assert runs(False) < 15
    add_commits(plain, "main", "main", [files, {FARES: "later\n"}])
    runs(True)


@pytest.mark.slow
def test_a_claim_is_looked_for_only_in_the_commits_that_change_its_file(forge):
    def searches(expected):
        def read():
            assert len(live_claims(fresh)) == expected

        fresh = forge.clone(hooks=False)
        return calls(Outline, "follow_claim", read)

    worker = forge.worker(1, hooks=False)
    add_commits(forge.server, "main", "main", [{FARES: "first\n"}])
    few = searches(1)
    others = [{FARES: f"{n}\n", PHASE: f"{worker.read(PHASE)}\n{n}\n"} for n in range(30)]
    add_commits(forge.server, "main", "main", others)
    assert searches(1) == few
    plan = worker.read(PHASE2)
    ticked = plan.replace("[ ] Crew list", "[x] Crew list")
    add_commits(forge.server, "main", "main", [{PHASE2: ticked}, {PHASE2: plan}])
    searches(0)


@pytest.mark.slow
def test_a_refused_plan_edit_is_not_judged_under_every_state_of_the_claims(plain):
    def judgements(numbers):
        states = [{PHASE: plan.replace(TICKETS, f"{TICKETS}, part/{n}.ts")} for n in numbers]
        add_commits(plain, "main", "main", states, delay=numbers.start)
        return calls(past_commits, "judge_change", refuse)

    def refuse():
        assert "error foreign-task-edited phase-01.md" in plain.findings("--range", "main..work")

    plan = plain.read(PHASE)
    add_commits(plain, "work", "main", [{PHASE: plan.replace("Pick a", "Drop a")}], "be-1", 500)
    assert judgements(range(30)) == judgements(range(30, 90))
