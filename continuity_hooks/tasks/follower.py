"""Makes an anchor for a task, and finds the task again in another state of the project."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.anchors import Anchor, Step
from continuity_hooks.core.items import Item, ItemSource
from continuity_hooks.core.model import Project
from continuity_hooks.tasks.matcher import TOP, Listing, Match, Node
from continuity_hooks.tasks.successors import successor_of
from continuity_hooks.tasks.units import Units
from continuity_hooks.tasks.wording import wording_of, words_of

_MOST_SUCCESSORS = 20  # In a row. It also ends a circle.


class Found(NamedTuple):
    item: Item
    is_sure: bool  # A tick follows only a task that is found for sure.


class _Root:
    """The items of one phase or list, as the matcher takes them."""

    def __init__(self, items: Sequence[Item], by_titles: bool) -> None:
        self.items = items
        self.places = {item: at for at, item in enumerate(items)}
        by_address = {item.address: at for at, item in enumerate(items)}
        nodes = []
        for item in items:
            node = Node(item.name, by_address.get(item.parent, TOP), item.id)
            if not by_titles:
                text = item.text or item.name
                node = node._replace(text=text, heading=item.heading, files=item.declared_files)
            nodes.append(node)
        self.listing = Listing(nodes)
        self.describe = cache(self.listing.describe)

    @cached_property
    def units(self) -> Units:
        return Units(self.items)

    def steps_to(self, item: Item) -> tuple[Step, ...]:
        places = [self.places[item]]
        while (above := self.listing.nodes[places[-1]].parent) not in (TOP, *places):
            places.append(above)
        return tuple(self.describe(at) for at in reversed(places))

    def descend(self, steps: Sequence[Step]) -> Found | None:
        match: Match | None = Match(TOP, True)
        for step in steps:
            match = self.listing.find(step, match)
        return Found(self.items[match.at], match.is_sure) if match else None


class Follower:
    """Anchors in one state of a project. It reads only the phases and lists that it needs."""

    def __init__(self, project: Project, sources: Mapping[str, ItemSource]) -> None:
        self._project = project
        self._sources = sources
        self._root = cache(self._read_root)
        self._plan = cache(self._read_plan)
        self._listed = cache(_Root)  # Those two are often the same.
        self._locate_unit = cache(self._find_unit)
        self._era_of = cache(lambda protocol, root: sources[protocol].era_of(project, root))
        self._root_now = cache(lambda name, root, era: sources[name].root_now(project, root, era))

    def anchor_of(self, item: Item) -> Anchor:
        if item.members:
            members = tuple(map(self.anchor_of, item.members))
            return members[-1]._replace(address=item.address, members=members)
        steps = self._root(item.protocol, item.root, False).steps_to(item)
        is_unique = len(self._reading(steps[-1], item.protocol, item.root)) == 1
        era = self._era_of(item.protocol, item.root)
        return Anchor(item.protocol, item.root, steps, is_unique, item.address, era)

    def locate(self, anchor: Anchor) -> Found | None:
        """Returns an anchor's task: by its very words, by a lead's word, or else as reworded."""
        if anchor.members:
            return self._locate_unit(anchor)
        for _ in range(_MOST_SUCCESSORS):
            if anchor.protocol not in self._sources:
                return None
            found = self._match(anchor)
            if found and found.is_sure and _has_its_words(found.item, anchor):
                return found
            successor = successor_of(anchor, self._project)
            if successor is None:
                return found
            anchor = successor
        return None

    def unit_of(self, tasks: Sequence[Item]) -> Item:
        """Returns one item for some tasks of one list."""
        if len(tasks) == 1:
            return tasks[0]
        return self._root(tasks[0].protocol, tasks[0].root, False).units.of(tasks)

    def _find_unit(self, anchor: Anchor) -> Found | None:
        """Returns the unit of those of an anchor's tasks that are still in their list."""
        found = list(filter(None, map(self.locate, anchor.members)))
        if not found:
            return None
        found = [one for one in found if one.item.root == found[0].item.root]
        return Found(self.unit_of([one.item for one in found]), all(one.is_sure for one in found))

    def likely_successors(self, anchors: Sequence[Anchor], taken: set[Item]) -> list[Item | None]:
        """Returns a guess for each lost task, for a lead to confirm. No two get the same one."""
        free: dict[_Root, set[int]] = {}
        guesses: list[Item | None] = []
        for anchor in anchors:
            if anchor.protocol not in self._sources:
                guesses.append(None)
                continue
            name = self._root_now(anchor.protocol, anchor.root, anchor.era)
            root = self._root(anchor.protocol, name, False)
            if root not in free:
                free[root] = {at for item, at in root.places.items() if item not in taken}
            at = root.listing.likely_successor(anchor.steps[-1], free[root])
            guesses.append(None if at is None else root.items[at])
            free[root] -= {at}
        return guesses

    def _match(self, anchor: Anchor) -> Found | None:
        steps = _completed(anchor)
        last = steps[-1]
        name = self._root_now(anchor.protocol, anchor.root, anchor.era)
        if found := self._unchanged_in_plan(anchor, name):
            return found
        root = self._root(anchor.protocol, name, last.heading is None)
        found = root.descend(steps)
        if not anchor.is_unique or root.listing.reading(last.text):
            return found
        elsewhere = self._reading(last, anchor.protocol, name)
        if len(elsewhere) != 1:
            return found
        [other] = elsewhere
        return other.descend(steps)

    def _unchanged_in_plan(self, anchor: Anchor, name: str) -> Found | None:
        """Returns a task that has kept its address and its words, and never had a twin.

        No criterion could be taken for such a task, so the files of only criteria are not read.
        """
        if any(step.heading is None or step.twins != 1 for step in anchor.steps):
            return None
        found = self._plan(anchor.protocol, name).descend(anchor.steps)
        if not found or not found.is_sure or found.item.address != anchor.address:
            return None
        return found if _has_its_words(found.item, anchor) else None

    def _reading(self, step: Step, protocol: str, name: str) -> list[_Root]:
        """Returns the root of each task with a step's words, wherever a task may have moved."""
        names = self._sources[protocol].roots_near(self._project, name)
        roots = [self._root(protocol, near, step.heading is None) for near in names]
        return [root for root in roots for _ in root.listing.reading(step.text)]

    def _read_root(self, protocol: str, name: str, by_titles: bool) -> _Root:
        return self._listed(tuple(self._sources[protocol].items(self._project, name)), by_titles)

    def _read_plan(self, protocol: str, name: str) -> _Root:
        return self._listed(tuple(self._sources[protocol].plan(self._project, name)), False)


def _has_its_words(item: Item, anchor: Anchor) -> bool:
    return words_of(anchor.title) in (words_of(item.text or item.name), words_of(item.name))


def _completed(anchor: Anchor) -> Sequence[Step]:
    """Returns an anchor's steps. Those of 0.2.0 get what their lists of all siblings imply."""
    if anchor.steps[-1].heading is not None:
        return anchor.steps
    steps = []
    for step, below in zip(anchor.steps, [*anchor.steps[1:], None], strict=True):
        is_twin = [words_of(title) == words_of(step.text) for title in step.titles]
        completed = step._replace(
            files=wording_of(step.text).paths,
            twins=sum(is_twin),
            rank=sum(is_twin[: step.chosen]),
            children=below.titles if below else (),
            is_unique=anchor.is_unique and below is None,
        )
        steps.append(completed)
    return steps
