"""`continuity hook NAME [ARGUMENT...]`: what the git hooks run. Each imports only its own part."""

from collections.abc import Callable, Sequence

from continuity_hooks.adapters import managers
from continuity_hooks.base.errors import CannotCheck, describe
from continuity_hooks.git import index
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.this_commit import is_made_by_a_rebase, is_replaying, was_judged
from continuity_hooks.reports.terminal import note

_USAGE = (
    "usage: continuity hook NAME [ARGUMENT...], "
    "with the name and arguments of a git hook that we install"
)
_BRANCH_CHECKOUT = "1"  # What git tells post-checkout, unless it has only checked files out.


def run(arguments: list[str]) -> int:
    managers.answer_probe()
    match arguments:
        case ["post-checkout", old_head, _, flag]:
            return post_checkout(old_head, flag)
        case ["pre-push" | "pre-receive" as hook, *_]:
            from continuity_hooks.commands.hooks import push_hooks

            with open_repository(allow_bare=True) as repo:
                return push_hooks.run(repo, is_server=hook == "pre-receive")
    with open_repository() as repo:
        return _around_commit(repo, arguments)


def _around_commit(repo: Repository, arguments: list[str]) -> int:
    if arguments[:1] == ["pre-commit"]:
        index.start_reading(repo)  # Git works while we import.
    if arguments[:1] == ["prepare-commit-msg"] and (was_judged(repo) or is_made_by_a_rebase(repo)):
        return 0  # A hook manager calls this for every commit.
    from continuity_hooks.commands.hooks import commit_hooks

    match arguments:
        case ["pre-commit", *_]:
            return commit_hooks.pre_commit(repo)
        case ["commit-msg", message_file, *_]:
            commit_hooks.name_the_committer(repo, message_file)
        case ["prepare-commit-msg", message_file, *source]:
            commit_hooks.sign_unjudged(repo, message_file, is_reused=source[:1] == ["commit"])
        case ["applypatch-msg", message_file, *_]:
            if is_replaying(repo):
                commit_hooks.name_the_committer(repo, message_file)
        case ["post-commit", *_]:
            commit_hooks.post_commit(repo)
        case ["pre-merge-commit", *_]:
            return commit_hooks.pre_merge_commit(repo)
        case _:
            raise CannotCheck(_USAGE)
    return 0


def post_checkout(
    old_head: str, flag: str, hidden_edits: Callable[[Repository], Sequence[str]] | None = None
) -> int:
    """Prints where work stands after a branch is checked out, and always returns 0.

    The checkout has happened, and this hook's status would become its own.
    """
    if flag != _BRANCH_CHECKOUT:
        return 0
    from continuity_hooks.reports import resume
    from continuity_hooks.status.summary import summarise

    try:
        with open_repository() as repo:
            if not _has_arrived_to_work(repo, old_head):
                return 0
            if not old_head.strip("0"):
                _guard_new_worktree(repo)
            hidden = hidden_edits(repo) if hidden_edits else ()
            summary = summarise(repo, hidden)
            if summary.is_active:
                resume.show_text(summary)
    except Exception as error:  # Even a fault of ours must not fail a checkout.
        note(f"no summary: {describe(error)}")
    return 0


def _guard_new_worktree(repo: Repository) -> None:
    """Gives a new worktree its hooks, or warns that it has none.

    Git runs this one hook from the worktree in which the new one was asked for.
    """
    from continuity_hooks.adapters.managers.worktrees import guard_worktree

    if warning := guard_worktree(repo):
        note(warning)


def _has_arrived_to_work(repo: Repository, old_head: str) -> bool:
    is_new_worktree = not old_head.strip("0")
    if not repo.checked_out_branch and not is_new_worktree:
        return False
    return not repo.is_rebasing and not repo.is_bisecting
