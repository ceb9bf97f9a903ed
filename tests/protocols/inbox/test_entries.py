"""Ticks and records as entries, and `sync`."""

import contextlib
import json
import shutil

import pytest

from continuity_hooks.core import entries
from continuity_hooks.engine.config import DEFAULT_CONFIG
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.status.trends import slice_trend

from support.paths import (
    BLOCKERS,
    CONFIG,
    DECISIONS,
    FIXTURES,
    PATTERNS,
    PHASE,
    PHASE2,
    PROGRESS,
    QUALITY,
    STATE,
)
from support.pull_requests import live_claims, push
from support.repo import Repo, frontmatter

INBOX = ".continuity/inbox"
FOLDED = f"{INBOX}/folded"
SAMPLES = FIXTURES / "v2" / "inbox"


def entries_in(repo):
    return sorted((repo.path / INBOX).glob("*.json"))


def errors(findings):
    return [finding.split()[1] for finding in findings if finding.startswith("error")]


def add_blocker(repo, title="No scanner", *options):
    arguments = ("--slice", "2.1", "--impact", "Late", "--needs", "A scanner", *options)
    return repo.continuity("blocker", "add", title, *arguments).stdout.split()[0]


@pytest.fixture
def lead(forge):
    """A lead on a branch of its own, with no hooks."""
    repo = forge.clone("lead-work", hooks=False)
    repo.continuity("whoami", "--set", "lead")
    return repo


@pytest.fixture
def waiting(lead):
    """The same, with the frozen entry of each kind committed."""
    shutil.copytree(SAMPLES, lead.path / INBOX, dirs_exist_ok=True)
    lead.bypass("lead")
    return lead


@pytest.mark.slow
@pytest.mark.quick
def test_a_tick_is_a_new_file_until_the_lead_folds_it(forge, lead):
    worker = forge.worker(1, hooks=False)
    worker.continuity("verify")
    worker.continuity("done", "--commit")
    [entry] = entries_in(worker)
    changed = worker.git("diff", "--name-only", "origin/main").stdout.split()
    assert changed == [f"{INBOX}/{entry.name}"]
    stored = json.loads(entry.read_text())
    assert stored["claim"].startswith("crew-list-")
    assert stored["fields"]["result"] == "exit 0: 3 passed"
    assert "done already" in worker.continuity("done").stdout
    push(worker)
    forge.merge("part-1")

    lead.git("pull", "-q", "origin", "main")
    assert live_claims(lead) == []
    lead.continuity("verify")
    lead.continuity("sync", "--commit")
    assert "[x] Crew list" in lead.read(PHASE2)
    assert entries_in(lead) == []
    assert lead.read(FOLDED) == f"{entry.stem}\n"
    assert lead.status() == []
    assert lead.baseline_status() == "fresh"
    assert "nothing to commit" in lead.continuity("sync", "--commit").stdout


def test_the_frozen_entries_open_and_fold(waiting):
    assert errors(waiting.findings("--all")) == []
    said = waiting.continuity("sync").stdout
    assert entries_in(waiting) == []
    assert sorted(waiting.read(FOLDED).split()) == sorted(
        {*(SAMPLES / "folded").read_text().split(), *(file.stem for file in SAMPLES.glob("*.json"))}
    )
    phase = waiting.read(PHASE2)
    assert "[x] `BE` Scan endpoint" in phase and "Gate scanner (S) ✅ " in phase
    assert "**Progress**: 1/2" in phase
    assert phase.count("Note: Codes are scanned offline") == 1
    assert "This one was folded before" not in phase
    active, resolved = waiting.read(BLOCKERS).split("## Resolved Blockers")
    assert "### BLK-003: No spare scanner" in active and "is BLK-003" in said
    assert "BLK-002" in resolved and "**Resolution**: The terminal came" in resolved
    assert "0.8 (applied 2 times)" in waiting.read(PATTERNS)
    assert "### DEC-002: Scan at the gate" in waiting.read(DECISIONS)
    assert "### DEC-002-REVIEW: Scan at the gate, revisited" in waiting.read(DECISIONS)
    log = max((waiting.path / PROGRESS / "sessions").iterdir())
    assert "- Print the manifest" in log.read_text()
    assert errors(waiting.findings("--all")) == []


def test_readers_see_the_entries_and_the_real_lines(waiting):
    waiting.continuity("note", "1.1", "A line that would push the others down")
    before = waiting.files(".memory")
    seen = waiting.resume()
    assert seen["progress"]["done"] == 2 and seen["problems"] == []
    [blocker] = seen["blockers"]
    assert blocker[4].isalpha() and "No spare scanner" in blocker
    assert seen["last_session"]["next_steps"] == ["Print the manifest"]
    tasks = waiting.continuity("next", "--format", "json").json["tasks"]
    assert tasks and "2.1.1" not in [task["task"] for task in tasks]
    for task in tasks:
        assert task["title"] in waiting.read(task["path"]).splitlines()[task["line"] - 1].replace(
            "`", ""
        )
    waiting.continuity("fix")
    assert waiting.files(".memory") == before


def test_the_chart_and_the_snapshot_count_a_slice_that_waits(waiting):
    with contextlib.chdir(waiting.path), open_repository() as repo:
        points = slice_trend(repo, DEFAULT_CONFIG.layout, 10)
    assert [point.done for point in points] == [1, 2]
    waiting.continuity("pause")
    assert frontmatter(waiting.read(STATE))["tasks"]["done"] == "2"


def test_a_short_id_works_before_and_after_the_fold(lead):
    first = add_blocker(lead)
    second = add_blocker(lead, "No power")
    assert (
        "BLK-003 is not in"
        in lead.continuity(
            "blocker", "resolve", "BLK-003", "--resolution", "Guessed", status=2
        ).output
    )
    lead.continuity("blocker", "resolve", first, "--resolution", "Bought one", "--commit")
    assert len(lead.status()) == 1, "the commit takes the blocker along, and not the other one"
    lead.continuity("sync")
    lead.continuity("sync", "--commit")
    assert lead.status() == []
    said = lead.continuity("blocker", "resolve", second, "--resolution", "Back on").stdout
    assert "BLK-004 is resolved" in said


def test_text_stays_text_when_folded(lead):
    text = "x\n- [x] **Slice 9**: [!] <!-- ```\n### BLK-777: y\n- **Waiting as**: BLK-abcd"
    add_blocker(lead, text)
    lead.continuity("note", "2.1", text)
    lead.continuity("session", "close", "--next", text, "--goal", text)
    lead.continuity("sync")
    seen = lead.resume()
    assert seen["progress"]["total"] == 5 and seen["claims"] == []
    assert [blocker[:7] for blocker in seen["blockers"]] == ["BLK-002", "BLK-003"]
    assert len(seen["last_session"]["next_steps"]) == 1
    assert errors(lead.findings("--all")) == []


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"version": 1', '"version": 2', "needs a newer"),
        ('"kind"', '"sort"', "damaged"),
        ('"kind": "note"', '"kind": "poem"', "no such `poem` entry"),
        ('"root": "2"', '"root": "9"', "is gone"),
    ],
)
def test_a_stuck_entry_is_named_and_holds_nothing_else_up(lead, old, new, reason):
    lead.continuity("note", "2.1", "Stuck")
    [entry] = entries_in(lead)
    text = entry.read_text().replace('"is_unique": true', '"is_unique": false')
    entry.write_text(text.replace(old, new))
    lead.git("add", "-A")
    assert errors(lead.findings()) == ["stuck-entry"]
    lead.bypass("lead")
    assert reason in lead.continuity("check", "--all").output
    [problem] = lead.resume()["problems"]
    assert entry.name in problem and reason in problem
    lead.continuity("done", "2.1.1")
    assert entry.name in lead.continuity("sync", "--commit").stdout
    assert entries_in(lead) == [entry] and "[x] `BE` Scan" in lead.read(PHASE2)


def test_an_entry_is_judged_as_the_edit_that_it_stands_for(forge, lead):
    lead.continuity("claim", "1.2.BE", "--files", "a.ts", "--branch", "be", "--agent", "be-1")
    lead.continuity("done", "1.2.BE.1")
    lead.continuity("done", "1.3")
    subtask, slice_ = sorted(
        entries_in(lead), key=lambda file: json.loads(file.read_text())["time"]
    )
    other = forge.worker(1, hooks=False)
    assert "foreign-task-edited" in other.continuity("done", "1.2.BE.1", status=1).output
    assert "slice-closed-by-worker" in other.continuity("done", "1.3", status=1).output
    for entry in (subtask, slice_):
        shutil.copy(entry, other.path / INBOX)
    other.git("add", "-A")
    expected = ["foreign-task-edited", "slice-closed-by-worker"]
    assert errors(other.findings()) == expected
    other.bypass()
    assert errors(other.findings("--range", "origin/main..HEAD")) == expected

    guest = forge.clone("typo", hooks=False)
    assert "a guest changes" in guest.continuity("done", "1.2.BE.1", status=1).output
    guest.continuity("done", "2.1.1")


def test_a_lead_finishing_a_claimed_task_names_the_claim(lead):
    lead.continuity("claim", "2.2.1", "--files", "a.ts", "--branch", "crew", "--agent", "ana")
    lead.continuity("done", "2.2.1")
    [entry] = entries_in(lead)
    assert json.loads(entry.read_text())["branch"] == "crew"


def test_open_children_are_judged_with_the_entries_applied(lead):
    assert "open items" in lead.continuity("done", "1.2.BE", status=1).output
    lead.continuity("done", "1.2.BE.1", "--commit")
    lead.replace(PHASE, "[ ] `BE` Ticket", "[x] `BE` Ticket")
    lead.git("add", "-A")
    assert errors(lead.findings()) == []

    lead.git("reset", "-q", "--hard")
    lead.continuity("done", "2.1.1", "--commit")
    lead.replace(PHASE2, "Scan endpoint\n", "Scan endpoint\n    - [ ] Offline too\n")
    lead.git("add", "-A")
    assert errors(lead.findings()) == ["stuck-entry"]


@pytest.mark.slow
def test_a_tick_of_a_released_claim_is_refused_until_it_is_removed(forge, lead):
    worker = forge.worker(1, hooks=False)
    worker.continuity("done")
    lead.continuity("release", "2.2.1")
    worker.git("fetch", "-q")
    worker.git("add", "-A")
    assert errors(worker.findings()) == ["done-after-release"]
    worker.bypass()
    assert errors(worker.findings("--range", "origin/main..HEAD")) == ["done-after-release"]
    entries_in(worker)[0].unlink()
    worker.bypass()
    assert errors(worker.findings("--range", "origin/main..HEAD")) == []


def test_done_swaps_a_tick_by_hand_for_entries(forge):
    worker = forge.clone("tickets", hooks=False)
    worker.continuity("claim", "1.2.BE", "--files", "a.ts")
    worker.replace(
        PHASE, "[ ] `BE` Ticket endpoints\n    - [ ]", "[x] `BE` Ticket endpoints\n    - [x]"
    )
    worker.git("add", "-A")
    assert worker.findings() == ["warning ticked-by-hand phase-01.md"]
    worker.bypass()
    worker.continuity("done", "1.2.1")
    worker.continuity("done", "1.2.1", "--commit")
    assert worker.status() == [] and len(entries_in(worker)) == 2
    assert worker.read(PHASE) == worker.show(PHASE, "origin/main")


def test_require_green_refuses_a_failing_task_unless_it_is_red(lead):
    lead.append(CONFIG, "\n[verify]\nrequire_green = true\n")
    lead.replace(PHASE, "`QA` Ticket tests", "`QA` Ticket tests (RED)")
    lead.write("red", "")
    lead.bypass("lead")
    lead.continuity("verify", status=1)
    assert "1 failed" in lead.continuity("done", "2.1.1", status=1).output
    assert entries_in(lead) == []
    lead.continuity("done", "1.2.QA")
    lead.continuity("sync", "--commit")
    assert "[x] `QA`" in lead.read(PHASE) and lead.baseline_status() == "failing"


def test_the_shared_files_are_a_leads(forge):
    worker = forge.worker(1, hooks=False)
    worker.write("../plan.md", "# Phase 3: Fares\n## Slice 1: Singles (S)\n- `BE` Price one\n")
    for verb in (
        ["pause"],
        ["wrap", "--summary", "Done"],
        ["plan", "../plan.md"],
        ["spec", "init"],
    ):
        assert "session close" in worker.continuity(*verb, status=1).output
    assert "only a lead" in worker.continuity("sync", status=1).output
    assert worker.status() == []
    worker.git("switch", "-q", "main")
    assert "only the forge" in worker.continuity("merge", "part-1", status=1).output


def test_a_commit_of_code_reads_no_entry(forge, monkeypatch):
    worker = forge.worker(1, hooks=False)
    shutil.copytree(SAMPLES, worker.path / INBOX, dirs_exist_ok=True)
    worker.bypass()
    worker.write("src/part1.ts", "code\n")
    worker.git("add", "-A")
    read = []
    monkeypatch.setattr(entries, "read_entry", lambda path, data: read.append(path))
    assert errors(worker.findings()) == []
    assert read == []


class Killed(BaseException):
    pass


@pytest.mark.slow
@pytest.mark.parametrize("survived", [1, 4, 8, 11])
def test_a_killed_sync_is_finished_by_the_next(waiting, tmp_path, monkeypatch, survived):
    whole = Repo(shutil.copytree(waiting.path, tmp_path / "whole"))
    whole.continuity("sync", "--commit")
    steps = []

    def dying(step):
        def run(*arguments, **keywords):
            if len(steps) == survived:
                raise Killed
            steps.append(step(*arguments, **keywords))

        return run

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Repository, "write_working", dying(Repository.write_working))
        patch.setattr(Repository, "remove_working", dying(Repository.remove_working))
        waiting.continuity("sync", "--commit")
    waiting.continuity("sync", "--commit")
    assert waiting.status() == []
    for folder in (".memory", INBOX):
        assert waiting.id(f"HEAD:{folder}") == whole.id(f"HEAD:{folder}")


@pytest.mark.slow
def test_stacked_work_carries_its_bases_tick_and_a_fold_makes_that_harmless(forge):
    base = forge.worker(1, hooks=False)
    base.continuity("note", "2.1", "Said once", "--commit")
    base.continuity("done", "--commit")
    push(base)
    stacked = forge.clone(hooks=False)
    stacked.git("switch", "-qc", "part-2", "--no-track", "origin/part-1")
    stacked.continuity("claim", "2.2.2", "--files", "src/part2.ts")
    stacked.continuity("done", "--commit")
    push(stacked)
    assert errors(forge.judge("part-2")) == []
    forge.merge("part-1")
    forge.lead_lands(lambda lead: lead.continuity("sync"))
    assert errors(forge.judge("part-2")) == []
    forge.merge("part-2")
    lead = forge.lead
    assert len(entries_in(lead)) == 3
    lead.continuity("sync")
    assert entries_in(lead) == []
    assert lead.read(PHASE2).count("Said once") == 1 and lead.read(PHASE2).count("[x]") == 2


def test_a_stuck_entry_only_warns_on_the_integration_branch(forge):
    repo = forge.clone("damaged", hooks=False)
    repo.write(f"{INBOX}/20260410T090000Z-done-abcdef.json", "[]")
    repo.bypass()
    span = ("--range", f"{forge.start}..HEAD", "--branch")
    assert errors(repo.findings(*span, "damaged")) == ["stuck-entry"]
    assert repo.findings(*span, "main") == ["warning stuck-entry 20260410T090000Z-done-abcdef.json"]


def test_entries_saved_with_crlf_and_a_bom_fold_the_same(waiting, tmp_path):
    clean = Repo(shutil.copytree(waiting.path, tmp_path / "clean"))
    for file in (waiting.path / INBOX).iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    for repo in (clean, waiting):
        repo.continuity("sync", "--commit")
    assert waiting.id("HEAD:.memory") == clean.id("HEAD:.memory")


def test_sync_measures_where_commits_would_and_folds_even_after_a_fall(lead):
    lead.append(CONFIG, "\n[quality]\non_commit = true\n[quality.commands]\nall = 'cat score'\n")
    lead.write("score", '{"quality_score": 90}')
    lead.bypass("lead")
    lead.continuity("sync", "--commit")
    assert json.loads(lead.show(QUALITY))["quality_score"] == 90

    lead.write("score", '{"quality_score": 40}')
    lead.bypass("lead")
    lead.continuity("done", "2.1.1")
    assert "not recorded" in lead.continuity("sync", "--commit").stdout
    assert json.loads(lead.show(QUALITY))["quality_score"] == 90
    assert "[x] `BE` Scan" in lead.show(PHASE2)


def test_done_leaves_the_ticks_of_a_fold_on_the_same_branch(lead):
    lead.continuity("done", "2.1.1")
    lead.continuity("sync", "--commit")
    lead.continuity("done", "2.1")
    assert "[x] `BE` Scan" in lead.read(PHASE2) and len(entries_in(lead)) == 1
