"""Statuses and dates follow the work; a dissent is no decision."""

import time

import pytest

from continuity_hooks.protocols.progress.records.rules import is_dissent

from support import INDEX, PHASE, PROGRESS

BOARDING = f"{PROGRESS}/phases/phase-02.md"
CLAIM = ("claim", "2.1.1", "--files", "src/scan.ts", "--agent", "be-2")
IA = ".memory/wiki/specs/ia"
TRACKER = """\
| # | Shard | IA Spec | BE Spec | FE Spec |
|-|-|-|-|-|
| 01 | fares | ❌ | ❌ | ❌ |
| 02 | gates | ❌ | ❌ | ❌ |
"""


@pytest.fixture
def dated(repo):
    repo.replace(INDEX, "**Overall**", "**Last updated**: 2026-01-05\n**Overall**")
    repo.bypass()
    return repo


@pytest.mark.quick
def test_a_claim_begins_its_slice_and_phase_and_a_release_takes_that_back(dated):
    planned = dated.read(BOARDING)
    dated.continuity(*CLAIM, agent="be-2")
    dated.continuity(*CLAIM, "--commit", agent="be-2")
    assert not dated.status()
    assert "- [/] **Slice 1**" in dated.read(BOARDING) and "in-progress" in dated.read(BOARDING)
    assert "Boarding | in-progress" in dated.read(INDEX)
    assert f"**Last updated**: {time.strftime('%Y-%m-%d')}" in dated.read(INDEX)
    dated.continuity("release", "2.1.1", "--commit", agent="be-2")
    assert dated.read(BOARDING) == planned and "Boarding | not-started" in dated.read(INDEX)


def test_a_side_branch_leaves_the_shared_lines_to_its_merge(dated):
    dated.git("switch", "-qc", "scanner")
    dated.continuity(*CLAIM, "--commit", agent="be-2")
    assert dated.git("diff", "--name-only", "main").stdout.split() == [BOARDING]
    assert "- [ ] **Slice 1**" in dated.read(BOARDING) and "not-started" in dated.read(BOARDING)
    dated.git("switch", "-q", "main")
    dated.continuity("merge", "scanner", agent="lead")
    assert "- [/] **Slice 1**" in dated.show(BOARDING) and "in-progress" in dated.show(BOARDING)
    assert "2026-01-05" not in dated.show(INDEX) and not dated.status()


def test_a_shared_file_goes_to_the_tag_with_more_files(plain):
    files = ("--files", "src/api/tickets.ts")
    refusal = plain.continuity("claim", "1.2.QA", *files, "--agent", "qa", agent="lead", status=1)
    assert "what they share is BE's work" in refusal.output


def test_a_worker_is_told_that_an_untagged_task_is_the_leads(plain):
    plain.replace(PHASE, "  - [ ] `QA`", "  - [ ] Update the fare table\n  - [ ] `QA`")
    plain.bypass()
    said = plain.continuity("claim", "1.2.3", "--files", "fares.csv", agent="be-2").output
    assert "has no tag" in said


@pytest.mark.parametrize(
    ("text", "dissents"),
    [
        ("I disagree: b is better", True),
        ("Not agreed", True),
        ("No, a queue is simpler", True),
        ("I don't agree", True),
        ("No flaw found", False),
        ("Agreed, though I disagree about the name", False),
        ("Disagreed at first, then agreed", False),
    ],
)
def test_dissent(text, dissents):
    assert is_dissent(text) == dissents


@pytest.mark.slow
def test_sync_catches_up_with_work_that_git_merged(dated):
    dated.git("switch", "-qc", "scanner")
    dated.continuity(*CLAIM, "--commit", agent="be-2")
    dated.git("switch", "-q", "main")
    dated.git("merge", "-q", "--ff-only", "scanner")
    dated.continuity("sync", "--commit", agent="lead")
    assert "- [/] **Slice 1**" in dated.show(BOARDING) and "in-progress" in dated.show(BOARDING)
    assert "2026-01-05" not in dated.show(INDEX) and not dated.status()


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"01-fares.md": "Text", "glossary.md": "Text"}, 1),
        ({"01-fares.md": "Text", "data-model.md": "Text"}, 1),
        ({"_template.md": "Text"}, 1),
        ({"02-gates.md": "\ufeff\r\n"}, 1),
        ({"01-fares.md": "Text", "gate-api.md": "Text"}, 0),
        ({"everything.md": "Text"}, 0),
    ],
)
def test_another_file_in_the_folder_does_not_stand_for_a_spec(plain, files, status):
    plain.write(f"{PROGRESS}/spec-pipeline.md", TRACKER)
    for name, text in files.items():
        plain.write(f"{IA}/{name}", text)
    said = plain.continuity("spec", "done", "02", "ia", agent="lead", status=status).output
    assert ("is not written" in said) == bool(status)


def test_a_new_spec_is_committed_with_its_mark(plain):
    plain.write(f"{PROGRESS}/spec-pipeline.md", TRACKER)
    plain.bypass()
    plain.write(f"{IA}/01-fares.md", "A draft\n")
    plain.write(f"{IA}/02-gates.md", "Text\n")
    plain.continuity("spec", "done", "02", "ia", "--commit", agent="lead")
    committed = plain.git("ls-tree", "-r", "--name-only", "HEAD", IA).stdout.split()
    assert committed == [f"{IA}/02-gates.md"] and plain.show(committed[0]) == "Text\n"
