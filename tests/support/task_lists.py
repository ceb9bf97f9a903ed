"""A project with one list of each tool, and no progress tree."""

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
