"""A bare repository as the forge: main is protected, and a merge runs no hook and no driver."""

import itertools
import shutil
from functools import cached_property

from support.paths import BE_CLAIM, BE_REVOKED, CONFIG, FE_CLAIM, FE_FREE, PHASE, PHASE2
from support.repo import Repo

FLOW_CONFIG = """\
version = 1
integration_branch = "main"
flow = "pull-request"

[agents]
unidentified = "guest"

[state]
refresh = "integration"

[claims]
self_service = true
shared = ["CHANGES.md"]
"""
CLAIMS_BRANCH = "continuity/claims"
PARTS = ("Crew list", "Cargo weights", "Passenger names", "Vehicle deck", "Customs form")
_PROTECT_MAIN = '#!/bin/sh\n[ -n "$MERGING" ] || ! grep -q " refs/heads/main$"\n'


def make_server(project, folder):
    """From the fixture project, with no claim, and with the tasks 2.2.1 to 2.2.5 side by side."""
    project.replace(PHASE, BE_CLAIM, BE_REVOKED)
    project.replace(PHASE, FE_CLAIM, FE_FREE)
    project.append(PHASE2, "".join(f"  - [ ] {title}\n" for title in PARTS))
    project.write(PHASE2.replace("phases/phase-02", "slices/phase-02-slice-02"), "# Manifest\n")
    project.write(CONFIG, FLOW_CONFIG)
    project.write(".continuity/inbox/folded", "")
    project.write("CHANGES.md", "# Changes\n")
    project.commit("Start", "--amend")
    project.git("clone", "-q", "--bare", "--template=", ".", folder)
    server = Repo(folder)
    server.git("remote", "remove", "origin")
    server.write("hooks/pre-receive", _PROTECT_MAIN, executable=True)
    return server.path


class Forge:
    def __init__(self, template, folder):
        self.server = Repo(shutil.copytree(template, folder / "server.git"))
        self.start = self.server.id("main")
        self._numbers = itertools.count()

    def clone(self, branch=None, *options, hooks=True):
        repo = Repo(self.server.path.with_name(f"clone-{next(self._numbers)}"))
        self.server.git(
            "clone", "-q", "--template=", *options, self.server.path.as_uri(), repo.path
        )
        if hooks:
            repo.continuity("install")
        if branch:
            repo.git("switch", "-qc", branch)
        return repo

    def worker(self, number, **options):
        """An agent with no name on the branch part-N, which claims 2.2.N with src/partN.ts."""
        repo = self.clone(f"part-{number}", **options)
        repo.continuity("claim", f"2.2.{number}", "--files", f"src/part{number}.ts")
        return repo

    @cached_property
    def _lead(self):
        repo = self.clone()
        repo.continuity("whoami", "--set", "lead")
        return repo

    @property
    def lead(self):
        """The lead's clone, on main and up to date."""
        self._lead.git("-c", "core.hooksPath=/dev/null", "switch", "-q", "main")
        self._lead.git("pull", "-q", "--ff-only", "--prune")
        return self._lead

    @cached_property
    def _runner(self):
        return self.clone(hooks=False)

    def judge(self, branch):
        """What the job of that branch's request finds."""
        self._runner.git("fetch", "-q", "--prune")
        return self._runner.findings("--range", f"origin/main..origin/{branch}", "--branch", branch)

    def merge(self, branch, style="squash"):
        runner, theirs = self._runner, f"origin/{branch}"
        runner.git("pull", "-q", "--ff-only")
        if style == "merge":
            runner.git("merge", "-q", "--no-ff", "-m", "Merge pull request", theirs)
        elif style == "rebase":
            runner.git("cherry-pick", f"main..{theirs}")
        else:
            runner.git("merge", "-q", "--squash", theirs)
            runner.git("commit", "-qm", "Pull request")
        runner.git("push", "-q", "origin", "main", env={"MERGING": "1"})

    def lead_lands(self, edit):
        """`edit` changes the lead's files. The request must be green, and is squashed."""
        lead, branch = self.lead, f"lead-{next(self._numbers)}"
        lead.git("-c", "core.hooksPath=/dev/null", "switch", "-qc", branch)
        edit(lead)
        lead.commit()
        push(lead)
        assert not [finding for finding in self.judge(branch) if finding.startswith("error")]
        self.merge(branch)


def push(repo, *options):
    """Past the hook, so that a test pays for one verdict only: the forge's."""
    repo.git("push", "-q", "--no-verify", *options, "origin", "HEAD")


def live_claims(repo):
    return repo.continuity("claims", "--format", "json").json["claims"]
