"""Blockers, patterns, decisions and session logs."""

import re
import time

import pytest

from support import BLOCKERS, DECISIONS, PATTERNS, PROGRESS, race

BLOCKER = (
    "blocker",
    "add",
    "No ramp",
    "--slice",
    "2.1",
    "--impact",
    "No cars",
    "--needs",
    "A ramp",
)
PATTERN = (
    "pattern",
    "add",
    "Weigh first",
    "--type",
    "best-practice",
    "--context",
    "c",
    "--pattern",
    "p",
    "--source",
    "s",
)
DECISION_FLAGS = ["problem", "guidelines", "decision", "philosopher", "advocate"]
DECISION_FLAGS += ["upstream", "downstream", "reversibility"]
DECISION = (
    "decision",
    "add",
    "One queue",
    *(word for flag in DECISION_FLAGS for word in (f"--{flag}", "x")),
)
OPTIONS = ("--option", "a, b", "--option", "c", "--option", "d")


def log_of(repo, output):
    return repo.read(re.search(r"wrote (\S+)", output)[1])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.quick
def test_a_blocker_is_added_and_resolved(plain, newline):
    plain.replace(BLOCKERS, "\n", newline)
    before, today = plain.read(BLOCKERS), time.strftime("%Y-%m-%d")
    assert plain.continuity(*BLOCKER).stdout.startswith("BLK-003\n")
    block = f"\n### BLK-003: No ramp ({today})\n- **Slice**: Phase 2, Slice 1 — Gate scanner\n"
    block += "- **Impact**: No cars\n- **Needs**: A ramp\n"
    assert plain.read(BLOCKERS) == before.replace(
        f"office{newline}", f"office\n{block}".replace("\n", newline)
    )
    for _ in range(2):
        plain.continuity("blocker", "resolve", "blk-3", "--resolution", "Built")
    block += f"- **Resolution**: Built\n- **Resolved**: {today}\n"
    assert plain.read(BLOCKERS) == before + block.replace("\n", newline)
    assert len(plain.resume()["blockers"]) == 1 and plain.findings("--all") == []


@pytest.mark.slow
def test_confidence_is_earned_in_tenths(repo):
    repo.continuity(*PATTERN, "--commit")
    seen = [
        repo.continuity("pattern", "apply", "PAT-001", "--commit").stdout.split("\n")[0]
        for _ in range(4)
    ]
    assert seen == [
        f"PAT-001: {c} (applied {n} times)" for n, c in enumerate(["0.8", "0.9", "0.95", "0.95"], 2)
    ]
    assert "- **Confidence**: 0.95 (applied 5 times)\n" in repo.show(PATTERNS)


def test_a_decision_and_its_review(plain):
    assert "Devil's Advocate" in plain.continuity("decision", "template").stdout
    plain.continuity(*DECISION, *OPTIONS)
    plain.continuity(
        "decision", "review", "DEC-002", "--changed", "c", "--verdict", "v", "--action", "a"
    )
    assert "- **Options considered**: a, b; c; d\n" in plain.read(DECISIONS)
    assert (
        "### DEC-002-REVIEW: One queue, revisited" in plain.read(DECISIONS)
        and plain.findings("--all") == []
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (BLOCKER[:-2], "required: --needs"),
        ((*BLOCKER, "--impact", " \n"), "it is empty"),
        ((*BLOCKER, "--slice", "9.9"), "there is no item 9.9"),
        (("blocker", "resolve", "BLK-007", "--resolution", "x"), "there are: BLK-001, BLK-002"),
        (("pattern", "apply", "PAT-001"), "there are none yet"),
        ((*DECISION, *OPTIONS[:4]), "at least three"),
        (("session",), "required: ACTION"),
    ],
)
def test_a_missing_argument_or_unknown_id_writes_nothing(plain, command, cause):
    assert cause in plain.continuity(*command, status=2).stderr and plain.status() == []


def test_text_cannot_forge_a_record_or_a_field(plain):
    text = "```\n### BLK-001: forged\n- **Resolved**: 2026-01-01 <!--"
    plain.continuity("blocker", "add", text, "--slice", "2.1", "--impact", text, "--needs", text)
    plain.continuity(*BLOCKER)
    assert [title[:7] for title in plain.resume()["blockers"]] == ["BLK-002", "BLK-003", "BLK-004"]
    assert plain.findings("--all") == []


@pytest.mark.slow
def test_ids_stay_unique_across_worktrees_and_their_records_merge(repo):
    others = [repo.worktree(f"w{n}") for n in range(3)]
    results = race((other, BLOCKER) for other in others)
    assert sorted(result.stdout.split()[0] for result in results) == [
        "BLK-003",
        "BLK-004",
        "BLK-005",
    ]
    for n, other in enumerate(others):
        other.continuity("session", "close", agent=f"w{n}")
        other.commit(agent=f"w{n}")
        repo.git("worktree", "remove", other.path)
    assert repo.continuity(*BLOCKER, "--commit").stdout.startswith("BLK-006")
    for n in range(3):
        repo.git("merge", "--no-edit", f"w{n}")
    assert len(repo.resume()["blockers"]) == 5 and repo.findings("--all") == []


def test_records_stay_in_the_progress_tree_if_only_that_has_them(plain):
    plain.git("mv", ".memory/wiki", f"{PROGRESS}/memory")
    assert f"wrote {PROGRESS}/memory/patterns.md" in plain.continuity(*PATTERN).stdout


def test_session_close_reports_each_thing_once(plain):
    for command in (("done", "1.3", "--commit"), ("done", "1.2.BE.1"), BLOCKER, PATTERN):
        plain.continuity(*command)
    first = log_of(plain, plain.continuity("session", "close", "--next", "# Ring | back").stdout)
    assert re.sub(r"\d{4}-\d\d-\d\d", "DAY", first) == (
        "# Session: DAY\n\n## Context\n- Resumed from: Phase 1, Slice 2 — Tickets\n\n"
        "## Accomplished\n- [x] Task 1.2.1.1 — Issue a ticket\n"
        "- [x] Phase 1, Slice 3 — Refunds (complete)\n\n"
        "## Deferred\n- [ ] Phase 1, Slice 2 — Tickets (blocked by BLK-002)\n"
        "- [ ] Phase 2, Slice 1 — Gate scanner (blocked by BLK-003)\n\n"
        "## Patterns Learned\n- PAT-001: Weigh first (DAY)\n\n## Next Session\n"
        "- \\# Ring \\| back\n"
    )
    plain.continuity("done", "2.2")
    both = log_of(plain, plain.continuity("session", "close").stdout)
    assert both.startswith(first) and both.count("Refunds") == both.count("PAT-001") == 1
    assert plain.resume()["last_session"]["accomplished"] == [
        "Phase 2, Slice 2 — Manifest (complete)"
    ]
    assert plain.findings("--all") == []


def test_a_blocker_with_a_status_and_a_subsection(plain):
    plain.replace(
        BLOCKERS,
        "office\n",
        "office\n- **Status**: not resolved yet\n\n#### What we tried\nCash.\n",
    )
    assert len(plain.resume()["blockers"]) == 1
    plain.continuity("blocker", "resolve", "2", "--resolution", "Bought")
    assert (
        plain.read(BLOCKERS).endswith("\n\n#### What we tried\nCash.\n")
        and plain.findings("--all") == []
    )
