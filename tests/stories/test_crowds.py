"""Eight agents commit at once, and nothing is lost."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import FORM, STATE, TICKETS, add_tasks

AGENTS = range(1, 9)


def work(repo, number, commits):
    """Like an agent, it tries again when another holds the index or has moved the branch."""
    for _ in range(commits):
        repo.append(f"part{number}.txt", "line\n")
        while (
            result := repo.git(
                "commit", "-m", "Work", f"part{number}.txt", agent=f"w{number}", status=None
            )
        ).status:
            assert re.search("index.lock|cannot lock ref|moved HEAD", result.output), result.output
            time.sleep(0.05)
        assert "continuity: git" not in result.output, result.output


@pytest.mark.slow
@pytest.mark.parametrize("commits", [3, pytest.param(25, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("has_worktrees", [True, False])
def test_eight_agents(repo, has_worktrees, commits):
    add_tasks(repo, len(AGENTS))
    for number in AGENTS:
        repo.write(f"part{number}.txt", "")
        repo.continuity(
            "claim",
            f"2.2.{number}",
            "--files",
            f"part{number}.txt",
            "--agent",
            f"w{number}",
            agent="lead",
        )
    repo.commit(agent="lead")
    start, places = (
        repo.id(),
        [repo.worktree(f"b{number}") if has_worktrees else repo for number in AGENTS],
    )
    repo.append(STATE, "\nUnstaged prose.\n")
    with ThreadPoolExecutor(len(AGENTS)) as pool:
        list(pool.map(work, places, AGENTS, [commits] * len(AGENTS)))
    for number in AGENTS if has_worktrees else ():
        repo.git("merge", "-q", "--no-edit", f"b{number}", agent="lead")
    assert [repo.show(f"part{number}.txt") for number in AGENTS] == ["line\n" * commits] * len(
        AGENTS
    )
    signers = repo.git(
        "log", "--no-merges", "--format=%(trailers:key=Continuity-Agent,valueonly)", f"{start}.."
    ).stdout
    assert sorted(signers.split()) == sorted([f"w{number}" for number in AGENTS] * commits)
    assert (
        repo.status() == [f" M {STATE}"]
        and repo.read(STATE) == repo.show(STATE) + "\nUnstaged prose.\n"
    )
    assert repo.findings("--range", f"{start}..HEAD") == []
    assert repo.git("fsck", "--strict", "--no-dangling").output == ""


@pytest.mark.slow
def test_a_commit_that_was_overtaken_is_not_blamed_for_the_others_files(repo):
    repo.append(FORM)
    repo.bypass("fe-1")
    overtaking = repo.id()
    repo.git("update-ref", "HEAD", "HEAD^")
    repo.write(
        ".git/hooks.kept/pre-commit",
        f"#!/bin/sh\ngit update-ref HEAD {overtaking}\n",
        executable=True,
    )
    repo.append(TICKETS)
    output = repo.git("commit", "-m", "Work", TICKETS, agent="be-1", status=1).output
    assert "commit again" in output and "error[" not in output
    repo.git("commit", "-m", "Work", TICKETS, agent="be-1")
    repo.write(
        ".git/hooks.kept/pre-commit", "#!/bin/sh\necho >>package.json; git add package.json\n"
    )
    repo.append(TICKETS)
    assert (
        "error[frozen-file-edited]"
        in repo.git("commit", "-m", "Work", TICKETS, agent="be-1", status=1).output
    )


COMMITS = f"echo 1 >>{FORM}; git commit -qm Work {FORM}"
# What fe-1 does meanwhile, and after which of its reads of the index be-1's git waits for that.
OVERTAKINGS = {
    "commits after the last read": (COMMITS, 2),
    "removes after the last read": (f"git rm -q {FORM}; git commit -qm Work {FORM}", 2),
    "stages again": (f"{COMMITS}; echo 2 >>{FORM}; git add {FORM}", 1),
    "amends": (f"{COMMITS} --amend", 1),
}
PAUSE = """\
#!/bin/sh
echo >>~/reads
test $(wc -l <~/reads) -eq {read} || exit 1
unset GIT_CONFIG_PARAMETERS
export CONTINUITY_AGENT=fe-1
{meanwhile}
exit 1
"""


@pytest.mark.slow
@pytest.mark.parametrize("overtaking", OVERTAKINGS)
@pytest.mark.parametrize("branch", ["main", "unstamped"])
def test_a_commit_is_overtaken_before_it_locks_the_index(repo, home, overtaking, branch):
    """Git asks its file monitor after each read, so a monitor can stand for a pause under load."""
    repo.git("switch", "-q", "-C", branch)
    repo.append(FORM)
    repo.bypass("fe-1")
    meanwhile, read = OVERTAKINGS[overtaking]
    repo.write(home / "pause", PAUSE.format(read=read, meanwhile=meanwhile), executable=True)
    repo.append(TICKETS)
    commit = ("commit", "-m", "Work", TICKETS)
    monitor = ("-c", f"core.fsmonitor={home}/pause", "-c", "core.fsmonitorHookVersion=2")
    output = repo.git(*monitor, *commit, agent="be-1", status=1).output
    assert "commit again" in output and "error[" not in output, output
    repo.git(*commit, agent="be-1")
