"""`resume`, and the summary after a checkout."""

import pytest

from support import FARES, PHASE, PHASE2, PROGRESS, SLICE, STATE, runs

HEADLINE = "Where work stands"


def test_the_summary(plain):
    plain.append(FARES)
    before = plain.files()
    assert plain.continuity("resume", folder="src").stdout.splitlines() == [
        "Where work stands on main",
        "Progress:     1/5 slices (20%), 0 of 2 phases complete [####----------------]",
        "              Phase 1: Booking: 1/3 slices (33%)       [######--------------]",
        "              Phase 2: Boarding: 0/2 slices (0%)       [--------------------]",
        "Resume at:    Phase 1, Slice 2: Tickets (M), at BE Ticket endpoints; "
        "first open subtask: 1.2.1.1 (Issue a ticket)",
        f"              {PHASE}:11",
        "Claims:       be-1 holds 1.2.1: src/api/tickets.ts, pages/[sku].ts",
        "              fe-1 holds 1.2.2: src/ui/**",
        "Last session: 2026-04-09: accomplished Phase 1, Slice 1: Timetable",
        "              deferred Winter sailings",
        "Paused in:    phase 1",
        "Blockers:     BLK-002: No card reader (2026-04-09)",
        "Decisions:    DEC-001: Fares are whole pence (2026-04-01)",
        "Next actions: Price the bicycles",
        "Uncommitted:  src/fares.ts",
        "Baseline:     unverified: no run is recorded for this content",
        "              run `continuity verify`, which runs: sh test.sh",
    ]
    assert plain.files() == before


def test_it_stays_short_in_a_busy_project(plain):
    plain.append(
        PHASE2, "".join(f"  - [/] `T{n}` Task [!]\n    - files: f{n}\n" for n in range(40))
    )
    plain.append(
        ".memory/wiki/decisions.md", "".join(f"### DEC-{n:03}: Choice\n" for n in range(2, 40))
    )
    plain.replace(STATE, "1. Price the bicycles\n", "1. Step\n" * 40)
    lines = plain.continuity("resume").stdout.splitlines()
    assert len(lines) <= 23 and "Decisions:    DEC-039: Choice" in lines
    assert len(plain.resume()["claims"]) == 42


def test_a_blocked_slice_is_stepped_over(plain):
    plain.replace(PHASE, "[/] **Slice 2", "[!] **Slice 2")
    assert plain.resume()["resume_at"]["title"] == "Slice 3: Refunds (S)"
    plain.replace(PHASE2, "[ ] `BE`", "[/] `BE`")
    assert plain.resume()["resume_at"]["task"] == "BE Scan endpoint"


def test_the_latest_log_and_every_open_blocker_are_read(plain):
    plain.write(f"{PROGRESS}/sessions/2026-04-10-fares.md", "## Accomplished\n\nSet the fares.\n")
    plain.write(f"{PROGRESS}/sessions/README.md", "## Accomplished\n- no log\n")
    plain.append(".memory/wiki/blockers.md", "\n## BLOCKER-001: another tool's\n")
    plain.replace(".memory/wiki/blockers.md", "### BLK", "###\u00a0BLK")
    summary = plain.resume()
    assert summary["last_session"]["accomplished"] == ["Set the fares."]
    ours = "BLK-002: No card reader (2026-04-09)"
    assert summary["blockers"] == [ours, "BLOCKER-001: another tool's"]


@pytest.mark.parametrize(
    "path", [STATE, SLICE, ".memory/wiki/blockers.md", f"{PROGRESS}/sessions/2026-04-09.md"]
)
@pytest.mark.quick
def test_a_damaged_file_costs_its_own_line(plain, path):
    plain.write(path, b"---\n\xff\xfe")
    output = plain.continuity("resume").stdout
    assert f"Problems:     {path}:2: " in output and "1/5 slices" in output and "DEC-001" in output


def test_verify_runs_only_if_the_baseline_does_not_hold(plain):
    for _ in range(2):
        assert (
            plain.continuity("resume", "--verify", "--format", "json").json["baseline"]["status"]
            == "fresh"
        )
    assert runs() == 1 and plain.status() == []
    plain.replace(STATE, "sh test.sh", "false")
    assert plain.baseline_status() == "unverified"
    assert "failing" in plain.continuity("resume", "--verify", status=1).stdout


def test_only_a_branch_switch_or_a_new_worktree_prints_it_and_none_fails(repo, tmp_path):
    repo.replace(STATE, "wave: none", "wave: [")
    for _ in range(3):
        repo.append(FARES)
        repo.bypass()
    repo.git("branch", "topic")
    repo.append(FARES)
    silent = [
        ["checkout", "--", FARES],
        ["rebase", "--force-rebase", "HEAD~2", "topic"],
        ["bisect", "start", "HEAD", "HEAD~3"],
        ["bisect", "reset"],
    ]
    for command in silent:
        assert HEADLINE not in repo.git(*command).output, command
    for command in (["worktree", "add", "--detach", tmp_path / "other"], ["switch", "main"]):
        output = repo.git(*command).output
        assert HEADLINE in output and "not valid YAML" in output
    assert runs() == 0
