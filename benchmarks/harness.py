"""A generated project whose commits can be timed, and the table that compares several."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

PROGRESS = ".memory/pipeline/progress"
FILES, PHASES, SLICES, CHANGED = 2000, 6, 10, 5


class Project:
    def __init__(self, root: Path, environment: dict[str, str], claims: int) -> None:
        """The worker be-N holds `src/partN/`, from be-0 on."""
        self.root, self.environment = root, environment
        self.seconds: list[float] = []
        self.peak_megabytes = 0.0
        for number in range(FILES):
            self.write(f"src/part{number % 40}/file{number}.py", f"value = {number}\n")
        self._write_progress_tree(claims)
        self.run("git", "init", "-q", "-b", "main")
        self.commit_all()

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def run(self, *command: str) -> str:
        options = {"cwd": self.root, "env": self.environment, "capture_output": True, "text": True}
        return subprocess.run(command, check=True, **options).stdout

    def commit_all(self) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-q", "-m", "Set up")

    def adopt(self) -> None:
        self.write(".continuity.toml", "[verify]\ncommit_seconds = 0\n")
        self.run(sys.executable, "-m", "continuity_hooks", "init", "--verify", "true")
        self.commit_all()

    def timed_commit(self, round_: int) -> None:
        for number in range(CHANGED):
            self.write(f"src/part0/file{number * 40}.py", f"value = {round_}.0\n")
        self.run("git", "add", "src/part0")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started = time.perf_counter()
        commit = subprocess.Popen(["git", "commit", "-q", "-m", "Work"], cwd=self.root, env=self.environment, **quiet)
        _, status, usage = os.wait4(commit.pid, 0)
        self.seconds.append(time.perf_counter() - started)
        commit.returncode = status
        if status:
            sys.exit(f"a commit in {self.root} failed")
        unit = 2**20 if sys.platform == "darwin" else 2**10
        self.peak_megabytes = max(self.peak_megabytes, usage.ru_maxrss / unit)

    def _write_progress_tree(self, claims: int) -> None:
        rows = ""
        for phase in range(1, PHASES + 1):
            text = f"# Phase {phase}\n\n**Status**: not-started\n**Progress**: 0/{SLICES} slices\n\n"
            for number in range(1, SLICES + 1):
                text += f"- [ ] **Slice {number}**: Part {number}\n  - [ ] `QA` Tests\n"
                at = (number - 1) * PHASES + phase - 1
                claim = f"[/] `BE` Code [!]\n    - files: src/part{at}/\n    - owner: be-{at}\n    - branch: be-{at}"
                text += f"  - {claim if at < claims else '[ ] `BE` Code'}\n"
            self.write(f"{PROGRESS}/phases/phase-{phase:02}.md", text)
            rows += f"| Phase {phase} | not-started | 0/{SLICES} |\n"
        table = f"| Phase | Status | Progress |\n|---|---|---|\n{rows}"
        self.write(f"{PROGRESS}/index.md", f"**Overall**: 0/{PHASES * SLICES} slices (0%)\n\n{table}")


def sealed_environment(home: Path) -> dict[str, str]:
    (home / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.invalid\n[gc]\nauto = 0\n")
    return {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}


def compare_commits(projects: dict[str, Project], yardstick: str) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--rounds", type=int, default=40)
    for round_ in range(parser.parse_args().rounds):
        for project in projects.values():
            project.timed_commit(round_)
    unit = statistics.median(projects[yardstick].seconds)
    print(f"{'git commit with':<34}{'median':>9}{'ratio':>8}{'peak':>9}")
    for name, project in projects.items():
        median = statistics.median(project.seconds)
        print(f"{name:<34}{median * 1000:>6.0f} ms{median / unit:>8.2f}{project.peak_megabytes:>6.0f} MB")
