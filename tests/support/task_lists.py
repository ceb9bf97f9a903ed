"""A project with one list of each tool, and no progress tree."""

from continuity_hooks.core.model import Tree
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import open_project

from support.paths import CONFIG
from support.repo import Repo

KIT = "specs/004-loans/tasks.md"
OPENSPEC = "openspec/changes/add-fines/tasks.md"
KIRO = "web/.kiro/specs/shelves/tasks.md"
LISTS = {
    KIT: """\
# Tasks: Loans

## Phase 1: Setup

- [X] T001 Lay the project out

## Phase 2: Lending

- [ ] T002 [P] [US1] Lend a book in src/lend.py, per plan.md
- [ ] T003 [P] [US1] Take it back in `src/give_back.py`, and list it in package.json
- [ ] T004 [US1] Renew a loan in src/renew.py (depends on T002)

## Notes

- [P] means parallel
""",
    OPENSPEC: "## 1. Fines\n\n- [x] 1.1 Count the late days\n- [ ] 1.2 Charge for them\n",
    KIRO: """\
# Implementation Plan

- [x] 1. Shelves
  - [x] 1.1 Number them
    - _Requirements: 2.1_
  - [ ]* 1.2 Test the numbers
    - Write `web/shelf.test.ts`
""",
}


def project_with_lists(path):
    repo = Repo.create(path, "--template=")
    for name, text in LISTS.items():
        repo.write(name, text)
    repo.write("specs/004-loans/plan.md", "# Plan\n")
    repo.write("package.json", "{}\n")
    repo.write("test.sh", "test ! -e src/broken\n")
    repo.commit("Start")
    return repo


def adopt(repo, *options):
    repo.continuity("init", "--verify", "sh test.sh", *options)
    repo.commit("Adopt", agent="lead")
    return repo


def tick(repo, path, task_id):
    repo.replace(path, f"[ ] {task_id}", f"[x] {task_id}")


FERRY = "specs/001-ferry/tasks.md"
FERRY_TASKS = """\
# Tasks: Ferry

## Phase 1: Setup

- [X] T001 Make the folders

## Phase 2: User Story 1 - Tickets (Priority: P1)

### Tests

- [ ] T002 [P] [US1] Test the fares in tests/fares.test.ts

### Implementation

- [ ] T003 [US1] Work out the fares in src/fares.ts, using the rates in src/rates.ts
- [ ] T004 [US1] Print a ticket in src/tickets.ts and mention it in README.md
- [ ] T005 [US1] Verify that a ticket prints

## Phase 3: User Story 2 - Cabins (Priority: P2)

### Tests

- [ ] T006 [US2] Test the cabins in tests/cabins.test.ts

### Implementation

- [ ] T007 [US2] Book a cabin in src/cabins.ts
- [ ] T008 Draw the decks in src/decks.ts

## Phase 4: Polish

- [ ] T009 Write the handbook in docs/handbook.md
- [ ] T010 Translate the menus in src/menus.ts
"""


def project_of(files, patterns=("specs/*/tasks.md", "TODO.md")):
    """A project in memory, with no repository."""
    tree = ProposedTree(NoFiles(), {path: text.encode() for path, text in files.items()})
    tree = ProposedTree(
        tree, {CONFIG: f"version = 1\n[lists]\npaths = {list(patterns)}\n".encode()}
    )
    return open_project(tree)


class NoFiles(Tree):
    def read(self, path):
        return None

    def parse(self, path, parser):
        return None

    def files(self, folder):
        return []

    def folders(self, folder):
        return []

    def is_file(self, path):
        return False

    def is_folder(self, path):
        return False
