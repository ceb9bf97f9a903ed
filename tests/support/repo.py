"""A temporary repository that tests drive with real git."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from ruamel.yaml import YAML

from continuity_hooks.cli import main

from support import paths
from support.paths import FIXTURES, PHASE2, PROGRESS, STATE


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)


def expect(result, status):
    assert "Traceback" not in result.output and "internal fault" not in result.output, result.output
    assert status is None or result.status == status, result.output
    return result


def agent_variable(agent):
    return {"CONTINUITY_AGENT": agent} if agent else {}


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options, fixture=None):
        repo = cls(path)
        repo.path.mkdir()
        if fixture:
            shutil.copytree(FIXTURES / fixture, path, dirs_exist_ok=True)
        repo.git("init", "-q", "-b", "main", *options)
        if fixture:
            repo.commit("Start")
        return repo

    @classmethod
    def copy_of(cls, template, folder):
        repo = cls(shutil.copytree(template, folder / "repo"))
        repo.git("update-index", "--refresh")
        return repo

    def use(self, protocol):
        """Commits the files of fixtures/PROTOCOL."""
        shutil.copytree(FIXTURES / protocol, self.path, dirs_exist_ok=True)
        self.continuity("init", "--no-install")
        self.bypass("lead")
        return self

    def run(self, *command, status=0, agent=None, env=None):
        environment = os.environ | agent_variable(agent) | (env or {})
        done = subprocess.run(
            command, cwd=self.path, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
        return expect(
            Result(
                done.returncode, *(s.decode(errors="replace") for s in (done.stdout, done.stderr))
            ),
            status,
        )

    def git(self, *arguments, **options):
        return self.run("git", *map(str, arguments), **options)

    def continuity(self, *arguments, status=0, agent=None, folder=".", env=None, stdin=""):
        """Runs in this process, for speed. The hooks and the packaging tests start real ones."""
        out, err = (
            io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2)
        )
        with (
            contextlib.chdir(self.path / folder),
            mock.patch.dict(os.environ, agent_variable(agent) | (env or {})),
            mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            code = main(arguments)
        return expect(
            Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()), status
        )

    def event(self, name, tool="claude", status=0, agent=None, **fields):
        """Sends `agent-hook` what a coding agent would."""
        payload = {"session_id": "s1", "cwd": str(self.path), "hook_event_name": name, **fields}
        return self.continuity(
            "agent-hook", tool, stdin=json.dumps(payload), status=status, agent=agent
        )

    def commit(self, message="Work", *options, **keywords):
        self.git("add", "-A")
        return self.git("commit", "-q", "-m", message, *options, **keywords)

    def bypass(self, agent=None, **keywords):
        """A commit that no hook saw, with the trailer that a hook would have added."""
        message = f"Work\n\nContinuity-Agent: {agent}" if agent else "Work"
        self.git("add", "-A")
        no_hooks = ("-c", "core.hooksPath=/dev/null", "commit", "--no-verify")
        return self.git(*no_hooks, "-qm", message, **keywords)

    def findings(self, *options, agent=None, env=None):
        """Each as `SEVERITY RULE FILE-NAME`, sorted."""
        result = self.continuity(
            "check", "--format", "json", *options, status=None, agent=agent, env=env
        )
        assert result.status in (0, 1), result.output
        found = sorted(
            f"{f['severity']} {f['rule']} {Path(f['path']).name}" for f in result.json["findings"]
        )
        assert result.status == any(finding.startswith("error") for finding in found)
        return found

    def resume(self):
        return self.continuity("resume", "--format", "json").json

    def baseline_status(self):
        return self.resume()["baseline"]["status"]

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def write(self, path, content, executable=False):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        if executable:
            file.chmod(0o755)

    def append(self, path, text="// more\n"):
        self.write(path, (self.read(path) if (self.path / path).exists() else "") + text)

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def can_apply(self, edits):
        for name, *texts in edits:
            path = getattr(paths, name) if name.isupper() else name
            if len(texts) != 1 and not (
                (self.path / path).exists() and "".join(texts[:1]) in self.read(path)
            ):
                return False
        return True

    def apply(self, edits):
        """Those of a case in fixtures/rules."""
        for name, *texts in edits:
            path = getattr(paths, name) if name.isupper() else name
            if not texts:
                (self.path / path).unlink()
            else:
                (self.append if len(texts) == 1 else self.replace)(path, *texts)

    def id(self, revision="HEAD"):
        return self.git("rev-parse", revision).stdout.strip()

    def show(self, path, revision="HEAD"):
        return self.git("show", f"{revision}:{path}").stdout

    def stamp(self, revision="HEAD"):
        return frontmatter(self.show(STATE, revision))

    def status(self):
        return self.git("status", "--porcelain").stdout.splitlines()

    def message(self):
        return self.git("log", "-1", "--format=%B").stdout.strip()

    def worktree(self, branch, start="HEAD"):
        other = Repo(self.path.with_name(branch.replace("/", "-")))
        self.git("worktree", "add", "-q", "-b", branch, other.path, start)
        return other

    def files(self, folder="."):
        """Every byte under a folder, to compare before and after."""
        found = (self.path / folder).rglob("*")
        return {
            str(path): (path.read_bytes(), path.stat().st_mode) for path in found if path.is_file()
        }


def frontmatter(text):
    return YAML(typ="base").load(text.removeprefix("\ufeff").split("---")[1])


def runs():
    """How often the fixture's test.sh has run."""
    log = Path.home() / "runs"
    return len(log.read_text().split()) if log.exists() else 0


def git_version():
    words = subprocess.run(
        ["git", "version"], capture_output=True, text=True, check=True
    ).stdout.split()
    return tuple(map(int, words[2].split(".")[:2]))


def race(commands):
    """Starts a real process for each (repo, arguments) at once, and gives their results."""
    started = [
        subprocess.Popen(
            [sys.executable, "-m", "continuity_hooks", *map(str, arguments)],
            cwd=repo.path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for repo, arguments in commands
    ]
    outputs = [process.communicate()[0] for process in started]
    return [
        expect(Result(p.returncode, output, ""), None)
        for p, output in zip(started, outputs, strict=True)
    ]


def add_tasks(repo, number):
    """Adds free tasks 2.2.1 and on, each with its own tag."""
    repo.append(PHASE2, "".join(f"  - [ ] `T{n}` Part {n}\n" for n in range(1, number + 1)))
    repo.write(f"{PROGRESS}/slices/phase-02-slice-02.md", "# Manifest\n")
    repo.bypass("lead")
