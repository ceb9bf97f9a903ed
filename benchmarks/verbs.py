"""Times the editing verbs beside `check --all`, on a progress tree of 5 MB."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import PROGRESS, Project, sealed_environment

ROUNDS, TREE_BYTES, SLICES = 7, 5_000_000, 60
VERBS = {
    "check --all": "check --all",
    "claim": "claim 6.{n}.BE --files new{n}.py",
    "done": "done 5.{n}.4",
    "note": "note 4.{n} text",
    "blocker add": "blocker add title --slice 3.{n} --impact text --needs text",
    "plan": "plan plan{n}.md",
    "session close": "session close",
    "pause": "pause",
}


def large_project(folder: Path) -> Project:
    project = Project(folder / "large", sealed_environment(folder), claims=6)
    line = "- [ ] Criterion {}: " + "the service answers as the contract says, " * 9 + "\n"
    criteria = "".join(line.format(n) for n in range(TREE_BYTES // SLICES // len(line)))
    for at in range(SLICES):
        path = f"{PROGRESS}/slices/phase-{at // 10 + 1:02}-slice-{at % 10 + 1:02}.md"
        project.write(path, f"# Slice\n\n**Status**: not-started\n\n## Acceptance Criteria\n{criteria}")
    for n in range(2, ROUNDS + 2):
        project.write(f"plan{n}.md", f"# Phase {n + 10}: More\n## Slice 1: One\n- a\n- b\n- c\n")
    project.adopt()
    return project


def main(folder: Path) -> None:
    project = large_project(folder)
    seconds: dict[tuple[str, bool], list[float]] = {(name, is_cold): [] for name in VERBS for is_cold in (False, True)}
    for is_cold in (False, True):
        for n in range(2, ROUNDS + 2):
            for name, command in VERBS.items():
                if is_cold:
                    (project.root / ".git/continuity/cache").unlink(missing_ok=True)
                started = time.perf_counter()
                project.run(sys.executable, "-m", "continuity_hooks", *command.format(n=n).split())
                seconds[name, is_cold].append(time.perf_counter() - started)
        shutil.rmtree(project.root / ".memory")
        project.run("git", "restore", ".")
    print(f"{'':<16}{'with the cache':>18}{'without':>18}")
    for name in VERBS:
        medians = [
            [statistics.median(seconds[key, is_cold]) for key in (name, "check --all")] for is_cold in (False, True)
        ]
        print(f"{name:<16}" + "".join(f"{own * 1000:>9.0f} ms{own / unit:>6.2f}" for own, unit in medians))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
