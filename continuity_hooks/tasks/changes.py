"""Lists the tasks that were ticked, dropped, reopened or archived between two states."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.change import Change
from continuity_hooks.core.entries import FOLDED
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.tasks.outline import Outline

TICKED, DROPPED, REOPENED, ARCHIVED = "ticked", "dropped", "reopened", "archived"

Pair = tuple[Item | None, Item | None]  # One task, in the earlier and in the later state.


class TaskChange(NamedTuple):
    """What happened to one task. A rewording or a move is no change."""

    kind: str  # ARCHIVED is for an open task only. One that is made optional counts as DROPPED.
    old: Item | None  # None for a task that arrives ticked.
    new: Item | None  # None for a task that is gone.

    @property
    def item(self) -> Item:
        """Returns the task as it is now, or as it was if it is gone."""
        item = self.new or self.old
        assert item is not None
        return item


def task_changes(
    before: Project, after: Project, paths: Iterable[str] | None = None
) -> list[TaskChange]:
    """Returns the changes to the tasks' boxes, in the order of the files.

    `paths` are the files that differ, where the caller knows them. A waiting entry counts only if
    the caller has applied it, as `with_ticks` does.
    """
    return list(_changes_in(before, after, None if paths is None else tuple(paths)))


@lru_cache(maxsize=2)  # Several rules ask in turn.
def _changes_in(before: Project, after: Project, paths: tuple[str, ...] | None) -> list[TaskChange]:
    changes = []
    for old, new in _pairs(_under_layout_of(after, before), after, paths):
        if kind := _kind_of(old, new):
            changes.append(TaskChange(kind, old, new))
    return sorted(changes, key=lambda found: (found.item.path, found.item.task.line))


def may_have_ticks(before: Project, after: Project, paths: Iterable[str]) -> bool:
    """Tells whether these files have a ticked task that was not there, just so, before.

    Most edits of a plan have none, and then a rule on ticks need not ask the matcher.
    """
    was, now = _under_layout_of(after, before).load(Outline), after.load(Outline)
    for path in paths:
        if not after.tree.is_file(path) and was.items_of_file(path):
            return True  # Its tasks may have been ticked on their way to an archive.
        ticked = _ticked_places(now, path)
        if ticked and ticked - _ticked_places(was, path):
            return True
    return False


def _ticked_places(outline: Outline, path: str) -> Counter[Hashable]:
    tasks = _tasks_among(outline.items_of_file(path))
    return Counter(_place_of(item, outline) for item in tasks if item.task.mark == DONE)


def ticks_made_by(change: Change) -> list[TaskChange]:
    """Returns the ticks that are the committer's own doing."""
    paths = filter(change.is_bookkeeping, change.touched)
    if not change.merge and not may_have_ticks(change.before, change.after, paths):
        return []
    return [found for found in changes_made_by(change) if found.kind == TICKED]


def changes_made_by(change: Change) -> list[TaskChange]:
    """Returns the task changes that are the committer's own doing.

    That leaves out what a merge brings in, what the integration branch has already, and the
    folding of entries, each of which was judged in the commit that added it.
    """
    paths = [path for path in change.touched if change.is_bookkeeping(path)]
    if not paths:
        return []
    if change.merge:
        made = _made_in_merge(change, change.merge.parents, change.merge.base, paths)
    else:
        made = task_changes(change.before, change.after, paths)
    made = [found for found in made if not is_so_upstream(found, change)]
    if FOLDED in change.paths:
        made = [found for found in made if not _was_waiting(found, change.before)]
    return made


def is_undone_later(found: TaskChange, change: Change) -> bool:
    """Tells whether a later commit of the same push or request takes a change back."""
    tip = change.diff.trail().tip if change.diff.trail and change.diff.is_committed else None
    if tip is None or found.old is None:
        return False
    before = _under_layout_of(change.after, change.before).load(Outline)
    if found.old not in before.plan([(found.old.protocol, found.old.root)], also=[found.old.path]):
        return False  # It is from the other side of a merge.
    last = tip.load(Outline).follow_claim(before.anchor_of(found.old))
    if last is None:
        return False
    is_ticked_by_an_entry = found.kind == TICKED and tip.load(Outline).is_done(last)
    return _standing_of(last) == _standing_of(found.old) and not is_ticked_by_an_entry


def later_forms(before: Project, after: Project, paths: Iterable[str]) -> dict[Item, Item | None]:
    """Returns what each task in these files has become, or None if it is gone.

    A task that reads and stands as it did is left out.
    """
    return {old: new for old, new in _pairs(before, after, paths) if old}


def _made_in_merge(
    change: Change, parents: tuple[Project, ...], base: Project, paths: list[str]
) -> list[TaskChange]:
    """Returns the changes to either side of a merge that the other side does not account for."""
    made: dict[tuple[str, Hashable], TaskChange] = {}
    for parent in parents:
        others = [other for other in parents if other is not parent]
        for found in task_changes(parent, change.after, paths):
            home = change.after if found.new else parent
            is_new_since_base = not _is_so_in(base, found, home)
            if not (is_new_since_base and any(_is_so_in(other, found, home) for other in others)):
                made.setdefault((found.kind, _place_of(found.item, home.load(Outline))), found)
    return list(made.values())


def is_so_upstream(found: TaskChange, change: Change) -> bool:
    """Tells whether a change only makes a task what it is on the integration branch."""
    if change.upstream is None:
        return False
    tip, fork = change.upstream.tip, change.upstream.fork
    home = change.after if found.new else change.before
    if not _is_so_in(tip, found, home):
        return False
    # A list that has not been merged yet lacks every task there.
    return bool(found.new) or any(state.tree.is_file(found.item.path) for state in (tip, fork))


def _is_so_in(state: Project, found: TaskChange, home: Project) -> bool:
    """Tells whether a state has a task as a change leaves it. `home` is where its item is from."""
    outline = _under_layout_of(home, state).load(Outline)
    there = outline.follow_claim(home.load(Outline).anchor_of(found.item))
    if there is None or found.new is None:
        return there is None and found.new is None
    if found.kind == TICKED:
        return there.task.mark == DONE
    return _standing_of(there) == _standing_of(found.new) and not outline.is_done(there)


def _was_waiting(found: TaskChange, before: Project) -> bool:
    if found.kind != TICKED or found.old is None:
        return False
    return before.load(Outline).is_done(found.old)


def _under_layout_of(model: Project, state: Project) -> Project:
    """Returns a state under another's layout, since it may predate the config that names a list."""
    return state if state.layout == model.layout else Project(state.tree, model.layout)


def _kind_of(old: Item | None, new: Item | None) -> str:
    if new is None:
        return DROPPED
    was_done = old is not None and old.task.mark == DONE
    if new.task.mark == DONE:
        return "" if was_done else TICKED
    if old is None:
        return ""
    if was_done:
        return REOPENED
    if new.is_archived and not old.is_archived:
        return ARCHIVED
    return DROPPED if new.is_optional and not old.is_optional else ""


def _standing_of(item: Item) -> tuple[bool, bool, bool]:
    return item.task.mark == DONE, item.is_archived, item.is_optional


def _pairs(before: Project, after: Project, paths: Iterable[str] | None) -> Iterator[Pair]:
    """Yields each task that may have changed, with what it is in the other state.

    Tasks that read the same are paired off first, so the matcher is asked only about the rest.
    """
    was, now = before.load(Outline), after.load(Outline)
    olds, news = _tasks_to_compare(was, now, paths)
    rest = _Unpaired(olds, news, was, now)
    rest.pair_by(lambda item, outline: (_place_of(item, outline), _standing_of(item)))
    yield from rest.pair_by(_place_of)
    yield from rest.pair_by_matcher()
    # Moved to another list, or its list was renamed.
    yield from rest.pair_by(lambda item, _: (_text_of(item), _standing_of(item)))
    yield from rest.pair_by(lambda item, _: _text_of(item))
    yield from rest.pair_reports()
    yield from rest.pair_by_resemblance()
    yield from ((old, None) for old in rest.olds)
    yield from ((None, new) for new in rest.news)


def _tasks_to_compare(
    was: Outline, now: Outline, paths: Iterable[str] | None
) -> tuple[list[Item], list[Item]]:
    """Returns the tasks of each state, in the phases and lists that the paths belong to."""
    if paths is None:
        seen = [*was.all_items(), *now.all_items()]
    else:
        seen = [item for path in paths for side in (was, now) for item in side.items_of_file(path)]
    roots = dict.fromkeys((item.protocol, item.root) for item in seen)
    files = dict.fromkeys(item.path for item in seen)
    olds = was.plan(roots, also=files)
    # An archived list is no root any more, so it is found from the list that it was.
    for item in {(old.protocol, old.root): old for old in olds}.values():
        roots[item.protocol, now.root_now(item, was)] = None
    return _tasks_among(olds), _tasks_among(now.plan(roots, also=files))


def _tasks_among(items: list[Item]) -> list[Item]:
    return [item for item in items if not item.is_group]


def _place_of(item: Item, outline: Outline) -> Hashable:
    above = tuple(parent.name for parent in outline.ancestors(item))
    return item.path, item.heading, above, _text_of(item)


def _text_of(item: Item) -> str:
    return " ".join((item.text or item.name).split())


def _are_opposed(old: Item, new: Item) -> bool:
    from continuity_hooks.tasks.wording import are_opposed, words_of  # Few edits reword a task.

    return are_opposed(set(words_of(_text_of(old))), set(words_of(_text_of(new))))


class _Unpaired:
    """The tasks of two states that have not been found in the other yet."""

    def __init__(self, olds: list[Item], news: list[Item], was: Outline, now: Outline) -> None:
        self.olds = dict.fromkeys(olds)
        self.news = dict.fromkeys(news)
        self._roots = {(new.protocol, new.root) for new in news}
        self._was = was
        self._now = now

    def pair_by(self, key: Callable[[Item, Outline], Hashable]) -> list[Pair]:
        """Pairs off the tasks that have the same key, in order."""
        alike: dict[Hashable, list[Item]] = {}
        for new in reversed(self.news):
            alike.setdefault(key(new, self._now), []).append(new)
        pairs = []
        for old in list(self.olds):
            if candidates := alike.get(key(old, self._was)):
                pairs.append(self._take(old, candidates.pop()))
        return pairs

    def pair_by_matcher(self) -> list[Pair]:
        """Pairs off the tasks that were reworded or moved, as a claim would follow them."""
        pairs = []
        for old in list(self.olds) if self.news else ():
            new = self._now.follow_claim(self._was.anchor_of(old))
            if new is not None and new in self.news:
                pairs.append(self._take(old, new))
        return pairs

    def pair_reports(self) -> list[Pair]:
        """Pairs off each open task whose id is now on a ticked box.

        An agent may put its report in place of the title.
        """
        ticked = {(new.root, new.id): new for new in self.news if new.id and new.task.mark == DONE}
        pairs = []
        for old in [old for old in self.olds if ticked and old.task.mark != DONE]:
            root = self._now.root_now(old, self._was)
            if new := ticked.pop((root, old.id), None):
                pairs.append(self._take(old, new))
        return pairs

    def pair_by_resemblance(self) -> list[Pair]:
        """Pairs off each task that is gone with a new one that is likely its rewording."""
        if not self.olds or not self.news:
            return []
        olds = list(self.olds)
        anchors = [self._was.anchor_of(old) for old in olds]
        items = [item for root in self._roots for item in self._now.items_in(*root)]
        taken = set(_tasks_among(items)).difference(self.news)
        guesses = self._now.follower.likely_successors(anchors, taken)
        pairs = []
        for old, new in zip(olds, guesses, strict=True):
            if new is not None and new in self.news and not _are_opposed(old, new):
                pairs.append(self._take(old, new))
        return pairs

    def _take(self, old: Item, new: Item) -> Pair:
        del self.olds[old], self.news[new]
        return old, new
