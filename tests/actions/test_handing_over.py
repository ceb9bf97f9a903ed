"""What passed its hook for an agent stays green when its claim goes to a successor."""

import pytest

from support import CONFIG, PHASE2, TICKETS, Repo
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


def dispatch_ann(lead, folder):
    lead.append(CONFIG, "\n[claims]\nself_service = true\n")
    lead.commit(agent="lead")
    terms = ("--files", "a.ts", "--agent", "ann", "--worktree", str(folder))
    lead.continuity("claim", "2.1.1", *terms, agent="lead")
    return Repo(folder)


def hand_to_bob_who_finishes(lead, folder, file):
    lead.continuity("recover", "2.1.1", "--to", "bob", "--worktree", str(folder), agent="lead")
    bob = Repo(folder)
    bob.append(file, "more\n")
    bob.commit()
    bob.continuity("done", "--commit")
    assert errors(bob.findings("--range", "main..HEAD")) == []
    return bob


@pytest.mark.parametrize("seconds_later", [0, 600])
def test_a_successor_gets_the_files_that_the_owner_added(
    repo, tmp_path, monkeypatch, seconds_later
):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2000000000 +0000")
    ann = dispatch_ann(repo, tmp_path / "ann")
    ann.continuity("claim", "--files", "b.ts", "--commit")
    ann.write("b.ts", "begun\n")
    ann.commit()
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{2_000_000_000 + seconds_later} +0000")
    hand_to_bob_who_finishes(repo, tmp_path / "bob", "b.ts")
    repo.continuity("merge", "agent/bob", agent="lead")
    assert repo.read("b.ts") == "begun\nmore\n"


def test_a_file_that_the_owner_was_not_free_to_add_is_not_handed_over(repo, tmp_path):
    ann = dispatch_ann(repo, tmp_path / "ann")
    ann.replace(PHASE2, "files: a.ts", f"files: a.ts, docs/**, {TICKETS}")
    ann.bypass("ann")
    repo.continuity("recover", "2.1.1", "--to", "bob", agent="lead")
    assert "files: a.ts\n" in repo.read(PHASE2)


def test_a_successor_finishes_although_the_claims_commit_was_rewritten(repo, tmp_path):
    dispatch_ann(repo, tmp_path / "ann")
    repo.git("commit", "-q", "--amend", "--no-verify", "-m", "Reworded\n\nContinuity-Agent: lead")
    hand_to_bob_who_finishes(repo, tmp_path / "bob", "a.ts")
