"""Finds the commit of the integration branch in which a claim's task was finished."""

import re
from collections.abc import Mapping, Sequence

from continuity_hooks.context.commits import Commits
from continuity_hooks.context.trailers import TRAILER
from continuity_hooks.core.claim_files import LANDED, ClaimFile, Ending
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.entries import (
    INBOX,
    Entry,
    entry_id_of,
    folded_ids,
    is_tick,
    readable_entries,
    waiting_paths,
)
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import DONE
from continuity_hooks.tasks.outline import Outline

_SIGNER = rf"(?m)^\s*{TRAILER}: (.*\S)"  # Anywhere in a message, as after a squash.


class Landings:
    """A search of the integration branch for the commits that finished claims' tasks.

    Nothing is written at a merge, so each reader works this out from history.
    """

    def __init__(self, commits: Commits, tip: str) -> None:
        self._commits = commits
        self._tip = tip
        self._mainline: list[str] = []  # The longest stretch asked for so far, newest first.
        self._children: dict[str, str] = {}  # The commit there that comes after each.
        self._ticks: dict[str, list[Entry]] = {}

    def endings_of(self, claims: Sequence[ClaimFile]) -> dict[ClaimFile, Ending]:
        """Returns the ending of each claim whose task has landed.

        History is read once for all of them. After its first commit, a claim is looked for only in
        those that may have changed its task.
        """
        arriving = self._by_first_unchecked_commit(claims)
        endings = {}
        files: dict[ClaimFile, str] = {}  # Where each open claim's task was last seen, or "".
        for commit in reversed(self._mainline):
            for claim in [*self._concerned(commit, files), *arriving.get(commit, ())]:
                item = self._commits.project(commit).load(Outline).follow_claim(claim.task)
                files[claim] = item.path if item else ""
                if self._finishes(commit, claim, item):
                    time = self._commits.objects.commit(commit).time
                    endings[claim] = Ending(LANDED, commit, time)
                    del files[claim]
        for claim in files:
            self._commits.repo.cache.put(self._key_for(claim), self._tip)
        return endings

    def _by_first_unchecked_commit(self, claims: Sequence[ClaimFile]) -> dict[str, list[ClaimFile]]:
        repo = self._commits.repo
        found: dict[str, list[ClaimFile]] = {}
        for claim in claims:
            checked = repo.cache.find(self._key_for(claim))
            if not (checked and repo.resolve(checked)):
                checked = claim.base
            if first := self._first_after(checked, claim.made):
                found.setdefault(first, []).append(claim)
        return found

    def _key_for(self, claim: ClaimFile) -> str:
        """Returns the cache's key for the last commit in which a claim had not landed."""
        shallow = len(self._commits.repo.shallow_commits)
        return f"not landed {claim.id} {claim.task.address} {shallow}"

    def _first_after(self, base: str, made: int) -> str | None:
        """Returns the integration branch's oldest first-parent commit after `base`, if any."""
        repo = self._commits.repo
        if base == self._tip:
            return None
        if base in self._children:
            return self._children[base]
        # A shallow clone may lack the base, and so may one that has only fetched the claims.
        known = repo.resolve(base) if base.isalnum() else None
        limit = f"^{known}" if known else f"--max-age={made}"
        found = repo.git.line("rev-list", "--first-parent", self._tip, limit, "--").split()
        if not found:
            return None
        self._mainline = max(self._mainline, found, key=len)
        self._children.update(zip(found[1:], found, strict=False))
        if known:
            self._children[base] = found[-1]
        return found[-1]

    def _concerned(self, commit: str, files: Mapping[ClaimFile, str]) -> list[ClaimFile]:
        """Returns the claims whose task a commit may have changed, by the files of those tasks."""
        if not files:
            return []
        commits = self._commits
        changed = set(commits.tree(commits.parent(commit)).differences(commits.tree(commit)))
        if any(path == CONFIG_PATH or path.startswith(INBOX) for path in changed):
            return list(files)
        if not any(path in commits.project(commit).layout.task_files for path in changed):
            return []
        return [claim for claim, path in files.items() if not path or path in changed]

    def _finishes(self, commit: str, claim: ClaimFile, item: Item | None) -> bool:
        outline = self._commits.project(commit).load(Outline)
        if item and self._is_in_an_older_list(item, claim):
            item = None
        if claim.replaced_owners and self._may_be_a_predecessors(commit, claim):
            ticks = [entry for entry in self._new_ticks(commit) if not _is_void(entry, claim)]
            return any(tick.claim == claim.id for tick in ticks) or bool(item and item.is_archived)
        if claim.is_correction and not self._was_open_before(commit, claim):
            is_named = any(entry.claim == claim.id for entry in self._new_ticks(commit))
            return is_named or bool(item and item.is_archived)  # Any other tick is the old one.
        if item and (item.task.mark == DONE or item.is_archived):
            return True
        if item and claim.task.members and outline.is_done(item):
            return True
        for entry in self._new_ticks(commit):
            if entry.claim == claim.id:
                return True
            if item and entry.task and outline.follow(entry.task) == item:
                return True
        return False

    def _may_be_a_predecessors(self, commit: str, claim: ClaimFile) -> bool:
        """Tells whether a tick in a commit may be one that a replaced owner made too late."""
        from datetime import datetime  # Few claims are handed over.

        project = self._commits.project(self._commits.parent(commit))
        waiting = readable_entries(project, list(filter(is_tick, waiting_paths(project))))
        if any(_is_void(entry, claim) for entry in (*self._new_ticks(commit), *waiting)):
            return True
        own = self._commits.objects.commit(commit)
        signers: set[str] = set()
        for landed in (own, *map(self._commits.objects.commit, own.parents[1:])):
            if landed.author_time >= int(datetime.fromisoformat(claim.handed_over).timestamp()):
                signers.update(name.casefold() for name in re.findall(_SIGNER, landed.message))
        if signers & claim.replaced_owners and claim.owner.casefold() not in signers:
            return True
        return not self._was_open_before(commit, claim)

    def _was_open_before(self, commit: str, claim: ClaimFile) -> bool:
        """Tells whether the claim's task was open before a commit, as after `task reopen`."""
        if commit in self._commits.repo.shallow_commits:
            return False
        outline = self._commits.project(self._commits.parent(commit)).load(Outline)
        item = outline.follow_claim(claim.task)
        return item is not None and not outline.is_done(item)

    def _is_in_an_older_list(self, item: Item, claim: ClaimFile) -> bool:
        """Tells whether the item is in another list, which existed when the claim was made.

        A list's name may be used again, and the new list may not have been merged yet.
        """
        if not item.stands_alone or item.root == claim.task.root or not claim.base.isalnum():
            return False
        return self._commits.tree(self._commits.repo.resolve(claim.base)).is_file(item.path)

    def _new_ticks(self, commit: str) -> list[Entry]:
        if commit not in self._ticks:
            project = self._commits.project(commit)
            parent = self._commits.parent(commit)
            if commit in self._commits.repo.shallow_commits:
                parent = None
            changed = self._commits.tree(parent).differences(self._commits.tree(commit), INBOX)
            folded = project.load(folded_ids)
            paths = [path for path in changed if is_tick(path) and entry_id_of(path) not in folded]
            self._ticks[commit] = readable_entries(project, paths)
        return self._ticks[commit]


def _is_void(entry: Entry, claim: ClaimFile) -> bool:
    """Tells whether a replaced owner made a tick after the claim was handed over."""
    is_theirs = entry.claim == claim.id and entry.branch != claim.branch
    return (
        is_theirs
        and entry.by.casefold() != claim.owner.casefold()
        and entry.time > claim.handed_over
    )
