"""What `resume` and `wrap` make of a task list, a memory and a changelog that agents keep."""

import pytest

from continuity_hooks.protocols.snapshot.ledgers import parse_todos

from support import STATE


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("## 🚧 Blocked (2)\n- [ ] a\n- [x] b\n", ["blocked", "done"]),
        ("## In-progress tasks\n### Deck\n- [ ] a\n## Done\n- [ ] b\n", ["in progress", "active"]),
        ("## Active\n- [ ] a\n## Before we sail\n- [x] b\n- [x] T4: c\n", ["active", "done"]),
        ("## Deck\n- [ ] a\n## Review checklist\n- [x] b\n## Done\n", ["active"]),
        ("# Sprint\n- [ ] a\n## Backlog\n## Wave 2\n- [b] b\n", ["active", "blocked"]),
    ],
)
def test_a_section_says_what_its_boxes_are(text, states):
    assert [todo.state for todo in parse_todos(text.encode())] == states


@pytest.mark.parametrize("days", ["123", "321", "312", "133"])
def test_resume_shows_the_newest_entry_of_the_changelog(plain, days):
    entries = [f"## 2026-05-0{day}\n### Crew\n- Entry {at}\n" for at, day in enumerate(days)]
    plain.write("ops/CHANGELOG.md", "# Changes\n" + "".join(entries))
    assert plain.resume()["changelog"] == f"2026-05-03: Entry {days.rindex('3')}"


def test_resume_shows_the_newest_of_each_topic_in_the_memory(plain):
    plain.write(
        "ops/MEMORY.md",
        "## Decisions\n- a\n- b\n## Patterns\n- 2026-05-02 c\n- 2026-05-01 d\n"
        "## Gotchas\n- e\n- f\n- g\n",
    )
    assert plain.resume()["memory"] == ["b", "2026-05-02 c", "g"]


def test_resume_shows_the_pause_and_no_phase_is_invented(plain):
    plain.write(STATE, "---\nphase: 0\n---\n")
    plain.continuity("pause", "--goal", "Night sailings", "--context", "Ruling: no cabins")
    said = plain.continuity("resume").stdout
    assert "Night sailings" in said and "Ruling: no cabins" in said
    assert "Phase 0" not in plain.read(STATE)
    plain.continuity("pause", "--phase", "0")
    plain.continuity("pause")
    assert "Phase 0" in plain.read(STATE)
