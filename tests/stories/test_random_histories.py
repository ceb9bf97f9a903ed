"""In a random week of a team's work, nothing that was let through turns red in a range."""

import random

import pytest

from support import add_tasks

STEPS = [
    "claim",
    "claim",
    "write",
    "write",
    "write",
    "self-claim",
    "done",
    "recover",
    "lead",
    "sync",
    "merge",
    "forward",
]


def commit_if_allowed(repo, agent):
    repo.git("add", "-A")
    if repo.status() and not repo.continuity("check", agent=agent, status=None).status:
        repo.bypass(repo.continuity("whoami", agent=agent).stdout.partition(":")[0])
    repo.git("reset", "-q", "--hard")


def merge_if_possible(repo, branch, agent):
    result = repo.continuity("merge", branch, agent=agent, status=None)
    assert "so nothing was merged" not in result.output, result.output
    repo.git("reset", "-q", "--hard")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_what_passed_stays_green(plain, seed):
    add_tasks(plain, 3)
    chance, start = random.Random(seed), plain.id()
    workers = {n: plain.worktree(f"b{n}") for n in (1, 2, 3)}
    for step in chance.choices(STEPS, k=30):
        n, path = chance.randint(1, 3), f"f{chance.randint(1, 4)}.ts"
        worker, agent, task = workers[n], f"w{n}", f"2.2.{n}"
        match step:
            case "claim":
                options = (
                    "--files",
                    path,
                    "--agent",
                    agent,
                    *(("--branch", f"b{n}") if n < 3 else ()),
                )
                plain.continuity("claim", task, *options, "--commit", agent="lead", status=None)
            case "recover":
                plain.continuity("recover", task, "--commit", agent="lead", status=None)
            case "self-claim":
                worker.continuity("claim", task, "--files", path, agent=agent, status=None)
            case "done":
                worker.continuity("done", task, agent=agent, status=None)
            case "write":
                worker.append(path, f"{agent}\n")
            case "lead":
                plain.append(chance.choice(["package.json", path]))
                commit_if_allowed(plain, "lead")
            case "sync":
                merge_if_possible(worker, "main", agent)
            case "merge":
                merge_if_possible(plain, f"b{n}", "lead")
            case "forward":
                plain.git("merge", "--ff-only", f"b{n}", status=None)
        commit_if_allowed(worker, agent)
    assert plain.id() != start
    for range_ in (f"{start}..main", *(f"main..b{n}" for n in workers)):
        plain.continuity("check", "--range", range_)
