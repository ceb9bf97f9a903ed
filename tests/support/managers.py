"""What a user does with the advice of `install`, and what must hold after that."""

import re
import textwrap

from support.paths import TICKETS
from support.repo import Repo


def follow_install(repo):
    """Adds the printed lines to the ends of the files that they name."""
    advice = repo.continuity("install", status=1).stderr
    for path, line in re.findall(r"(?m)^ +(/\S.*?): (.* hook .*)$", advice):
        start = repo.read(path) if (repo.path / path).exists() else "#!/bin/sh\n"
        repo.write(path, f"{start}{line}\n", executable=True)
    for path, block in re.findall(r"add .* (\S+\.yml):\n((?: {10}.*\n)+)", advice):
        repo.append(path, textwrap.dedent(block))
    return advice


def assert_refuses_and_stamps(repo):
    """On the integration branch."""
    repo.git("rm", "-q", "package.json")
    assert "error[frozen-file-edited]" in repo.commit(agent="be-1", status=1).output
    repo.git("reset", "-q", "--hard")
    repo.append(TICKETS)
    assert "stale" not in repo.commit(agent="be-1").output
    assert repo.message() == "Work\n\nContinuity-Agent: be-1"
    assert repo.stamp()["state_head"] == repo.id("HEAD^") and repo.baseline_status() == "fresh"


def assert_judges_pushes(repo):
    """Of a branch that is not checked out, behind a good one."""
    server = repo.path.with_name("server.git")
    repo.git("clone", "-q", "--bare", ".", server)
    repo.git("remote", "add", "origin", server)
    repo.git("fetch", "-q")
    repo.git("branch", "--set-upstream-to", "origin/main")
    for branch, path in (("fine", TICKETS), ("wrong", "package.json")):
        repo.git("switch", "-q", "-c", branch, "main")
        repo.append(path)
        repo.bypass("be-1")
    repo.git("switch", "-q", "main")
    refusal = repo.git("push", "origin", "fine", "wrong", status=1).output
    assert "error[frozen-file-edited]" in refusal
    repo.git("push", "origin", "fine")


def assert_guards_a_worktree(repo):
    tree = repo.worktree("new")
    tree.append("package.json")
    assert "error[frozen-file-edited]" in tree.commit(agent="be-1", status=1).output
    tree.git("reset", "-q", "--hard")
    tree.append(TICKETS)
    tree.commit(agent="be-1")
    assert tree.message().endswith("Continuity-Agent: be-1")
    tree.git("revert", "--no-edit", "HEAD", agent="lead")
    assert tree.message().endswith("Continuity-Agent: lead")


def faults(repo):
    checks = repo.continuity("doctor", "--format", "json", status=None).json["checks"]
    return [check for check in checks if check["status"] in ("warning", "error")]


def adopt(repo, **options):
    """Runs `init`, and then the commit that it prints. Returns what `init` said."""
    said = repo.continuity("init", **options).stdout
    repo.run("sh", "-c", re.search("Commit the set-up: (.*)", said)[1], **options)
    return said


def project_with(folder, files):
    """A repository with these files in its one commit. A script that starts `#!` can be run."""
    repo = Repo.create(folder / "shop")
    for path, text in files.items():
        repo.write(path, text, executable=text.startswith("#!"))
    repo.commit("Start")
    return repo
