"""Stories, sections and ranges: their addresses, how they are followed, and which can start."""

import pytest

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import config_of
from continuity_hooks.protocols.task_lists.status import ready_in, standings
from continuity_hooks.tasks.outline import Outline

from support import CONFIG
from support.task_lists import FERRY, FERRY_TASKS, project_of


def outline(text=FERRY_TASKS):
    return project_of({FERRY: text}).load(Outline)


def ids(item):
    return " ".join(box.id for box in item.boxes)


def ticked(*numbers, text=FERRY_TASKS):
    for number in numbers:
        text = text.replace(f"[ ] T{number:03}", f"[X] T{number:03}")
    return text


@pytest.mark.parametrize(
    ("typed", "address", "members"),
    [
        ("us1", "US1", "T002 T003 T004 T005"),
        ("US2", "US2", "T006 T007 T008"),
        ("T002..T005", "US1", "T002 T003 T004 T005"),
        ("T004..T006", "T004..T006", "T004 T005 T006"),
        ("T009,T002..T003", "T002..T003,T009", "T002 T003 T009"),
        ("Phase 4", "phase-4", "T009 T010"),
        ("polish", "phase-4", "T009 T010"),
        ("Phase 3: User Story 2 - Cabins (Priority: P2)", "US2", "T006 T007 T008"),
        ("User Story 2", "US2", "T006 T007 T008"),
        ("Setup", "T001", "T001"),
    ],
)
def test_a_unit_has_one_address_that_finds_it_again(typed, address, members):
    unit = outline().find(f"001-ferry:{typed}")
    assert (unit.address, ids(unit)) == (f"001-ferry:{address}", members)
    assert outline().find(unit.address) == unit


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("US9", "has no task US9"),
        ("4", "has no task 4"),
        ("T002..T099", "has no task T099"),
        ("T002..", "has no task"),
        ("T006..T002", "comes after"),
        ("Implementation", "is ambiguous"),
    ],
)
def test_a_name_that_means_no_one_unit_is_refused(typed, cause):
    with pytest.raises(CannotCheck, match=cause):
        outline().find(f"001-ferry:{typed}")


def test_a_numbered_heading_and_a_range_take_subtasks_along():
    text = (
        "## 2. Cart\n- [ ] 2.1 Add\n- [ ] 2.2 Sum\n  - [ ] 2.2.1 Round\n## 3. Pay\n- [ ] 3.1 Go\n"
    )
    assert ids(outline(text).find("001-ferry:2")) == "2.1 2.2 2.2.1"
    assert ids(outline(text).find("001-ferry:2.1..2.2")) == "2.1 2.2 2.2.1"


def test_an_optional_task_does_not_keep_a_unit_open():
    text = "## Cart\n- [x] 1 Add\n- [ ]* 2 Test\n- [x] 3 Sum\n"
    assert outline(text).find("001-ferry:Cart").task.mark == "x"


def test_a_unit_is_followed_through_new_ids_words_and_neighbours():
    anchor = outline().anchor_of(outline().find("001-ferry:T003..T005"))
    text = (
        FERRY_TASKS.replace("T005", "T015").replace("T003", "T013").replace("Print a", "Print the")
    )
    text = text.replace(
        "- [ ] T004", "- [ ] T003 [US1] Refund a fare in src/refunds.ts\n- [ ] T014"
    )
    assert outline(text).follow_claim(anchor).address == "001-ferry:T013,T014..T015"


def offered(text, *claimed):
    taken = [f"001-ferry:{name}" for name in claimed]
    ready = ready_in(project_of({FERRY: text}), FERRY, taken)
    return [item.address.removeprefix("001-ferry:") for item in ready]


NEEDS = "\n## Order\n\n- **User Story 2 (P2)**: "


@pytest.mark.parametrize(
    ("text", "claimed", "expected"),
    [
        (FERRY_TASKS, [], ["US1", "US2"]),
        (FERRY_TASKS.replace("[X]", "[ ]"), [], ["T001"]),
        (FERRY_TASKS, ["T002", "T003", "T004", "T005"], ["US2"]),
        (ticked(2), ["T003"], ["T004", "US2"]),
        (ticked(2, 3), [], ["US1", "US2"]),
        (ticked(*range(2, 9)), [], ["T009"]),
        (FERRY_TASKS.replace("src/cabins.ts", "src/fares.ts"), [], ["US1"]),
        (FERRY_TASKS.replace("src/cabins.ts", "src/rates.ts"), [], ["US1", "US2"]),
        (FERRY_TASKS.replace("a cabin", "a cabin (depends on T003)"), [], ["US1"]),
        (FERRY_TASKS + NEEDS + "Depends on US1\n", [], ["US1"]),
        (FERRY_TASKS + NEEDS + "Can start after Phase 1 - May use US1\n", [], ["US1", "US2"]),
    ],
    ids=range(11),
)
def test_next_offers_the_stories_that_can_run_side_by_side(text, claimed, expected):
    assert offered(text, *claimed) == expected


def test_a_shared_file_holds_no_story_back():
    text = FERRY_TASKS.replace("src/cabins.ts", "server.ts").replace("src/fares.ts", "server.ts")
    assert offered(text) == ["US1"]
    project = project_of({FERRY: text})
    shared = {CONFIG: b'version = 1\n[claims]\nshared = ["server.ts"]\n'}
    config = config_of(ProposedTree(project.tree, shared))
    assert len(ready_in(project, FERRY, config=config)) == 2


@pytest.mark.parametrize(
    ("other", "state"),
    [
        ("specs/001-ferry/server/tasks.md", "unknown"),
        ("specs/001-ferry/tasks-later.md", "unknown"),
        ("specs/001-ferry/checklists/review.md", "complete"),
        ("specs/archive/000-raft/tasks.md", "complete"),
    ],
)
def test_a_list_with_open_tasks_in_a_file_beside_it_is_not_complete(other, state):
    project = project_of({FERRY: "- [x] T001 Agree\n", other: "- [ ] T001 Serve\n"})
    assert [standing.state for standing in standings(project)] == [state]
