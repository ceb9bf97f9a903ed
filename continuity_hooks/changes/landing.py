"""When a claim's work has landed: its task was done in a commit of the integration branch."""

from continuity_hooks.changes.commits import Commits
from continuity_hooks.claims.outline import Outline
from continuity_hooks.core.claim_files import LANDED, ClaimFile, Ending
from continuity_hooks.core.entries import (
    INBOX,
    Entry,
    entry_id_of,
    folded_ids,
    is_tick,
    readable_entries,
)
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import DONE


class Landings:
    """Nobody writes anything at a merge, so each reader works this out from history."""

    def __init__(self, commits: Commits, tip: str) -> None:
        self._commits = commits
        self._tip = tip
        self._mainline: list[str] = []  # The longest stretch asked for so far, newest first.
        self._ticks: dict[str, list[Entry]] = {}

    def ending_of(self, claim: ClaimFile) -> Ending | None:
        cache = self._commits.repo.cache
        # A claim may stay live for a thousand commits, and each is looked at once.
        key = (
            f"not landed {claim.id} {claim.task.address} {len(self._commits.repo.shallow_commits)}"
        )
        checked = cache.find(key)
        if not (checked and self._commits.repo.resolve(checked)):
            checked = claim.base
        for commit in reversed(self._since(checked, claim.made)):
            if self._finishes(commit, claim):
                return Ending(LANDED, commit, self._commits.objects.commit(commit).time)
        cache.put(key, self._tip)
        return None

    def _since(self, base: str, made: int) -> list[str]:
        """The integration branch's own commits that `base` does not have, newest first."""
        repo = self._commits.repo
        if base == self._tip:
            return []
        if base in self._mainline:
            return self._mainline[: self._mainline.index(base)]
        # A shallow clone may lack the base, and so may one that has only fetched the claims.
        known = repo.resolve(base) if base.isalnum() else None
        limit = f"^{known}" if known else f"--max-age={made}"
        found = repo.git.line("rev-list", "--first-parent", self._tip, limit, "--").split()
        self._mainline = max(self._mainline, found, key=len)
        return found

    def _finishes(self, commit: str, claim: ClaimFile) -> bool:
        outline = self._commits.project(commit).load(Outline)
        item = outline.follow(claim.task)
        if item and self._is_in_an_older_list(item, claim):
            item = None
        if claim.is_correction and not self._was_open_before(commit, claim):
            is_named = any(entry.claim == claim.id for entry in self._new_ticks(commit))
            return is_named or bool(item and item.is_archived)  # Any other tick is the old one.
        if item and (item.task.mark == DONE or item.is_archived):
            return True
        for entry in self._new_ticks(commit):
            if entry.claim == claim.id:
                return True
            if item and entry.task and outline.follow(entry.task) == item:
                return True
        return False

    def _was_open_before(self, commit: str, claim: ClaimFile) -> bool:
        """As after a lead's `task reopen`."""
        if commit in self._commits.repo.shallow_commits:
            return False
        outline = self._commits.project(self._commits.parent(commit)).load(Outline)
        item = outline.follow(claim.task)
        return item is not None and not outline.is_done(item)

    def _is_in_an_older_list(self, item: Item, claim: ClaimFile) -> bool:
        """A list's name may be used again, and the new list may not have been merged yet."""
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
