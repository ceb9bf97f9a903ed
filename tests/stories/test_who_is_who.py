"""Who may write what, by five judges: before a write, the commit, the push, the server and CI."""

import re

import pytest

from support import (
    BE_CLAIM,
    BE_REVOKED,
    CONFIG,
    FARES,
    FE_CLAIM,
    FE_FREE,
    FORM,
    PHASE,
    STATE,
    TICKETS,
    Repo,
    pull_request,
)

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
JOB = ".github/workflows/ci.yml"
FROZEN = "frozen-file-edited"
# The fixture's claims that stay live: be-1's names a branch, and fe-1's is as the protocol has it.
ENDED = {
    "none": [(BE_CLAIM, BE_REVOKED), (FE_CLAIM, FE_FREE)],
    "on a branch": [(FE_CLAIM, FE_FREE)],
    "both": [],
}
CASES = [
    # Live claims, the name that the agent was started with, its path, and the error.
    ("none", None, FARES, None),
    ("none", None, "package.json", None),
    ("none", None, ".env", FROZEN),
    pytest.param("none", None, CONFIG, FROZEN, marks=pytest.mark.quick),
    ("none", None, STATE, FROZEN),
    ("none", None, "test.sh", FROZEN),
    ("none", "be-2", "test.sh", FROZEN),
    ("none", "lead", JOB, None),
    ("on a branch", None, FARES, None),
    ("on a branch", None, TICKETS, "write-to-foreign-claim"),
    ("on a branch", None, "package.json", FROZEN),
    ("both", None, FORM, None),
    ("both", None, FARES, "write-outside-claim"),
]


def errors(result):
    return re.findall(r"error\[([\w-]+)\] ([^\s:]+)", result.output)


def in_a_leads_checkout(repo, claims):
    """Returns the server. The person has bound `lead` here, and the agent has a branch."""
    for old, new in ENDED[claims]:
        repo.replace(PHASE, old, new)
    repo.append(FARES)
    repo.bypass("lead")
    repo.continuity("whoami", "--set", "lead")
    server = Repo(repo.path.with_name("server.git"))
    repo.git("clone", "-q", "--bare", ".", server.path)
    server.continuity("install", "--server")
    repo.git("switch", "-q", "-c", "topic")
    return server


def verdicts(repo, server, path, name, status):
    """Changes a path as an agent, gets round each judge that refuses, and returns their errors."""
    old = repo.read(path) if (repo.path / path).exists() else ""
    new = old.replace("sh test.sh", "true") if path == STATE else f"{old}\n# More\n"
    tool_input = {"file_path": str(repo.path / path), "content": new}
    by_hook = repo.event(
        "PreToolUse", tool_name="Write", tool_input=tool_input, agent=name, status=2 * status
    )
    repo.write(path, new)
    by_commit = repo.commit(agent=name, env=AGENT, status=status)
    if status:
        repo.commit("Work", "--no-verify", agent=name, env=AGENT)
    # A person pushes, so these three know of the agent only by its commit.
    by_push = repo.git("push", "-q", server.path, "topic", "--dry-run", status=status)
    by_server = repo.git("push", "-q", "--no-verify", server.path, "topic", status=status)
    server.git("fetch", "-q", repo.path, "topic:topic")
    runner, job = pull_request(server, "topic")
    by_ci = runner.continuity("check", "--ci", env=job, status=status)
    return [errors(result) for result in (by_hook, by_commit, by_push, by_server, by_ci)]


@pytest.mark.slow
@pytest.mark.parametrize(("claims", "name", "path", "rule"), CASES)
def test_all_five_agree(repo, claims, name, path, rule):
    server = in_a_leads_checkout(repo, claims)
    expected = [(rule, path)] if rule else []
    assert verdicts(repo, server, path, name, int(bool(rule))) == [expected] * 5


@pytest.mark.slow
def test_all_five_honour_a_waiver_for_one_commit(repo):
    server = in_a_leads_checkout(repo, "none")
    repo.continuity("waive", FROZEN, JOB, "--reason", "I asked for CI")
    assert verdicts(repo, server, JOB, None, 0) == [[]] * 5
    repo.append(JOB)
    assert errors(repo.commit(env=AGENT, status=1)) == [(FROZEN, JOB)]
