"""The team, its server and its CI runner."""

import itertools
import random
from collections import Counter

from simulation.member import Member

from support import Repo
from support.forges import github_job

FLOWS = ("direct", "pull-request")
PHASE = ".memory/pipeline/progress/phases/phase-01.md"
INDEX = ".memory/pipeline/progress/index.md"
BLOCKERS = ".memory/wiki/blockers.md"
STATE = "ops/STATE.md"
LIST = "specs/001-ferry/tasks.md"
CHORES = "TODO.md"
BROKEN = "broken\n"

# The two variables let something else happen at a fixed moment of a run.
# There is one test of each member's code, and one for each file in `tests/`.
_TEST_SCRIPT = """\
eval "$BEFORE_TESTS"
failing=$(grep -rl broken src)
[ -z "$CONTINUITY_TEST_REPORTS" ] || {
  echo '<testsuite>'
  for name in lead person solo near far farther; do
    case $failing in *src/$name[-.]*) outcome='<failure/>' ;; *) outcome= ;; esac
    echo "<testcase name='$name'>$outcome</testcase>"
  done
  for file in tests/*; do [ ! -f $file ] || echo "<testcase file='$file' name='${file#*/}'/>"; done
  echo '</testsuite>'
} > "$CONTINUITY_TEST_REPORTS/report.xml"
eval "$AFTER_TESTS"
[ -z "$failing" ]
"""
_DIRECT = """\
version = 1
integration_branch = "main"

[agents]
leads = ["lead", "bot@example.invalid"]
unidentified = "guest"

[claims]
self_service = true
shared = ["CHANGES.md"]
"""
# Titles that are not alike, since a claim finds its task by the title.
_VERBS = ("Price", "Refund", "Print", "Archive")
_THINGS = ("single tickets", "bicycle passes", "winter timetables", "cabin bookings")
_CHORES = ("Paint", "Weigh", "Inspect", "Label", "Count")


class Team:
    def __init__(self, folder, flow, seed):
        self.folder = folder
        self.has_requests = flow == "pull-request"
        self.requires_green = not self.has_requests and seed % 3 == 0
        self.has_lists = seed % 2 == 0
        self.random = random.Random(f"{flow} {seed}")
        self.log = []
        self.counts = Counter()
        self.withdrawn = set()  # Texts that someone took out on purpose.
        self.taken = set()  # Titles of tasks, which a clone that is behind may still offer.
        self.last_found_clean = None
        self._numbers = itertools.count(1)
        self.server = Repo.create(folder / "server.git", "--bare", "--template=")
        self.lead = self._found_project(flow)
        # One worker gets a worktree of the lead's clone for each task. The others have clones.
        self.near = Member("near", folder / "near", self.log)
        self.near.variables = {"CONTINUITY_AGENT": "lead"}  # As inherited from the lead's shell.
        self.workers = [self.near, self._clone("far"), self._clone("farther")]
        if not self.has_requests:  # With requests, the branch's name is enough.
            for worker in self.workers[1:]:
                worker.continuity("whoami", "--set", worker.name)
        self.person = self._clone("person")
        self.solo = self._clone("solo")  # An agent with no name.
        self.solo.variables = {"CLAUDE_CODE_SESSION_ID": "one"}
        self.bot = self._clone("bot", hooks=False)
        self.runner = self._clone("runner", hooks=False)
        self.members = [self.lead, *self.workers, self.person, self.solo, self.bot]

    def number(self):
        return next(self._numbers)

    def new_text(self, member):
        text = f"said{self.number()}x"
        member.texts.add(text)
        return text

    def at_work(self):
        return [member for member in self.members if member.branch]

    def job(self, branch, before):
        """The errors of the CI job that a push of this branch starts."""
        self.runner.git("fetch", "-q", "--prune")
        tip = self.runner.ask("rev-parse", f"origin/{branch}").strip()
        if self.has_requests and branch != "main":
            base = self.runner.ask("rev-parse", "origin/main").strip()
            ends = {"head": {"ref": branch, "sha": tip}, "base": {"ref": "main", "sha": base}}
            variables = github_job("pull_request", tip, {"pull_request": ends})
        else:
            push = {"ref": f"refs/heads/{branch}", "before": before, "after": tip}
            variables = github_job("push", tip, push, GITHUB_REF=push["ref"])
        self.runner.git("switch", "-q", "--detach", tip)
        job = ("check", "--ci", "--format", "json")
        result = self.runner.continuity(*job, env=variables, status=None)
        assert result.status in (0, 1), result.output
        return [found for found in result.json["findings"] if found["severity"] == "error"]

    def _found_project(self, flow):
        lead = Member("lead", self.folder / "lead", self.log)
        Repo.create(lead.path, "--template=")
        lead.git("remote", "add", "origin", self.server.path)
        lead.write("test.sh", _TEST_SCRIPT)
        for path in ("src/lead.txt", "src/person.txt", "CHANGES.md", "package.json", "yarn.lock"):
            lead.write(path, "first line\n")
        if self.has_lists:
            lead.write(LIST, _list("T", ("Translate", "Export")))
            lead.write(CHORES, _list("C", _CHORES))
        lead.commit("Start")
        if not self.has_requests:
            lead.write(".continuity.toml", _DIRECT)
        lead.continuity("init", "--no-install", "--flow", flow, "--verify", "sh test.sh")
        lead.continuity("whoami", "--set", "lead")
        (self.folder / "plan.md").write_text(_plan())
        lead.continuity("plan", "../plan.md")
        lead.commit("Adopt\n\nContinuity-Agent: lead")
        if self.requires_green:
            lead.append(".continuity.toml", "\n[verify]\nrequire_green = true\n")
            lead.commit("Require green\n\nContinuity-Agent: lead")
        lead.git("push", "-q", "-u", "origin", "main")
        # The user's own hooks, which ours keep. A kill can be placed in them.
        lead.write(".git/hooks/pre-commit", '#!/bin/sh\neval "$BEFORE_COMMIT"\n', executable=True)
        lead.write(".git/hooks/post-commit", '#!/bin/sh\neval "$AFTER_COMMIT"\n', executable=True)
        lead.continuity("install")
        lead.branch = "main"
        if self.has_requests:
            lead.branch = "lead-0"
            lead.git("switch", "-qc", lead.branch)
        lead.own_files = ["src/lead.txt", "package.json"]
        return lead

    def _clone(self, name, hooks=True):
        member = Member(name, self.folder / name, self.log)
        self.server.git("clone", "-q", "--template=", ".", member.path)
        member.git("config", "user.email", f"{name}@example.invalid")
        if hooks:
            member.continuity("install")
        return member


def _plan():
    lines = ["# Phase 1: Ferry"]
    for number, thing in enumerate(_THINGS, start=1):
        lines.append(f"## Slice {number}: All about {thing} (S)")
        lines += [f"- `BE` {verb} {thing}" for verb in _VERBS]
    return "\n".join(lines) + "\n"


def _list(letter, verbs):
    titles = [f"{verb} {thing}" for verb in verbs for thing in _THINGS]
    return "".join(f"- [ ] {letter}{at:03} {title}\n" for at, title in enumerate(titles, start=1))
