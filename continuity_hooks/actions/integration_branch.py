"""Runs a verb on the integration branch, from any worktree: in this clone, or on its remote."""

import posixpath
import random
import time
from collections.abc import Iterable

from continuity_hooks.actions import transaction
from continuity_hooks.actions.proposal import checked, start_proposal
from continuity_hooks.actions.transaction import Outcome, Verb, commit_message, run_verb
from continuity_hooks.base.errors import Refused, Unreachable
from continuity_hooks.context.change import on_integration_branch
from continuity_hooks.context.identity import VARIABLE
from continuity_hooks.core.change import Change
from continuity_hooks.engine.config import open_project, required_config
from continuity_hooks.git import refs
from continuity_hooks.git.commits import commit_on_top
from continuity_hooks.git.index import stage_entry, staged_tree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees

PUSH_ATTEMPTS = 30
PAUSE_SECONDS = 0.05  # The longest wait after a lost race grows by this much each time.


def commit_on_integration(repo: Repository, here: Change, verb: Verb) -> tuple[Outcome, str]:
    """Commits a verb's edits on this clone's integration branch.

    Returns the outcome and the branch's new tip. The caller holds the lock.
    """
    branch = here.integration_branch
    tip = repo.resolve(f"refs/heads/{branch}")
    if tip is None:
        raise Refused(
            f"this clone has no branch {branch or 'to integrate on'}", "create it, or use --push"
        )
    # Even where this commit goes unused, it shows that the task is committed on the branch.
    outcome, commit = _on_top_of(repo, here, verb, tip)
    proposal = outcome.proposal
    folder = _worktree_of(repo, branch)
    if folder is None:
        _move_branch(repo, branch, tip, commit, proposal.subject)
        if commit != tip:
            outcome = outcome.noting(f"committed {commit[:10]} on {branch}")
        return outcome, commit

    with open_repository(folder) as there:
        there.git.environment[VARIABLE] = here.actor.name
        is_clean = proposal.paths.isdisjoint(uncommitted_paths(there))
        if is_clean or transaction.is_all_that_differs(there):
            outcome = run_verb(there, verb, commit=True, actor=here.actor)
            return outcome, there.head or tip
        if commit == tip:
            return outcome, tip
        # The file holds other edits, which are not ours to commit. So the working file, the
        # branch and the index each get the verb's edit by themselves.
        _require_unstaged(there, folder, proposal.files, tip, commit)
        written = run_verb(there, verb, commit=False, actor=here.actor)
        _stage_from(there, commit, proposal.files)
        # Last, so that a run which was killed before it is not taken for a finished one.
        _move_branch(repo, branch, tip, commit, proposal.subject)
    note = f"committed {commit[:10]} on {branch}, without your other edits"
    return outcome.noting(*written.notes, note), commit


def _worktree_of(repo: Repository, branch: str) -> str | None:
    for worktree in list_worktrees(repo):
        if worktree.branch == branch and worktree.exists:
            return worktree.path
    return None


def _move_branch(repo: Repository, branch: str, old: str, new: str, reason: str) -> None:
    repo.git.run("update-ref", "-m", reason, f"refs/heads/{branch}", new, old)


def _require_unstaged(there: Repository, folder: str, paths: Iterable[str], *commits: str) -> None:
    staged = staged_tree(there)
    for path in paths:
        if all(staged.entry(path) != there.tree(commit).entry(path) for commit in commits):
            raise Refused(f"{path} has staged edits in {folder}", "commit or unstage them first")


def _stage_from(there: Repository, commit: str, paths: Iterable[str]) -> None:
    tree = there.tree(commit)
    for path in paths:
        folder, name = posixpath.split(path)
        stage_entry(there, path, tree.entries(folder)[name])


def push_to_integration(repo: Repository, here: Change, verb: Verb) -> tuple[Outcome, str]:
    """Pushes a verb's edits to the remote's integration branch.

    Returns the outcome and that branch's new tip. The remote moves a branch only from the tip that
    was checked, so of two racers one has to start again.
    """
    branch = here.integration_branch
    remote, remote_branch, tracking_ref = refs.remote_of(repo, branch)
    last_tip = None
    refusal = ""
    for attempt in range(1, PUSH_ATTEMPTS + 1):
        tip = _fetch(repo, branch)
        if tip == last_tip and "lock" not in refusal:
            break  # Nobody got in first, so trying again would change nothing.
        last_tip = tip
        outcome, commit = _on_top_of(repo, here, verb, tip)
        if commit != tip:
            status, refusal = repo.git.as_user("push", "-q", remote, f"{commit}:{remote_branch}")
            if status != 0:
                time.sleep(random.uniform(0, PAUSE_SECONDS * attempt))
                continue
            outcome = outcome.noting(f"pushed {commit[:10]} to {remote}")
        repo.git.attempt("update-ref", tracking_ref, commit, tip)
        return outcome.noting(*_catch_up(repo, branch, commit)), commit
    raise Refused(f"{remote} refused the push, so nothing is claimed", refusal)


def _fetch(repo: Repository, branch: str) -> str:
    """Fetches a branch, and returns its tip on the remote."""
    remote, remote_branch, tracking_ref = refs.remote_of(repo, branch)
    refspec = f"+{remote_branch}:{tracking_ref}"
    status, output = repo.git.as_user("fetch", "-q", "--no-tags", remote, refspec)
    tip = repo.resolve(tracking_ref)
    if status != 0 or tip is None:
        raise Unreachable(f"could not fetch {branch} from {remote}", output)
    return tip


def _on_top_of(repo: Repository, here: Change, verb: Verb, tip: str) -> tuple[Outcome, str]:
    """Commits the verb's edits on no branch. Returns `tip` itself if there are none."""
    tree = repo.tree(tip)
    config = required_config(tree, f" on {here.integration_branch}") or here.config
    project = open_project(tree, config.layout)
    change = on_integration_branch(here, project, config)
    proposal, verdict = checked(verb(start_proposal(change)))
    outcome = Outcome(proposal, verdict)
    if not proposal.files:
        return outcome, tip
    return outcome, commit_on_top(repo, tip, proposal.files, commit_message(proposal))


def _catch_up(repo: Repository, branch: str, commit: str) -> list[str]:
    """Fast-forwards the branch if it is checked out here. Returns a note if that failed."""
    if repo.checked_out_branch != branch:
        return []
    status, _ = repo.git.to_the_end("merge", "-q", "--ff-only", commit)
    if status == 0:
        return []
    return [f"{branch} here could not be fast-forwarded to it; run: git pull"]
