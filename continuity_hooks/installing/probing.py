"""Has git fire this clone's hooks in a scratch repository, to see which reach the checker."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from continuity_hooks.adapters.managers import PROBE_PATH
from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository

_COMMIT_SETTINGS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "user.name=Doctor"),
    *("-c", "user.email=doctor@example.invalid"),
    *("-c", "commit.gpgSign=false"),
)


class Firing(NamedTuple):
    is_reached: bool
    is_stopped: bool  # The checker answers a probe with a refusal.
    output: str


def fire_hooks(
    repo: Repository, options: list[str], hooks: Iterable[str], files: Mapping[str, str]
) -> dict[str, Firing]:
    """`options` tell git where the hooks are, and `files` are those that they need to find."""
    firings = {}
    with tempfile.TemporaryDirectory(prefix="continuity-doctor-") as scratch:
        git = _scratch_repository(repo, scratch, files)
        head = git.line("rev-parse", "HEAD")
        probe = os.path.join(scratch, PROBE_PATH)
        for hook in hooks:
            storage.write_private(probe, b"")
            status, output = git.as_user(*options, *_trigger(hook, head))
            is_reached = bool(storage.read_file(probe))
            firings[hook] = Firing(is_reached, is_stopped=status != 0, output=output)
    return firings


def _trigger(hook: str, head: str) -> list[str]:
    """The git command that fires the hook."""
    if hook == "pre-push":  # Only a push gives this hook its input.
        return ["push", "--dry-run", ".", "HEAD:refs/heads/probe"]
    arguments = {"commit-msg": [".git/COMMIT_EDITMSG"], "post-checkout": [head, head, "1"]}
    return ["hook", "run", hook, "--", *arguments.get(hook, ())]


def _scratch_repository(repo: Repository, scratch: str, files: Mapping[str, str]) -> Git:
    git = Git(scratch)
    git.environment = repo.environment_for_commands()
    git.run("init", "-q", "--template=")
    for name, text in files.items():
        Path(scratch, name).write_text(text, encoding="utf-8")
        git.run("add", "--force", name)
    # Not by `git commit`, which would run the hooks of the global config.
    commit = git.line(*_COMMIT_SETTINGS, "commit-tree", "-m", "Probe", git.line("write-tree"))
    git.run(*_COMMIT_SETTINGS, "update-ref", "HEAD", commit)
    # The shim of post-commit starts the checker only if there is work for it.
    storage.write_private(os.path.join(scratch, ".git/continuity/index-lacks-stamp"), b"")
    return git
