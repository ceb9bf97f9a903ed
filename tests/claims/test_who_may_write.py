"""Shared paths, ignored branches and guests: one answer before a write, at commit and in whoami."""

import pytest

from support import CONFIG, FARES, FORM

AN_AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}


def may_write(repo, path, agent=None):
    """As the agent's own hook has it."""
    tool_input = {"file_path": path, "content": "x"}
    fields = {"tool_name": "Write", "tool_input": tool_input}
    return repo.event("PreToolUse", status=None, agent=agent, **fields).status == 0


def findings_for(repo, *paths, **options):
    for path in paths:
        repo.append(path, "\n")
    repo.git("add", "-A")
    return repo.findings(**options)


def test_shared_paths_and_ignored_branches_in_the_direct_flow(plain):
    plain.append(CONFIG, "[claims]\nshared = ['CHANGES.md']\nignore_branches = ['release/*']\n")
    plain.bypass("lead")
    assert may_write(plain, "CHANGES.md", "be-1") and not may_write(plain, FORM, "be-1")
    assert "shared, unless it is frozen: CHANGES.md" in plain.continuity("whoami").stdout
    plain.git("switch", "-qc", "release/1")
    assert may_write(plain, FORM, "be-1") and not may_write(plain, "package.json", "be-1")
    assert findings_for(plain, FORM, FARES, agent="be-1") == []
    plain.bypass("be-1")
    assert plain.findings("--range", "main..release/1") == []
    assert "claims do not bind release/1" in plain.continuity("whoami", agent="be-1").stdout
    assert len(plain.resume()["claims"]) == 2
    plain.continuity("claim", "1.2.1", "--files", FARES, agent="be-2", status=1)


def test_shared_paths_and_ignored_branches_in_the_pull_request_flow(forge):
    worker = forge.worker(1, hooks=False)
    assert may_write(worker, "CHANGES.md") and not may_write(worker, FARES)
    assert findings_for(worker, "CHANGES.md") == []
    worker.git("switch", "-qc", "stable/1")
    assert not may_write(worker, "src/part1.ts")
    worker.append(CONFIG, "ignore_branches = ['stable/*']\n")
    worker.bypass("lead")
    assert may_write(worker, "src/part1.ts") and findings_for(worker, "src/part1.ts") == []


@pytest.mark.parametrize(
    ("variables", "refused", "rights"),
    [
        ({}, [CONFIG], f"anything but {CONFIG}, outside these claims"),
        (AN_AGENT, [CONFIG, "package.json"], "any file that is not frozen, outside these claims"),
    ],
)
def test_frozen_files_are_frozen_for_a_guest_that_is_an_agent(forge, variables, refused, rights):
    forge.worker(1, hooks=False)
    guest = forge.clone("bump", hooks=False)
    assert may_write(guest, FARES) and not may_write(guest, "package.json")
    assert findings_for(guest, CONFIG, "package.json", FARES, "src/part1.ts", env=variables) == [
        *(f"error frozen-file-edited {path}" for path in refused),
        "error write-to-foreign-claim part1.ts",
    ]
    output = guest.continuity("whoami", env=variables).stdout
    assert "a guest" in output and rights in output
