"""Where each commit of a range was made. Git does not record it, so the shape of history has to tell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks.changes.commits import Commits
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Commit
from continuity_hooks.judging.ranges import Range

BY_GITLAB = "\nSee merge request "
_MERGED_BRANCH = re.compile(
    r"Merge (?:branch '(?P<local>[^']+)'|remote-tracking branch '[^/']+/(?P<remote>[^']+)'"
    r"|pull request #\d+ from [^/\s]+/(?P<request>\S+))(?: of \S+)?(?: into '?(?P<into>[^'\s]+))?"
)


class Origin(NamedTuple):
    branch: str  # Empty if unknown.
    integration: str | None  # The last commit of the integration branch that did not have it yet.
    is_squash: bool = False  # GitLab squashes a request into one commit, and then merges that.


def find_origins(commits: Commits, range_: Range) -> dict[str, Origin]:
    origins: dict[str, Origin] = {}
    unplaced = set(range_.commits)
    integration_tip = range_.integration[1] if range_.integration else None
    lines = [(range_.tip, Origin(range_.branch, integration_tip))]
    while lines:
        oid, origin = lines.pop()
        is_mainline = range_.is_on_integration and origin.integration is None
        while oid in unplaced:
            unplaced.remove(oid)
            origins[oid] = origin
            commit = commits.objects.commit(oid)
            if not commit.parents:
                break
            oid = _mainline_parent(commits, range_, commit) if is_mainline else commit.parents[0]
            for parent, branch in _merged_in(commits, commit, oid):
                is_squash = (
                    is_mainline
                    and BY_GITLAB in commit.message
                    and _forks_from(commits, parent, oid)
                )
                lines.append(
                    (parent, Origin(branch, oid if is_mainline else origin.integration, is_squash))
                )
    return origins


def _forks_from(commits: Commits, oid: str, mainline: str) -> bool:
    return (commits.history.merge_base(oid, mainline),) == commits.objects.commit(oid).parents


def _mainline_parent(commits: Commits, range_: Range, commit: Commit) -> str:
    """The second parent, if a branch merged the integration branch and was then fast-forwarded into it."""
    if len(commit.parents) != 2:
        return commit.parents[0]
    merged, into = _branches_in_subject(commit)
    if merged:
        return commit.parents[merged == range_.integration_branch and into not in ("", merged)]
    base = range_.base
    has_base = [
        base and commits.history.merge_base(base, parent) == base for parent in commit.parents
    ]
    return commit.parents[bool(has_base[1] and not has_base[0])]


def _merged_in(commits: Commits, commit: Commit, followed: str) -> Iterator[tuple[str, str]]:
    for parent in commit.parents:
        if parent != followed:
            merged, into = _branches_in_subject(commit)
            if name := into if parent == commit.parents[0] else merged:
                yield parent, name
            else:
                tips = refs.branches(commits.repo, "points-at", parent)
                yield parent, tips.pop() if len(tips) == 1 else ""


def _branches_in_subject(commit: Commit) -> tuple[str, str]:
    match = _MERGED_BRANCH.match(commit.message)
    return (
        (match["local"] or match["remote"] or match["request"], match["into"] or "")
        if match
        else ("", "")
    )
