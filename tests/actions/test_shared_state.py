"""Hand-overs keep or name all work, and what clones share fails safe."""

import re

import pytest

from support import FARES, Repo
from support.pull_requests import CLAIMS_BRANCH, push

pytestmark = pytest.mark.slow


def owners(repo):
    return [
        claim["owner"] for claim in repo.continuity("claims", "--format", "json").json["claims"]
    ]


def finish(worker, number=1):
    worker.append(f"src/part{number}.ts")
    worker.bypass(worker.git("branch", "--show-current").stdout.strip())
    worker.continuity("verify")
    worker.continuity("done", "--commit")
    push(worker)


def request_job(worker):
    return {
        "GITLAB_CI": "true",
        "CI_COMMIT_SHA": worker.id(),
        "CI_DEFAULT_BRANCH": "main",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "part-1",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }


def test_a_successor_gets_the_work_or_is_told_what_was_left(plain, tmp_path):
    old = plain.worktree("agent/be-1")
    old.write("stashed.txt", "stashed")
    old.git("stash", "-qu")
    old.write("one.txt", "on the branch")
    old.bypass("be-1")
    old.git("switch", "-q", "--detach", "main")
    old.write("two.txt", "on no branch")
    old.bypass("be-1")
    old.continuity("whoami", "--set", "be-1")
    old.write(FARES, "staged")
    old.git("add", FARES)
    old.write(FARES, "unsaved")
    plain.write(".git/info/exclude", ".env\n")
    old.write(".env", "KEY=1")
    new = Repo(tmp_path / "new")
    to = ("--to", "bob", "--worktree", str(new.path))
    said = plain.continuity("recover", "1.2.BE", *to, agent="lead").stdout
    assert new.read(FARES) == "unsaved" and new.read("one.txt")
    assert f"git merge {old.id()[:12]}" in said and "as git ignores it: .env" in said
    assert "git stash apply" in said and "only staged" in said


def test_a_successor_gets_the_work_where_every_checkout_looks_dirty(plain, tmp_path):
    plain.write("run.bat", "a\r\n")
    plain.bypass("lead")
    plain.write(".git/info/attributes", "*.bat text\n")
    look_again = "#!/bin/sh\ntouch -t 202001010000 run.bat\n"
    plain.write(".git/hooks/post-checkout", look_again, executable=True)
    plain.worktree("agent/be-1").write("draft.txt", "unsaved")
    to = ("--to", "bob", "--worktree", str(tmp_path / "new"))
    plain.continuity("recover", "1.2.BE", *to, agent="lead")
    assert (tmp_path / "new/draft.txt").read_text() == "unsaved"


def test_a_replaced_workers_request_is_red_and_ends_no_claim(forge, tmp_path):
    old = forge.worker(1, hooks=False)
    old.write("src/part1.ts", "begun\n")
    old.bypass("part-1")
    push(old)
    new = Repo(tmp_path / "bob")
    forge.lead.continuity("recover", "2.2.1", "--to", "bob", "--worktree", str(new.path))
    assert new.read("src/part1.ts") == "begun\n"
    finish(old)
    assert any(finding.startswith("error") for finding in forge.judge("part-1"))
    forge.merge("part-1")
    assert owners(forge.lead) == ["bob"]
    new.write("src/part1.ts", "begun\n// more\n")
    new.bypass("bob")
    new.continuity("done", "--commit")
    push(new)
    assert forge.judge("agent/bob") == []
    forge.merge("agent/bob")
    assert owners(forge.lead) == []


def test_a_deleted_claims_branch_is_noticed_and_restored_with_the_claims_made_since(forge):
    finish(forge.worker(2, hooks=False), 2)
    forge.merge("part-2")
    first = forge.worker(1, hooks=False)
    first.write("src/part1.ts", "begun\n")
    first.bypass("part-1")
    push(first)
    forge.server.git("update-ref", "-d", f"refs/heads/{CLAIMS_BRANCH}")
    runner = forge.clone(hooks=False)
    job = request_job(first)
    assert "is not there" in runner.continuity("check", "--ci", env=job, status=2).stderr
    forge.worker(3, hooks=False)
    assert "lacks that claim" in runner.continuity("check", "--ci", env=job, status=None).output
    said = first.continuity("claim", "--files", "src/more.ts", status=1).stderr
    first.git(*re.search(r"git (push .*)", said)[1].split())
    assert sorted(owners(forge.clone(hooks=False))) == ["part-1", "part-3"]


def test_a_tick_in_a_list_shows_ci_that_the_claims_branch_was_deleted(forge):
    forge.lead_lands(lambda lead: lead.write("TODO.md", "- [ ] Fares\n"))
    worker = forge.worker(1, hooks=False)
    worker.replace("TODO.md", "[ ]", "[x]")
    worker.bypass("part-1")
    push(worker)
    forge.server.git("update-ref", "refs/heads/main", worker.id())
    worker.append("src/part1.ts")
    worker.bypass("part-1")
    push(worker)
    forge.server.git("update-ref", "-d", f"refs/heads/{CLAIMS_BRANCH}")
    job = request_job(worker)
    said = forge.clone(hooks=False).continuity("check", "--ci", env=job, status=2).stderr
    assert "part-1 finished a task under a claim" in said


def test_a_waiver_outlives_a_rebase_but_not_its_branch(forge):
    forge.worker(1, hooks=False)
    first = forge.clone("fix", hooks=False)
    first.write("src/part1.ts", "urgent\n")
    first.bypass(env={"GIT_AUTHOR_DATE": "@4000000000 +0000"})
    push(first)
    waive = ("waive", "write-to-foreign-claim", "src/part1.ts", "--branch", "fix")
    forge.lead.continuity(*waive, "--reason", "Urgent")
    first.write("a.txt", "more")
    first.commit("Reworded", "--amend")
    first.git("push", "-qf", "origin", "fix")
    assert forge.judge("fix") == ["warning write-to-foreign-claim part1.ts"]
    first.git("push", "-q", "origin", ":fix")
    other = forge.clone("fix", hooks=False)
    other.write("src/part1.ts", "sneaked\n")
    other.bypass()
    push(other)
    assert forge.judge("fix") == ["error write-to-foreign-claim part1.ts"]
