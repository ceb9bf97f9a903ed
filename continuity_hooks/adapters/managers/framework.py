"""What a hook runner is doing around our hooks. It tells them little, so this looks."""

import os
import re
import sys
import time

from continuity_hooks.base import posix, storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_committing, is_path_commit

CONFIG, PROBE = ".pre-commit-config.yaml", "probe"
_STASH_MAX_AGE_SECONDS = (
    86400  # The runner never deletes a patch, and process ids come round again.
)


def answer_probe() -> None:
    """In the scratch repository of `doctor`, and only there, notes that a hook got this far and refuses."""
    path = os.path.join(".git/continuity", PROBE)
    if os.path.exists(path):
        storage.write_private(os.path.abspath(path), b"reached")
        raise Refused(f"this is the probe of `continuity doctor`; if it is not, delete {path}")


def requested_range() -> str | None:
    base, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return f"{base}..{tip}" if base and tip and not is_committing() else None


def pushed_branch() -> str | None:
    return os.environ.get("PRE_COMMIT_REMOTE_BRANCH")


def wants_all_files() -> bool:
    """No variable says so, hence the runner's command line. Only a plain `run` means what is staged."""
    if is_committing():
        return False
    arguments = next(posix.ancestors(), [])
    return "run" not in arguments or any(
        re.fullmatch(r"-[v]*a[v]*|--all.*|--files.*", word) for word in arguments
    )


def stashed_paths(repo: Repository) -> list[str]:
    """The files whose unstaged edits the runner has put away until its hooks are done."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folders = (
        os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit"),
        os.path.join(os.environ.get("PREK_HOME") or os.path.join(cache, "prek"), "patches"),
    )
    paths = []
    for folder in filter(os.path.isdir, folders):
        for entry in os.scandir(folder):
            name = re.fullmatch(r"(?:patch)?\d+-(\d+)(?:\.patch)?", entry.name)
            if name and posix.is_in_our_job(int(name[1])) and _is_recent(entry):
                paths += _paths_in_patch(repo, entry.path)
    return paths


def obstacle_to_stamping(repo: Repository, path: str) -> str:
    if is_path_commit():
        return "this hook cannot update the real index after `git commit PATH`; native hooks can"
    if path in stashed_paths(repo):
        # If our edit clashed with the stash, the runner would fail to put any unstaged work back.
        return _stash_obstacle(path, "pre-commit")
    return ""


def obstacle_under_lefthook(repo: Repository, path: str) -> str:
    """Lefthook hides the unstaged part of a partly staged file, and puts it back by line number."""
    for folder in {repo.git_dir, repo.common_dir}:
        patch = os.path.join(folder, "info", "lefthook-unstaged.patch")
        is_running = os.path.exists(patch) and any(
            "lefthook" in " ".join(line[:2]) for line in posix.ancestors()
        )
        if is_running and path in _paths_in_patch(repo, patch):
            return _stash_obstacle(path, "lefthook")
    return ""


def _stash_obstacle(path: str, runner: str) -> str:
    return f"{path} has unstaged edits, which a stamp inside {runner}'s stash would put at risk; stage or restore them"


def _paths_in_patch(repo: Repository, patch: str) -> list[str]:
    rows = repo.git.fields("apply", "--numstat", "-z", "--unidiff-zero", patch, allow=[128])
    return [row.split("\t", 2)[-1] for row in rows]


def environment_for_commands(repo: Repository) -> dict[str, str]:
    """Without the virtualenv that the runner made for us, or `python -m pytest` would run in there."""
    environment = repo.environment_for_commands()
    if os.path.basename(sys.prefix).startswith(("py_env-", "python-")):
        ours = os.path.join(sys.prefix, "bin")
        folders = [
            folder for folder in environment.get("PATH", "").split(os.pathsep) if folder != ours
        ]
        environment["PATH"] = os.pathsep.join(folders)
        environment.pop("VIRTUAL_ENV", None)
    return environment


def _is_recent(entry: os.DirEntry[str]) -> bool:
    return time.time() - entry.stat().st_mtime < _STASH_MAX_AGE_SECONDS
