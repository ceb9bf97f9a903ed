"""Runs `[claims] setup` once in an agent's new worktree."""

from collections.abc import Callable

from continuity_hooks.base import posix, storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.changes.working import working_state
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository, open_repository

_RECORD = "setup.json"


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
    """Those that setup did not make. An ignored folder is taken for a cache or a build."""
    made = storage.read_record(there.own_path(_RECORD)).get("made", [])
    return sorted(_ignored_files(there).difference(made))


def _ignored_files(there: Repository) -> set[str]:
    rows = there.whole.git.fields(
        "status", "--porcelain=v1", "-z", "-unormal", "--ignored=matching"
    )
    return {row.removeprefix("!! ") for row in rows if row.startswith("!! ") and row[-1] != "/"}
