"""`continuity merge`"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote, some
from continuity_hooks.changes import trailer
from continuity_hooks.changes.working import working_change
from continuity_hooks.commands.fix import mend_drift
from continuity_hooks.commands.hooks.commit_hooks import pre_commit
from continuity_hooks.core.change import Change
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git import refs
from continuity_hooks.git.index import staged_tree, unmerged_paths
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.installing import clone
from continuity_hooks.judging.history import judge_range
from continuity_hooks.reports.terminal import show
from continuity_hooks.reports.verdict import show_text

_HOW_TO_GO_ON = (
    "when that is settled: continuity fix --stage && git commit\nto give up: git merge --abort"
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("branch", metavar="BRANCH")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        tip = None if options.branch.startswith("-") else repo.resolve(options.branch)
        if tip is None or repo.head is None:
            raise CannotCheck(
                f"{quote(options.branch if repo.head else 'HEAD')} names no commit",
                "see: git branch --all",
            )
        with repo.progress_lock():
            change = working_change(repo)
            fork = repo.merge_base(tip, str(repo.head))
            if fork == tip:
                show(f"{options.branch} is merged already")
                return 0
            _require_nothing_staged(repo)
            _require_clean_branch(repo, change, options.branch, fork)
            _merge(repo, change, options.branch)
            repo.forget_head()
        show(f"merged {options.branch} as {str(repo.head)[:10]}")
    return 0


def _require_nothing_staged(repo: Repository) -> None:
    if repo.merge_heads or repo.is_rebasing:
        raise Refused("a merge or a rebase is under way here", "finish it first; see: git status")
    if staged := list(repo.tree(repo.head).differences(staged_tree(repo))):
        raise Refused(
            f"{some(staged)} is staged, and would go into the merge", "commit or unstage it first"
        )


def _require_clean_branch(repo: Repository, change: Change, branch: str, fork: str | None) -> None:
    if refs.branch_named_by(repo, branch) == change.integration_branch:
        return  # Its commits were judged on their way there.
    verdict = judge_range(repo, f"{fork or '0' * 40}..{branch}", None)
    # The counts are about to be worked out again.
    verdict = verdict._replace(
        findings=tuple(f for f in verdict.findings if not all_rules()[f.rule].fixable)
    )
    show_text(verdict)
    if verdict.failed:
        raise Refused(f"{branch} breaks the rules above, so nothing was merged")


def _merge(repo: Repository, change: Change, branch: str) -> None:
    _, output = repo.git.as_user(
        *clone.merge_driver_options(), "merge", "--no-ff", "--no-commit", branch
    )
    with open_repository(repo.root) as merging:
        if not merging.merge_heads:
            raise Refused("git could not start the merge, so nothing changed", output)
        if conflicts := unmerged_paths(merging):
            raise Refused(f"the merge stopped at a conflict in {some(conflicts)}", _HOW_TO_GO_ON)
        mend_drift(merging, stage=True)
        if change.actor.name:
            trailer.add_trailer(
                merging, os.path.join(merging.git_dir, "MERGE_MSG"), change.actor.name
            )
    if not clone.has_native_hooks(repo):
        with _as_in_a_commit(repo), open_repository(repo.root) as merging:
            if pre_commit(merging):
                raise Refused("the merge is staged, but breaks the rules above", _HOW_TO_GO_ON)
    status, output = repo.git.as_user("commit", "-q", "--no-edit", "--cleanup=strip")
    for line in output.splitlines():
        show(line)
    if status:
        raise Refused("the merge is staged, but its commit failed", _HOW_TO_GO_ON)


@contextmanager
def _as_in_a_commit(repo: Repository) -> Iterator[None]:
    """The stamp is written only where git has named the index that it commits."""
    os.environ["GIT_INDEX_FILE"] = os.path.join(repo.git_dir, "index")
    try:
        yield
    finally:
        del os.environ["GIT_INDEX_FILE"]
