"""Saves the uncommitted work of an agent that is gone, wherever in this clone it was left."""

from continuity_hooks.actions import checkpoints
from continuity_hooks.base.errors import Failure, describe
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.wording import slug
from continuity_hooks.context.identity import bound_name
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.checkpoints import NAMED
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import Worktree, list_worktrees


class Saved(NamedTuple):
    commit: str  # Of a checkpoint.
    paths: list[str]  # What is the owner's in a shared checkout. Empty if all of it is.


def save_work(repo: Repository, claim: Claim, saved: list[Saved] | None = None) -> list[str]:
    """Makes a checkpoint of each worktree with some. Returns lines that say where, or why not."""
    notes = []
    has_own_worktree = False
    for worktree in list_worktrees(repo):
        if not worktree.exists:
            notes += _say_if_missed(worktree, claim)
            continue
        try:
            with open_repository(worktree.path) as there:
                is_owners = _is_owners(there, claim)
                has_own_worktree |= is_owners
                # Where `recover` is run, anything outside the claim may be its user's.
                if _has_work(there, claim, is_all_theirs=is_owners and there.root != repo.root):
                    commit, lines = _save_checkpoint(there, claim)
                    notes += lines
                    is_shared = not is_owners or there.root == repo.root
                    if saved is not None:
                        saved.append(Saved(commit, _claimed(there, claim) if is_shared else []))
        except (Failure, OSError) as error:
            notes.append(f"could not save what is in {worktree.path}: {describe(error)}")
    if not notes and not has_own_worktree:
        notes.append(
            f"found no uncommitted work of {claim.owner}; any in another clone could not be saved"
        )
    return notes


def _say_if_missed(gone: Worktree, claim: Claim) -> list[str]:
    if gone.branch and claim.branch and gone.branch != claim.branch:
        return []
    return [f"could not save what was in {gone.path}: that worktree was moved or removed"]


def _is_owners(there: Repository, claim: Claim) -> bool:
    """The name that is bound to a worktree still tells when HEAD has left the claim's branch."""
    if claim.branch and there.branch == claim.branch:
        return True
    name = bound_name(there)
    return bool(name) and claim.is_held_by(name)


def _has_work(there: Repository, claim: Claim, is_all_theirs: bool) -> bool:
    unsaved = uncommitted_paths(there.whole if is_all_theirs else there)
    if is_all_theirs:
        return bool(unsaved) or _has_commits_on_no_branch(there)
    claimed = PathSet(claim.files)
    return any(path in claimed for path in unsaved)


def _claimed(there: Repository, claim: Claim) -> list[str]:
    files = PathSet(claim.files)
    return [path for path in uncommitted_paths(there) if path in files]


def _has_commits_on_no_branch(there: Repository) -> bool:
    """They would go with the worktree. A checkpoint keeps them, as its history."""
    return bool(there.git.line("rev-list", "-1", "HEAD", "--not", "--branches", "--remotes", "--"))


def _save_checkpoint(there: Repository, claim: Claim) -> tuple[str, list[str]]:
    usual = f"recover-{slug(claim.address)}-{slug(claim.owner)}"
    name = checkpoints.unused_name(there, NAMED, usual)
    saved, left_out = checkpoints.save(there, name, f"Recovered task {claim.address}", claim.owner)
    return saved.commit, [
        *left_out,
        f"the uncommitted work of {claim.owner} is untouched in {there.root}, and saved as {name}",
        f"to open it: continuity checkpoint fork {name} DIR",
    ]
