"""How long each claim has gone without a commit."""

import time
from collections.abc import Callable, Sequence
from functools import cache, partial

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.changes.claims_branch import file_of
from continuity_hooks.changes.trailer import name_in_trailer
from continuity_hooks.claims.outline import is_done_in
from continuity_hooks.claims.sources import tasks_in
from continuity_hooks.core.change import Upstream
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import open_project
from continuity_hooks.git import refs
from continuity_hooks.git.activity import Work, last_change, work_since
from continuity_hooks.git.repository import Repository


def idle_seconds(
    repo: Repository, claims: Sequence[Claim], project: Project, upstream: Upstream | None
) -> list[int]:
    """Since the task's lines last changed, or its owner last committed on any branch."""
    later_work = cache(partial(work_since, repo))
    seconds = []
    for claim in claims:
        if claim.file:
            seconds.append(_idle_on_its_branch(repo, claim))
        elif upstream and claim.ref == upstream.ref:
            seconds.append(_idle(repo, claim, upstream.ref, upstream.tip, later_work))
        else:
            seconds.append(_idle(repo, claim, "", project, later_work))
    return seconds


def age_seconds(repo: Repository, claim: Claim, upstream: Upstream | None) -> int:
    """Since the line with its flag was committed."""
    if claim.file:
        return _since(claim.file.made)
    ref = upstream.ref if upstream and claim.ref == upstream.ref else ""
    changed = last_change(repo, ref, claim.path, claim.task.line, claim.task.line)
    if changed is None:
        return 0
    _, made = changed
    return _since(made)


def _idle(
    repo: Repository,
    claim: Claim,
    ref: str,
    project: Project,
    later_work: Callable[[str], list[Work]],
) -> int:
    changed = last_change(repo, ref, claim.path, claim.task.line, _last_line(claim, project))
    if changed is None:
        return 0
    commit, made = changed
    files = PathSet(claim.files)
    times = [work.time for work in later_work(commit) if _is_on(work, claim, files)]
    return _since(max([made, *times]))


def _idle_on_its_branch(repo: Repository, claim: Claim) -> int:
    """A claim that is done there is in review, which takes as long as it takes."""
    times = [since for _, since in file_of(claim).covered]
    for tip in refs.branch_tips(repo, claim.branch):
        if is_done_in(claim, open_project(repo.tree(tip.commit))):
            return 0
        times.append(repo.objects.commit(tip.commit).time)
    return _since(max(times, default=file_of(claim).made))


def _last_line(claim: Claim, project: Project) -> int:
    lines = [claim.task.line, claim.files_line]
    for task in tasks_in(project, claim.path):
        if task.slice == claim.task.slice and task.position.startswith(f"{claim.task.position}."):
            lines.append(task.line)
    return max(lines)


def _is_on(work: Work, claim: Claim, files: PathSet) -> bool:
    if signer := name_in_trailer(work.message):
        return claim.is_held_by(signer)
    return any(path in files for path in work.paths)


def _since(moment: int) -> int:
    return max(int(time.time()) - moment, 0)
