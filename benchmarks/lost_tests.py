"""Replays a project's history through `tests-lost` and `test-skipped`, as an agent's work.

    .venv/bin/python benchmarks/lost_tests.py CLONE 'python -m pytest -q' --tests tests

It checks out each commit and its parent in CLONE, and runs the command there. So give it a clone of
its own, with the dependencies installed. Each run is kept by content in the clone's git directory,
and a second replay only judges. Read each refusal that it prints: was a test really lost?
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator

from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import run_from
from continuity_hooks.context.suite_changes import SuiteChanges
from continuity_hooks.core.change import Diff
from continuity_hooks.core.run_comparison import compare_runs
from continuity_hooks.core.runs import Run
from continuity_hooks.engine.config import DEFAULT_CONFIG, open_project
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.snapshot.suite_rules import switched_off
from continuity_hooks.stamp.suite import Suite, run_suite

SECONDS = 300  # For one run.
MOST_RUNS = 100_000
MOST_SHOWN = 10


class Replay:
    def __init__(self, repo: Repository, command: str) -> None:
        self._repo = repo
        self._store = Proofs(repo, command)

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self._repo.root, text=True).strip()

    def run_of(self, commit: str) -> Run:
        tree = self._repo.objects.commit(commit).tree
        if stored := self._store.find_sealed("replayed", tree):
            return run_from(stored)
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        self.git("clean", "--quiet", "--force", "-d")
        # Python would trust the bytecode of a file with the same size and second.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        run = run_suite(Suite(self._store.command, self._repo.root, environment), SECONDS, len)
        run = run or Run(1, is_finished=False)
        self._store.store_sealed("replayed", tree, run._asdict(), MOST_RUNS)
        return run

    def refusals(self, parent: str, commit: str) -> Iterator[str]:
        """Yields a line for each test that either rule would name."""
        before, after = self._repo.tree(parent), self._repo.tree(commit)
        diff = Diff(open_project(before), open_project(after), tuple(before.differences(after)))
        for path, test in switched_off(anonymous_change(diff, DEFAULT_CONFIG)):
            yield f"switched off: {path}::{test.title}"
        known = SuiteChanges([before], after, DEFAULT_CONFIG).circumstances()
        for case, fate in compare_runs(self.run_of(parent), self.run_of(commit), known).lost:
            yield f"{fate}: {case.label}{case.parameters[:40]}"


def replay_all(replay: Replay, commits: list[str]) -> Counter[str]:
    totals = Counter(commits=len(commits), refused=0)
    for commit in commits:
        parent = replay.git("rev-parse", f"{commit}^")
        runs = (replay.run_of(parent), replay.run_of(commit))
        if all(run.tests and run.is_finished and not run.is_cut_short for run in runs):
            totals["with two whole runs"] += 1
        if lines := list(replay.refusals(parent, commit)):
            totals["refused"] += 1
            print(replay.git("log", "-1", "--format=%h %s", commit), f"({len(lines)} tests)")
            print(*(f"    {line}" for line in lines[:MOST_SHOWN]), sep="\n", flush=True)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clone")
    parser.add_argument("command", help="runs the tests, from the clone's root")
    parser.add_argument("--tests", default="tests", help="replay the commits that touch this path")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--tip", default="origin/HEAD")
    options = parser.parse_args()
    with open_repository(options.clone) as repo:
        replay = Replay(repo, options.command)
        if replay.git("status", "--porcelain"):
            sys.exit(f"{options.clone} has uncommitted files, which the replay would destroy")
        selection = ("--min-parents=1", "--no-merges", f"--max-count={options.commits}")
        commits = replay.git("rev-list", *selection, options.tip, "--", options.tests).split()
        totals = replay_all(replay, commits)
    print(", ".join(f"{number} {name}" for name, number in totals.items()))


if __name__ == "__main__":
    main()
