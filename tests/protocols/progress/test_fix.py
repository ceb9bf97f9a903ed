"""The forms that people write, and `fix`."""

import pytest

from support import INDEX, PHASE, PHASE2, PROGRESS, SLICE, Repo

PRUNING = f"{PROGRESS}/phases/phase-02-prune.md"
RESAVED = {
    "as it is": lambda text: text,
    "CRLF and a BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "a title above": lambda text: "Größe ✅\n=====\n\n" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "other letter case": lambda text: text.replace("Slice", "SLICE").replace(
        "Progress**", "progress**"
    ),
}


@pytest.fixture(params=RESAVED)
def lived_in(request, tmp_path):
    repo = Repo.create(tmp_path / "lived-in", fixture="lived-in")
    for path in repo.path.glob(".memory/**/*.md"):
        repo.write(path, RESAVED[request.param](repo.read(path)))
    return repo


def test_a_lived_in_tree_reads_right(lived_in):
    assert lived_in.findings("--all") == [
        "warning leftover-files-block phase-01.md",
        "warning leftover-files-block phase-02-slice-04.md",
    ]
    summary = lived_in.resume()
    assert [summary["progress"][key] for key in ("done", "total", "percent")] == [5, 8, 63]
    assert [(claim["task"], claim["owner"], claim["files"]) for claim in summary["claims"]] == [
        ("2.4.1", "DB", ["db/0007_calendar.sql"]),
        ("2.4.2", "QA", ["tests/[month].test.ts", "tests/__init__.py"]),
        ("2.4.3", "QA", ["tests/leap/**", "tests/feb 29.ts"]),
    ]


def test_fix_removes_the_leftover_blocks_and_no_other_line(lived_in):
    def lines():
        return [
            line.rstrip()
            for text, _ in lived_in.files(".memory").values()
            for line in text.decode().splitlines()
        ]

    kept = [
        line for line in lines() if "src/graft.py" not in line and "src/calendar.py" not in line
    ]
    lived_in.continuity("fix")
    assert sorted(lines()) == sorted(kept)
    assert lived_in.continuity("fix").stdout == "nothing to mend\n"


@pytest.mark.quick
def test_fix_changes_the_values_and_no_other_byte(lived_in):
    lived_in.write(PRUNING, lived_in.read(PRUNING).replace("* [ ]", "* [x]"))
    index, phase = lived_in.read(INDEX), lived_in.read(PRUNING)
    lived_in.continuity("fix")
    assert lived_in.read(PRUNING) == phase.replace("2/5 slices (40%)", "3/5 slices (60%)")
    assert lived_in.read(INDEX) == index.replace("5/8 slices (63%)", "6/8 slices (75%)").replace(
        "2/5", "3/5"
    )


def test_fix_keeps_the_widths_of_a_padded_table(tmp_path):
    repo = Repo.create(tmp_path / "lived-in", fixture="lived-in")
    repo.write(PRUNING, "".join(f"- [x] **Slice {number}**\n" for number in range(1, 13)))
    repo.write(f"{PROGRESS}/slices/phase-02-slice-04.md", "")
    repo.continuity("fix")
    assert "| south |    12/12 | complete    | [→]" in repo.read(INDEX)


def test_counts_may_fall(repo):
    repo.git("rm", "-q", PHASE2, SLICE)
    repo.write(INDEX, "**Overall**: 2/3 slices (67%)\n\n| Phase | Progress |\n|-|-|\n| 1 | 2/3 |\n")
    repo.write(
        PHASE, "**Progress**: 2/3\n\n- [x] **Slice 1**\n- [x] **Slice 2**\n- [ ] **Slice 3**\n"
    )
    repo.commit(agent="lead")
    repo.replace(PHASE, "[x] **Slice 2", "[ ] **Slice 2")
    repo.append(PHASE, "- [ ] **Slice 4**\n- [ ] **Slice 5**\n")
    assert "says 2/3 (67%), but the phases give 1/5 (20%)" in repo.commit(status=1).output
    repo.continuity("fix", "--stage")
    assert repo.continuity("fix", "--stage").stdout == "nothing to mend\n"
    repo.git("commit", "-m", "Replan")
    assert "1/5 slices (20%)" in repo.show(INDEX)


def test_stage_mends_each_side_from_its_own_boxes(plain):
    plain.replace(PHASE, "[ ] **Slice 3", "[x] **Slice 3")
    plain.git("add", "-A")
    plain.replace(PHASE2, "[ ] **Slice 2", "[x] **Slice 2")
    plain.append(INDEX, "\nAn unstaged note.\n")
    plain.continuity("fix", "--stage")
    assert "2/5 slices (40%)" in plain.show(INDEX, "") and "note" not in plain.show(INDEX, "")
    assert "3/5 slices (60%)" in plain.read(INDEX) and "note" in plain.read(INDEX)
    assert plain.findings() == plain.findings("--all") == []


def test_diff_writes_nothing(plain):
    plain.replace(INDEX, "1/5", "2/5")
    before = plain.files()
    assert (
        "-**Overall**: 2/5 slices (20%)\n+**Overall**: 1/5"
        in plain.continuity("fix", "--diff").stdout
    )
    assert plain.files() == before


def test_fix_says_what_it_cannot_mend(plain):
    plain.replace(PHASE2, "**Slice 2**", "**Slice 1**")
    assert "error[duplicate-slice]" in plain.continuity("fix", status=1).stdout


def test_a_slice_file_with_ticks_is_not_mended_to_not_started(plain):
    plain.replace(PHASE, "[/] **Slice 2", "[ ] **Slice 2")
    plain.replace(SLICE, "in-progress", "complete")
    plain.continuity("fix")
    assert "**Status**: in-progress" in plain.read(SLICE)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("9/9 slices, coverage 85%", "0/2 slices, coverage 85%"),
        ("9/9 slices — 40% of criteria verified", "0/2 slices — 40% of criteria verified"),
        ("12/40 criteria, 9/9 slices (100%)", "12/40 criteria, 0/2 slices (0%)"),
        ("**9 of 9** slices complete — 100% done", "**0 of 2** slices complete — 0% done"),
        ("12/40 criteria", "12/40 criteria"),
    ],
)
def test_other_numbers_in_a_field_are_prose(plain, wrong, right):
    plain.replace(PHASE2, "0/2 slices", wrong)
    plain.continuity("fix")
    assert f"**Progress**: {right}\n" in plain.read(PHASE2)


def test_a_history_table_and_an_extra_file_are_not_ours(plain):
    plain.append(
        INDEX,
        (
            "\n## History\n\n| Date | Phase | Progress |\n|-|-|-|\n| May | Phase 1 | 2/5 |\n"
            "| June | 2 | slow |\n"
        ),
    )
    plain.write(f"{PROGRESS}/slices/phase-01-slice-03-review.md", "**Status**: complete\n")
    assert plain.findings("--all") == []


def test_an_indented_list_an_inline_link_and_a_prose_bullet(plain):
    plain.replace(PHASE2, "\n- [ ] **Slice 1**:", "\n\t- [ ] **Slice 1 Gate**")
    plain.replace(PHASE2, "\n  - [ ] `BE`", "\n\t\t- [ ] `BE`")
    plain.replace(PHASE, "pages/[sku].ts", "pages/[sku].ts → [log](../index.md)")
    plain.replace(
        PHASE,
        "files: src/ui/**",
        "files:\n      - `src/ui/**`\n      - and some prose\n      - a.ts",
    )
    assert plain.findings("--all") == []
    assert [claim["files"][-2:] for claim in plain.resume()["claims"]] == [
        ["src/api/tickets.ts", "pages/[sku].ts"],
        ["src/ui/**", "a.ts"],
    ]
