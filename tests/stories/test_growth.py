"""Four times the input takes about four times the steps, which are calls of our functions."""

import cProfile
import pstats
import random

import pytest

from continuity_hooks.base.patterns import PatternIndex, covers, overlap, possible_overlaps
from continuity_hooks.protocols.progress.merge.items import merge_items

from support import FARES, PHASE, PHASE2, PROGRESS, TEAM, TICKETS, add_tasks

MOST_GROWTH = 5


def steps(action):
    with cProfile.Profile() as profile:
        action()
    counts = pstats.Stats(profile).stats.items()
    return sum(calls for (file, _, _), (_, calls, *_) in counts if "continuity_hooks" in file)


def test_a_merge_of_reworded_items():
    def merge(count):
        base = "".join(f"\n- [ ] Price zone {n} for adults\n" for n in range(count)).encode()
        ours = base.replace(b"[ ]", b"[x]", 1)
        merged, is_clean = merge_items(base, ours, base.replace(b"for", b"for all"), False, 7)
        assert is_clean and merged == ours.replace(b"for", b"for all")

    assert steps(lambda: merge(400)) < MOST_GROWTH * steps(lambda: merge(100))


def test_the_overlaps_among_many_claims(plain):
    def check(numbers):
        for n in numbers:
            plain.append(PHASE2, f"  - [/] `W{n}` Zone {n} [!]\n    - files: a/{n}.ts, b{n}/**\n")
        plain.bypass("lead")
        return steps(lambda: plain.findings("--all"))

    few = check(range(50))
    assert check(range(50, 200)) < MOST_GROWTH * few
    plain.replace(PHASE2, "a/7.ts", "{c,b8}/deep/7.ts")
    assert "error overlapping-claims phase-02.md" in plain.findings("--all")


def test_a_workers_refused_commit_among_many_claims(plain):
    worker = plain.worktree("agent/be-1")

    def check(numbers):
        for n in numbers:
            plain.append(PHASE2, f"  - [/] `W{n}` Zone {n} [!]\n    - files: a/{n}.ts\n")
        plain.bypass("lead")
        worker.git("reset", "-q", "--hard", "main")
        for n in range(numbers.stop):
            worker.write(f"a/{n}.ts", "x")
        worker.replace(PHASE, "[ ]", "[x]")
        worker.git("add", "-A")
        return steps(lambda: worker.continuity("check", status=1))

    few = check(range(40))
    assert check(range(40, 160)) < MOST_GROWTH * few


@pytest.mark.slow
def test_a_range_of_refused_writes_while_the_claims_keep_changing(plain):
    worker = plain.worktree("agent/be-1")

    def check(numbers):
        for n in numbers:
            plain.replace(PHASE, TICKETS, f"{TICKETS}, part/{n}.ts")
            plain.bypass("lead")
            worker.append(FARES)
            worker.bypass("be-1")
        return steps(lambda: plain.continuity("check", "--range", "main..agent/be-1", status=1))

    few = check(range(5))
    assert check(range(5, 20)) < MOST_GROWTH * few
    plain.replace(PHASE, TICKETS, f"{TICKETS}, {FARES}")
    plain.bypass("lead")
    assert plain.findings("--range", "main..agent/be-1") == []


def added_steps(repo, grow, command, size=40):
    """How many times the steps of a command grow with the input, less what every run takes."""
    counts = []
    for numbers in (range(1), range(1, size), range(size, 4 * size)):
        for number in numbers:
            grow(number)
        repo.bypass("lead")
        arguments = command(numbers.stop) if callable(command) else command
        counts.append(steps(lambda line=arguments: repo.continuity(*line.split(), agent="lead")))
        repo.git("reset", "-q", "--hard")
    least, few, many = counts
    return (many - least) / (few - least)


def test_many_patterns_with_one_fixed_start(plain):
    def grow(n):
        files = f"zones/*/x{n}.ts, zones/**/*.e{n}, a/{n}.md"
        plain.append(PHASE2, f"  - [/] `W{n}` Zone {n} [!]\n    - files: {files}\n")

    assert added_steps(plain, grow, "check --all") < MOST_GROWTH
    plain.replace(PHASE2, "a/7.md", "zones/old.e9/7.md")
    assert "error overlapping-claims phase-02.md" in plain.findings("--all")


def test_the_index_of_patterns_misses_no_overlap_and_no_path():
    chance = random.Random(1)
    names = [
        "**",
        "*",
        "a",
        "a.ts",
        "ba.ts",
        "*.ts",
        "*a.ts",
        "a.*",
        "**.css",
        "{a,b.css}",
        "a.ts*",
    ]
    patterns = ["/".join(chance.choices(names, k=chance.randint(1, 3))) for _ in range(120)]

    def is_folder(pattern):
        return pattern == "ba.ts" or "." not in pattern.rpartition("/")[2]

    near = set(possible_overlaps(patterns, patterns, is_folder))
    for one, first in enumerate(patterns):
        for other, second in enumerate(patterns):
            assert (one, other) in near or not overlap(first, second, is_folder), (first, second)
    index = PatternIndex((pattern, pattern) for pattern in patterns)
    for path in ("a.ts", "a/ba.ts", "a.ts/b", "c/b.css/d.ts"):
        assert set(index.covering(path)) == {each for each in patterns if covers(each, path)}


def test_a_claim_of_many_files_among_many_claims(plain):
    def grow(n):
        plain.append(PHASE2, f"  - [/] `W{n}` Zone {n} [!]\n")
        plain.append(PHASE2, f"    - files: a/{n}.ts\n")

    def command(count):
        return "claim 2.1.1 --agent z --files " + " ".join(f"b/{n}.ts" for n in range(count))

    assert added_steps(plain, grow, command) < MOST_GROWTH


def test_many_new_rows_in_the_registry(plain):
    plain.use("team")
    registry = f"{TEAM}/tasks/registry.md"
    [row] = [line for line in plain.read(registry).splitlines() if line.startswith("| TASK-001")]

    def check(numbers):
        rows = [row.replace("TASK-001", f"TASK-{100 + n}") for n in numbers]
        plain.replace(registry, row, "\n".join([row, *rows]))
        plain.bypass("lead")
        return steps(lambda: plain.continuity("audit", "HEAD~1..HEAD", status=None))

    few = check(range(100))
    assert check(range(100, 500)) < MOST_GROWTH * few


@pytest.mark.parametrize(
    ("command", "task"),
    [
        ("next", "[ ] `BE` Zone {n}\n    - [ ] Price it"),
        ("claims", "[/] `W{n}` Zone {n} [!]\n    - files: a/{n}.ts\n    - [ ] Price it"),
        ("audit HEAD~1..HEAD", "[/] `W{n}` Zone {n} [!]\n    - files: a/{n}.ts"),
    ],
)
def test_many_tasks_in_one_slice(plain, command, task):
    def grow(n):
        plain.append(PHASE2, f"  - {task.format(n=n)}\n")

    assert added_steps(plain, grow, command) < MOST_GROWTH


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "done 2.1.1",
        "resume",
        "release 2.1.1",
        "note 2.1 Windy",
        "blocker add Storm --slice 2.1 --impact Late --needs Sun",
        "session close",
        "pause",
        "next",
        "status",
        "task add 2.1 Fold",
        "task rename 2.1.1 Scanner",
    ],
)
def test_a_command_does_not_list_the_criteria_of_other_slices(plain, command):
    def run(count):
        criteria = "".join(f"- [ ] Criterion {n}\n" for n in range(count))
        plain.write(other_slice, f"# Manifest\n\n## Acceptance Criteria\n{criteria}")
        plain.continuity("fix")
        plain.bypass("lead")
        plain.continuity("check", "--all", status=None)
        cost = steps(lambda: plain.continuity(*command.split(), agent="lead"))
        plain.git("reset", "-q", "--hard")
        return cost

    other_slice = f"{PROGRESS}/slices/phase-02-slice-02.md"
    add_tasks(plain, 1)
    plain.continuity("claim", "2.1.1", "--files", "scan.ts", "--agent", "ann", agent="lead")
    assert run(2000) < 2 * run(10)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["next", "status"])
def test_a_stored_claim_finds_its_task_without_the_criteria(forge, command):
    def run(count):
        criteria = "".join(f"- [ ] Criterion {n}\n" for n in range(count))
        worker.write(f"{PROGRESS}/slices/phase-02-slice-01.md", f"# Scanning\n\n{criteria}")
        worker.continuity("check", "--all", status=None)
        return steps(lambda: worker.continuity(command))

    worker = forge.worker(1, hooks=False)
    assert run(2000) < 2 * run(10)


def test_a_leads_rewording_is_checked_without_the_criteria(plain):
    def check(count):
        criteria = "".join(f"- [ ] Criterion {n}\n" for n in range(count))
        plain.write(f"{PROGRESS}/slices/phase-02-slice-01.md", f"# Scanning\n\n{criteria}")
        plain.bypass("lead")
        plain.continuity("check", "--all", status=None)
        plain.replace(PHASE2, "Part 1", f"Part 1 of {count}")
        plain.git("add", "-A")
        return steps(lambda: plain.continuity("check", agent="lead", status=None))

    add_tasks(plain, 1)
    assert check(2000) < 2 * check(10)


def test_a_tick_on_a_branch_reaches_the_board_without_the_criteria(plain):
    def show(count):
        criteria = "".join(f"- [ ] Criterion {n}\n" for n in range(count))
        plain.write(f"{PROGRESS}/slices/phase-02-slice-01.md", f"# Scanning\n\n{criteria}")
        plain.bypass("lead")
        assert "in-review" in plain.continuity("status").stdout
        return steps(lambda: plain.continuity("status"))

    worker = plain.worktree("tests")
    worker.replace(PHASE, "[ ] `QA` Ticket", "[x] `QA` Ticket")
    worker.bypass()
    assert show(2000) < 2 * show(10)
