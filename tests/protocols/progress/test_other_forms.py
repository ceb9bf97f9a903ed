"""Records and slices as real projects write them: each is shown or reported."""

import pytest

from support.paths import BLOCKERS, DECISIONS, INDEX, LOG, PHASE2, PROGRESS, SLICE
from support.pull_requests import live_claims

SECOND = "- [ ] **Slice 2**"
DECIMAL = "- [ ] **Slice 1.1**: Stops (S)\n  - [ ] `FE` List stops\n\n"


@pytest.mark.parametrize("name", ["BLOCKER-007", "Blocker #7", "**BLK 007**", "blk_7", "BLK–007"])
def test_a_blocker_in_another_spelling_is_shown_and_can_be_resolved(plain, name):
    plain.write(BLOCKERS, f"# Blockers\n\n## {name}: No map\n- **Status**: active\n")
    [shown] = plain.resume()["blockers"]
    assert "No map" in shown and plain.findings("--all") == []
    plain.continuity("blocker", "resolve", "7", "--resolution", "Drawn", agent="lead")
    assert plain.resume()["blockers"] == []


def test_it_can_be_resolved_by_an_entry_and_its_number_is_not_given_again(forge):
    lead = forge.clone(hooks=False)
    lead.write(BLOCKERS, "# Blockers\n\n## BLOCKER-007: No map\n- **Status**: active\n")
    lead.bypass("lead")
    lead.continuity("blocker", "resolve", "BLOCKER-7", "--resolution", "Drawn", agent="lead")
    fields = ("--slice", "2.1", "--impact", "Late", "--needs", "Ink")
    lead.continuity("blocker", "add", "No ink", *fields, agent="lead")
    lead.continuity("sync", agent="lead")
    [shown] = lead.resume()["blockers"]
    assert shown.startswith("BLK-008: No ink") and "Drawn" in lead.read(BLOCKERS)


def test_a_compilers_heading_above_a_blockers_own_is_the_same_blocker(plain):
    text = "# Blockers\n## BLOCKER-1: Map\n- **Agents**: a\n### BLOCKER-1: No map\n- **Status**: "
    plain.write(BLOCKERS, text + "active\n")
    assert plain.resume()["blockers"] == ["BLOCKER-1: Map"]
    plain.write(BLOCKERS, text + "✅ Closed\n")
    assert plain.resume()["blockers"] == []


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("## Active Blockers\n### No map\n", True),
        ("## Active\n- No map\n", True),
        ("## No map\n- **Impact**: late\n", True),
        ("- **BLK-009**: No map\n", True),
        ("| Id | What |\n|---|---|\n| BLK-009 | No map |\n", True),
        ("## Active Blockers\n- (none)\n- No active blockers.\n", False),
        ("## Resolved\n- BLK-009: No map\n", False),
        ("- BLK-009: No map\n\n### BLK-009: No map\n", False),
        ("## Summary\n- **Total**: 0\n## Dec 24\n", False),
    ],
)
def test_what_looks_like_a_record_is_reported(plain, text, is_reported):
    plain.write(BLOCKERS, f"# Blockers\n\n{text}")
    problems = plain.resume()["problems"]
    assert len(problems) == is_reported
    assert all(BLOCKERS in problem and "No map" in problem for problem in problems)


@pytest.mark.parametrize(
    ("options", "are_enough"),
    [
        ("1. Pence 2. Floats 3. Decimals", True),
        ("a) Pence b) Floats c) Decimals", True),
        ("Option A: pence. Option B: floats. Option C: decimals.", True),
        ("Pence vs floats vs decimals", True),
        ("Pence, floats or decimals", True),
        (f"(1) {'long ' * 300}(2) Floats (3) Decimals", True),
        ("(1) Pence, whole, exact. (2) Floats, as in v1.2.", False),
        ("Pence or floats", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_options_are_counted(plain, options, are_enough):
    plain.write(DECISIONS, f"### DEC-001: Fares\n- **Options considered**: {options}\n")
    said = plain.continuity("check", "--all").output
    assert ("fewer than three" not in said) == are_enough


def test_resume_names_blocked_slices_and_tasks(plain):
    before = [item["task"] for item in plain.resume()["blocked"]]
    plain.replace(PHASE2, SECOND, "- [!] **Slice 2**")
    plain.replace(PHASE2, "[ ] `BE`", "[!] `BE`")
    assert [item["task"] for item in plain.resume()["blocked"]] == [*before, "2.1.1", "2.2"]
    assert "Manifest" in plain.continuity("resume").stdout


@pytest.mark.parametrize(
    "name",
    ["phase-01-slice-09", "phase-07-slice-01", "phase-01-slice-09-pets", "phase-1-slice-2"],
)
def test_a_slice_file_that_counts_for_nothing_is_reported(plain, name):
    plain.write(f"{PROGRESS}/slices/{name}.md", plain.read(SLICE))
    assert f"warning unlisted-slice {name}.md" in plain.findings("--all")
    assert name in str(plain.resume()["problems"])


def add_decimal_slice(repo):
    repo.replace(PHASE2, SECOND, DECIMAL + SECOND)
    repo.continuity("fix", agent="lead")
    repo.bypass("lead")


@pytest.mark.parametrize(
    ("typed", "address"),
    [("2.1.1", "2.1.1"), ("2.1_1.1", "2.1_1.1"), ("2.1.1.1", "2.1_1.1"), ("2.1.1.FE", "2.1_1.1")],
)
def test_a_decimal_slice_has_addresses_of_its_own(quiet, typed, address):
    add_decimal_slice(quiet)
    quiet.continuity("claim", typed, "--files", "src/stops.ts", agent="lead")
    assert [claim["task"] for claim in quiet.resume()["claims"]] == [address]


def test_the_help_for_a_finished_slice_closes_that_slice(plain):
    add_decimal_slice(plain)
    plain.continuity("done", "2.1_1.1", agent="lead")
    assert "finished: continuity done 2.1_1\n" in plain.continuity("check", "--all").output
    plain.continuity("done", "2.1_1", agent="lead")
    assert plain.findings("--all") == []


def test_a_decimal_slice_on_the_claims_branch(forge):
    forge.lead_lands(lambda lead: (add_decimal_slice(lead), lead.append("CHANGES.md")))
    worker = forge.clone("stops", hooks=False)
    worker.continuity("claim", "2.1.1.FE", "--files", "src/stops.ts")
    assert [claim["task"] for claim in live_claims(worker)] == ["2.1_1.1"]


@pytest.mark.parametrize("cited", ["Phase 2, Slice 1.1 — Stops", "2.1.1", "2.1_1"])
def test_a_blocker_holds_up_only_its_decimal_slice(plain, cited):
    add_decimal_slice(plain)
    fields = ("--slice", cited, "--impact", "Late", "--needs", "Ink")
    plain.continuity("blocker", "add", "No map", *fields, agent="lead")
    assert "Phase 2, Slice 1.1 — Stops" in plain.read(BLOCKERS)
    plain.continuity("session", "close", agent="lead")
    logs = "".join(path.read_text() for path in (plain.path / LOG).parent.iterdir())
    assert "Stops (blocked by BLK-003)" in logs and "scanner (blocked" not in logs


def test_a_decimal_phase_does_not_take_a_slices_address(quiet):
    quiet.write(f"{PROGRESS}/phases/phase-02.1.md", "# Extra\n- [ ] **Slice 1**: A\n  - [ ] B\n")
    quiet.append(INDEX, "| Phase 2.1: Extra | not-started | 0/1 | |\n")
    quiet.continuity("fix", agent="lead")
    for address in ("2.1.1", "2_1.1.1"):
        quiet.continuity("claim", address, "--files", f"src/{address}.ts", agent="lead")
    assert [claim["task"] for claim in quiet.resume()["claims"]] == ["2.1.1", "2_1.1.1"]
