"""The branch and the worktree that `claim --worktree` makes for an agent, and their set-up."""

import os
import re
from collections.abc import Callable

from continuity_hooks.actions.checkpoints import unused_name
from continuity_hooks.actions.claim.targets import is_only_here
from continuity_hooks.actions.claim.writer import Request
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.adapters.managers.worktrees import guard_worktree
from continuity_hooks.base import posix, storage
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote, slug, some
from continuity_hooks.context.identity import bind_name, name_bound_in
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.tasks.claimed import is_done_in
from continuity_hooks.tasks.outline import Outline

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


def reuse(
    repo: Repository, request: Request, claim: Callable[[Request], Outcome]
) -> Outcome | None:
    """Gives an agent its next task in the worktree that it has. Returns None for other folders."""
    folder = request.folder or ""
    agent = _agent_in(repo, folder)
    change = working_change(repo)
    if not agent or not request.address or change.config.is_lead(agent):
        return None
    if request.agent.casefold() not in ("", agent.casefold()):
        raise Refused(f"{folder} is the worktree of {agent}", "name a new folder")
    address = change.before.load(Outline).find(request.address).address
    held = [other for other in all_live_claims(repo, change) if other.is_held_by(agent)]
    branches = [other.branch for other in held if other.address == address]
    with open_repository(folder) as there:
        if there.branch == change.integration_branch or there.branch in branches:
            return None
        _require_free(there, change, [other for other in held if other.address != address])
        branch = request.branch or "".join(branches[:1])
        branch = branch or _next_branch(repo, there, change, agent, address)
        if not branches:
            _require_new(there, branch)
        request = request._replace(agent=agent, branch=branch)
        outcome = claim(request._replace(folder=None, is_for_integration=True))
        # Only now, because the claim may have been a commit.
        _move_on(there, branch, _start(repo, change, address))
    return outcome.noting(f"{agent} goes on in {there.root}, on {branch}")


def _agent_in(repo: Repository, folder: str) -> str:
    for worktree in list_worktrees(repo):
        if worktree.path == folder and worktree.exists:
            return name_bound_in(worktree.git_dir)
    return ""


def _require_new(there: Repository, branch: str) -> None:
    if branch != there.branch and refs.branch_tip(there, branch):
        raise Refused(f"there is a branch {branch} already", "name another with --branch")


def _require_free(there: Repository, change: Change, held: list[Claim]) -> None:
    if unsaved := uncommitted_paths(there.whole):
        raise Refused(f"{there.top} has uncommitted work: {some(unsaved)}", "commit it first")
    if not there.checked_out_branch:
        raise Refused(f"{there.top} is on no branch", "switch to one there first")
    project = change.before.with_tree(DiskTree(there))
    for claim in held:
        if claim.branch == there.branch and not is_done_in(claim, project):
            raise Refused(f"{claim.owner} is still on {claim.address} there", "name a new folder")


def _start(repo: Repository, change: Change, address: str) -> str:
    """Returns the commit that a new worktree for this task would start from."""
    tip = refs.branch_tip(repo, change.integration_branch)
    if tip is None or is_only_here(address, change.before.with_tree(repo.tree(tip.commit))):
        return str(repo.resolve("HEAD"))
    return tip.commit


def _next_branch(
    repo: Repository, there: Repository, change: Change, agent: str, address: str
) -> str:
    """Returns the worktree's branch if it is merged and no request's, and else a new one."""
    start = _start(repo, change, address)
    is_merged = there.merge_base(start, str(there.head)) == there.head
    if is_merged and not change.config.has_pull_requests:
        return there.branch
    return unused_branch(there, agent, address)


def _move_on(there: Repository, branch: str, start: str) -> None:
    if branch == there.branch:
        status, output = there.git.to_the_end("merge", "-q", "--ff-only", start)
    else:
        status, output = there.git.to_the_end("switch", "-q", "--no-track", "-c", branch, start)
    if status:
        raise Refused(f"the claim stands, but {there.top} could not be brought up to it", output)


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
