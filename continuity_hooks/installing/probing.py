"""Has git fire this clone's hooks in a scratch repository, to see which of them reach the checker."""

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from continuity_hooks.adapters.managers.framework import CONFIG, PROBE
from continuity_hooks.base import storage
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_NOBODY = (
    "-c",
    "user.name=Doctor",
    "-c",
    "user.email=doctor@example.invalid",
    "-c",
    "commit.gpgSign=false",
)


class Firing(NamedTuple):
    is_reached: bool
    is_stopped: bool  # The checker answers a probe with a refusal.
    output: str


def fire_hooks(repo: Repository, folder: Path, hooks: Iterable[str]) -> dict[str, Firing]:
    with tempfile.TemporaryDirectory(prefix="continuity-doctor-") as scratch:
        git = _scratch_repository(repo, scratch)
        head, probe = git.line("rev-parse", "HEAD"), os.path.join(scratch, ".git/continuity", PROBE)
        arguments = {"commit-msg": [".git/COMMIT_EDITMSG"], "post-checkout": [head, head, "1"]}
        results = {}
        for hook in hooks:
            storage.write_private(probe, b"")
            run = ["hook", "run", hook, "--", *arguments.get(hook, ())]
            push = [
                "push",
                "--dry-run",
                ".",
                "HEAD:refs/heads/probe",
            ]  # Only a push gives this hook its input.
            status, said = git.as_user(
                "-c", f"core.hooksPath={folder}", *(push if hook == "pre-push" else run)
            )
            results[hook] = Firing(bool(storage.read_file(probe)), bool(status), said)
        return results


def our_framework_repos(repo: Repository) -> list[dict[str, Any]]:
    """The pre-commit config's entries, with only our hooks."""
    data = repo.read_working(CONFIG)
    if not data or b"continuity" not in data:
        return []
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        entries = [
            {
                **entry,
                "hooks": [
                    hook
                    for hook in entry["hooks"]
                    if "continuity" in f"{hook['id']} {hook.get('entry')}"
                ],
            }
            for entry in YAML(typ="safe").load(data)["repos"]
        ]
        for entry in entries:
            if entry["repo"] != "local" and os.path.isdir(
                path := os.path.join(repo.root, entry["repo"])
            ):
                entry["repo"] = os.path.normpath(path)
    except (YAMLError, KeyError, TypeError, AttributeError):
        return []
    return [entry for entry in entries if entry["hooks"]]


def _scratch_repository(repo: Repository, scratch: str) -> Git:
    git = Git(scratch)
    git.environment = repo.environment_for_commands()
    git.run("init", "-q", "--template=")
    Path(scratch, CONFIG).write_text(
        json.dumps({"repos": our_framework_repos(repo)}, default=str), encoding="utf-8"
    )
    git.run("add", "--force", CONFIG)
    git.run(*_NO_HOOKS, *_NOBODY, "commit", "-q", "-m", "Probe")
    storage.write_private(
        os.path.join(scratch, ".git/continuity/index-lacks-stamp"), b""
    )  # Work for post-commit.
    return git
