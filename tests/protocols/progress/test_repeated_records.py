"""A record that its file repeats is one record, to every reader and writer."""

import time

import pytest

from continuity_hooks.protocols.progress.records.model import parse_records

from support import BLOCKERS, DECISIONS, PATTERNS, PROGRESS

REST = "- **Type**: best-practice\n- **Context**: Ramps\n- **Pattern**: Weigh\n- **Source**: Ana\n"
STUCK = "- **Slice**: Phase 2, Slice 1\n- **Impact**: No cars\n- **Needs**: A ramp\n"


def pattern(title, confidence):
    return f"### PAT-001: {title}\n- **Confidence**: {confidence}\n{REST}\n"


def records(text):
    return parse_records(text.encode()).entries


@pytest.mark.parametrize(
    "digest",
    [
        "## PAT-001: Weigh first\n",
        "## [PAT-001: Weigh first](#log)\n",
        "#### **pat-1** — *WEIGH* first.\n- **Seen**: 4\n",
        "## __PAT-001__: Weigh first [2026-05-01]\r\n**Confidence:** 0.70\r\n",
        "## PAT-001: Weigh first\n- **Context**: RAM…\n- **Source file**: a.md\n",
    ],
)
def test_copies_are_one_record_with_all_the_fields(digest):
    (record,) = records(digest + "\n" + pattern("Weigh first (2026-04-09)", "0.7 (applied 1 time)"))
    assert (record.line, len(record.copies)) == (1, 2)
    assert (record.value("context"), record.value("type")) == ("Ramps", "best-practice")


@pytest.mark.parametrize(
    ("other", "differs_in"),
    [
        (pattern("Weigh last", "0.7"), ()),
        (pattern("Weigh first", "0.75"), ("Confidence",)),
        (pattern("Weigh first", "0.7 (applied 3 times)"), ("Confidence",)),
        (pattern("Weigh first", "0.7").replace("Ramps", "Ramp"), ("Context",)),
    ],
)
def test_another_title_or_value_is_another_record(other, differs_in):
    _first, second = records((pattern("Weigh first", "0.7 (applied 1 time)") + other) * 2)
    assert second.differs_in == differs_in


def test_a_pattern_is_applied_in_every_copy_and_logged_once(plain):
    page = "## PAT-001: Weigh\n- **Confidence**: {}, says Bo\n\n## PAT-001: Weigh\n\n"
    plain.write(PATTERNS, page.format("0.7") + pattern("Weigh", "0.7 (applied 2 times)"))
    plain.continuity("pattern", "apply", "1")
    raised = "0.8 (applied 3 times)"
    assert plain.read(PATTERNS) == page.format(raised) + pattern("Weigh", raised)
    assert plain.findings("--all") == []
    plain.continuity("session", "close")
    log = plain.read(f"{PROGRESS}/sessions/{time.strftime('%Y-%m-%d')}.md")
    assert log.count("PAT-001") == 1


def test_a_blocker_is_listed_once_and_resolved_in_every_copy(plain):
    digest = "\n## Digest\n\n### BLK-003: no ramp\n- **Resolution**: Ask the yard\n"
    entry = f"\n### BLK-003: No ramp\n{STUCK}"
    before = plain.read(BLOCKERS)
    plain.write(BLOCKERS, before.replace("office\n", f"office\n{entry}") + digest)
    plain.write(DECISIONS, plain.read(DECISIONS) * 2)
    assert str(plain.resume()["blockers"]).count("BLK-003") == 1
    assert plain.continuity("resume").stdout.count("DEC-001:") == 1
    plain.continuity("blocker", "resolve", "3", "--resolution", "Built")
    added = f"- **Resolution**: Built\n- **Resolved**: {time.strftime('%Y-%m-%d')}\n"
    assert plain.read(BLOCKERS) == before + entry + added + digest + added
    assert "BLK-003" not in str(plain.resume()["blockers"])
    assert plain.findings("--all") == []


@pytest.mark.parametrize(
    ("after", "rises"),
    [
        ([("Weigh", 0.5), ("Count", 0.8)], []),
        ([("Count again", 0.8)], []),
        ([("Count", 0.8), ("Weigh", 0.8)], ["from 0.5 to 0.8"]),
        ([("Count again", 0.8), ("Weigh again", 0.7)], ["from 0.5 to 0.7"]),
    ],
)
def test_patterns_that_share_an_id_are_each_held_to_their_own_past(plain, after, rises):
    plain.write(PATTERNS, pattern("Count", 0.8) + pattern("Weigh", 0.5))
    plain.git("add", "-A")
    plain.git("commit", "-m", "Two patterns")
    plain.write(PATTERNS, "".join(pattern(*form) for form in after))
    plain.git("add", "-A")
    findings = plain.continuity("check", "--format", "json", status=None).json["findings"]
    drift = [found for found in findings if found["rule"] == "confidence-drift"]
    assert [found["message"] for found in drift] == [
        f"PAT-001 rose {rise} for 0 new uses" for rise in rises
    ]
