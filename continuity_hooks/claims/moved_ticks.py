"""The rule that checks where git's own merge has put the ticks."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.wording import quote
from continuity_hooks.core.change import CLAIMS, Change, Rule
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.tasks.outline import Outline


def tick_moved(change: Change) -> Iterator[Finding]:
    """A merge ticks a task that neither of its sides had ticked.

    Git merges lines. If one side ticks "2.1 Write unit tests", and the other puts a new task 2
    above it, git sees no conflict and ticks the wrong task. Our merge drivers prevent that, but a
    forge does not run them, and nor does a clone that has not run `continuity install`.

    Open the box again, and tick the task that was done. In a request, a later commit may do so.
    If the tick is right after all, open the box in the merge, and tick it in the next commit.
    """
    merge = change.merge
    if merge is None:
        return
    for path in filter(change.is_bookkeeping, merge.brought):
        by_git = change.before.tree.read(path)
        if path in merge.conflicted or any(
            by_git == side.tree.read(path) for side in merge.parents
        ):
            continue
        for item in _ticked_by_neither(change.before, path, merge.parents):
            now = change.after.load(Outline).follow(change.before.load(Outline).anchor_of(item))
            if now and now.task.mark == DONE:
                message = f"the merge ticks {now}, which neither side had ticked"
                advice = _advice(now, change.after, merge.parents)
                yield Finding(path, now.task.line, message, advice, ("moved", path, item.address))


def _ticked_by_neither(merged: Project, path: str, parents: Sequence[Project]) -> Iterator[Item]:
    outline = merged.load(Outline)
    for item in outline.items_of_file(path):
        if item.task.mark != DONE:
            continue
        anchor = outline.anchor_of(item)
        earlier = [parent.load(Outline).follow(anchor) for parent in parents]
        marks = {old.task.mark for old in earlier if old}
        if marks and DONE not in marks:
            yield item


def _advice(item: Item, merged: Project, parents: Sequence[Project]) -> str:
    """Says to open the box, and names the task that has lost its tick, if there is one."""
    advice = f"open the box on line {item.task.line}"
    for parent in parents:
        outline = parent.load(Outline)
        for old in outline.items_of_file(item.path):
            if old.task.mark == DONE and old.name == item.name:
                meant = merged.load(Outline).follow(outline.anchor_of(old))
                if meant and meant.task.mark != DONE:
                    return f"{advice}, and tick {quote(meant.address)} on line {meant.task.line}"
    return f"{advice}; if that task is done, tick it in a commit of its own"


RULES = (Rule(CLAIMS, of_change=(tick_moved,), is_mendable_later=True),)
