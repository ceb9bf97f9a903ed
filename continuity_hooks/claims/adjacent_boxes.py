"""Whether a tick in a list can conflict with another request.

A forge merges lines, with no merge driver. Two branches conflict if they change lines that touch,
so a tick is safe where nobody else can change the lines beside it.
"""

from collections.abc import Collection
from functools import cache

from continuity_hooks.claims.live import is_own, visible_claims
from continuity_hooks.core.change import Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline


class AdjacentBoxes:
    """The boxes of the lists in one state of a branch, and who else may change each."""

    def __init__(self, change: Change, project: Project) -> None:
        self._change = change
        self._outline = project.load(Outline)
        self._by_line = cache(self._read_boxes)
        self._lines = cache(_read_lines)
        self._own: set[Item] = set()
        self._holders: dict[Item, Claim] = {}
        for claim in visible_claims(change):
            task = task_of(claim, project)
            boxes = self._outline.boxes_under(task) if task else set()
            if is_own(claim, change):
                self._own |= boxes
            elif not claim.is_correction:  # Its box stays as it is.
                self._holders |= dict.fromkeys(boxes, claim)

    def held_among(self, path: str, lines: Collection[int]) -> list[tuple[Item, Claim]]:
        """Returns the boxes on some lines that others have claimed, each with its claim."""
        boxes = filter(None, map(self._by_line(path).get, lines))
        return [(box, self._holders[box]) for box in boxes if box in self._holders]

    def holder_beside(self, box: Item) -> Claim | None:
        """Returns another branch's claim on the line above or below a box."""
        held = self.held_among(box.path, (box.task.line - 1, box.task.line + 1))
        # A stacked branch carries the ticks of the claim below it, which are that claim's own.
        return next((claim for _, claim in held if claim != self._holders.get(box)), None)

    def is_contested(self, box: Item) -> bool:
        """Tells whether another branch holds a line beside a box, or has changed one."""
        return bool(self.holder_beside(box)) or self._has_moved_on(box)

    def safe_to_tick(self, finishing: Collection[Item]) -> set[Item]:
        """Returns the boxes, among those being finished, whose tick no request can conflict with.

        Open boxes that touch are ticked together or not at all. If `sync` ticked the ends of such a
        run later, a branch that is stacked on this one would conflict.
        """
        ours = {*self._own, *finishing}
        safe: set[Item] = set()
        judged: set[Item] = set()
        for box in finishing:
            if box not in judged:
                run = self._run_around(box)
                judged.update(run)
                if ours.issuperset(run) and not any(map(self._is_anothers_to_change, run)):
                    safe.update(run)
        return safe.intersection(finishing)

    def _is_anothers_to_change(self, box: Item) -> bool:
        waits_for_sync = box.task.mark != DONE and self._outline.is_done(box)
        return waits_for_sync or box in self._holders or self.is_contested(box)

    def _run_around(self, box: Item) -> list[Item]:
        """Returns a box, and those that touch it and were still open when the branch forked."""
        boxes = self._by_line(box.path)
        run = [box]
        for step in (-1, 1):
            line = box.task.line + step
            while line in boxes and not self._was_ticked(boxes[line]):
                run.append(boxes[line])
                line += step
        return run

    def _was_ticked(self, box: Item) -> bool:
        upstream = self._change.upstream
        if box.task.mark != DONE or upstream is None:
            return box.task.mark == DONE
        old = upstream.fork.load(Outline).follow(self._outline.anchor_of(box))
        return old is None or old.task.mark == DONE

    def _has_moved_on(self, box: Item) -> bool:
        """Tells whether the integration branch has changed the lines at a box, or soon will."""
        upstream = self._change.upstream
        if upstream is None:
            return False
        anchor = self._outline.anchor_of(box)
        tip = upstream.tip.load(Outline)
        old, new = upstream.fork.load(Outline).follow(anchor), tip.follow(anchor)
        if old is None or new is None:
            return old is not None
        if self._lines_at(old, upstream.fork) != self._lines_at(new, upstream.tip):
            return True
        near = [self._by_line(box.path).get(box.task.line + step) for step in (-1, 1)]
        there = [tip.follow(self._outline.anchor_of(other)) for other in near if other]
        return any(other and other.task.mark != DONE and tip.is_done(other) for other in there)

    def _lines_at(self, box: Item, project: Project) -> list[bytes]:
        line = box.task.line
        return self._lines(project, box.path)[max(line - 2, 0) : line + 1]

    def _read_boxes(self, path: str) -> dict[int, Item]:
        return {item.task.line: item for item in self._outline.items_of_file(path)}


def _read_lines(project: Project, path: str) -> list[bytes]:
    return (project.tree.read(path) or b"").splitlines(keepends=True)
