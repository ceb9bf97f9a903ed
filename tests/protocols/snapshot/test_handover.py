"""`pause`, `wrap`, and the whole way from specs to the end of a sprint."""

import re
import shutil
import time

import pytest

from continuity_hooks.base import storage

from support import FARES, INDEX, STATE, Repo, blocks, doc, follow_guide, frontmatter

TASKS = """\
# Tasks

## Active
- [ ] T1: Ramp
- [x] T2: Fares
  - [x] Ruling: bicycles go free

## In Progress
- [-] T3: Gates
- [B] T4: Cards

## Done
- [x] T0: Start
"""
LEASES = """\
[lease."T1"]
task_id = "T1"
builder_cli = "one"
state = "building"
heartbeat_deadline = 1000
[lease."T2"]
state = "merged"
[lease."T3"]
builder_cli = "two"
state = "building"
heartbeat_deadline = 99999999999
"""


@pytest.fixture
def sprint(quiet):
    quiet.write("ops/TASKS.md", TASKS)
    quiet.write("ops/REVIEW_api.md", "- **Ruling:** keep the old endpoint\n")
    quiet.replace(STATE, "## In-progress work\n", "## In-progress work\nMy own words.\n")
    quiet.bypass()
    quiet.write("ops/leases.toml", LEASES)
    quiet.write("ops/TEST_RESULTS.md", "new results")
    quiet.write(f"ops/archive/{time.strftime('%Y-%m-%d')}/TEST_RESULTS.md", "old results")
    return quiet


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.quick
def test_pause_writes_every_section_and_keeps_the_prose(sprint, newline):
    sprint.replace(STATE, "\n", newline)
    sprint.append(FARES)
    sprint.continuity("pause", "--cycle", "2", "--phase", "3")
    assert "1. Price the bicycles" in sprint.read(STATE)
    sprint.git("restore", FARES)
    sprint.continuity("pause", "--next", "---\nphase: 9", "--next", "Ship")
    text = sprint.read(STATE)
    assert text.count("\n") == text.count(newline) and FARES not in text and "bicycles" not in text
    for expected in (
        "My own words.",
        "- Branch: main",
        "- Blocked: T4: Cards",
        "- Cycle: 2 of 3",
        "Counts: building=2, merged=1",
    ):
        assert text.count(expected) == 1
    front = frontmatter(text)
    assert (front["phase"], front["tasks"]) == ("3", {"total": "5", "done": "2", "blocked": "1"})
    assert sprint.findings("--all") == [] and sprint.read("ops/leases.toml") == LEASES
    summary = sprint.continuity("resume").stdout
    for expected in (
        "2/5 done, 1 blocked",
        "orphaned, to reclaim: T1",
        "not to be redone: T2",
        "T3 (building)",
        "--- phase: 9",
    ):
        assert expected in summary


def test_without_a_task_list_the_slices_are_counted(plain):
    (plain.path / STATE).unlink()
    plain.continuity("pause")
    assert frontmatter(plain.read(STATE))["tasks"] == {"total": "5", "done": "1", "blocked": "0"}
    assert (
        plain.resume()["next_actions"] == ["Resume at Phase 1, Slice 2 — Tickets"]
        and plain.findings("--all") == []
    )


def test_fix_mends_the_snapshots_counts_and_leases(sprint):
    sprint.append(
        STATE, "\n## Lease snapshot\nCounts: review=1\n- T9: one — review\nAsk before reclaiming.\n"
    )
    assert len(sprint.findings("--all")) == 2
    sprint.continuity("fix")
    assert (
        sprint.findings("--all") == []
        and "T9" not in sprint.read(STATE)
        and "Ask before" in sprint.read(STATE)
    )


def test_wrap_changes_nothing_unless_the_run_passes(sprint):
    sprint.write("red", "")
    before = sprint.files("ops")
    assert "nothing was changed" in sprint.continuity("wrap", "--summary", "Done", status=1).stderr
    assert sprint.files("ops") == before


def test_wrap(sprint):
    sprint.write("ops/CHANGELOG.md", "# Changelog\n\n## 2026-01-01\n\nEarlier.\n")
    output = sprint.continuity(
        "wrap", "--summary", "Fares | done", "--note", "Weigh first", "--commit"
    ).stdout
    assert "Fares | done" in output and "tasks: 2 of 5 done, 1 blocked" in output
    entry = (
        "\n\nFares \\| done\n\n- Ruling: bicycles go free\n- Ruling: keep the old endpoint\n\n"
        "## 2026-01-01\n"
    )
    assert entry in sprint.show("ops/CHANGELOG.md") and "- Weigh first\n" in sprint.show(
        "ops/MEMORY.md"
    )
    moved = "- [x] T2: Fares\n  - [x] Ruling: bicycles go free\n"
    assert sprint.show("ops/TASKS.md") == TASKS.replace(moved, "") + moved
    archive = {path.name: path.read_text() for path in sprint.path.glob("ops/archive/*/*")}
    assert archive.keys() == {"REVIEW_api.md", "TEST_RESULTS.md", "TEST_RESULTS-2.md"}
    assert (archive["TEST_RESULTS.md"], archive["TEST_RESULTS-2.md"]) == (
        "old results",
        "new results",
    )
    assert sorted(path.name for path in sprint.path.glob("ops/*.md")) == [
        "CHANGELOG.md",
        "MEMORY.md",
        "STATE.md",
        "TASKS.md",
    ]
    assert sprint.baseline_status() == "fresh" and sprint.findings("--all") == []
    assert sprint.resume()["changelog"].endswith("Fares | done")


class Killed(BaseException):
    """Nothing catches it, so nothing is rolled back."""


@pytest.mark.parametrize(
    "command", ["wrap --summary Done", "plan ../plan.md", "done 1.2", "spec init fares"]
)
def test_a_verb_killed_at_any_write_is_finished_by_running_it_again(
    sprint, tmp_path, monkeypatch, command
):
    def result(repo):
        texts = {
            str(path.relative_to(repo.path)): path.read_text() for path in repo.path.glob("**/*.md")
        }
        return {path: text for path, text in texts.items() if path != STATE}

    sprint.write("../plan.md", "# Phase 3\n## Slice 1\n- a\n- b\n- c\n")
    for address in ("1.2.1.1", "1.2.1", "1.2.2.1", "1.2.2", "1.2.3", "1.2.5", "1.2.6"):
        sprint.continuity("done", address)
    sprint.append(FARES)
    write, whole = (
        storage.write_working_file,
        Repo(shutil.copytree(sprint.path, tmp_path / "whole/repo")),
    )
    shutil.copy(tmp_path / "plan.md", whole.path.parent)
    writes = whole.continuity(*command.split()).stdout.count("wrote ")
    assert writes > 1
    for survived in range(1, writes):
        repo = Repo(shutil.copytree(sprint.path, tmp_path / f"{survived}/repo"))
        shutil.copy(tmp_path / "plan.md", repo.path.parent)
        allowed = iter(range(survived))

        def write_or_die(*arguments, allowed=allowed, **options):
            if next(allowed, None) is None:
                raise Killed
            write(*arguments, **options)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(storage, "write_working_file", write_or_die)
            repo.continuity(*command.split())
        repo.continuity(*command.split())
        assert result(repo) == result(whole) and repo.findings("--all") == whole.findings("--all")


@pytest.mark.slow
def test_the_guide_from_an_empty_repository_to_a_wrap_in_a_fresh_clone(tmp_path):
    guide = doc("docs/sessions.md")
    repo, clone = Repo.create(tmp_path / "library"), Repo(tmp_path / "clone")
    repo.continuity("init", "--verify", "echo fine")
    repo.write("plan.md", blocks(guide, "markdown")[0])
    repo.commit()
    until_pause, _, wrap = guide.partition("## Wrap")
    assert re.findall(r"warning\[(.*?)\]", follow_guide(repo, until_pause)) == [
        "finished-slice-unticked"
    ]
    assert repo.findings("--all") == []

    repo.git("clone", "-q", ".", clone.path)
    clone.continuity("install")
    summary = clone.resume()
    assert (summary["baseline"]["status"], summary["resume_at"]["slice"]) == ("fresh", "2")
    assert summary["next_actions"] == ["Build returns"] and summary["blockers"][0].startswith(
        "BLK-001"
    )
    assert re.findall(r"warning\[(.*?)\]", follow_guide(clone, wrap)) == ["finished-slice-unticked"]
    assert "2/2 slices (100%)" in clone.show(INDEX) and "Ruling: no fines in phase 1" in clone.show(
        "ops/CHANGELOG.md"
    )
    assert (
        clone.status()
        == clone.findings("--all")
        == clone.findings("--range", "0" * 40 + "..HEAD")
        == []
    )


def test_pause_keeps_prose_that_looks_like_its_own(sprint):
    prose = [
        "### Next actions for the mate\nSweep.\n",
        "### Later\nPaint.\n",
        "- Warning: leave T1 — it floods\n",
    ]
    sprint.replace(STATE, "## Context\n", f"## Context\n{prose[0]}")
    sprint.replace(STATE, "bicycles\n", f"bicycles\n{prose[1]}")
    sprint.append(STATE, f"- **Cycle:** 1 of 3\n\n## Lease snapshot\n{prose[2]}")
    sprint.continuity("pause", "--next", "Sail", "--cycle", "2")
    assert all(
        text in sprint.read(STATE)
        for text in (*prose, "- **Cycle:** 2 of 3\n", "## Next actions\n1. Sail\n")
    )
    assert sprint.findings("--all") == []


def test_pause_keeps_counts_that_it_has_no_source_for(plain):
    plain.git("rm", "-q", "-r", ".memory")
    plain.continuity("pause")
    assert frontmatter(plain.read(STATE))["tasks"] == {"total": "6", "done": "2", "blocked": "1"}


def test_wrap_takes_every_ruling_whole_and_a_task_with_all_under_it(sprint):
    task = "- [x] T7: Hull\n\n  ```\n  log\n  ```\n"
    sprint.write("ops/TASKS.md", f"## Active\n{task}\n## Done criteria\nAfloat.\n\n## Done\n")
    sprint.write("ops/REVIEW_api.md", "- Ruling: pass `**all` and\n  wrap x**2\n- Other\n")
    sprint.commit("Work\n\nRuling: from a commit", "--no-verify")
    sprint.write("ops/CHANGELOG.md", "# Changelog\n")
    sprint.commit("Open a fence\n\n```", "--no-verify")
    sprint.continuity("wrap", "--summary", "Done", "--context", "Ruling: just now")
    rulings = re.findall(r"Ruling: (.*)", sprint.read("ops/CHANGELOG.md"))
    assert rulings == ["pass `**all` and wrap x**2", "from a commit", "just now"]
    assert sprint.read("ops/TASKS.md").endswith(f"Afloat.\n\n## Done\n{task}")
