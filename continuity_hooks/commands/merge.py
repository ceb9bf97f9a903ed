"""`continuity merge`"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote, some
from continuity_hooks.check.range.bounds import Span
from continuity_hooks.check.range.verdict import judge_range
from continuity_hooks.claims.live import visible_claims
from continuity_hooks.commands.fix import mend_drift
from continuity_hooks.commands.hooks.commit_hooks import pre_commit
from continuity_hooks.commands.hooks.hook_output import unshown
from continuity_hooks.context import trailers
from continuity_hooks.context.identity import name_bound_in
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Change
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git import refs
from continuity_hooks.git.index import staged_tree, unmerged_paths
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.this_commit import pass_on_unsaid
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.reports.review import show_review
from continuity_hooks.reports.terminal import show
from continuity_hooks.review.scope import Scope
from continuity_hooks.review.summary import review_of
from continuity_hooks.setup import clone, merge_drivers

_NO_COMMIT = "0" * 40  # As the base of a range, it stands for all of the history.
_HOW_TO_GO_ON = (
    "when that is settled: continuity fix --stage && git commit\nto give up: git merge --abort"
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("branch", metavar="BRANCH")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        tip = _commit_named(repo, options.branch)
        with repo.progress_lock():
            change = working_change(repo)
            _require_unprotected(change, options.branch)
            _require_none_left_behind(repo, change, options.branch)
            fork = repo.merge_base(tip, str(repo.head))
            if fork == tip:
                show(f"{options.branch} is merged already")
                return 0
            if repo.merge_heads != (tip,):  # Else an earlier run began it, and this one goes on.
                _require_nothing_staged(repo)
            _require_clean_branch(repo, change, options.branch, fork)
            _merge(repo, change, options.branch)
            repo.forget_head()
        show(f"merged {options.branch} as {str(repo.head)[:10]}")
    return 0


def _require_unprotected(change: Change, branch: str) -> None:
    if change.config.has_pull_requests and change.branch == change.integration_branch:
        raise Refused(
            f"in the pull-request flow, only the forge merges into {change.branch}",
            f"push {quote(branch)}, and open a request for it",
        )


def _require_none_left_behind(repo: Repository, change: Change, branch: str) -> None:
    """Refuses a branch whose owner has gone on committing on a detached HEAD."""
    claims = [claim for claim in visible_claims(change) if claim.branch == branch]
    for worktree in list_worktrees(repo) if claims else ():
        if worktree.branch or not worktree.exists:
            continue
        name = name_bound_in(worktree.git_dir)
        if not any(claim.is_held_by(name) for claim in claims):
            continue
        if repo.git.line("rev-list", "-1", worktree.head, "--not", "--branches", "--remotes", "--"):
            git = f"git -C {quote(worktree.path)}"
            raise Refused(
                f"{branch} lacks {name}'s commits on a detached HEAD in {worktree.path}",
                f"first: {git} switch {quote(branch)} && {git} merge {worktree.head[:12]}",
            )


def _commit_named(repo: Repository, branch: str) -> str:
    if repo.head is None:
        raise CannotCheck("HEAD names no commit", "see: git branch --all")
    # git would take a name that starts with a dash for an option.
    tip = None if branch.startswith("-") else repo.resolve(branch)
    if tip is None:
        raise CannotCheck(f"{quote(branch)} names no commit", "see: git branch --all")
    return tip


def _require_nothing_staged(repo: Repository) -> None:
    if repo.merge_heads or repo.is_rebasing:
        raise Refused("a merge or a rebase is under way here", "finish it first; see: git status")
    staged = list(repo.tree(repo.head).differences(staged_tree(repo)))
    if staged:
        raise Refused(
            f"{some(staged)} is staged, and would go into the merge", "commit or unstage it first"
        )


def _require_clean_branch(repo: Repository, change: Change, branch: str, fork: str | None) -> None:
    if refs.branch_named_by(repo, branch) == change.integration_branch:
        return  # Its commits were judged on their way there.
    base = fork or _NO_COMMIT
    verdict = judge_range(repo, f"{base}..{branch}", None, into=repo.branch)
    # The counts are about to be worked out again.
    rules = all_rules()
    lasting = [finding for finding in verdict.findings if not rules[finding.rule].fixable]
    verdict = verdict._replace(findings=tuple(lasting))
    review = review_of(repo, Scope(Span(f"{base}..{branch}"), argument=branch))
    show_review(review, verdict, unshown(repo, verdict))
    if verdict.failed:
        raise Refused(f"{branch} breaks the rules above, so nothing was merged")


def _merge(repo: Repository, change: Change, branch: str) -> None:
    _stage_merge(repo, change, branch)
    if not clone.has_native_hooks(repo):
        _judge_staged_merge(repo)
    _commit_merge(repo)


def _stage_merge(repo: Repository, change: Change, branch: str) -> None:
    output = ""
    if not repo.merge_heads:
        command = ("merge", "--no-ff", "--no-commit", branch)
        _, output = repo.git.to_the_end(*merge_drivers.options(), *command)
    with open_repository(repo.root) as merging:
        if not merging.merge_heads:
            raise Refused("git could not start the merge, so nothing changed", output)
        conflicts = unmerged_paths(merging)
        if conflicts:
            raise Refused(f"the merge stopped at a conflict in {some(conflicts)}", _HOW_TO_GO_ON)
        mend_drift(merging, stage=True)
        message_file = os.path.join(merging.git_dir, "MERGE_MSG")
        trailers.sign(merging, message_file, trailers.signature(change))


def _judge_staged_merge(repo: Repository) -> None:
    """Does the work of the pre-commit hook, in a clone where git may not run it."""
    with _as_in_a_commit(repo), open_repository(repo.root) as merging:
        pass_on_unsaid(repo, merging)
        status = pre_commit(merging)
        pass_on_unsaid(merging, repo)
        if status != 0:
            raise Refused("the merge is staged, but breaks the rules above", _HOW_TO_GO_ON)


def _commit_merge(repo: Repository) -> None:
    status, output = repo.git.as_user("commit", "-q", "--no-edit", "--cleanup=strip")
    for line in output.splitlines():
        show(line)
    if status != 0:
        raise Refused("the merge is staged, but its commit failed", _HOW_TO_GO_ON)


@contextmanager
def _as_in_a_commit(repo: Repository) -> Iterator[None]:
    """Sets GIT_INDEX_FILE as git does for a commit, since nothing is stamped without it."""
    os.environ["GIT_INDEX_FILE"] = os.path.join(repo.git_dir, "index")
    try:
        yield
    finally:
        del os.environ["GIT_INDEX_FILE"]
