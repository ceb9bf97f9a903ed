"""The branch and the worktree that `claim --worktree` makes for an agent, and their set-up."""

import os
import re
from collections.abc import Callable

from continuity_hooks.actions.checkpoints import unused_name
from continuity_hooks.adapters.managers.worktrees import guard_worktree
from continuity_hooks.base import posix, storage
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote, slug
from continuity_hooks.context.identity import bind_name
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.worktrees import list_worktrees

# A run of what is left out of a branch's name, such as the " & " of "QA & docs".
_UNFIT_FOR_BRANCH = re.compile(r"[^\w-]+")
_TREE_ADDRESS = r"\w+(?:\.\w+)*"  # A list's has a colon, which no branch's name may have.
_RECORD = "setup.json"
# Dependencies, caches and builds. Any other ignored folder may hold notes or data.
_DEPENDENCIES = ("node_modules", "vendor", ".venv", "venv", ".tox", ".nox")
_CACHES = ("__pycache__", ".cache", ".gradle", ".turbo", ".DS_Store")
_BUILDS = ("build", "dist", "target", ".next", ".nuxt", "coverage", "htmlcov", ".coverage")
_MADE_BY_TOOLS = frozenset((*_DEPENDENCIES, *_CACHES, *_BUILDS))
_ENDINGS_BY_TOOLS = (".pyc", ".egg-info/", ".tsbuildinfo")
_CACHE_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")


def require_branch_name(repo: Repository, branch: str) -> None:
    is_reserved = branch.startswith("-") or branch == "HEAD"
    if is_reserved or not repo.git.attempt("check-ref-format", f"refs/heads/{branch}").succeeded:
        raise CannotCheck(f"{quote(branch)} is not a valid branch name")


def unused_branch(repo: Repository, owner: str, address: str) -> str:
    """`agent/OWNER`; or with the task's address, if an earlier task's branch is still there."""
    name = _UNFIT_FOR_BRANCH.sub("-", owner.lower()).strip("-") or "worker"
    usual = f"agent/{name}"
    if not repo.resolve(f"refs/heads/{usual}"):
        return usual
    task = address if re.fullmatch(_TREE_ADDRESS, address) else slug(address)
    return unused_name(repo, "refs/heads/", f"{usual}-{task}")


def folder_meant(repo: Repository, typed: str) -> str:
    """For a project in a subfolder, its place in a worktree stands for that worktree."""
    folder = os.path.realpath(typed)
    inside = os.path.relpath(repo.root, repo.top)
    for worktree in list_worktrees(repo):
        if worktree.exists and os.path.join(worktree.path, inside) == folder:
            return worktree.path
    return folder


def branch_in(repo: Repository, folder: str) -> str:
    """The branch of the worktree that is at a folder already, if any."""
    for worktree in list_worktrees(repo):
        if worktree.path == folder and worktree.exists:
            return worktree.branch
    return ""


def require_room(repo: Repository, folder: str, branch: str) -> None:
    """Checked before the claim is made, so that a claim is not left without its worktree."""
    if branch_in(repo, folder) == branch:
        return
    is_empty_folder = os.path.isdir(folder) and not os.listdir(folder)
    if os.path.lexists(folder) and not is_empty_folder:
        raise Refused(f"{folder} is not an empty folder", "name a new one")
    _require_can_be_made(folder)
    for worktree in list_worktrees(repo):
        if worktree.branch == branch or worktree.path == folder:
            checked_out = worktree.branch or "a detached HEAD"
            advice = "name another branch or folder" if worktree.exists else "git worktree prune"
            raise Refused(f"{worktree.path} is the worktree of {checked_out}", advice)


def _require_can_be_made(folder: str) -> None:
    above = folder
    while not os.path.lexists(above):
        above = os.path.dirname(above)
    if not os.path.isdir(above):
        raise Refused(f"{folder} cannot be made: {above} is a file", "name another folder")
    if not os.access(above, os.W_OK | os.X_OK):
        raise Refused(f"{folder} cannot be made: {above} is not writable", "name another folder")


def make_worktree(repo: Repository, folder: str, branch: str, start: str, owner: str) -> str:
    """Returns a line that says who works where."""
    if branch_in(repo, folder) != branch:
        _add_worktree(repo, folder, branch, start)
    with open_repository(folder) as worktree:
        bind_name(worktree, owner)
        warning = guard_worktree(worktree)
    line = f"{owner} works in {worktree.root}, on {branch}"
    return f"{line}; but {warning}" if warning else line


def _add_worktree(repo: Repository, folder: str, branch: str, start: str) -> None:
    if repo.resolve(f"refs/heads/{branch}"):
        target = [folder, branch]
    else:
        target = ["--no-track", "-b", branch, folder, start]
    # git's status is also the post-checkout hook's, so only the result tells whether it worked.
    _, output = repo.git.to_the_end("worktree", "add", "-q", *target)
    if branch_in(repo, folder) != branch:
        raise Refused(
            "the claim stands, but its worktree could not be made; run the same command again",
            output,
        )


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
