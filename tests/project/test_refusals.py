"""The message in docs/refused.md is the real one, and the ways out of a refusal work."""

import re
import shlex

import pytest

from support import PHASE, Repo, blocks, doc

PAGE = doc("docs/refused.md")
PLAN = "# Phase 1: Fares\n## Slice 1: Singles\n- `BE` Price a ticket\n- `FE` Show the price\n"
WIDEN, WAIVE = (shlex.split(line)[1:] for line in blocks(PAGE, "sh")[0].splitlines())


def assert_refused(repo, rule, way_out):
    output = repo.commit(status=1).output
    assert re.findall(r"error\[(.*?)\]", output) == [rule] and way_out in output, output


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
    assert_refused(worker, "write-to-foreign-claim", "leave it to fe-1")
    worker.git("rm", "-qf", "form.html")

    lead.continuity("whoami", "--unset")
    lead.write("notes.txt", "")
    assert_refused(lead, "write-outside-claim", "continuity whoami --set lead")
    lead.continuity("whoami", "--set", "lead")
    lead.commit()

    worker.write("rounding.sh", "")
    assert worker.commit(status=1).output.split() == blocks(PAGE, "text")[0].split()
    lead.continuity(*WIDEN)
    worker.commit()

    worker.write("package.json", "{}")
    assert_refused(worker, "frozen-file-edited", "ask the lead")
    lead.continuity(*WAIVE)
    assert "Needs decimal.js" in worker.commit().output

    lead.continuity("recover", "1.1.BE", "--commit")
    worker.write("fares.sh", "")
    assert_refused(worker, "write-outside-claim", "ask the lead for a new claim")

    lead.replace(PHASE, "0/1", "1/1")
    lead.append("notes.txt")
    assert_refused(lead, "phase-count-drift", "continuity fix --stage")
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
    assert_refused(worker, "write-outside-claim", "continuity claim --files rounding.sh")
    worker.continuity("claim", "--files", "rounding.sh")
    worker.commit()

    guest.write("fares.sh", "")
    assert_refused(guest, "write-to-foreign-claim", "fares.sh --branch typo --reason")
    lead.git("fetch", "-q")
    lead.continuity(*shlex.split("waive write-to-foreign-claim fares.sh --branch typo --reason Ok"))
    guest.git("fetch", "-q")
    guest.commit()

    lead.git("switch", "-qc", "replan")
    lead.replace(PHASE, "  - [ ] `BE` Price a ticket\n", "")
    assert_refused(lead, "claimed-task-lost", "continuity release 1.1.1")
    lead.continuity("release", "1.1.1")
    lead.commit()
