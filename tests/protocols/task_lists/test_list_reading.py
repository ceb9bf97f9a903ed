"""The one reader of task lists, and their merge driver."""

import pytest

from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.git.process import merge_file
from continuity_hooks.protocols.task_lists.discovery import discover
from continuity_hooks.protocols.task_lists.merge_driver import merge
from continuity_hooks.protocols.task_lists.reader import read_list
from continuity_hooks.tasks.named_files import files_named_in, files_worked_on

from support.task_lists import LISTS


def boxes(text):
    return read_list(text.encode()).boxes


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- [X] T012 Sort", ("T012", "x", "Sort")),
        ("* [ x] **T012a [P]** Sort", ("T012a", "x", "[P] Sort")),
        ("1) [] **T1**: Sort", ("T1", " ", "Sort")),
        ("- [x] [P] T004a Sort", ("T004a", "x", "[P] Sort")),
        ("- [x] T001-T004 — Sort", ("T001-T004", "x", "Sort")),
        ("- [x] T001-api Sort", ("T001-api", "x", "Sort")),
        ("- [x][P] T001 Sort", ("T001", "x", "[P] Sort")),
        ("- [ ] T006–T012 Sort", ("T006-T012", " ", "Sort")),
        ("- [x] ✅ T001 Sort", ("T001", "x", "Sort")),
        ("- [x] T001：整理", ("T001", "x", "整理")),
        ("- [ ] ~~T004~~ Dropped", ("T004", " ", "Dropped")),
        ("- [ ] ~~T004 Sort~~", ("T004", " ", "~~Sort~~")),
        ("- [ ] TASK-001: Sort", ("TASK-001", " ", "Sort")),
        ("- [ ] B.2 — Sort", ("B.2", " ", "Sort")),
        ("- [ ] UTF-8 titles", ("", " ", "UTF-8 titles")),
        ("- [ ] 3-way sort", ("", " ", "3-way sort")),
        ("- [-] 2. Sort", ("2", "/", "Sort")),
        ("+ [~] 2.10 Sort", ("2.10", " ", "Sort")),
        ("- [ ]\\* 2.2 Sort", ("2.2", " ", "Sort")),
        ("- [/] Sort 3 shelves", ("", "/", "Sort 3 shelves")),
        ("- [ ] 100% sorted", ("", " ", "100% sorted")),
        ("- [P] means parallel", None),
        ("- [WIP] Sort", None),
        ("- [x](https://example.invalid)", None),
        ("> - [ ] T001 Quoted", None),
        ("### [X] T001 A heading", None),
        ("```\n- [ ] T001 Sample\n```", None),
        ("<!--\n- [ ] T001 Sample\n-->", None),
    ],
)
def test_what_is_a_box(line, expected):
    found = [(box.id, box.task.mark, box.task.title) for box in boxes(line)]
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize("text", LISTS.values(), ids=LISTS)
def test_a_list_reads_the_same_however_it_is_saved(text):
    def meaning(saved):
        return [(box.id, box.parent, box.files, box.task.fingerprint) for box in boxes(saved)]

    for saved in (
        "\ufeff" + text.replace("\n", "\r\n"),
        text.replace("- ", "* ").replace("[x]", "[X]"),
        text.replace("\n", "\n\n").replace("  ", "\t"),
    ):
        assert meaning(saved) == meaning(text) != []


def test_a_child_is_known_by_its_id_too():
    found = boxes("- [ ] 1. A\n- [ ] 1.1 B\n-\n- [ ] 2. C\n  - [ ] D\n- [ ] 2.1 E\n")
    assert [box.task.position for box in found] == ["1", "1.1", "2", "2.1", "2.2"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("- [!] T002 Stuck\n- [✅] 1.2 Sorted\n- T003 [x] Sorted\n", (2, 3, 4)),
        ("### T002 Sort\n### - [x] 1.2 Sort\n### [ ] T003 Sort\n", (2, 3, 4)),
        ("### Task 1.2: Sort\n### ✅ T02 Sort\n## **Task T003**\n## TASK-004\n", (2, 3, 4, 5)),
        ("| [x] | T002 | Sort |\n| T003 | Sort | [ ] |\n| T001 | Lend | [x] |\n", (2, 3)),
        ("### [ ] T002 Sort\n- [x] By title\n", (2,)),
        ("### T002 Sort\n- [ ] By title\n", ()),
        ("### Task 2: Sort\n#### Steps\n- [ ] By title\n### Task 3: Find\n", (5,)),
        ("## Task order\n## Tasks 1 to 3\n## T5 models\n| [x] | means done |\n", ()),
        ("- [!] means stuck\n- [P] T002 can start\n## 2. Sorting\n### T001 in detail\n", ()),
    ],
)
def test_a_task_in_another_form_is_noted(text, lines):
    assert read_list(f"- [x] T001 Lend\n{text}".encode()).unread == lines


def test_a_dependency_on_a_range_is_on_all_of_it():
    [box] = boxes("- [ ] T020 Sort (depends on T008-T010, T012)")
    assert box.depends_on == ("T008", "T009", "T010", "T012")


def test_a_task_may_name_a_hidden_file():
    text = "Add `.python-version`, .eslintrc.json and .env.example for .NET, and call .sort"
    assert files_named_in(text) == (".python-version", ".eslintrc.json", ".env.example")


def test_a_task_may_name_a_well_known_file_with_no_folder():
    text = "Edit MANIFEST.in, README.rst, go.mod and the Gemfile, for sign.in and user.profile"
    assert files_named_in(text) == ("MANIFEST.in", "README.rst", "go.mod", "Gemfile")


def test_the_files_that_a_task_names():
    text = (
        "Use Node.js and/or `cart.total` for GET /api/cart (see https://example.invalid/a.html) in "
        "./src/cart.py:12, `app/(shop)/[id]/page.tsx`, docs/ and README.md. Not ../other.py."
    )
    assert files_named_in(text) == ("src/cart.py", "app/(shop)/[id]/page.tsx", "docs/", "README.md")
    assert files_named_in(r"棚（src\shelf.py、api.yaml#/shelf）") == ("src/shelf.py", "api.yaml")


def test_a_tool_is_found_before_its_first_list_and_not_in_vendored_code():
    paths = [".specify/memory/constitution.md", "node_modules/a/.kiro/specs/b/tasks.md"]
    assert discover(paths).lists == ["specs/*/tasks.md"]


BASE = "- [ ] T1 Lend\r\n- [ ] T2 Renew\r\n"


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        ("- [ ] T1 Lend\r\n- [x] T2 Renew\r\n", "- [X] T1 Lend\r\n- [x] T2 Renew\r\n"),
        ("- [-] T1 Lend\r\n- [ ] T2 Renew\r\n", "- [X] T1 Lend\r\n- [ ] T2 Renew\r\n"),
        ("- [ ] T1 Lend it\r\n- [ ] T2 Renew\r\n", "- [X] T1 Lend it\r\n- [ ] T2 Renew\r\n"),
        ("- [ ] T1 Find\r\n- [ ] T2 Lend\r\n", "- [ ] T1 Find\r\n- [X] T2 Lend\r\n"),
        ("- [ ] T2 Renew\r\n", None),
        ("- [ ] T1 Find\r\n- [ ] T2 Renew\r\n", None),
    ],
    ids=["neighbour", "started", "reworded", "renumbered", "removed", "regenerated"],
)
def test_a_tick_merges_with_its_task_or_conflicts(theirs, expected):
    def by_git(*texts):
        return Merged(*merge_file(*texts, "7"))

    ours = BASE.replace("[ ] T1", "[X] T1")
    merged = merge(Sides(BASE.encode(), ours.encode(), theirs.encode(), "", 7, by_git, bool))
    if expected:
        assert merged == Merged(expected.encode())
    else:
        assert not merged.is_clean and b"[X] T1 Lend" in merged.data


@pytest.mark.parametrize(
    "line",
    [
        *("- 2. [ ] Decks", "  - 2.1 [ ] Stairs", "2.1 [ ] Stairs", "a. [ ] Decks", "[ ] Decks"),
        *("> - [ ] Decks", "- **[ ]** Decks", "- - [ ] Decks", "### [ ] Decks", "- [?] Decks"),
        *("- **T002** [ ] Decks", "- T002: [ ] Decks"),
    ],
)
def test_an_open_box_in_an_odd_place_is_named(line):
    assert read_list(f"- [x] 1. Cabins\n\n{line}\n".encode()).unread == (3,)


@pytest.mark.parametrize("line", ["[ ] = open", "- `[ ]` is open", "Write [ ] for an open task"])
def test_a_legend_is_no_task(line):
    assert read_list(f"- [x] 1. Cabins\n\n{line}\n".encode()).unread == ()


@pytest.mark.parametrize("indent", ["", "  ", "      "])
def test_a_wrapped_title_is_read_whole(indent):
    [box] = boxes(f"- [ ] T001 Work out the curve in\n{indent}src/cool.sh\n  - A detail\n")
    assert (box.task.title, box.own_files) == (
        "Work out the curve in src/cool.sh",
        ("src/cool.sh",),
    )


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Load the fares from the database in src/a.ts", ["src/a.ts"]),
        ("Remove the flag from src/a.ts and src/b.ts", ["src/a.ts", "src/b.ts"]),
        ("Create src/a.ts with the types from contracts/b.ts and contracts/c.ts", ["src/a.ts"]),
        ("Add fares in src/a.ts, as described in README.md", ["src/a.ts"]),
        ("Add fares in src/a.ts using the table in src/b.ts", ["src/a.ts"]),
        ("Add fares in src/a.ts (see docs/b.md) and to src/c.ts", ["src/a.ts", "src/c.ts"]),
        (
            "Add fares in src/a.ts using zod, and register them in src/b.ts",
            ["src/a.ts", "src/b.ts"],
        ),
        ("Following docs/style.md, add fares in src/a.ts; do not touch src/b.ts", ["src/a.ts"]),
        ("Check the totals against docs/fares.md", []),
    ],
)
def test_a_file_that_a_task_only_cites_is_not_worked_on(text, files):
    assert list(files_worked_on(text)) == files
