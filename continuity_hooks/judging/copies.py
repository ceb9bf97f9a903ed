"""Finds the old copies that a branch keeps of commits which the integration branch has rebased."""

from collections import Counter
from functools import cache

from continuity_hooks.changes.commits import Commits, first_of
from continuity_hooks.core.model import Finding
from continuity_hooks.git.objects import Commit

Authorship = tuple[str, int, str]  # All that a rebase keeps: the address, the date and the message.


class Copies:
    def __init__(self, commits: Commits) -> None:
        self._commits = commits
        self._between = cache(self._by_authorship)

    def without_landed(
        self, findings: list[Finding], commit: Commit, fork: str | None, tip: str
    ) -> list[Finding]:
        """The findings, less those on an edit that the commit's newer copy makes there too."""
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
        """How many times each line was added; for one that was removed, below zero."""
        before = self._commits.tree(first_of(commit.parents)).read(path) or b""
        after = self._commits.tree(commit.oid).read(path) or b""
        lines = Counter(after.splitlines())
        lines.subtract(before.splitlines())
        return lines


def _authorship(commit: Commit) -> Authorship:
    return (commit.author_email, commit.author_time, commit.message.strip())
