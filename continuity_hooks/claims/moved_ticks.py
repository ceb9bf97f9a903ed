"""The rule that checks where git's own merge, or a rewritten title, has put the ticks."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.change import CLAIMS, Change, Rule
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.tasks.outline import Outline


def tick_moved(change: Change) -> Iterator[Finding]:
    """A merge or a rewritten title puts a tick on a task that it was not given to.

    Git merges lines. If one side ticks "2.1 Write unit tests", and the other puts a new task 2
    above it, git sees no conflict and ticks the wrong task. Our merge drivers prevent that, but a
    forge does not run them, and nor does a clone that has not run `continuity install`.

    Open the box again, and tick the task that was done. In a request, a later commit may do so.
    If the tick is right after all, open the box in the merge, and tick it in the next commit.

    A commit that turns a ticked task into a look-alike, as "Enable" into "Disable", only warns.
    """
    merge = change.merge
    if merge is None:
        for path in filter(change.is_bookkeeping, change.touched):
            if path in change.before.layout.task_files:
                yield from _on_look_alikes(change, path)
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


def _on_look_alikes(change: Change, path: str) -> Iterator[Finding]:
    """Yields a warning for each ticked box whose title has become that of a look-alike."""
    before, after = change.before.load(Outline), change.after.load(Outline)
    was_ticked = {_place_of(old): old for old in _ticked_in(before, path)}
    for new in _ticked_in(after, path) if was_ticked else ():
        old = was_ticked.get(_place_of(new))
        if old is None or old.name == new.name or not _only_look_alike(old, new):
            continue
        if after.follow(before.anchor_of(old)) or before.follow(after.anchor_of(new)):
            continue  # The tasks have only changed places.
        message = f'{new} keeps the tick of "{shorten(old.name, 60)}", which is another task'
        advice = f"open the box on line {new.task.line}, unless that work is done too"
        yield Finding(path, new.task.line, message, advice, ("kept", path, new.name)).as_warning()


def _ticked_in(outline: Outline, path: str) -> list[Item]:
    items = outline.items_of_file(path)
    return [item for item in items if item.task.mark == DONE and not item.is_group]


def _place_of(item: Item) -> tuple[str, str]:
    return item.task.slice, item.id or item.task.position


def _only_look_alike(old: Item, new: Item) -> bool:
    from continuity_hooks.tasks.wording import only_look_alike  # Few commits reword a ticked task.

    return only_look_alike(old.name, new.name)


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
