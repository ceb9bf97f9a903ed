"""Whose name a commit in history bears, and how one that git made without a hook gets a name."""

import re
from functools import cached_property

from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.trailer import SAW, name_in_trailer
from continuity_hooks.core.model import Finding
from continuity_hooks.git.objects import Commit
from continuity_hooks.judging.ranges import Range

SIGNS = "Continuity-Signs"
_SIGNED_ID = rf"(?mi)^{SIGNS}: *([0-9a-f]{{7,64}})\s*$"  # Such as `Continuity-Signs: 1a2b3c4d5e`.


class Signatures:
    def __init__(self, commits: Commits, range_: Range) -> None:
        self._commits = commits
        self._range = range_

    def name_on(self, commit: Commit) -> str:
        """Its own; failing that, the name on a later commit that signs it."""
        return name_in_trailer(commit.message) or self._signed_later.get(commit.oid, "")

    def may_be_from_an_older_hook(self, commit: Commit) -> bool:
        """Version 1 named the committer, but did not record how far its clone was behind."""
        if not name_in_trailer(commit.message) or not self._has_other_clones:
            return False
        first = self._first_to_record
        return not first or self._commits.history.merge_base(first, commit.oid) != first

    def with_way_to_sign(self, findings: list[Finding], commit: Commit) -> list[Finding]:
        if self._can_be_amended(commit):
            command = "git commit --amend --no-edit"
        else:
            command = f"git commit --allow-empty -m Sign --trailer '{SIGNS}: {commit.oid[:10]}'"
        advised = []
        for finding in findings:
            if finding.is_error:
                advice = f"{finding.help}; once you have a name, sign the commit: {command}"
                finding = finding._replace(help=advice)
            advised.append(finding)
        return advised

    @cached_property
    def _has_other_clones(self) -> bool:
        repo = self._commits.repo
        return repo.is_bare or bool(repo.git.line("remote"))

    @cached_property
    def _first_to_record(self) -> str:
        """The oldest commit whose hook recorded what it saw. Empty if there is none."""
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
