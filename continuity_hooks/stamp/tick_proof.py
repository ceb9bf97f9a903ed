"""Makes a commit's own run early, where a tick in it waits for the result."""

from continuity_hooks.context.staged import Staged
from continuity_hooks.git import index
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_committing
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.stamp.attempt import refuse_late_staging
from continuity_hooks.stamp.baseline import Runner, make_stamp, subject_of
from continuity_hooks.stamp.commit import wants_stamp


def run_for_ticks(repo: Repository, staged: Staged, runner: Runner) -> None:
    """Runs the verification before the rules do, for a tick that needs its result.

    The proof is stored, so the stamp needs no second run.
    """
    change = staged.change
    front = change.after.load(load_snapshot)
    if not command_of(front) or not is_committing() or repo.is_rebasing:
        return
    if wants_stamp(change) or change.config.require_green or change.merge:
        version = index.index_version(repo)
        make_stamp(repo, subject_of(repo, staged, front), runner)
        refuse_late_staging(repo, staged.tree, version, "the command")
