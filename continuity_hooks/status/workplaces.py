"""The places where work goes on: each worktree, and each branch that is not merged yet."""

import os
from collections.abc import Sequence
from contextlib import suppress

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.identity import name_bound_in
from continuity_hooks.context.trailers import name_in_trailer
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.merges import has_landed
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_in_each
from continuity_hooks.git.worktrees import list_worktrees

_MOST_COMPARED = 10  # It takes runs of git to tell that a branch was squashed.


class Workplace(NamedTuple):
    """A worktree or an unmerged branch, and what has changed there."""

    branch: str
    folder: str  # Empty for a branch that no worktree has.
    agent: str  # The name that is bound there, else the one in its own last commit.
    time: int  # Of its own last commit; 0 if it has none.
    uncommitted: Sequence[str]
    fork: Project  # Where it left the integration branch.
    committed: Project
    current: Project  # With the uncommitted edits to the protocols' files.
    changed: Sequence[str]  # Those of the protocols' files that differ from the fork.
    root: str = ""  # The project in `folder`, where the paths start.

    def last_edit(self, paths: Sequence[str]) -> int:
        """Returns when any of the files was last modified here, or 0."""
        times = [0]
        for path in paths:
            with suppress(OSError):  # It was deleted.
                times.append(int(os.lstat(os.path.join(self.root, path)).st_mtime))
        return max(times)


def survey(repo: Repository, change: Change) -> list[Workplace]:
    """Returns every worktree, and then each other branch that is not merged.

    Each worktree costs one run of git, and one more if it has commits to merge.
    """
    commits = Commits(repo, change.before.layout)
    integrated = [tip.commit for tip in refs.branch_tips(repo, change.integration_branch)]
    unmerged = _unmerged_tips(repo, integrated, change)
    worktrees = [worktree for worktree in list_worktrees(repo) if worktree.exists]
    dirt = uncommitted_in_each(repo, [worktree.path for worktree in worktrees])
    unmerged_commits = {tip.commit for tip in unmerged}
    found = []
    for worktree in worktrees:
        is_merged = bool(worktree.branch) and worktree.head not in unmerged_commits
        tip = refs.Tip(worktree.branch, worktree.head)
        place = _as_committed(commits, change, tip, [] if is_merged else integrated)
        place = place._replace(
            folder=worktree.path,
            root=os.path.join(worktree.path, repo.folder),
            agent=name_bound_in(worktree.git_dir) or place.agent,
            uncommitted=dirt[worktree.path],
        )
        found.append(_with_uncommitted(place, change))
    seen = {refs.Tip(worktree.branch, worktree.head) for worktree in worktrees}
    for tip in unmerged:
        if tip not in seen:
            found.append(_as_committed(commits, change, tip, integrated))
    return found


def waiting_branches(repo: Repository, change: Change) -> list[str]:
    """Returns the other branches with work that the integration branch lacks, newest first."""
    integrated = [tip.commit for tip in refs.branch_tips(repo, change.integration_branch)]
    tips = _unmerged_tips(repo, integrated, change) if integrated else []
    tips = [tip for tip in tips if tip.ref not in (repo.branch, change.integration_branch)]
    squashed = [
        tip
        for tip in tips[:_MOST_COMPARED]
        if any(has_landed(repo, tip.commit, commit) for commit in integrated)
    ]
    return list(dict.fromkeys(tip.ref for tip in tips if tip not in squashed))


def _unmerged_tips(repo: Repository, integrated: list[str], change: Change) -> list[refs.Tip]:
    filters = [f"--no-merged={commit}" for commit in integrated]
    options = ("--format=%(refname) %(objectname)", "--sort=-committerdate", *filters)
    tips = []
    for row in repo.git.line("for-each-ref", *options, "refs/heads", "refs/remotes").splitlines():
        ref, _, commit = row.rpartition(" ")
        name = refs.branch_name(ref)
        if name not in (CLAIMS_BRANCH, "HEAD") and not change.config.ignores_branch(name):
            tips.append(refs.Tip(name, commit))
    return list(dict.fromkeys(tips))


def _as_committed(
    commits: Commits, change: Change, tip: refs.Tip, integrated: list[str]
) -> Workplace:
    project = commits.project(tip.commit)
    place = Workplace(tip.ref, "", "", 0, (), project, project, project, ())
    fork = commits.repo.merge_base(tip.commit, *integrated) if integrated else None
    if fork in (None, tip.commit):
        return place
    last = commits.objects.commit(tip.commit)
    changed = commits.tree(fork).differences(commits.tree(tip.commit))
    return place._replace(
        agent=name_in_trailer(last.message),
        time=last.time,
        fork=commits.project(fork),
        changed=[path for path in changed if change.is_bookkeeping(path)],
    )


def _with_uncommitted(place: Workplace, change: Change) -> Workplace:
    edited = {}
    for path in filter(change.is_bookkeeping, place.uncommitted):
        edited[path] = storage.read_within_limit(os.path.join(place.root, path))
    if not edited:
        return place
    current = place.committed.with_tree(ProposedTree(place.committed.tree, edited))
    return place._replace(current=current, changed=sorted({*place.changed, *edited}))
