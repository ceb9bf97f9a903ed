"""The pull-request flow in clones and on branches that are not the usual ones."""

import pytest

from continuity_hooks.core import entries

from support.pull_requests import push


@pytest.mark.slow
def test_a_clone_of_one_branch_finds_claims_on_a_remote_of_any_name(forge):
    push(forge.worker(1, hooks=False))
    clone = forge.clone(None, "--single-branch", "--branch", "part-1", "--origin", "forge")
    clone.git("fetch", "-q")
    clone.write("src/other.ts", "code\n")
    clone.git("add", "-A")
    assert "error write-outside-claim other.ts" in clone.findings()
    clone.continuity("claim", "2.2.2", "--files", "src/part2.ts", status=1)  # Another clone's.
    clone.git("switch", "-qc", "part-2")
    clone.continuity("claim", "2.2.2", "--files", "src/part2.ts")
    assert "part-2" in forge.server.git("log", "-1", "--format=%s", "continuity/claims").stdout


def test_a_range_parses_each_entry_once(forge, monkeypatch):
    worker = forge.worker(1, hooks=False)
    for number in range(3):
        worker.continuity("note", "2.1", f"Note {number}", "--commit")
    parsed = []
    parse = entries.read_stored
    monkeypatch.setattr(entries, "read_stored", lambda data: parsed.append(data) or parse(data))
    entries.read_entry.cache_clear()
    worker.findings("--range", "origin/main..HEAD")
    assert len(parsed) == 3
