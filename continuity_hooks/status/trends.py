"""How the progress tree, the baseline and the quality state went through history."""

import time
from collections.abc import Mapping

from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.content import content_digest
from continuity_hooks.core.applied_entries import with_ticks
from continuity_hooks.core.config import Layout
from continuity_hooks.engine.config import DEFAULT_CONFIG, usable_config
from continuity_hooks.git import activity
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.rollup import overall_tally
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.quality import QUALITY_FILE
from continuity_hooks.protocols.quality.model import (
    ACCEPTED,
    CHECKSUM,
    CONTENT,
    SCORE,
    UNMEASURED,
    parse_quality,
)
from continuity_hooks.protocols.snapshot.model import Baseline, baseline_of, load_snapshot
from continuity_hooks.stamp.freshness import FAILING, FRESH, STALE, UNVERIFIED, digest_of

_LAST_SECOND = 253402300799  # Of the year 9999. A commit may claim a later time.


class SlicePoint(NamedTuple):
    time: int
    done: int
    total: int


class BaselinePoint(NamedTuple):
    commit: str
    time: int
    status: str  # As `resume` would have said from the stamp.
    result: str


class QualityPoint(NamedTuple):
    commit: str
    time: int
    values: Mapping[str, Any]
    change: int | None  # Of the score, from the first parent.
    accepted: Mapping[str, Any]  # The record that this commit adds; empty if none.
    problem: str


def day(seconds: int) -> str:
    """Returns a time's date in UTC, as 2026-03-02."""
    return time.strftime("%Y-%m-%d", time.gmtime(min(seconds, _LAST_SECOND)))


def slice_trend(repo: Repository, layout: Layout, most: int) -> list[SlicePoint]:
    """Returns how many slices were done over time, along first parents, oldest first."""
    commits = Commits(repo, layout)
    oldest_first = activity.mainline(repo, layout[PROGRESS_FOLDER])[::-1]
    points = []
    for oid in _sampled_evenly(oldest_first, most):
        progress = commits.project(oid).load(load_progress)
        if not progress.unreadable():
            tally = overall_tally(progress)
            points.append(SlicePoint(repo.objects.commit(oid).time, tally.done, tally.total))
    if points and repo.head:
        points += _with_waiting_ticks(commits, repo.head, points[-1])
    return points


def _with_waiting_ticks(commits: Commits, head: str, last: SlicePoint) -> list[SlicePoint]:
    """Returns one more point, if entries have finished slices since the last fold."""
    progress = with_ticks(commits.project(head)).load(load_progress)
    tally = overall_tally(progress)
    if progress.unreadable() or tally.done == last.done:
        return []
    return [SlicePoint(commits.objects.commit(head).time, tally.done, tally.total)]


def _sampled_evenly(oids: list[str], most: int) -> list[str]:
    """Returns at most `most` evenly spaced commits, always with the first and the last."""
    if len(oids) <= most:
        return oids
    last = len(oids) - 1
    return [oids[step * last // (most - 1)] for step in range(most)]


def baseline_trend(repo: Repository, layout: Layout, most: int) -> list[BaselinePoint]:
    """Returns the baseline of each recent commit along first parents, oldest first."""
    commits = Commits(repo, layout)
    points = []
    for oid in reversed(activity.mainline(repo, most=most)):
        front = commits.project(oid).load(load_snapshot)
        if not front.end:
            continue
        baseline = baseline_of(front).without_output()
        status = _baseline_status(repo, commits.tree(oid), baseline)
        points.append(BaselinePoint(oid, repo.objects.commit(oid).time, status, baseline.result))
    return points


def _baseline_status(repo: Repository, tree: GitTree, baseline: Baseline) -> str:
    """Returns a baseline's status in a tree. A run counts only for the content it ran on."""
    if baseline.exit_status is None:
        return UNVERIFIED
    config = usable_config(tree) or DEFAULT_CONFIG
    if digest_of(repo, baseline, config) != content_digest(tree, config, repo.algorithm):
        return STALE
    return FAILING if baseline.exit_status else FRESH


def quality_trend(
    repo: Repository, layout: Layout, most: int, is_mainline: bool = False
) -> list[QualityPoint]:
    """Returns a point for each commit that changed the quality state, oldest first."""
    path = layout[QUALITY_FILE]
    if is_mainline:
        oids = activity.mainline(repo, path, most)
    else:
        oids = activity.commits_touching(repo, path, most)
    oids = [oid for oid in oids if not _only_measured_again(repo, oid, path)]
    points = [_quality_point(repo, oid, path, is_mainline) for oid in reversed(oids)]
    return [point for point in points if SCORE in point.values or point.problem]


def _only_measured_again(repo: Repository, oid: str, path: str) -> bool:
    """Tells whether a commit only ties the same numbers to other content."""
    parents = repo.objects.commit(oid).parents
    if not parents:
        return False
    new, old = (parse_quality(repo.tree(one).read(path) or b"").values for one in (oid, parents[0]))
    tie = {CONTENT: None, CHECKSUM: None}
    return new != old and {**new, **tie} == {**old, **tie}


def _quality_point(repo: Repository, oid: str, path: str, is_mainline: bool) -> QualityPoint:
    commit = repo.objects.commit(oid)
    state = parse_quality(repo.tree(oid).read(path) or UNMEASURED)
    values = state.values
    parents = commit.parents[:1] if is_mainline else commit.parents
    earlier = [
        parse_quality(repo.tree(parent).read(path) or UNMEASURED).values for parent in parents
    ]
    change = None
    if earlier and SCORE in values and SCORE in earlier[0]:
        change = values[SCORE] - earlier[0][SCORE]
    is_inherited = any(old.get(ACCEPTED) == values.get(ACCEPTED) for old in earlier)
    accepted = {} if is_inherited else values.get(ACCEPTED, {})
    return QualityPoint(oid, commit.time, values, change, accepted, state.problem)
