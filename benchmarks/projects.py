"""Generated projects and histories."""

import itertools
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import Action

PROGRESS, STATE = ".memory/pipeline/progress", "ops/STATE.md"
PHASES, SLICES, CHANGED = 6, 10, 5
TOOLS = Path(sys.executable).parent
CONTINUITY = str(TOOLS / "continuity")
_GIT_CONFIG = (
    "[user]\nname = Benchmark\nemail = benchmark@example.invalid\n[gc]\nauto = 0\n[maintenance]\n"
    "auto = false\n"
)


class Project:
    def __init__(
        self,
        root: Path,
        files: int = 2000,
        claims: int = 6,
        tree_bytes: int = 0,
        logs: int = 0,
        slices: int = SLICES,
    ) -> None:
        """The worker be-N holds `src/partN/`, from be-0 on. A folder has 50 files."""
        (root.parent / ".gitconfig").write_text(_GIT_CONFIG)
        self.root, self._edits = root, itertools.count()
        path = f"{TOOLS}{os.pathsep}{os.environ['PATH']}"
        self.environment = {"PATH": path, "HOME": str(root.parent), "GIT_CONFIG_NOSYSTEM": "1"}
        for number in range(files):
            package = f"lib{number // 2000}" if number >= 2000 else "src"
            self.write(f"{package}/part{number % 40}/file{number}.py", f"value = {number % 2000}\n")
        self._write_phases(claims, slices)
        self._write_slice_files(tree_bytes)
        for number in range(logs):
            sections = ("Context", "Accomplished", "Deferred", "Patterns Learned", "Next Session")
            self.write(
                f"{PROGRESS}/sessions/2026-01-01-{number}.md",
                "".join(f"## {s}\n- {number}\n" for s in sections),
            )
        self.run("git", "init", "-q", "-b", "main")
        self.commit_all()

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def run(self, *command: str) -> str:
        return subprocess.check_output(
            command, cwd=self.root, env=self.environment, text=True, stderr=subprocess.STDOUT
        )

    def commit_all(self) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-q", "-m", "Set up")

    def adopt(self, has_all_five: bool = True, *options: str) -> "Project":
        commands = (
            """[quality.commands]\nlint = '''echo '{"quality_score": 90}' '''\n""" * has_all_five
        )
        self.write(".continuity.toml", f"[verify]\ncommit_seconds = 0\n{commands}")
        self.run(
            CONTINUITY,
            "init",
            "--verify",
            "true",
            *["--with", "quality", "modes", "team"] * has_all_five,
            *options,
        )
        for command in (
            "quality measure",
            "context save start",
            "mode plan",
            "mode implement",
        ) * has_all_five:
            self.run(CONTINUITY, *command.split())
        self.commit_all()
        return self

    def as_worker(self) -> "Project":
        self.environment["CONTINUITY_AGENT"] = "be-0"
        return self

    def as_nameless_agent(self) -> "Project":
        self.environment["AI_AGENT"] = "benchmark"
        return self

    def make_edits(self) -> None:
        edit = next(self._edits)
        for number in range(CHANGED):
            self.write(f"src/part0/file{number * 40}.py", f"value = {edit}.0\n")

    def stage_edits(self) -> None:
        self.make_edits()
        self.run("git", "add", "src/part0")

    def action(self, *command: str) -> Action:
        return Action(command, self.root, self.environment)

    def agent_hook(self, name: str, **fields: object) -> Action:
        event = json.dumps({"hook_event_name": name, **fields})
        return self.action(CONTINUITY, "agent-hook", "claude")._replace(input=event.encode())

    def before_edit(self, path: str) -> Action:
        return self.agent_hook("PreToolUse", tool_name="Edit", tool_input={"file_path": path})

    def commit(self, *options: str) -> Action:
        return self.action("git", *options, "commit", "-q", "-m", "Work")._replace(
            prepare=self.stage_edits
        )

    def commit_with_phase_edit(self) -> Action:
        return self.commit()._replace(prepare=self._stage_edits_and_note)

    def _stage_edits_and_note(self) -> None:
        """The note is new each time, so no parse of the phase file is cached."""
        self.stage_edits()
        path = f"{PROGRESS}/phases/phase-01.md"
        text = (self.root / path).read_text(encoding="utf-8")
        note = f"    - note: step {next(self._edits)}\n"
        self.write(path, re.sub(r"(?<=- branch: be-0\n)(    - note: .*\n)?", note, text))
        self.run("git", "add", path)

    def require_stamp(self) -> None:
        if self.run("git", "rev-parse", "HEAD^").strip() not in self.run(
            "git", "show", f"HEAD:{STATE}"
        ):
            sys.exit(f"the last commit in {self.root} was not stamped, so its times mean nothing")

    def require_trailer(self) -> None:
        if "Continuity-Agent: be-0" not in self.run("git", "log", "-1"):
            sys.exit(f"the last commit in {self.root} was not judged, so its times mean nothing")

    def add_history(self, commits: int) -> None:
        """A worker's stamped commits. Every tenth is instead a lead's edit of a phase file."""
        self._import(self._history(commits))

    def add_old_branches(self, number: int) -> None:
        """Each has one stamped commit that was never merged, and left main at its own point."""
        state = (self.root / STATE).read_text(encoding="utf-8")
        forks = self.run("git", "rev-list", f"--max-count={number}", "main").split()
        self._import(
            _commit(f"refs/remotes/origin/old-{at}", "be-0", 1_900_000_000, fork)
            + _file(f"src/part1/old{at}.py", "value = 1\n")
            + _file(STATE, f"{state}\nStep {at}\n")
            for at, fork in enumerate(forks)
        )

    def add_busy_worktrees(self, number: int) -> None:
        """Each has a commit and an uncommitted edit. Then `src/part0/` changes on main."""
        unhooked = ("git", "-c", f"core.hooksPath={os.devnull}")
        for at in range(1, number + 1):
            folder = self.root.with_name(f"{self.root.name}-{at}")
            self.run(*unhooked, "worktree", "add", "-q", "-b", f"work-{at}", str(folder))
            file = folder / f"src/part{at}/file{at}.py"
            file.write_text("value = 'committed'\n", encoding="utf-8")
            self.run(*unhooked, "-C", str(folder), "commit", "-q", "-am", "Work")
            file.write_text("value = 'uncommitted'\n", encoding="utf-8")
        self.make_edits()
        self.commit_all()

    def _import(self, stream: Iterable[str]) -> None:
        command = ["git", "fast-import", "--quiet"]
        with subprocess.Popen(
            command, cwd=self.root, env=self.environment, stdin=subprocess.PIPE
        ) as git:
            assert git.stdin
            git.stdin.writelines(text.encode() for text in stream)
        self.run("git", "reset", "-q", "--hard")

    def _history(self, commits: int) -> Iterator[str]:
        state, head = (
            (self.root / STATE).read_text(encoding="utf-8"),
            self.run("git", "rev-parse", "HEAD^").strip(),
        )
        for number in range(commits):
            path, text, agent = (
                f"src/part0/file{number % 50 * 40}.py",
                f"value = {number}.5\n",
                "be-0",
            )
            if number % 10 == 9:
                path, agent = f"{PROGRESS}/phases/phase-{number // 10 % PHASES + 1:02}.md", "lead"
                text = (
                    (self.root / path)
                    .read_text(encoding="utf-8")
                    .replace("Part 9", f"Part 9, take {number}")
                )
            parent = "" if number else "refs/heads/main^0"
            yield _commit("refs/heads/main", agent, 1_800_000_000 + number * 60, parent)
            yield _file(path, text) + _file(STATE, state.replace(head, f"{number:040}"))

    def _write_phases(self, claims: int, slices: int) -> None:
        rows = ""
        for phase in range(1, PHASES + 1):
            text = (
                f"# Phase {phase}\n\n**Status**: not-started\n**Progress**: 0/{slices} slices\n\n"
            )
            for number in range(1, slices + 1):
                text += f"- [ ] **Slice {number}**: Part {number}\n  - [ ] `QA` Tests\n"
                at = (number - 1) * PHASES + phase - 1
                claim = (
                    f"[/] `BE` Code [!]\n    - files: src/part{at}/\n    - owner: be-{at}\n"
                    f"    - branch: be-{at}"
                )
                text += f"  - {claim if at < claims else '[ ] `BE` Code'}\n"
            self.write(f"{PROGRESS}/phases/phase-{phase:02}.md", text)
            rows += f"| Phase {phase} | not-started | 0/{slices} |\n"
        table = f"| Phase | Status | Progress |\n|---|---|---|\n{rows}"
        self.write(
            f"{PROGRESS}/index.md", f"**Overall**: 0/{PHASES * slices} slices (0%)\n\n{table}"
        )

    def _write_slice_files(self, size: int) -> None:
        """Each differs from the others, or one parse would serve them all."""
        line = (
            "- [ ] Criterion {}.{}: the service answers as the contract says, "
            "and logs what it did\n"
        )
        for at in range(PHASES * SLICES if size else 0):
            criteria = "".join(
                line.format(at, n) for n in range(size // (PHASES * SLICES) // len(line))
            )
            path = f"{PROGRESS}/slices/phase-{at // SLICES + 1:02}-slice-{at % SLICES + 1:02}.md"
            self.write(
                path, f"# Slice\n\n**Status**: not-started\n\n## Acceptance Criteria\n{criteria}"
            )


def _commit(ref: str, agent: str, time: int, parent: str) -> str:
    """Returns the start of a commit, for `git fast-import`. With no parent, it follows the ref."""
    header = f"commit {ref}\ncommitter B <b@example.invalid> {time} +0000\n"
    message = _data(f"Work\n\nContinuity-Agent: {agent}\n")
    return header + message + (f"from {parent}\n" if parent else "")


def _file(path: str, text: str) -> str:
    return f"M 100644 inline {path}\n{_data(text)}"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
