"""How long each claim has gone without a commit."""

import time
from collections.abc import Callable, Sequence
from functools import cache, partial

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.other_worktrees import branch_of
from continuity_hooks.context.trailers import name_in_trailer
from continuity_hooks.core.change import Upstream
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import open_project
from continuity_hooks.git import refs
from continuity_hooks.git.activity import (
    LineChange,
    Work,
    last_changes,
    paths_changed_by,
    work_since,
)
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.claimed import is_done_in
from continuity_hooks.tasks.sources import tasks_in


class _LaterWork:
    """The commits since one, sorted once by who signed them, however many claims ask."""

    def __init__(self, repo: Repository, commit: str) -> None:
        self._by_signer: dict[str, list[Work]] = {}
        for work in work_since(repo, commit):
            self._by_signer.setdefault(name_in_trailer(work.message).casefold(), []).append(work)
        self._unsigned = self._by_signer.pop("", [])
        self._paths = paths_changed_by(repo, [work.commit for work in self._unsigned])

    def times_for(self, claim: Claim) -> list[int]:
        """Returns the times of the owner's commits, and of unsigned ones in the claim's files."""
        files = PathSet(claim.files)
        in_files = [
            work
            for work in self._unsigned
            if any(path in files for path in self._paths[work.commit])
        ]
        return [work.time for work in (*self._by_signer.get(claim.owner.casefold(), ()), *in_files)]


def idle_seconds(
    repo: Repository, claims: Sequence[Claim], project: Project, upstream: Upstream | None
) -> list[int]:
    """Returns how many seconds each claim has been idle.

    That is since its task's lines last changed, or its owner last committed on any branch.
    """
    later_work = cache(partial(_LaterWork, repo))
    changes = _last_changes(repo, claims, project, upstream)
    seconds = []
    for at, claim in enumerate(claims):
        if claim.file:
            seconds.append(_idle_on_its_branch(repo, claim))
        else:
            seconds.append(_idle(claim, changes[at], later_work))
    return seconds


def last_changed(
    repo: Repository, claims: Sequence[Claim], project: Project, upstream: Upstream | None
) -> dict[Claim, int]:
    """Returns when each claim was last known to be active, without reading its owner's branch."""
    now = int(time.time())
    in_files = [claim for claim in claims if not claim.file]
    idle_times = idle_seconds(repo, in_files, project, upstream)
    times = {claim: now - idle for claim, idle in zip(in_files, idle_times, strict=True)}
    for claim in claims:
        if claim.file:
            times[claim] = max([claim.file.made, *dict(claim.file.covered).values()])
    return times


def age_seconds(repo: Repository, claim: Claim, upstream: Upstream | None) -> int:
    """Returns the seconds since a claim was made.

    For a claim in a file, that is when its task's line was last committed.
    """
    if claim.file:
        return _since(claim.file.made)
    ref = upstream.ref if upstream and claim.ref == upstream.ref else ""
    [changed] = last_changes(repo, ref, claim.path, [range(claim.task.line, claim.task.line + 1)])
    if changed is None:
        return 0
    _, made = changed
    return _since(made)


def _last_changes(
    repo: Repository, claims: Sequence[Claim], project: Project, upstream: Upstream | None
) -> dict[int, LineChange | None]:
    """Returns the last change to the lines of each claim in a file, by the claim's index.

    Git is asked once for each file.
    """
    by_file: dict[tuple[str, str], list[int]] = {}
    for at, claim in enumerate(claims):
        if not claim.file:
            ref = upstream.ref if upstream and claim.ref == upstream.ref else ""
            by_file.setdefault((ref, claim.path), []).append(at)
    changes: dict[int, LineChange | None] = {}
    for (ref, path), places in by_file.items():
        ends = _last_lines(upstream.tip if upstream and ref else project, path)
        spans = [_lines_of(claims[at], ends) for at in places]
        changes.update(zip(places, last_changes(repo, ref, path, spans), strict=True))
    return changes


def _idle(claim: Claim, changed: LineChange | None, later_work: Callable[[str], _LaterWork]) -> int:
    if changed is None:
        return 0
    commit, made = changed
    return _since(max([made, *later_work(commit).times_for(claim)]))


def _idle_on_its_branch(repo: Repository, claim: Claim) -> int:
    """Returns the idle seconds of a claim on the claims branch.

    A claim that is done on its own branch is in review, and never counts as idle.
    """
    times = [since for _, since in file_of(claim).covered]
    for tip in refs.branch_tips(repo, branch_of(repo, claim)):
        if is_done_in(claim, open_project(repo.tree(tip.commit))):
            return 0
        times.append(repo.objects.commit(tip.commit).time)
    base = file_of(claim).base
    if not claim.branch and base.isalnum() and repo.resolve(base):
        times += _LaterWork(repo, base).times_for(claim)
    return _since(max(times, default=file_of(claim).made))


def _last_lines(project: Project, path: str) -> dict[tuple[str, str], int]:
    """Returns the line of each task's last subtask, by the task's slice and position."""
    ends = {}
    for task in tasks_in(project, path):
        above, _, _ = task.position.rpartition(".")
        while above:
            ends[task.slice, above] = task.line
            above, _, _ = above.rpartition(".")
    return ends


def _lines_of(claim: Claim, ends: dict[tuple[str, str], int]) -> range:
    task = claim.task
    last = max(task.line, claim.files_line, ends.get((task.slice, task.position), 0))
    return range(task.line, last + 1)


def _since(moment: int) -> int:
    return max(int(time.time()) - moment, 0)
