"""One table of cases, and four judges: the hook before a write, the commit, the push and CI."""

import re

import pytest

from support import CONFIG, CONVENTIONS, FARES, FORM, HANDOFF, STATE, TICKETS, Repo, pull_request

CASES = [
    ("agent/be-1", None, TICKETS, None),
    ("agent/be-1", None, "pages/[sku].ts", None),
    ("agent/be-1", None, STATE, None),
    ("agent/be-1", None, "pages/s.ts", "write-outside-claim"),
    ("agent/be-1", None, FORM, "write-to-foreign-claim"),
    ("agent/be-1", "lead", "package.json", "frozen-file-edited"),
    ("agent/be-1", None, ".claude/settings.json", "frozen-file-edited"),
    ("topic", "fe-1", "src/ui/größe neu.ts", None),
    ("topic", "fe-1", "src/ui/package.json", "frozen-file-edited"),
    ("topic", "fe-1", "src/ui/form.test.ts", "test-edited-by-implementer"),
    ("topic", "qa-1", FARES, "write-outside-claim"),
    ("topic", "lead", "package.json", None),
    ("topic", None, FORM, None),
    ("topic", None, CONFIG, "frozen-file-edited"),
    ("topic", "backend-dev", HANDOFF, None),
    ("topic", "team-lead", HANDOFF, "write-by-non-owner"),
    ("topic", "team-lead", CONVENTIONS, None),
]


def errors(result):
    """The rule, the path and the message, which in CI names the refs and the trailer instead."""
    return re.findall(r"(?m)^error\[([\w-]+)\] (.*?)(?: \(commit \w+\))?\n  (.*)", result.output)


@pytest.mark.parametrize(("branch", "agent", "path", "rule"), CASES)
def test_all_four_agree(repo, tmp_path, branch, agent, path, rule):
    repo.write("src/ui/form.test.ts", "test\n")
    repo.use("team")
    origin = Repo(tmp_path / "origin.git")
    repo.git("clone", "-q", "--bare", ".", origin.path)
    repo.git("switch", "-q", "-c", branch)
    expected, status = [(rule, path)] * bool(rule), int(bool(rule))

    tool_input = {"file_path": str(repo.path / path), "content": "x"}
    by_claude = repo.event(
        "PreToolUse", tool_name="Write", tool_input=tool_input, agent=agent, status=2 * status
    )
    patch = {"command": f"*** Begin Patch\n*** Update File: {path}\n@@\n+x\n*** End Patch\n"}
    by_codex = repo.event(
        "PreToolUse", "codex", tool_name="apply_patch", tool_input=patch, agent=agent, status=None
    )
    assert by_codex == by_claude and by_claude.stdout == "" and (rule or by_claude.stderr == "")

    repo.append(path, "\n# More\n")
    by_commit = repo.commit(agent=agent, status=status, env={"AI_AGENT": "any"})
    assert errors(by_commit) == errors(by_claude)
    if rule:
        repo.bypass(agent)
    by_push = repo.git("push", "-q", origin.path, branch, status=status)
    repo.git("push", "-q", "--no-verify", origin.path, branch)
    runner, job = pull_request(origin, branch)
    by_ci = runner.continuity("check", "--ci", env=job, status=status)
    assert [[error[:2] for error in errors(result)] for result in (by_commit, by_push, by_ci)] == [
        expected
    ] * 3
