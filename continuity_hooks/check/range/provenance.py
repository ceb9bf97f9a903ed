"""Where each commit of a range was made, and by whom. Git records little of that."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property

from continuity_hooks.adapters.forges import merges_a_squash
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.check.range.bounds import Range
from continuity_hooks.context.commits import Commits, first_of
from continuity_hooks.context.trailers import SAW, is_by_an_agent, name_in_trailer
from continuity_hooks.core.model import Finding
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Commit

# The subject that git or a forge gives a merge.
_MERGE_SUBJECT = re.compile(
    r"Merge (?:branch '(?P<local>[^']+)'"
    r"|remote-tracking branch '[^/']+/(?P<remote>[^']+)'"
    r"|pull request #\d+ from [^/\s]+/(?P<request>\S+)"
    r"|pull request '.*' \([#!]\d+\) from (?:\S+:)?(?P<titled>\S+))"
    r"(?: of \S+)?(?: into '?(?P<into>[^'\s]+))?"
)
Authorship = tuple[str, int, str]  # All that a rebase keeps: the address, the date and the message.
SIGNS = "Continuity-Signs"
_SIGNED_ID = rf"(?mi)^{SIGNS}: *([0-9a-f]{{7,64}})\s*$"  # Such as `Continuity-Signs: 1a2b3c4d5e`.


class Origin(NamedTuple):
    """The branch on which a commit was made."""

    branch: str  # Empty if unknown.
    integration: str | None  # The last commit of the integration branch that did not have it yet.
    is_squash: bool = False  # A forge squashed a request into this commit, and then merged that.


def find_origins(commits: Commits, range_: Range) -> dict[str, Origin]:
    """Returns the origin of each commit in a range, by its id.

    It follows each line of first parents. A merge starts a line for each branch that it brings.
    """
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
    """Returns the parent of a commit that was on the integration branch.

    It is the second if a branch merged the integration branch and was then fast-forwarded into it.
    """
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
    """Yields each parent of a commit other than `followed`, with its branch's name."""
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
    """Returns the merged branch and the one it went into, as a merge's subject names them."""
    match = _MERGE_SUBJECT.match(commit.message)
    if match is None:
        return "", ""
    merged = match["local"] or match["remote"] or match["request"] or match["titled"]
    return merged, match["into"] or ""


class Copies:
    """A finder of the copies that a rebase or a cherry-pick made of a commit."""

    def __init__(self, commits: Commits) -> None:
        self._commits = commits
        self._between = cache(self._by_authorship)

    def without_landed(
        self, findings: list[Finding], commit: Commit, fork: str | None, tip: str
    ) -> list[Finding]:
        """Returns the findings, except on edits that a newer copy of the commit has landed."""
        for copy in self._between(fork, tip).get(_authorship(commit), []):
            if copy.time >= commit.time:  # Otherwise this one was picked from there.
                findings = [old for old in findings if not self._agree(commit, copy, old.path)]
        return findings

    def has_copy(self, commit: Commit, fork: str, tip: str) -> bool:
        return _authorship(commit) in self._between(fork, tip)

    def _by_authorship(self, fork: str | None, tip: str) -> dict[Authorship, list[Commit]]:
        found: dict[Authorship, list[Commit]] = {}
        for oid in self._commits.history.walk(tip, [fork] if fork else []):
            commit = self._commits.objects.commit(oid)
            found.setdefault(_authorship(commit), []).append(commit)
        return found

    def _agree(self, commit: Commit, copy: Commit, path: str) -> bool:
        entry = self._commits.tree(commit.oid).file_entry(path)
        copied = self._commits.tree(copy.oid).file_entry(path)
        if entry == copied:
            return True
        if not entry or not copied or entry.mode != copied.mode:
            return False
        edit = self._edit(commit, path)
        return any(edit.values()) and edit == self._edit(copy, path)

    def _edit(self, commit: Commit, path: str) -> Counter[bytes]:
        """Returns how many times a commit added each line of a file. Removals count below 0."""
        before = self._commits.tree(first_of(commit.parents)).read(path) or b""
        after = self._commits.tree(commit.oid).read(path) or b""
        lines = Counter(after.splitlines())
        lines.subtract(before.splitlines())
        return lines


def _authorship(commit: Commit) -> Authorship:
    return (commit.author_email, commit.author_time, commit.message.strip())


class Signatures:
    """The agents' names on the commits of a range."""

    def __init__(self, commits: Commits, range_: Range) -> None:
        self._commits = commits
        self._range = range_

    def name_on(self, commit: Commit) -> str:
        """Returns the name in a commit's trailer, or else on a later commit that signs it."""
        return name_in_trailer(commit.message) or self._signed_later.get(commit.oid, "")

    def may_be_from_an_older_hook(self, commit: Commit) -> bool:
        """Tells whether the commit's hook may be too old to record what it had fetched.

        Version 1 named the committer, but did not record how far its clone was behind.
        """
        if not name_in_trailer(commit.message) or not self._has_other_clones:
            return False
        first = self._first_to_record
        return not first or self._commits.history.merge_base(first, commit.oid) != first

    def with_way_to_sign(self, findings: list[Finding], commit: Commit) -> list[Finding]:
        """Returns the findings, with the command that signs the commit added to each error."""
        if self._can_be_amended(commit):
            command = "git commit --amend --no-edit"
        else:
            command = f"git commit --allow-empty -m Sign --trailer '{SIGNS}: {commit.oid[:10]}'"
        when = "once you have a name, sign the commit"
        if is_by_an_agent(commit.message):
            when = "a lead who wants it can sign the commit, in a terminal of their own"
        advised = []
        for finding in findings:
            if finding.is_error:
                finding = finding._replace(more_help=(*finding.more_help, f"{when}: {command}"))
            advised.append(finding)
        return advised

    @cached_property
    def _has_other_clones(self) -> bool:
        repo = self._commits.repo
        return repo.is_bare or bool(repo.git.line("remote"))

    @cached_property
    def _first_to_record(self) -> str:
        """Returns the oldest commit with a `Continuity-Saw` trailer, or "" if there is none."""
        git = self._commits.repo.git
        newest_first = git.line("rev-list", f"--grep=^{SAW}: ", self._range.tip, "--").split()
        return newest_first[-1] if newest_first else ""

    @cached_property
    def _signed_later(self) -> dict[str, str]:
        names = {}
        for oid in self._range.commits:
            message = self._commits.objects.commit(oid).message
            for short_id in re.findall(_SIGNED_ID, message):
                if signed := self._commits.repo.resolve(short_id):
                    names[signed] = name_in_trailer(message)
        return names

    def _can_be_amended(self, commit: Commit) -> bool:
        repo = self._commits.repo
        if commit.oid != repo.head or not repo.checked_out_branch or repo.is_bare:
            return False
        return not repo.git.line("for-each-ref", f"--contains={commit.oid}", "refs/remotes/")
