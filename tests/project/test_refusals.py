"""The messages in docs/refused.md are the real ones, and its ways out work."""

import re
import shlex

import pytest

from support import PHASE, Repo, blocks, doc

PAGE = doc("docs/refused.md")
PLAN = "# Phase 1: Fares\n## Slice 1: Singles\n- `BE` Price a ticket\n- `FE` Show the price\n"


def section(heading):
    return re.split(r"(?m)^#+ ", PAGE.partition(f"# {heading}\n")[2])[0]


def assert_refused(repo, heading):
    """The page wraps long lines, so only the words are compared."""
    (message,) = blocks(section(heading), "text")
    assert repo.commit(status=1).output.split() == message.split()


def take_the_way_out(repo, heading):
    (command,) = blocks(section(heading), "sh")
    repo.continuity(*shlex.split(command)[1:])


def start(folder, *options):
    lead = Repo.create(folder / "lead")
    lead.continuity("init", "--verify", "true", *options)
    lead.continuity("whoami", "--set", "lead")
    lead.commit()
    (folder / "plan.md").write_text(PLAN)
    lead.continuity("plan", "../plan.md", "--commit")
    return lead


@pytest.mark.slow
def test_in_the_direct_flow(tmp_path):
    lead = start(tmp_path)
    lead.continuity(*shlex.split("claim 1.1.BE --files fares.sh --agent be-1 --worktree ../be-1"))
    lead.continuity(*shlex.split("claim 1.1.FE --files form.html --agent fe-1 --worktree ../fe-1"))
    worker = Repo(tmp_path / "be-1")

    worker.write("form.html", "")
    assert_refused(worker, "Another agent holds the file")
    worker.git("rm", "-qf", "form.html")

    lead.continuity("whoami", "--unset")
    lead.write("notes.txt", "")
    assert_refused(lead, "In the direct flow")
    lead.continuity("whoami", "--set", "lead")
    lead.commit()

    worker.write("rounding.sh", "")
    assert_refused(worker, "My commit was refused")
    take_the_way_out(lead, "The file is outside your claim")
    worker.commit()

    worker.write("package.json", "{}")
    assert_refused(worker, "The file is frozen")
    take_the_way_out(lead, "The file is frozen")
    assert "Needs decimal.js" in worker.commit().output

    lead.continuity("recover", "1.1.BE", "--commit")
    worker.write("fares.sh", "")
    assert_refused(worker, "Your claim has ended")

    lead.replace(PHASE, "0/1", "1/1")
    lead.append("notes.txt")
    assert_refused(lead, "A count is wrong")
    lead.continuity("fix", "--stage")
    lead.commit()


@pytest.mark.slow
def test_in_the_pull_request_flow(tmp_path):
    lead = start(tmp_path, "--flow", "pull-request")
    lead.git("clone", "-q", "--bare", ".", "../server.git")
    lead.git("remote", "add", "origin", tmp_path / "server.git")

    def clone(branch):
        lead.git("clone", "-q", "../server.git", f"../{branch}")
        repo = Repo(tmp_path / branch)
        repo.continuity("install")
        repo.git("switch", "-qc", branch)
        return repo

    worker = clone("fares")
    worker.continuity("claim", "1.1.BE", "--files", "fares.sh")
    guest = clone("typo")

    worker.write("rounding.sh", "")
    assert_refused(worker, "The file is outside your claim")
    worker.continuity("claim", "--files", "rounding.sh")
    worker.commit()

    guest.write("fares.sh", "")
    assert_refused(guest, "In the pull-request flow")
    lead.git("fetch", "-q")
    lead.continuity(*shlex.split("waive write-to-foreign-claim fares.sh --branch typo --reason Ok"))
    guest.git("fetch", "-q")
    guest.commit()

    lead.git("switch", "-qc", "replan")
    lead.replace(PHASE, "  - [ ] `BE` Price a ticket\n", "")
    assert_refused(lead, "You removed a task that someone holds")
    lead.continuity("release", "1.1.1")
    lead.commit()
