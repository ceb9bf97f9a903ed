"""`spec`, `plan` and `note`."""

import pytest

from support import FARES, INDEX, PHASE, PHASE2, PROGRESS, SLICE, TRACKER, Repo

PHASE3, SLICE3 = f"{PROGRESS}/phases/phase-03.md", f"{PROGRESS}/slices/phase-03-slice-01.md"
AS_HEADINGS = """\
# Phase 3: Freight | bulk

Some prose.

## Slice 1: Pallets (M)
- Contract: a pallet
- [x] `BE` Weigh [!]
  - files: ignored.ts
  - Tare
- `FE` Label

### Slice 02 — Crates
"""
AS_A_LIST = """\
Draft
=====

# PHASE 03 - Freight | bulk
* **Slice 1**: Pallets (m)
\t* [ ] Contract: a pallet
\t* `BE`
\t  Weigh [!]
\t\t1. Tare
\t* `FE` Label
* [ ] Slice 2: Crates
"""


def plan(repo, text, **options):
    repo.write("../plan.md", text)
    return repo.continuity("plan", "../plan.md", **options)


@pytest.mark.parametrize(
    "text", [AS_HEADINGS, "\ufeff" + AS_A_LIST.replace("\n", "\r\n")], ids=["headings", "list"]
)
@pytest.mark.quick
def test_a_plan_becomes_the_protocols_files(plain, text):
    plan(plain, text)
    assert plain.read(PHASE3) == (
        "# Phase 3: Freight \\| bulk\n\n**Status**: not-started\n**Progress**: 0/2 slices\n\n"
        "## Slices\n\n"
        "- [ ] **Slice 1**: Pallets (M)\n  - [ ] Contract: a pallet\n"
        "  - [ ] `BE` Weigh \\[!]\n    - [ ] Tare\n"
        "  - [ ] `FE` Label\n  → [log](../slices/phase-03-slice-01.md)\n\n"
        "- [ ] **Slice 2**: Crates\n"
    )
    assert (
        "| Phase 3: Freight \\| bulk | not-started | 0/2 | [→](phases/phase-03.md) |\n"
        in plain.read(INDEX)
    )
    assert plain.read(SLICE3).count("- [ ] ") == 3 and "1/7 slices (14%)" in plain.read(INDEX)
    assert plain.findings("--all") == []
    files = plain.files(".memory")
    assert "none new" in plan(plain, text).stdout and plain.files(".memory") == files


def test_a_plan_that_grew_keeps_every_tick_claim_and_address(plain):
    plan(plain, AS_HEADINGS)
    for command in ("done 3.1.1", "claim 3.1.BE --files scale.ts", "done 3.1.BE.1", "done 3.2"):
        plain.continuity(*command.split())
    grown = AS_HEADINGS.replace("- Contract", "- `DB` Table\n- Contract").replace(
        "Tare", "Tare\n  - Gross"
    )
    assert "reopened" in plan(plain, grown + "- a\n- b\n- c\n## Slice 3: Barrels (L)\n").stdout
    claim = plain.resume()["claims"][-1]
    assert (claim["task"], claim["files"]) == ("3.1.2", ["scale.ts"])
    text = plain.read(PHASE3)
    assert (
        "[x] Contract" in text
        and "    - [x] Tare\n    - [ ] Gross\n  - [ ] `FE` Label\n  - [ ] `DB` Table\n  →" in text
    )
    assert "[/] **Slice 2**: Crates\n" in text and text.endswith(
        "slice-02.md)\n\n- [ ] **Slice 3**: Barrels (L)\n"
    )
    assert "- [x] Contract" in plain.read(SLICE3) and "- [ ] DB Table" in plain.read(SLICE3)
    assert plain.findings("--all") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("## Slice 1: A\n", "has no title"),
        ("# Phase 3: A\n", "has no slice"),
        ("# Phase 3\n## Slice 1\n## Slice 01\n", "plan.md:3: slice 1 is planned twice"),
        ("# Phase 3\n## Slice 1\n# Phase 4\n", "has no slice"),
        ("# Phase 3\n# Phase 4\n# Phase 3\n", "phase 3 is planned twice"),
        (b"# Phase 3: \xe9\n", "not UTF-8"),
    ],
)
def test_a_bad_plan_writes_nothing(plain, text, cause):
    assert cause in plan(plain, text, status=2).stderr and plain.status() == []


def test_specs_gate_the_plan(plain):
    plain.write(
        ".memory/wiki/specs/ia/index.md",
        "- [Fares](01-fares.md)\n- [Gates](02-gates.md)\n- [Home](../x.md)\n",
    )
    plain.write(".memory/wiki/specs/be/02-gates.md", "# Gates\n\nThey open at {{HOUR}}.\n")
    plain.continuity("spec", "init")
    plain.continuity("spec", "init", "fares", "a | b")
    assert "| 02 | gates | ❌ | ❌ | ❌ |\n| 03 | a \\| b | ❌ | ❌ | ❌ |\n" in plain.read(TRACKER)
    assert "01 fares, 02 gates" in plan(plain, AS_HEADINGS, status=1).stderr
    refusal = plain.continuity("spec", "done", "2", "be", status=1).stderr
    assert "02-gates.md:3" in refusal and "micro:" in refusal and "macro:" in refusal
    assert "01 fares" in plain.continuity("spec", "done", "fairs", "be", status=2).stderr
    plain.write(".memory/wiki/specs/be/02-gates.md", "They open at six.\n")
    assert "specs/ia/01-fares.md" in plain.continuity("spec", "done", "01", "ia", status=1).output
    for shard, name in (("a | b", "a-b"), ("01", "01a-adults"), ("gates", "02-gates/rules")):
        for layer in ("ia", "BE", "fe"):
            plain.write(f".memory/wiki/specs/{layer.lower()}/{name}.md", "It is settled.\n")
            plain.continuity("spec", "done", shard, layer)
            assert plain.findings("--all") == []
    assert "9/9 specs (100%)" in plain.read(TRACKER) and "none yet" not in plain.read(TRACKER)
    assert plain.read(TRACKER).endswith("- ✅ Shard 01: fares\n- ✅ Shard 02: gates\n")
    plan(plain, AS_HEADINGS)

    plain.replace(TRACKER, "gates | ✅", "gates | ❌")
    plain.continuity("fix")
    assert "8/9 specs (89%)" in plain.read(TRACKER) and "Shard 02" not in plain.read(TRACKER)


def test_a_note_stays_text_with_or_without_a_slice_file(plain):
    text = "[x] done [!]\n**Status**: complete\n---\n<!--"
    for address in ("1.2", "Phase 2, Slice 2"):
        plain.continuity("note", address, text)
    escaped = "\\[x] done \\[!] **Status**: complete --- \\<!--\n"
    assert plain.read(SLICE).endswith(f"\n\n## Implementation Notes\n- {escaped}")
    assert plain.read(PHASE2).endswith(f"Manifest (S)\n  - Note: {escaped}")
    assert plain.findings("--all") == []
    assert "its slice is 1.2" in plain.continuity("note", "1.2.1", "x", status=2).stderr


def test_done_lists_the_files_that_the_slice_changed(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.write("before.ts", "")
    plan(repo, "# Phase 1\n## Slice 2\n- a\n- b\n- c\n")
    repo.commit()
    repo.write(FARES, "")
    repo.commit()
    repo.write("__new__.py", "")
    for address in ("1.2.1", "1.2.2", "1.2.3", "1.2"):
        repo.continuity("done", address)
    assert repo.read(SLICE).endswith(f"## Files Changed\n- `__new__.py`\n- `{FARES}`\n")
    assert "**Status**: complete" in repo.read(PHASE) and repo.findings("--all") == []


def test_markdown_in_a_task_survives_and_is_recognised_again(plain):
    tasks = [
        "See [docs](https://example.com/a)",
        "**Bold** `<div>` thing",
        "**Slice 9** is later",
        "Read [it](a.md) \\| [!]",
    ]
    text = (
        "# Phase 3\n## Slice 1 Ramps\n"
        + "".join(f"- {task}\n" for task in tasks)
        + "### Risks\n- Rain\n"
    )
    plan(plain, text + "### Slice 2 (M): Locks\n#### Tasks\n- Fit\n")
    written = plain.read(PHASE3)
    assert (
        f"**Slice 1**: Ramps\n  - [ ] {tasks[0]}\n  - [ ] {tasks[1]}\n" in written
        and "Rain" not in written
    )
    assert "0/2 slices" in written and written.endswith("**Slice 2**: Locks (M)\n  - [ ] Fit\n")
    for address in ("3.1.1", "3.1.2", "3.1.3", "3.1.4", "3.1"):
        plain.continuity("done", address)
    assert "none new" in plan(plain, text).stdout and plain.findings("--all") == []


def test_a_forgotten_commit_flag_can_be_given_afterwards(repo):
    plan(repo, AS_HEADINGS)
    repo.continuity("plan", "../plan.md", "--commit")
    assert repo.message() == "Plan phase 3" and repo.status() == []


def test_grouped_tasks_are_planned_and_every_other_line_is_named(plain):
    text = (
        "# Phase 3\n## Slice 1: Ramps\n### Backend\n- Lower\n### On deck\n- [ ] Paint\n"
        "- `FE` Signal\n### Risks\n- `tide.py` is slow\n\n| Weld | BE |\n## Later\n- [ ] Oil\n"
    )
    said = plan(plain, text).stdout
    assert "  - [ ] Lower\n  - [ ] Paint\n  - [ ] `FE` Signal\n  →" in plain.read(PHASE3)
    unused = [line.split(":")[1] for line in said.splitlines() if "not used" in line]
    assert unused == ["8", "9", "11", "12", "13"]


def test_an_inserted_slice_does_not_take_over_a_finished_one(plain):
    plan(plain, "# Phase 3\n## Slice 1: Ramps (S)\n- Lower\n")
    plain.continuity("done", "3.1.1")
    plain.continuity("done", "3.1")
    text = "# Phase 3\n## Slice 1: Locks\n- Fit\n## Slice 2: Ramps (S)\n- Lower\n"
    assert '"Ramps" is slice 1 here, not 2' in plan(plain, text).stdout
    assert "- [x] **Slice 1**: Ramps" in plain.read(PHASE3)
    assert "- [ ] **Slice 3**: Locks\n  - [ ] Fit" in plain.read(PHASE3)
