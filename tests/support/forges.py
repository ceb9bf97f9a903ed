"""The clones and variables that a forge gives a CI job."""

import json
import tempfile
from pathlib import Path

from support.repo import Repo


def github_job(event_name, commit, payload, **more):
    path = Path.home() / "event.json"
    path.write_text(json.dumps({"repository": {"default_branch": "main"}, **payload}))
    return {
        "GITHUB_EVENT_NAME": event_name,
        "GITHUB_EVENT_PATH": str(path),
        "GITHUB_SHA": commit,
        **more,
    }


def runner_clone(origin, commit, *options):
    """As a forge makes one: detached, with remote branches only and no origin/HEAD."""
    runner = Repo(tempfile.mkdtemp(dir=origin.path.parent))
    runner.git("init", "-q", "-b", "unborn")
    runner.git("remote", "add", "origin", origin.path.as_uri())
    runner.git(
        "-c",
        "remote.origin.followRemoteHEAD=never",
        "fetch",
        "-q",
        *options,
        "origin",
        "+refs/heads/*:refs/remotes/origin/*",
        commit,
    )
    runner.git("switch", "-q", "--detach", commit)
    return runner


def pull_request(origin, branch, target="main", *options):
    """A runner that has the trial merge checked out, and its job's variables."""
    base, tip = origin.id(target), origin.id(branch)
    tree = origin.git("merge-tree", "--write-tree", base, tip).stdout.strip()
    merge = origin.git(
        "commit-tree", tree, "-p", base, "-p", tip, "-m", f"Merge {tip} into {base}"
    ).stdout.strip()
    origin.git("update-ref", "refs/pull/1/merge", merge)
    ends = {"head": {"ref": branch, "sha": tip}, "base": {"ref": target, "sha": base}}
    return runner_clone(origin, merge, *options), github_job(
        "pull_request", merge, {"pull_request": ends}
    )
