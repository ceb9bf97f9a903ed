"""A task is found again in another version of its list, and never guessed."""

import pytest

from continuity_hooks.protocols.task_lists.reader import read_list
from continuity_hooks.tasks import matcher
from continuity_hooks.tasks.matcher import Listing, Node, pair_up

# `*` marks the task in the old list, and where a tick follows it. `?` is where only a claim does.
CASES = {
    "others are inserted": ("Read|*Save", "Plan|Read|Check|*Save"),
    "others are removed": ("Read|*Save|Draw", "*Save"),
    "they are reordered": ("*Read|Save", "Save|*Read"),
    "a word changes": ("*BE Route planner|FE Map", "?BE Crossing planner|FE Map"),
    "words are added": ("*Fares|Cabins", "*Fares for children and groups|Cabins"),
    "it is reworded and moved": ("*Route planner|Map", "Map|Tides|?Route planning"),
    "twins keep their order": ("Test|*Test", "Plan|Test|*Test"),
    "a twin comes elsewhere": ("Read|Save|*Test", "Read|Test|Save|*Test"),
    "a twin goes elsewhere": ("Read|Test|Save|*Test", "Read|Save|*Test"),
    "it goes and its twin stays": ("Read|*Test|Save|Test", "Read|Save|Test"),
    "it is removed": ("Read|*Save", "Read"),
    "it is replaced": ("*Route planner", "Card payments"),
    "a title that was there is no rewording": ("*Fare table|Fare tables", "Fare tables"),
    "nor is one that was far away": (
        "*Add fares|" + "".join(f"Part {n}|" for n in range(40)) + "Add fares for dogs",
        "".join(f"Part {n}|" for n in range(40)) + "Add fares for dogs",
    ),
    "another number is another task": ("Part 1|*Part 2", "Part 1|Part 6"),
    "it is split in two": ("*Fare table", "Fare table A|Fare table B"),
    "it is split by details": ("*Add fares", "Add fares for dogs|Add fares for cars"),
    "two are merged": ("*Fare table A|Fare table B", "Fare table"),
    "one of two twins in a row goes": ("*Test|Test", "Test"),
    "a numbered task swaps a word": ("*T1 Create the user model", "T1 Create the order model"),
    "other tasks name its file too": (
        "*T1 Test the fast lane in t/a.py|T2 Test the slow lane in t/a.py",
        "T1 Test the boat ramp in t/a.py|T2 Test the slow lane in t/a.py",
    ),
    "a twin comes under a new heading": (
        "## Loans|*T1 Write tests|T2 Build loans",
        "## Holds|T1 Write tests|T2 Build holds|## Loans|*T3 Write tests|T4 Build loans",
    ),
    "its section is replaced": (
        "## Loans|*T1 Write tests|T2 Build loans",
        "## Holds|T1 Write tests|T2 Build holds",
    ),
    "its section is renamed": (
        "## Loans|*T1 Write tests|T2 Build loans",
        "## Lending|*T1 Write tests|T2 Build loans",
    ),
    "its section is renumbered": (
        "## Phase 1: Loans (Priority: P1)|### QA|*Run tests|## Phase 2: Fines|### QA|Run tests",
        "## Phase 1: Fines|### QA|Run tests|## Phase 2: Loans (Priority: P2)|### QA|*Run tests",
    ),
    "it moves to another section": (
        "## A|*Lend books|Renew|## B|Fine",
        "## A|Renew|## B|*Lend books",
    ),
    "its parent is replaced": ("1. Meals|*1.1 Write unit tests", "1. Decks|1.1 Write unit tests"),
    "its parent is turned round": (
        "1. Enable cards|*1.1 Change the payment settings page",
        "1. Disable cards|?1.1 Change the payment settings page",
    ),
    "its heading gets another number": (
        "## Schema 2|*Migrate the fares of all children",
        "## Schema 6|?Migrate the fares of all children",
    ),
    "its parent is renamed": (
        "1. Meals|1.1 Print the menu|*1.2 Write unit tests",
        "1. Dining|1.1 Print the menu|*1.2 Write unit tests",
    ),
    "its section goes to a look-alike": (
        "## Stripe refunds|*Handle the webhook|Store the keys",
        "## PayPal refunds|?Handle the webhook|Store the keys",
    ),
    "its parent goes to a look-alike": (
        "1. User model|*1.1 Add the fields|1.2 Hash the ids",
        "1. Order model|?1.1 Add the fields|1.2 Hash the ids",
    ),
    "only its heading gave it a subject": (
        "## Users|*Add the model|Add the routes in src/urls.py",
        "## Orders|?Add the model|Add the routes in src/urls.py",
    ),
    "its siblings would suit any subject too": (
        "## Stripe|*Configure the SDK|Handle webhooks|Add a sandbox",
        "## PayPal|?Configure the SDK|Handle webhooks|Add a sandbox",
    ),
    "the sibling that named the subject is gone": (
        "## User model|*Add validation|Add the fields|Store it in src/user.py",
        "## Order model|?Add validation|Add the fields|Store it in src/order.py",
    ),
    "a sibling's file keeps the subject": (
        "## User model|*Add validation|Store it in src/user.py",
        "## Account model|*Add validation|Store it in src/user.py",
    ),
    "it leaves for another subject": (
        "## Users|*Add validation|Ban users",
        "## Users|Ban users|## Orders|?Add validation",
    ),
    "it is put off": (
        "## Users|*Add the API|Ban users",
        "## Users|Ban users|## Later|*Add the API",
    ),
    "a heading of time is renamed": ("## Next up|*Add the API", "## Sprint 4|*Add the API"),
    "it moves between sections that look alike": (
        "## Core features|*Lend books|Renew|## Extra features|Fine",
        "## Core features|Renew|## Extra features|*Lend books|Fine",
    ),
    "twins differ in their folders": (
        "Add ios/main.c|*Add web/main.c",
        "*Add app/web/main.c|Add app/ios/main.c",
    ),
    "the twin in its folder goes": ("Add ios/main.c|*Add web/main.c|Ship", "Add ios/main.c|Ship"),
    "a folder is renamed throughout": (
        "*Start in src/main.py|Route in src/urls.py",
        "*Start in app/main.py|Route in app/urls.py",
    ),
    "its notes name other files": (
        "*Write unit tests\n  - In tests/kilns.py",
        "?Write unit tests\n  - In tests/orders.py",
    ),
    "it is wrapped anew": ("*Lend books to\n  members", "*Lend books\nto members"),
    "its second line differs": ("*Test the endpoint\n  GET /kilns", "Test the endpoint\n  POST /a"),
}


def listing_of(lines):
    lines = [line if line[0] == "#" else f"- [ ] {line.lstrip('*?')}" for line in lines]
    boxes = read_list("\n".join(lines).encode()).boxes
    return Listing([Node(box.text, box.parent, box.id, box.heading, box.files) for box in boxes])


def marked(lines):
    tasks = [line for line in lines if line[0] != "#"]
    return next(((at, line[0] == "*") for at, line in enumerate(tasks) if line[0] in "*?"), None)


@pytest.mark.parametrize(("old", "new"), CASES.values(), ids=CASES)
def test_the_marked_task_is_followed(old, new):
    old, new = old.split("|"), new.split("|")
    at, _ = marked(old)
    assert pair_up(listing_of(old), listing_of(new)).get(at) == marked(new)


def parts(count, detail=""):
    return Listing([Node(f"Build part {n} in src/part{n}.py{detail}") for n in range(count)])


def test_a_description_does_not_grow_with_its_list():
    assert len(parts(900).describe(5).titles) == len(parts(30).describe(5).titles)


def test_ten_times_the_tasks_take_ten_times_the_comparisons(monkeypatch):
    calls = []
    overlap = matcher.overlap
    monkeypatch.setattr(matcher, "overlap", lambda *texts: calls.append(1) or overlap(*texts))

    def comparisons(count):
        calls.clear()
        matches = pair_up(parts(count), parts(count, ", with tests"))
        assert matches == {at: (at, True) for at in range(count)}
        return len(calls)

    assert comparisons(400) < 12 * comparisons(40)
