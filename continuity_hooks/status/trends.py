"""How the progress tree, the baseline and the quality state went through history."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.content import content_digest
from continuity_hooks.core.config import Layout
from continuity_hooks.engine.config import DEFAULT_CONFIG, usable_config
from continuity_hooks.git import activity
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.rollup import overall_tally
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.quality import QUALITY_FILE
from continuity_hooks.protocols.quality.model import ACCEPTED, SCORE, UNMEASURED, parse_quality
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot
from continuity_hooks.stamping.freshness import FAILING, FRESH, STALE, UNVERIFIED, digest_of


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
    return time.strftime("%Y-%m-%d", time.gmtime(min(seconds, 253402300799)))


def slice_trend(repo: Repository, layout: Layout, most: int) -> list[SlicePoint]:
    """Along first parents, oldest first. A long history is sampled evenly."""
    oids, commits = activity.mainline(repo, layout[PROGRESS_FOLDER])[::-1], Commits(repo, layout)
    sample = (
        oids
        if len(oids) <= most
        else [oids[at * (len(oids) - 1) // (most - 1)] for at in range(most)]
    )
    states = ((oid, commits.project(oid).load(load_progress)) for oid in sample)
    tallies = (
        (oid, overall_tally(progress)) for oid, progress in states if not progress.unreadable()
    )
    return [
        SlicePoint(repo.objects.commit(oid).time, tally.done, tally.total) for oid, tally in tallies
    ]


def baseline_trend(repo: Repository, layout: Layout, most: int) -> list[BaselinePoint]:
    """Of the last commits along first parents, oldest first. A pass counts only for the content that it ran on."""
    commits, points = Commits(repo, layout), []
    for oid in activity.mainline(repo, most=most)[::-1]:
        tree, front = commits.tree(oid), commits.project(oid).load(load_snapshot)
        baseline, config = baseline_of(front), usable_config(tree) or DEFAULT_CONFIG
        if baseline.exit_status is None:
            status = UNVERIFIED
        elif digest_of(repo, baseline, config) != content_digest(tree, config, repo.algorithm):
            status = STALE
        else:
            status = FAILING if baseline.exit_status else FRESH
        if front.end:
            points.append(
                BaselinePoint(oid, repo.objects.commit(oid).time, status, baseline.result)
            )
    return points


def quality_trend(
    repo: Repository, layout: Layout, most: int, is_mainline: bool = False
) -> list[QualityPoint]:
    """The commits that changed the quality state, oldest first."""
    path, points = layout[QUALITY_FILE], []
    for oid in reversed(
        activity.mainline(repo, path, most)
        if is_mainline
        else activity.commits_touching(repo, path, most)
    ):
        commit = repo.objects.commit(oid)
        state, *parents = (
            parse_quality(repo.tree(c).read(path) or UNMEASURED) for c in (oid, *commit.parents)
        )
        values, old = state.values, parents[0].values if parents else {}
        change = values[SCORE] - old[SCORE] if SCORE in values and SCORE in old else None
        is_new = all(
            parent.values.get(ACCEPTED) != values.get(ACCEPTED)
            for parent in parents[: 1 if is_mainline else None]
        )
        if SCORE in values or state.problem:
            accepted = values.get(ACCEPTED, {}) if is_new else {}
            points.append(QualityPoint(oid, commit.time, values, change, accepted, state.problem))
    return points
