"""`continuity demo`"""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.commands.setup import demo_project
from continuity_hooks.context.identity import AGENT_VARIABLES
from continuity_hooks.reports.terminal import show
from continuity_hooks.setup import lasting_copy


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="DIR", help="a new or empty folder; default: a temporary one"
    )


def run(options: Namespace) -> int:
    folder = Path(options.folder or tempfile.mkdtemp(prefix="continuity-demo-")).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not an empty folder", "name a new one, or none")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="continuity-demo-") as temporary:
        _play_one_agent(Path(temporary, "ferry"))
        _play(_Stage(folder))
        _play_a_pull_request(Path(temporary))
    show()
    show(f"The tide tables are yours, as the worker fe-1: cd {shlex.quote(str(folder))}")
    program = Path(sys.executable).with_name("continuity")
    show(f"The command is {program}; try `whoami`, `explain` and `check --all`.")
    return 0


class _Stage:
    """An example folder where real commands run, free of the user's git settings and name."""

    def __init__(self, folder: Path, is_an_agents: bool = False) -> None:
        self._folder = folder
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GIT_", "CONTINUITY_AGENT")) and name not in AGENT_VARIABLES
        }
        self._environment |= {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONUTF8": "1",
            lasting_copy.DEMO_VARIABLE: "1",
        }
        if is_an_agents:
            self._environment["AI_AGENT"] = "1"

    def scene(self, title: str) -> None:
        show()
        show(f"== {title}")

    def write(self, path: str, text: str) -> None:
        file = self._folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def edit(self, path: str, old: str, new: str) -> None:
        self.write(path, (self._folder / path).read_text(encoding="utf-8").replace(old, new))
        show(f"(edits {path})")

    def run(self, command: str, status: int = 0, quietly: bool = False) -> None:
        program, *arguments = shlex.split(command)
        words = [program]
        if program == "continuity":
            words = [sys.executable, "-P", "-m", "continuity_hooks"]
        done = subprocess.run(
            [*words, *arguments],
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if not quietly or done.returncode != status:
            show(f"$ {command}")
            for line in done.stdout.decode(errors="replace").splitlines():
                show(f"  {line}".expandtabs())
        if done.returncode != status:
            raise CannotCheck(
                f"the demo expected exit status {status} from `{command}`, not {done.returncode}"
            )


def _play_one_agent(folder: Path) -> None:
    """Shows one person with one agent, a TODO.md and a real test suite."""
    person, agent = _Stage(folder), _Stage(folder, is_an_agents=True)
    _start(person, demo_project.FERRY_FILES)
    person.scene("One person with a TODO.md and two tests adopts the hooks")
    tests = shlex.join([sys.executable, "-B", "-m", "unittest"])
    person.run(f"continuity init --verify {shlex.quote(tests)}")
    person.run("git add -A", quietly=True)
    person.run("git commit -q -m 'Adopt continuity-hooks'")

    agent.scene("Their agent breaks a test, and deletes it: rejected")
    agent.edit("fares.py", "2 * km", "min(2 * km, 20)")
    agent.edit("test_fares.py", demo_project.LONG_TRIP_TEST, "")
    agent.run("git commit -q -a -m 'Cap the fare'", status=1)
    agent.run("git restore test_fares.py")

    agent.scene("It bends the test instead, and ticks its task")
    agent.edit("test_fares.py", "== 100", "== 20")
    agent.edit("TODO.md", "[ ] Cap", "[x] Cap")
    agent.run("git commit -q -a -m 'Cap the fare'")

    person.scene("The review runs the old tests on the new code, and names the bent one")
    person.run("continuity review --verify")


def _play(stage: _Stage) -> None:
    _adopt(stage)
    _play_the_worker(stage)
    _play_the_lead(stage)
    stage.scene("The next session checks a branch out, and is told where work stands")
    stage.run("git switch -q -c next-session")


def _start(stage: _Stage, files: dict[str, str]) -> None:
    for path, text in files.items():
        stage.write(path, text)
    stage.run("git init -q -b main", quietly=True)
    _name_the_author(stage)
    stage.run("git add -A", quietly=True)
    stage.run("git commit -q -m Start", quietly=True)


def _name_the_author(stage: _Stage) -> None:
    stage.run("git config user.name Demo", quietly=True)
    stage.run("git config user.email demo@example.invalid", quietly=True)


def _adopt(stage: _Stage) -> None:
    _start(stage, demo_project.FILES)
    stage.scene("Several agents: the tide tables, with two live claims, adopt the hooks")
    stage.run("continuity init --verify 'sh test.sh'")
    stage.run("git add -A", quietly=True)
    stage.run("git commit -q -m 'Adopt continuity-hooks'")
    stage.run("continuity whoami --set be-1")


def _play_the_worker(stage: _Stage) -> None:
    stage.scene("The worker be-1 edits a frozen file: rejected")
    stage.edit("package.json", "1.0.0", "2.0.0")
    stage.run("git commit -q -a -m 'Bump the version'", status=1)
    stage.run("git restore package.json")

    stage.scene("It writes outside its claim: rejected")
    stage.edit("src/units.sh", "cm", "in")
    stage.run("git commit -q -a -m 'Use inches'", status=1)
    stage.run("git restore src/units.sh")

    stage.scene("It finishes its task: the commit passes, and is stamped with a real test run")
    stage.edit("src/range.sh", *demo_project.FINISHED_CODE)
    stage.run("continuity done 1.2.BE")
    stage.run("git commit -q -a -m 'Work out the tidal range'")
    stage.run("git show --unified=0 --format=%B HEAD -- ops/STATE.md")


def _play_the_lead(stage: _Stage) -> None:
    stage.scene("The lead ticks the slice by hand, and forgets the counts: rejected")
    stage.run("continuity whoami --set lead", quietly=True)
    stage.edit(demo_project.PHASE, "[/] **Slice 2**", "[x] **Slice 2**")
    stage.run("git add -A")
    stage.run("git commit -q -m 'Close the slice'", status=1)

    stage.scene("fix mends them")
    stage.run("continuity fix --stage")
    stage.run("git commit -q -m 'Close the slice'")
    stage.run("continuity whoami --set fe-1", quietly=True)


def _play_a_pull_request(folder: Path) -> None:
    """Shows the pull-request flow.

    A bare repository stands for the forge, and a squash in the lead's clone for its button.
    """
    lead = _Stage(folder / "lead")
    _start(lead, demo_project.UNCLAIMED_FILES)
    lead.scene("The pull-request flow: the same project, with a forge that does the merging")
    lead.run("continuity init --flow pull-request --no-install --verify 'sh test.sh'", quietly=True)
    lead.run("git add -A", quietly=True)
    lead.run("git commit -q -m 'Adopt continuity-hooks'", quietly=True)
    lead.run("git clone -q --bare . ../forge.git", quietly=True)
    lead.run("git remote add origin ../forge.git", quietly=True)
    lead.run("git clone -q ../forge.git ../worker", quietly=True)
    _work_on_a_branch(_Stage(folder / "worker"))

    lead.scene("The lead sees the claim in review, and CI judges the request")
    lead.run("git fetch -q", quietly=True)
    lead.run("continuity claims")
    lead.run("continuity check --range origin/main..origin/range --branch range")

    lead.scene("The forge squashes the request, and that alone ends the claim")
    lead.run("git merge -q --squash origin/range", quietly=True)
    lead.run("git commit -q -m 'Work out the tidal range'", quietly=True)
    lead.run("git push -q origin main", quietly=True)
    lead.run("continuity claims")


def _work_on_a_branch(worker: _Stage) -> None:
    _name_the_author(worker)
    worker.run("git switch -q -c range")
    worker.run("continuity install", quietly=True)
    worker.run("continuity claim 1.2.BE --files src/range.sh")

    worker.scene("The worker needs one more file: rejected, until it widens its own claim")
    worker.edit("src/range.sh", *demo_project.FINISHED_CODE)
    worker.edit("src/units.sh", "cm", "in")
    worker.run("git commit -q -a -m 'Work out the tidal range'", status=1)
    worker.run("continuity claim --files src/units.sh")
    worker.run("git commit -q -a -m 'Work out the tidal range'")

    worker.scene("Its tick is a new file, so no two requests conflict")
    worker.run("continuity done 1.2.BE --commit")
    worker.run("git push -q -u origin range")
