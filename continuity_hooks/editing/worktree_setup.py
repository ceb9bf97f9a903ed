"""Runs `[claims] setup` once in an agent's new worktree."""

import os
from collections.abc import Callable

from continuity_hooks.base import posix, storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.changes.working import working_state
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository, open_repository

_RECORD = "setup.json"
# Dependencies, caches and builds. Any other ignored folder may hold notes or data.
_DEPENDENCIES = ("node_modules", "vendor", ".venv", "venv", ".tox", ".nox")
_CACHES = ("__pycache__", ".cache", ".gradle", ".turbo", ".DS_Store")
_BUILDS = ("build", "dist", "target", ".next", ".nuxt", "coverage", "htmlcov", ".coverage")
_MADE_BY_TOOLS = frozenset((*_DEPENDENCIES, *_CACHES, *_BUILDS))
_ENDINGS_BY_TOOLS = (".pyc", ".egg-info/", ".tsbuildinfo")
_CACHE_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")


def set_up(repo: Repository, folder: str, echo: Callable[[bytes], None]) -> str:
    """Returns a line that says what was done, if anything.

    The command is the integration branch's, never that of the worktree, which may hold a worker's
    commits. It must be in the caller's own files too, so that no fetch brings in one unseen.
    """
    state = working_state(repo)
    tip = refs.branch_tip(repo, state.integration_branch)
    command = config_of(repo.tree(tip.commit)).setup if tip else ""
    if command != state.config.setup:
        return f"setup was not run: it differs here and in {state.integration_branch}'s last commit"
    with open_repository(folder) as there:
        if not command or storage.read_record(there.own_path(_RECORD)):
            return ""
        before = _ignored_files(there)
        status = posix.run_shell(command, there.root, repo.environment_for_commands(), None, echo)
        if status != 0:
            problem = f"the claim and its worktree stand, but setup exited {status}: {command}"
            raise Refused(problem, f"mend the cause, and run that in {there.root}")
        made = sorted(_ignored_files(there) - before)
        storage.write_record(there.own_path(_RECORD), {"version": 1, "made": made})
    return f"ran setup: {command}"


def ignored_files_since(there: Repository) -> list[str]:
    """The files and folders that neither setup nor a well-known tool made."""
    made = storage.read_record(there.own_path(_RECORD)).get("made", [])
    others = _ignored_files(there).difference(made)
    return sorted(path for path in others if not _can_be_made_again(there.top, path))


def _can_be_made_again(top: str, path: str) -> bool:
    if not _MADE_BY_TOOLS.isdisjoint(path.split("/")) or path.endswith(_ENDINGS_BY_TOOLS):
        return True
    return any(os.path.isfile(os.path.join(top, path, marker)) for marker in _CACHE_MARKERS)


def _ignored_files(there: Repository) -> set[str]:
    """From the top. A folder that is ignored whole ends in a slash."""
    rows = there.whole.git.fields(
        "status", "--porcelain=v1", "-z", "-unormal", "--ignored=matching"
    )
    return {row.removeprefix("!! ") for row in rows if row.startswith("!! ")}
