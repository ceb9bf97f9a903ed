"""Finds the tasks of one state of a project in another, where no anchor is stored."""

from functools import cache

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.tasks.outline import Outline


class Counterparts:
    """What each task of one outline is in another.

    The matcher is asked only about a phase or a list whose tasks differ between the two.
    """

    def __init__(self, source: Outline, target: Outline) -> None:
        self._source = source
        self._target = target
        self._in_unchanged_root = cache(self._pair_if_unchanged)

    def find(self, item: Item) -> Item | None:
        """Returns the task that a tick on this item would follow to."""
        same = self._in_unchanged_root(item.protocol, item.root).get(item.address)
        return same or self._target.follow(self._source.anchor_of(item))

    def _pair_if_unchanged(self, protocol: str, root: str) -> dict[str, Item]:
        old, new = (side.plan_in(protocol, root) for side in (self._source, self._target))
        if list(map(_without_mark, old)) != list(map(_without_mark, new)):
            return {}
        return {item.address: item for item in new}


def _without_mark(item: Item) -> tuple[str, ...]:
    return item.address, item.heading, item.name, item.text


class ItemsByLine:
    """Goes through a file's items once, however many claims ask."""

    def __init__(self, project: Project) -> None:
        self._outline = project.load(Outline)
        self._files: dict[str, dict[int, Item]] = {}

    def find(self, path: str, line: int) -> Item | None:
        if path not in self._files:
            self._files[path] = {item.task.line: item for item in self._outline.items_of_file(path)}
        return self._files[path].get(line)


def followed(claim: Claim, project: Project) -> Item | None:
    """Returns the task that the matcher finds for a claim, from either store."""
    anchor = claim.anchor
    if anchor is None and claim.origin:
        there = claim.origin.project
        item = there.load(ItemsByLine).find(claim.path, claim.task.line)
        anchor = there.load(Outline).anchor_of(item) if item else None
    return project.load(Outline).follow_claim(anchor) if anchor else None
