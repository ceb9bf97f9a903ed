"""Each writer is killed at each of its writes, and each write fails. No file is left half way."""

import errno
import itertools
import os
import re
import resource
import shutil
import signal
import sys

import pytest

from continuity_hooks.cli import main

from support import CONFIG, FARES, PHASE, QUALITY, STATE, Repo

WRITERS = [
    "lead: hook pre-commit",
    "lead: fix --stage",
    "lead: done 1.3",
    "lead: context save fares --session s1",
    "lead: mode plan",
    "team-lead: team task add bikes --agent web-dev",
]
# With --thorough, the rest.
MORE_WRITERS = [
    "lead: refresh",
    "lead: claim 1.2.QA --files qa.ts",
    "web-dev: team handoff --status a --next b",
    "lead: quality measure",
    "lead: wrap --summary Done",
    "lead: blocker add Storm --slice 1.2 --impact a --needs b",
    "lead: install --agent claude",
    "lead: init --verify true --ci github --with modes --no-install",
    "lead: verify",
    "lead: whoami --set lead",
    "lead: release 1.2.BE",
    "lead: recover 1.2.BE",
    "lead: waive write-outside-claim a.ts --agent be-1 --reason b",
    "lead: note 1.2 text",
    "lead: plan ../plan.md",
    "lead: spec init seats",
    "lead: pattern apply PAT-001",
    "lead: session close",
    "lead: pause",
    "lead: quality accept --reason a",
    "lead: checkpoint save",
    "lead: report -o ../report.html",
    "lead: uninstall",
    "project-owner: team phase 6",
    "project-owner: team index",
    (
        "project-owner: team decide A --context a --decision a --rationale a --alternatives a "
        "--impact a"
    ),
    "web-dev: team note conventions text",
    "web-dev: team task set 2 in-progress",
]
UNTOUCHED = 77  # The status of a run that ended before the write that was to go wrong.


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    """From now on the system refuses all but a file's first bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))


def make_read_only():
    """Simulated, since the suite may run as root."""
    raise OSError(errno.EROFS, os.strerror(errno.EROFS))


def run_with_fault(repo, words, environment, fault, at):
    """In a child process. A kill comes before a draft's rename, a failure as it is opened."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    seen = 0

    def watch(event, arguments):
        nonlocal seen
        is_draft = event == "open" and isinstance(arguments[0], str) and arguments[2] & os.O_EXCL
        if (
            event == "os.rename"
            if fault is kill
            else is_draft and str(repo.path.parent) in arguments[0]
        ):
            seen += 1
            if seen >= at:
                fault()

    status = 99
    try:
        os.chdir(repo.path)
        os.environ.update(environment)
        sys.stdout = sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
        sys.addaudithook(watch)
        status = main(words)
    finally:
        os._exit(status if seen >= at else UNTOUCHED)


def contents(repo):
    """Of the working files and the hooks, without the times of day."""
    paths = (path.relative_to(repo.path) for path in repo.path.rglob("*") if path.is_file())
    ours = (
        path
        for path in paths
        if path.parts[0] != ".git" or path.parts[1:] in {("hooks", "pre-commit")}
    )
    texts = (
        (str(path), (repo.path / path).read_text().replace(str(repo.path), "")) for path in ours
    )
    return {path: re.sub(r"\d\d:\d\d(:\d\d)?", "", text) for path, text in texts}


@pytest.fixture(scope="module")
def busy(template, tmp_path_factory):
    """Every protocol is in use, there is drift to mend, and code is staged."""
    repo = Repo(shutil.copytree(template, tmp_path_factory.mktemp("busy") / "repo"))
    repo.append(
        CONFIG,
        """[quality]\non_commit = true\ncommands.own = '''echo '{"quality_score": 91}' '''\n""",
    )
    repo.write("ops/REVIEW_api.md", "Ruling: keep it\n")
    repo.replace(PHASE, "1/3", "0/3")
    repo.use("ledgers").use("quality").use("team").continuity("install")
    repo.append(FARES)
    repo.git("add", "-A")
    repo.write("../plan.md", "# Phase 3\n## Slice 1\n- a\n- b\n- c\n")
    repo.continuity("check", status=None)
    return repo


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "writer", [*WRITERS, *(pytest.param(w, marks=pytest.mark.thorough) for w in MORE_WRITERS)]
)
def test_every_file_is_the_old_or_the_new(busy, tmp_path, writer):
    agent, _, command = writer.partition(": ")
    words, copies = command.split(), itertools.count()
    environment = {
        "CONTINUITY_AGENT": agent,
        **({"GIT_INDEX_FILE": ".git/index"} if words[0] == "hook" else {}),
    }

    def fresh():
        folder = shutil.copytree(busy.path.parent, tmp_path / str(next(copies)), symlinks=True)
        repo = Repo(folder / "repo")
        if words[0] == "plan":
            (repo.path / ".memory/pipeline/progress/spec-pipeline.md").unlink()
        return repo

    whole = fresh()
    old = contents(whole)
    whole.continuity(*words, env=environment)
    new, faults = contents(whole), 0
    for fault in (kill, fill_the_disk, make_read_only):
        for at in itertools.count(1):
            repo = fresh()
            status = run_with_fault(repo, words, environment, fault, at)
            if status == UNTOUCHED:
                break
            faults += 1
            assert status == -signal.SIGKILL if fault is kill else status in (0, 1, 2)
            now = contents(repo)
            assert [p for p in {*old, *now} if now.get(p) not in (old.get(p), new.get(p))] == [], (
                fault,
                at,
            )
            assert status or now == new, "it reported success, and did not finish"
            repo.continuity(*words, env=environment, status=0 if now != new else None)
            if words[0] == "hook":
                assert repo.show(STATE, "") == repo.read(STATE) and repo.show(
                    QUALITY, ""
                ) == repo.read(QUALITY)
            assert contents(repo).keys() == new.keys() and not list(repo.path.glob(".git/*.lock"))
    assert faults or words[0] in ("checkpoint", "uninstall")
