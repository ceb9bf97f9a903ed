"""The branch and the worktree that `claim --worktree` makes for an agent, and their set-up."""

import os
import re
from collections.abc import Callable

from continuity_hooks.actions import checkpoints
from continuity_hooks.actions.claim.targets import is_only_here
from continuity_hooks.actions.claim.writer import Request
from continuity_hooks.actions.new_worktrees import prepare_worktree
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base import posix, storage
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote, slug, some
from continuity_hooks.context.identity import bind_name, name_bound_in
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import refs
from continuity_hooks.git.checkpoints import NAMED
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.ignored_files import ignored_paths, ignored_work
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import Worktree, list_worktrees
from continuity_hooks.tasks.claimed import is_done_in
from continuity_hooks.tasks.outline import Outline

# A run of what is left out of a branch's name, such as the " & " of "QA & docs".
_UNFIT_FOR_BRANCH = re.compile(r"[^\w-]+")
_TREE_ADDRESS = r"\w+(?:\.\w+)*"  # A list's has a colon, which no branch's name may have.
_RECORD = "setup.json"


def require_branch_name(repo: Repository, branch: str) -> None:
    is_reserved = branch.startswith("-") or branch == "HEAD"
    if is_reserved or not repo.git.attempt("check-ref-format", f"refs/heads/{branch}").succeeded:
        raise CannotCheck(f"{quote(branch)} is not a valid branch name")


def unused_branch(repo: Repository, owner: str, address: str) -> str:
    """Returns `agent/OWNER`, with the task's address if an earlier task's branch has that name."""
    name = _UNFIT_FOR_BRANCH.sub("-", owner.lower()).strip("-") or "worker"
    usual = f"agent/{name}"
    if not repo.resolve(f"refs/heads/{usual}"):
        return usual
    task = address if re.fullmatch(_TREE_ADDRESS, address) else slug(address)
    return checkpoints.unused_name(repo, "refs/heads/", f"{usual}-{task}")


def folder_meant(repo: Repository, typed: str) -> str:
    """Returns the real path of a typed folder, or of the worktree whose project is there."""
    folder = os.path.realpath(typed)
    inside = os.path.relpath(repo.root, repo.top)
    for worktree in list_worktrees(repo):
        if worktree.exists and os.path.join(worktree.path, inside) == folder:
            return worktree.path
    return folder


def _worktree_at(repo: Repository, folder: str) -> Worktree | None:
    return next((one for one in list_worktrees(repo) if one.path == folder and one.exists), None)


def _branch_in(repo: Repository, folder: str) -> str:
    worktree = _worktree_at(repo, folder)
    return worktree.branch if worktree else ""


def require_room(repo: Repository, folder: str, branch: str) -> None:
    """Refuses a folder or a branch that a new worktree cannot have.

    Call it before the claim is made, so that no claim is left without its worktree.
    """
    if _branch_in(repo, folder) == branch:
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
    """Makes and prepares an agent's worktree. Returns a line that says who works where."""
    if _branch_in(repo, folder) != branch:
        _add_worktree(repo, folder, branch, start)
    with open_repository(folder) as worktree:
        bind_name(worktree, owner)
        notes = prepare_worktree(repo, worktree)
    return "; ".join([f"{owner} works in {worktree.root}, on {branch}", *notes])


def _add_worktree(repo: Repository, folder: str, branch: str, start: str) -> None:
    if repo.resolve(f"refs/heads/{branch}"):
        target = [folder, branch]
    else:
        target = ["--no-track", "-b", branch, folder, start]
    # git's status is also the post-checkout hook's, so only the result tells whether it worked.
    _, output = repo.git.to_the_end("worktree", "add", "-q", *target)
    if _branch_in(repo, folder) != branch:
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
        start = _start(repo, change, address)
        notes = _save_what_is_overwritten(there, start)
        _move_on(there, branch, start)
    with open_repository(folder) as moved:
        notes += prepare_worktree(repo, moved)
    return outcome.noting(*notes, f"{agent} goes on in {there.root}, on {branch}")


def _agent_in(repo: Repository, folder: str) -> str:
    worktree = _worktree_at(repo, folder)
    return name_bound_in(worktree.git_dir) if worktree else ""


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
    is_merged = there.is_ancestor(str(there.head), start)
    if is_merged and not change.config.has_pull_requests:
        return there.branch
    return unused_branch(there, agent, address)


def _save_what_is_overwritten(there: Repository, start: str) -> list[str]:
    """Saves the ignored files at paths that `start` tracks, which git overwrites without a word."""
    coming = list(there.whole_tree(there.head).differences(there.whole_tree(start)))
    in_the_way = {_first_obstacle(there.top, path) for path in coming} - {""}
    files = list(ignored_work(there, sorted(in_the_way), spares_tools=False))
    if not files:
        return []
    name = checkpoints.unused_name(there, NAMED, f"before-{start[:8]}")
    _, gaps = checkpoints.save(there, name, "Before its worktree was used again", ignored=files)
    restore = f"continuity checkpoint restore {name} PATH"
    return [*gaps, f"git tracks what was ignored there: {some(files)}; for the old one: {restore}"]


def _first_obstacle(top: str, path: str) -> str:
    """Returns what is at a path, or the file or link in the place of one of its folders, or ""."""
    if os.path.lexists(os.path.join(top, path)):
        return path
    while path := os.path.dirname(path):
        place = os.path.join(top, path)
        if os.path.isfile(place) or os.path.islink(place):
            return path
    return ""


def _move_on(there: Repository, branch: str, start: str) -> None:
    if branch == there.branch:
        status, output = there.git.to_the_end("merge", "-q", "--ff-only", start)
    else:
        status, output = there.git.to_the_end("switch", "-q", "--no-track", "-c", branch, start)
    if status:
        raise Refused(f"the claim stands, but {there.top} could not be brought up to it", output)


def set_up(repo: Repository, folder: str, echo: Callable[[bytes], None]) -> str:
    """Runs the `setup` command once in a worktree. Returns a line on what was done, or "".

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
        if not Proofs(repo, command).is_approved:
            remedy = f"to do so, run: continuity install; then run it yourself in {there.root}"
            return f"setup was not run: this clone has not approved `{command}`; {remedy}"
        before = ignored_paths(there)
        status = posix.run_shell(command, there.root, repo.environment_for_commands(), None, echo)
        if status != 0:
            problem = f"the claim and its worktree stand, but setup exited {status}: {command}"
            raise Refused(problem, f"mend the cause, and run that in {there.root}")
        made = sorted(set(ignored_paths(there)).difference(before))
        storage.write_record(there.own_path(_RECORD), {"version": 1, "made": made})
    return f"ran setup: {command}"


def made_by_setup(there: Repository) -> tuple[set[str], int]:
    """Returns the ignored paths that setup made, and when it ended, in nanoseconds."""
    record = there.own_path(_RECORD)
    made = {path.rstrip("/") for path in storage.read_record(record).get("made", [])}
    return made, os.stat(record).st_mtime_ns if made else 0
