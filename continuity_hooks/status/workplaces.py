"""The places where work goes on: each worktree, and each branch that is not merged yet."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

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
from continuity_hooks.git.forks import changed_since, forks_of
from continuity_hooks.git.merges import has_landed
from continuity_hooks.git.objects import Commit
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_in_each
from continuity_hooks.git.tree import paths_inside
from continuity_hooks.git.worktrees import list_worktrees

_MOST_COMPARED = 10  # It takes runs of git to tell that a branch was squashed.


class Workplace(NamedTuple):
    """A worktree or an unmerged branch, and what has changed there."""

    branch: str
    folder: str  # Empty for a branch that no worktree has.
    last_commit: Callable[[], Commit] | None  # Reads its own last commit, if it has one.
    uncommitted: Sequence[str]
    fork: Project  # Where it left the integration branch.
    committed: Project
    current: Project  # With the uncommitted edits to the protocols' files.
    changed: Sequence[str]  # The task files that differ from the fork. With none, read no project.
    root: str = ""  # The project in `folder`, where the paths start.
    bound_name: str = ""

    @property
    def agent(self) -> str:
        """Returns the name that is bound there, else the one in its own last commit."""
        if self.bound_name or not self.last_commit:
            return self.bound_name
        return name_in_trailer(self.last_commit().message)

    @property
    def time(self) -> int:
        """Returns the time of its own last commit, or 0 if it has none."""
        return self.last_commit().time if self.last_commit else 0

    def last_edit(self, paths: Sequence[str]) -> int:
        """Returns when any of the files was last modified here, or 0."""
        times = [0]
        for path in paths:
            with suppress(OSError):  # It was deleted.
                times.append(int(os.lstat(os.path.join(self.root, path)).st_mtime))
        return max(times)


def survey(repo: Repository, change: Change) -> list[Workplace]:
    """Returns every worktree, and then each other branch that is not merged.

    Each worktree costs one run of git. The branches share a few.
    """
    integrated = [tip.commit for tip in refs.branch_tips(repo, change.integration_branch)]
    unmerged = _unmerged_tips(repo, integrated, change)
    worktrees = [worktree for worktree in list_worktrees(repo) if worktree.exists]
    dirt = uncommitted_in_each(repo, [worktree.path for worktree in worktrees])
    detached = [worktree.head for worktree in worktrees if not worktree.branch]
    branches = _Branches(repo, change, {*detached, *(tip.commit for tip in unmerged)}, integrated)
    found = []
    for worktree in worktrees:
        place = branches.as_committed(refs.Tip(worktree.branch, worktree.head), is_checked_out=True)
        place = place._replace(
            folder=worktree.path,
            root=os.path.join(worktree.path, repo.folder),
            bound_name=name_bound_in(worktree.git_dir),
            uncommitted=dirt[worktree.path],
        )
        is_here = worktree.path == os.path.realpath(repo.top)
        found.append(_with_uncommitted(place, change, is_here))
    seen = {refs.Tip(worktree.branch, worktree.head) for worktree in worktrees}
    for tip in unmerged:
        if tip not in seen:
            found.append(branches.as_committed(tip, is_checked_out=False))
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


class _Branches:
    """What the commits of some branches have done since each left the integration branch."""

    def __init__(
        self, repo: Repository, change: Change, tips: set[str], integrated: list[str]
    ) -> None:
        self._here = change.before
        self._commits = Commits(repo, change.before.layout)
        self._forks = forks_of(repo, tips, integrated)
        self._changed = changed_since(repo, self._forks)

    def as_committed(self, tip: refs.Tip, is_checked_out: bool) -> Workplace:
        commits = self._commits
        changed = self._task_files_changed(tip.commit)
        # Opening a project takes time, and most old branches have nothing in theirs to read.
        project = commits.project(tip.commit) if changed or is_checked_out else self._here
        place = Workplace(tip.ref, "", None, (), project, project, project, changed)
        if tip.commit not in self._forks:
            return place
        fork = commits.project(self._forks[tip.commit]) if changed else project
        return place._replace(last_commit=partial(commits.objects.commit, tip.commit), fork=fork)

    def _task_files_changed(self, tip: str) -> list[str]:
        paths = self._changed.get(tip, [])
        if paths and self._commits.repo.folder:  # The project may have been elsewhere then.
            paths = paths_inside(self._commits.tree(tip).folder, paths)
        return [path for path in paths if path in self._here.layout.task_files]


def _with_uncommitted(place: Workplace, change: Change, is_here: bool) -> Workplace:
    edited = {}
    for path in filter(change.is_bookkeeping, place.uncommitted):
        edited[path] = storage.read_within_limit(os.path.join(place.root, path))
    if not edited:
        return place
    current = change.before  # These files on disk, which have been parsed already.
    if not is_here:
        current = place.committed.with_tree(ProposedTree(place.committed.tree, edited))
    return place._replace(current=current, changed=sorted({*place.changed, *edited}))
