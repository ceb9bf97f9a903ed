"""Where each commit of a range was made. Git does not record it, so history's shape must tell."""

import re
from collections.abc import Iterator

from continuity_hooks.adapters.forges import merges_a_squash
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.changes.commits import Commits
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Commit
from continuity_hooks.judging.ranges import Range

# The subject that git or a forge gives a merge.
_MERGE_SUBJECT = re.compile(
    r"Merge (?:branch '(?P<local>[^']+)'"
    r"|remote-tracking branch '[^/']+/(?P<remote>[^']+)'"
    r"|pull request #\d+ from [^/\s]+/(?P<request>\S+)"
    r"|pull request '.*' \([#!]\d+\) from (?:\S+:)?(?P<titled>\S+))"
    r"(?: of \S+)?(?: into '?(?P<into>[^'\s]+))?"
)


class Origin(NamedTuple):
    branch: str  # Empty if unknown.
    integration: str | None  # The last commit of the integration branch that did not have it yet.
    is_squash: bool = False  # A forge squashed a request into this commit, and then merged that.


def find_origins(commits: Commits, range_: Range) -> dict[str, Origin]:
    """Follows each line of first parents. A merge starts a line for each branch that it brings."""
    origins: dict[str, Origin] = {}
    unplaced = set(range_.commits)
    integration = range_.integration.commit if range_.integration else None
    lines = [(range_.tip, Origin(range_.branch, integration))]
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
                if is_mainline:
                    is_squash = merges_a_squash(commit) and _forks_from(commits, parent, oid)
                    lines.append((parent, Origin(branch, oid, is_squash)))
                else:
                    lines.append((parent, Origin(branch, origin.integration)))
    return origins


def _forks_from(commits: Commits, oid: str, mainline: str) -> bool:
    return commits.objects.commit(oid).parents == (commits.history.merge_base(oid, mainline),)


def _mainline_parent(commits: Commits, range_: Range, commit: Commit) -> str:
    """The second, if a branch merged the integration branch and was then fast-forwarded into it."""
    if len(commit.parents) != 2:
        return commit.parents[0]
    first, second = commit.parents
    merged, into = _branches_in_subject(commit)
    if merged:
        is_reversed = merged == range_.integration_branch and into not in ("", merged)
    else:
        is_reversed = _has(commits, second, range_.base) and not _has(commits, first, range_.base)
    return second if is_reversed else first


def _has(commits: Commits, tip: str, commit: str | None) -> bool:
    return commit is not None and commits.history.merge_base(commit, tip) == commit


def _merged_in(commits: Commits, commit: Commit, followed: str) -> Iterator[tuple[str, str]]:
    """Each other parent, with its branch."""
    for parent in commit.parents:
        if parent == followed:
            continue
        merged, into = _branches_in_subject(commit)
        name = into if parent == commit.parents[0] else merged
        yield parent, name or _only_branch_at(commits, parent)


def _only_branch_at(commits: Commits, commit: str) -> str:
    names = refs.branches(commits.repo, "points-at", commit)
    return names.pop() if len(names) == 1 else ""


def _branches_in_subject(commit: Commit) -> tuple[str, str]:
    """The branch that was merged, and the one that it went into."""
    match = _MERGE_SUBJECT.match(commit.message)
    if match is None:
        return "", ""
    merged = match["local"] or match["remote"] or match["request"] or match["titled"]
    return merged, match["into"] or ""
