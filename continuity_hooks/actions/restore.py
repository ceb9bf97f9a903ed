"""`checkpoint restore`: puts a checkpoint's files back, and deletes nothing.

All paths are from the top of the worktree.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from continuity_hooks.actions import checkpoints
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import is_at_or_below
from continuity_hooks.git import index
from continuity_hooks.git.checkpoints import (
    PRECAUTIONS,
    RESTORE,
    STASH,
    Checkpoint,
    Occasion,
    close_to_others,
    is_saved_here,
    list_checkpoints,
)
from continuity_hooks.git.copies import check_out_entries
from continuity_hooks.git.merges import versions_between
from continuity_hooks.git.objects import EXECUTABLE, FILE, SUBMODULE, Entry
from continuity_hooks.git.process import merge_file
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.unsaved_work import entries_on_disk, store_unsaved


class Plan(NamedTuple):
    """What a restore from one checkpoint would do."""

    checkpoint: Checkpoint
    files: dict[str, Entry]
    staged: dict[str, Entry]  # What only the index had, and gets back.
    left: list[str]  # These differ from the checkpoint by later work, which stays.
    blocked: list[str]  # Something that no checkpoint could hold is in their place.

    @property
    def paths(self) -> list[str]:
        return sorted({*self.files, *self.staged, *self.blocked})


class Restoring:
    """One run of `checkpoint restore`, limited to some places if any are given."""

    def __init__(self, repo: Repository, places: Sequence[str]) -> None:
        self.repo = repo
        self.whole = repo.whole
        self.places = places
        self.head = repo.whole_tree(repo.head)
        self.work = store_unsaved(self.whole, (), is_limited=True)
        self.present = self.head.with_changes(self.work.files)
        self._on_disk: dict[str, Entry | None] = {}

    def losses(self) -> Iterator[Plan]:
        """Yields a plan for each checkpoint of this worktree that holds what the files lack."""
        for checkpoint in list_checkpoints(self.repo):
            if is_saved_here(self.repo, checkpoint):
                plan = _Comparison(self, checkpoint, is_chosen=False).plan()
                if plan.paths:
                    yield plan

    def plan_for(self, checkpoint: Checkpoint) -> Plan:
        return _Comparison(self, checkpoint, is_chosen=True).plan()

    def carry_out(self, plan: Plan) -> Checkpoint | None:
        """Saves the present state and then writes. Returns that checkpoint if it replaced work."""
        replaced = {path: entry for path in plan.files if (entry := self._on_disk[path])}
        work = self.work._replace(files=self.work.files | replaced)  # Even if large or ignored.
        occasion = Occasion(RESTORE, f"Before restoring {plan.checkpoint.name}")
        before = checkpoints.save_for_undo(self.repo, work, occasion)
        check_out_entries(self.whole, plan.files)
        close_to_others(self.whole.top, plan.checkpoint, plan.files)
        for path, entry in plan.staged.items():
            index.stage_entry(self.whole, path, entry)
        is_work_replaced = any(self.head.entry(path) != old for path, old in replaced.items())
        return before if is_work_replaced else None

    def covers(self, path: str) -> bool:
        return any(is_at_or_below(path, place) for place in self.places or [""])

    def on_disk(self, paths: Sequence[str]) -> dict[str, Entry | None]:
        self._on_disk |= entries_on_disk(self.whole, set(paths) - self._on_disk.keys())
        return {path: self._on_disk[path] for path in paths}

    def is_blocked(self, path: str) -> bool:
        """Tells whether git would clear away a folder or a file to write this path."""
        if not self._on_disk[path] and os.path.lexists(os.path.join(self.whole.top, path)):
            return True
        while path := os.path.dirname(path):
            above = os.path.join(self.whole.top, path)
            if os.path.islink(above) or os.path.isfile(above):
                return True
        return False


class _Comparison:
    """A checkpoint beside the present files."""

    def __init__(self, now: Restoring, checkpoint: Checkpoint, is_chosen: bool) -> None:
        self._now = now
        self._repo = now.whole
        self._checkpoint = checkpoint
        self._saved = self._repo.whole_tree(checkpoint.commit)
        self._base = self._repo.whole_tree(checkpoint.parent)
        self._is_chosen = is_chosen
        self._is_wanted_whole = is_chosen and bool(now.places)
        # Whoever saves a checkpoint by hand and asks for it by name wants to go back to it.
        is_by_hand = not checkpoint.cause and is_saved_here(now.repo, checkpoint)
        self._goes_back = is_chosen and is_by_hand

    def plan(self) -> Plan:
        plan = Plan(self._checkpoint, {}, {}, [], [])
        differing = filter(self._now.covers, self._now.present.differences(self._saved))
        saved = {path: entry for path in differing if (entry := self._saved.file_entry(path))}
        for path, present in self._now.on_disk(list(saved)).items():
            if saved[path] == present or saved[path].mode == SUBMODULE:
                continue
            wanted = self._wanted(path, saved[path], present)
            if wanted is None or wanted == present:
                plan.left.append(path)
            elif self._now.is_blocked(path):
                plan.blocked.append(path)
            else:
                plan.files[path] = wanted
        self._add_staged(plan)
        return plan

    def _add_staged(self, plan: Plan) -> None:
        for path, entry in self._only_staged_then():
            present = self._now.on_disk([path])[path]
            has_moved_on = self._now.head.entry(path) != self._base.entry(path)
            # A draft that a later `git add` has simply replaced is no loss.
            was_replaced = self._checkpoint.cause in PRECAUTIONS and path in self._now.work.files
            if path in self._now.work.staged or entry == present:
                continue
            if path in plan.files or self._is_chosen or not (has_moved_on or was_replaced):
                plan.staged[path] = entry
                if not present and not self._now.is_blocked(path):
                    plan.files.setdefault(path, entry)

    def _wanted(self, path: str, saved: Entry, present: Entry | None) -> Entry | None:
        """Returns what a file should hold, or None if it should stay as it is."""
        base = self._base.file_entry(path)
        head = self._now.head.file_entry(path)
        if self._is_wanted_whole or (present is None and saved == head):
            return saved
        if saved == base:  # It was no uncommitted work.
            return saved if self._goes_back and head == base else None
        if self._goes_back or self._checkpoint.cause == RESTORE:
            return saved
        if head != base and self._was_committed(path, saved, base, head):
            return None
        if present is None or present == base or not self._can_be_merged(saved, present):
            return saved
        return self._with_both(base, present, saved)

    def _was_committed(
        self, path: str, saved: Entry, base: Entry | None, head: Entry | None
    ) -> bool:
        """Tells whether a commit since then has this version, or most of the lines that it adds."""
        if (path, saved.oid) in self._versions_since:
            return True
        added = self._lines(saved) - self._lines(base)
        committed = added & (self._lines(head) - self._lines(base))
        return committed.total() > added.total() / 2

    @cached_property
    def _versions_since(self) -> set[tuple[str, str]]:
        head = self._repo.head
        return versions_between(self._repo, self._checkpoint.parent, head) if head else set()

    def _can_be_merged(self, saved: Entry, present: Entry) -> bool:
        """Tells whether the present file may be later work on the saved one.

        It is not after HEAD has gone back or aside.
        """
        if not {saved.mode, present.mode} <= {FILE, EXECUTABLE}:
            return False
        return self._checkpoint.cause == STASH or self._head_went_on

    @cached_property
    def _head_went_on(self) -> bool:
        parent, head = self._checkpoint.parent, self._repo.head
        return not parent or not head or self._repo.is_ancestor(parent, head)

    def _with_both(self, base: Entry | None, present: Entry, saved: Entry) -> Entry:
        """Returns the saved work with what was written since, or alone if the two clash."""
        texts = [self._read(entry) for entry in (base, present, saved)]
        if any(b"\0" in text for text in texts):  # Binary, or too large to be read.
            return saved
        merged, is_clean = merge_file(texts[0], texts[1], texts[2], marker_size="7")
        if is_clean:
            return Entry(saved.mode, index.store_blob(self._repo, merged))
        then, now, work = map(self._lines, (base, present, saved))
        is_all_there = not (work - then) - (now - then) and not (then - work) - (then - now)
        return present if is_all_there else saved

    def _only_staged_then(self) -> Iterator[tuple[str, Entry]]:
        staged = self._repo.whole_tree(self._checkpoint.staged or self._checkpoint.parent)
        for path in filter(self._now.covers, self._base.differences(staged)):
            if entry := staged.file_entry(path):
                yield path, entry

    def _read(self, entry: Entry | None) -> bytes:
        return self._repo.objects.read(entry.oid) if entry and entry.mode != SUBMODULE else b""

    def _lines(self, entry: Entry | None) -> Counter[bytes]:
        return Counter(self._read(entry).splitlines())
