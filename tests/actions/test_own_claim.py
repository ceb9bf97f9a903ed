"""A worker widens and narrows its own claim, in the direct flow."""

import shlex

import pytest

from support import BE_CLAIM, BE_REVOKED, CONFIG, FARES, FORM, PHASE, PHASE2, TICKETS, Repo

BE_FILES = "    - files: src/api/tickets.ts, pages/[sku].ts\n"


@pytest.fixture
def lead(plain):
    plain.append(CONFIG, "[claims]\nself_service = true\nshared = ['CHANGES.md']\n")
    plain.bypass("lead")
    plain.continuity("whoami", "--set", "lead")
    return plain


def widen_as_told(worker, path):
    worker.append(path)
    worker.git("add", "-A")
    [finding] = worker.continuity("check", "--format", "json", status=1).json["findings"]
    worker.continuity(*shlex.split(finding["help"].partition(": continuity ")[2]))
    assert worker.findings() == []
    worker.git("commit", "-qm", "Work")


def test_the_printed_command_widens_and_the_work_merges(lead):
    worker = lead.worktree("agent/be-1")
    widen_as_told(worker, FARES)
    widen_as_told(worker, "-a b.ts")
    worker.continuity("claim", "--drop", TICKETS, "--commit")
    lead.continuity("claim", "1.2.1", "--files", "src/late.ts")
    lead.continuity("claim", "1.2.1", "--drop", "pages/[sku].ts", "--commit")
    assert lead.findings("--range", "main..agent/be-1") == []
    lead.continuity("merge", "agent/be-1")
    files = lead.resume()["claims"][0]["files"]
    assert set(files) == {FARES, "-a b.ts", "src/late.ts"}


def test_what_a_branch_added_is_revoked_with_the_claim(lead):
    worker = lead.worktree("agent/be-1")
    widen_as_told(worker, FARES)
    lead.replace(PHASE, BE_CLAIM, BE_REVOKED)
    lead.bypass("lead")
    worker.append(FARES)
    worker.git("add", "-A")
    assert worker.findings() == ["error write-outside-claim fares.ts"]
    worker.continuity("claim", "--files", "src/new.ts", status=1)


def test_a_claim_that_only_main_has_is_changed_there(lead):
    worker = lead.worktree("scan")
    holder = ("--agent", "be-2", "--branch", "scan")
    lead.continuity("claim", "2.1.1", "--files", "src/scan.ts", *holder, "--commit")
    widen_as_told(worker, FARES)
    assert f"src/scan.ts, {FARES}" in lead.show(PHASE2) and "[!]" not in worker.read(PHASE2)
    worker.continuity("claim", "--drop", "src/scan.ts")
    assert f"files: {FARES}\n" in lead.show(PHASE2)
    assert lead.findings("--range", "main~2..main") == []
    lead.continuity("merge", "scan")


@pytest.mark.parametrize(
    ("is_merged", "branch"),
    [(True, ()), (True, ("--branch", "scan")), (False, ("--branch", "scan"))],
)
def test_the_last_tasks_claim_in_these_files_is_not_the_one_meant(lead, is_merged, branch):
    worker = lead.worktree("scan")
    if is_merged:
        lead.replace(PHASE, BE_CLAIM, BE_REVOKED)
        lead.bypass("lead")
    lead.continuity("claim", "2.1.1", "--files", "scan.ts", "--agent", "be-1", *branch, "--commit")
    worker.continuity("claim", "--files", FARES, agent="be-1")
    assert f"scan.ts, {FARES}" in lead.show(PHASE2)
    assert worker.status() == []


def test_a_claim_that_only_the_remote_has_is_changed_there(lead, tmp_path):
    server, worker = Repo(tmp_path / "server.git"), Repo(tmp_path / "worker")
    lead.git("clone", "-q", "--bare", ".", server.path)
    lead.git("clone", "-q", server.path, worker.path)
    worker.git("switch", "-qc", "scan")
    worker.continuity("whoami", "--set", "be-2")
    worker.continuity("claim", "2.1.1", "--files", "src/scan.ts", "--push")
    widen_as_told(worker, FARES)
    assert FARES in server.show(PHASE2, "main")
    assert worker.findings("--range", "origin/main..scan") == []


@pytest.mark.parametrize(
    ("agent", "arguments", "cause"),
    [
        ("be-1", f"--files {FORM}", "is taken"),
        ("be-1", "--files package.json", "frozen-file-claimed"),
        ("be-1", "--files lib/", "single files"),
        ("be-1", "--files CHANGES.md", "nobody can lock it"),
        ("be-1", f"--drop {FARES}", "is not in the claim"),
        ("be-1", f"--drop {TICKETS} pages/[sku].ts", "continuity release 1.2.1"),
        ("fe-1", f"1.2.1 --drop {TICKETS}", "is taken"),
        ("qa-1", f"--files {FARES}", "holds no claim"),
        ("qa-1", f"2.1.1 --drop {FARES}", "nothing can be dropped"),
    ],
)
def test_what_is_refused(lead, agent, arguments, cause):
    assert cause in lead.continuity("claim", *arguments.split(), agent=agent, status=1).output
    assert lead.status() == []


def test_without_self_service_a_worker_only_narrows(plain):
    refusal = plain.continuity("claim", "--files", FARES, agent="be-1", status=1)
    assert "only a lead may widen" in refusal.output
    plain.continuity("claim", "--drop", TICKETS, agent="be-1")
    assert TICKETS not in plain.read(PHASE)


def test_a_shared_path_is_left_out(lead):
    output = lead.continuity("claim", "2.1.1", "--files", "CHANGES.md", FARES).stdout
    assert "CHANGES.md is shared" in output and "CHANGES.md" not in lead.read(PHASE2)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- files: x.ts, a.ts", "- files: a.ts"),
        ("- files: a.ts,  ./x.ts,b.ts, x.ts <!-- x -->", "- files: a.ts,  b.ts <!-- x -->"),
        ("* **Files**: `é.ts`, `x.ts` (new)", "* **Files**: `é.ts` (new)"),
        ("- files: x.ts (new, small), a.ts - the rest", "- files: a.ts - the rest"),
        ("- files: x.tsx, lib/x.ts, x.ts", "- files: x.tsx, lib/x.ts"),
        ("- files: x.ts\n    - files: a.ts", "- files: a.ts"),
        ("- files:\n      - x.ts\n      - a.ts", "- files:\n      - a.ts"),
        ("- files: x.ts,\n      a.ts", "- files: \n      a.ts"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_dropping_changes_only_the_bytes_of_that_path(plain, before, after, newline):
    text = plain.read(PHASE)
    plain.write(PHASE, text.replace(BE_FILES, f"    {before}\n").replace("\n", newline))
    plain.continuity("claim", "--drop", "x.ts", agent="be-1")
    assert plain.read(PHASE) == text.replace(BE_FILES, f"    {after}\n").replace("\n", newline)
