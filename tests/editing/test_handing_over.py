"""What passed its hook for an agent stays green when its claim goes to a successor."""

import pytest

from support import Repo
from support.pull_requests import push

pytestmark = pytest.mark.slow

WAIVE = ("waive", "frozen-file-edited", "package.json", "--reason", "A parser", "--agent", "ann")


def commit_under_a_waiver(lead, task, folder):
    terms = ("--files", "a.ts", "--agent", "ann", "--worktree", str(folder))
    lead.continuity("claim", task, *terms, agent="lead")
    lead.continuity(*WAIVE, "--commit", agent="lead")
    ann = Repo(folder)
    ann.append("package.json", "\n")
    ann.commit()


def errors(findings):
    return [finding for finding in findings if finding.startswith("error")]


def test_a_waiver_goes_with_its_claim_in_a_request(forge, tmp_path):
    lead, bob = forge.lead, Repo(tmp_path / "bob")
    commit_under_a_waiver(lead, "2.2.1", tmp_path / "ann")
    lead.continuity("recover", "2.2.1", "--to", "bob", "--worktree", str(bob.path))
    bob.append("package.json", "\n")
    bob.commit()
    bob.git("push", "-q", "origin", "HEAD")
    assert errors(forge.judge("agent/bob")) == []

    other = forge.worker(2)
    other.append("package.json", "\n")
    other.bypass()
    push(other)
    assert errors(forge.judge("part-2")) == ["error frozen-file-edited package.json"]


def test_a_waived_commit_is_merged_by_a_successor(repo, tmp_path):
    bob = Repo(tmp_path / "bob")
    commit_under_a_waiver(repo, "2.1.1", tmp_path / "ann")
    repo.continuity("recover", "2.1.1", "--to", "bob", "--worktree", str(bob.path), agent="lead")
    bob.continuity("done", "--commit")
    assert errors(bob.findings("--range", "main..HEAD")) == []
    start = repo.id()
    repo.continuity("merge", "agent/bob", agent="lead")
    assert errors(repo.findings("--range", f"{start}..HEAD")) == []
