"""Four times the input takes about four times the steps, which are calls of our functions."""

import cProfile
import pstats

import pytest

from continuity_hooks.protocols.progress.merging import merge_items

from support import FARES, PHASE, PHASE2, TICKETS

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
