"""Every task of a project by address and by anchor, whichever protocol it comes from."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.base.wording import quote, some
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.entries import waiting_ticks
from continuity_hooks.core.items import Item, ItemSource
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import DONE, Claim

if TYPE_CHECKING:
    from continuity_hooks.tasks.follower import Follower


class _Part:
    """Some items of one phase or list, by their address and by that of the item above them."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.families: dict[str, list[Item]] = {}
        for item in items:
            self.families.setdefault(item.parent, []).append(item)
        self.items = [item for family in self.families.values() for item in family]
        self.by_address = {item.address: item for item in self.items}


class Outline:
    """An index of a project's tasks, which reads only the files that it is asked about.

    Get it with `project.load(Outline)`. Most boxes of a large tree are acceptance criteria, in
    files of their own. The "plan" is all the rest, and is much quicker to read.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sources: dict[str, ItemSource] = {
            protocol.name: load(protocol.item_source)
            for protocol in project.layout.switched_on
            if protocol.item_source
        }
        self._whole = cache(lambda name, root: _Part(self._sources[name].items(project, root)))
        self._plan = cache(lambda name, root: _Part(self._sources[name].plan(project, root)))
        self._file = cache(lambda path: _Part(self.items_of_file(path) if path else ()))
        self._ticked: set[str] | None = None
        self._work: list[Item] | None = None

    def find(self, address: str) -> Item:
        """Returns the item at an address that someone typed, or raises `CannotCheck`.

        A list's task may also be named by its whole title, if no other has it.
        """
        try:
            for source in self._sources.values():
                if item := source.find(self._project, address):
                    return item
        except CannotCheck:
            if titled := self._with_title(address):
                return titled
            self._refuse_id_without_list(address)
            raise
        if titled := self._with_title(address):
            return titled
        raise CannotCheck(f"there is no item {address}", "see: continuity next")

    def _with_title(self, typed: str) -> Item | None:
        wanted = _plain_title(typed)
        found = [i for i in self.plan() if i.stands_alone and _plain_title(i.name) == wanted]
        return found[0] if wanted and len(found) == 1 else None

    def _refuse_id_without_list(self, typed: str) -> None:
        """Raises `CannotCheck` if the text is the id of a list's task, without the list's name.

        Every list has a T001, so an id alone is no address, even while only one list has it.
        """
        if ":" in typed:
            return
        in_lists = [item.address for item in self.plan() if ":" in item.address]
        wanted = typed.strip().casefold()
        if meant := [quote(address) for address in in_lists if _id_in(address) == wanted]:
            advice = f"a task of a list is named LIST:ID, as in: {some(meant)}"
            raise CannotCheck(f"{typed} does not say which list it is in", advice)

    def all_items(self) -> list[Item]:
        return [item for root in self._roots() for item in self.items_in(*root)]

    def items_in(self, protocol: str, root: str) -> list[Item]:
        """Returns the items of one root, such as a phase or a list, grouped by parent."""
        return list(self._whole(protocol, root).items)

    def plan(
        self, roots: Iterable[tuple[str, str]] | None = None, also: Iterable[str] = ()
    ) -> list[Item]:
        """Returns the items of some roots or of all, except those in files of only criteria.

        The files in `also` are read whatever they hold.
        """
        roots = self._roots() if roots is None else roots
        items = [item for root in roots for item in self.plan_in(*root)]
        more = [item for path in also for item in self.items_of_file(path)]
        return list(dict.fromkeys([*items, *more])) if more else items

    def plan_in(self, protocol: str, root: str) -> list[Item]:
        """Returns the items of one root, except those in files that hold only criteria."""
        return list(self._plan(protocol, root).items)

    def items_of_file(self, path: str) -> list[Item]:
        items: list[Item] = []
        for source in self._sources.values():
            items += source.items_of_file(self._project, path)
        return items

    def work(self) -> list[Item]:
        """Returns the tasks that are handed out: no groups, criteria or tree's subtasks."""
        if self._work is None:
            items = self.plan()
            tops = {"", *(item.address for item in items if item.is_group)}
            tasks = [item for item in items if not item.is_group]
            tasks = [item for item in tasks if item.parent in tops or item.stands_alone]
            self._work = _in_order_of_lists([item for item in tasks if item.is_work])
        return self._work

    def children(self, item: Item) -> list[Item]:
        if item.members:
            inside = {member.address for member in item.members}
            return [member for member in item.members if member.parent not in inside]
        parts = (self._plan(item.protocol, item.root), self._criteria_of(item))
        return [child for part in parts for child in part.families.get(item.address, [])]

    def descendants(self, item: Item) -> list[Item]:
        """Returns every item under an item, each before the one above it."""
        found = []
        for child in self.children(item):
            found += [*self.descendants(child), child]
        return found

    def boxes_under(self, item: Item) -> set[Item]:
        """Returns every task that a claim on an item holds."""
        return {*item.boxes, *self.descendants(item)}

    def ancestors(self, item: Item) -> list[Item]:
        """Returns the items above an item, outermost first."""
        found: list[Item] = []
        above = self._parent_of(item)
        while above and above not in found:
            found.append(above)
            above = self._parent_of(above)
        return found[::-1]

    def awaited(self, item: Item) -> list[Item]:
        """Returns the unfinished tasks that must come before an item."""
        earlier = self._sources[item.protocol].awaited(self._project, item)
        return [other for other in earlier if not self.is_done(other)]

    def is_meant_to_fail(self, item: Item) -> bool:
        """Tells whether an item's job is to add tests that fail."""
        return self._sources[item.protocol].is_meant_to_fail(self._project, item)

    def is_meant_to_pass(self, item: Item) -> bool:
        """Tells whether an item's job is to see those tests pass. In a list, none has that job."""
        source = self._sources[item.protocol]
        return not item.stands_alone and source.is_meant_to_pass(self._project, item)

    def is_done(self, item: Item) -> bool:
        """Tells whether an item is ticked, by its box or by an entry that is waiting."""
        if item.task.mark == DONE:
            return True
        if item.members:
            return all(map(self.is_done, item.required_boxes))
        if self._ticked is None:
            anchors = [entry.task for entry in self._project.load(waiting_ticks) if entry.task]
            self._ticked = {found.address for found in map(self.follow, anchors) if found}
        return item.address in self._ticked

    def marking(self, item: Item, mark: str) -> Edit:
        """Returns the edit that sets an item's mark."""
        return self._sources[item.protocol].set_mark(self._project, item, mark)

    def mark_of(self, item: Item) -> str:
        """Returns the task's mark. A tick that waits in the inbox counts as done."""
        return DONE if self.is_done(item) else item.task.mark

    def anchor_of(self, item: Item) -> Anchor:
        """Returns an anchor by which an item can be found again in another state."""
        return self.follower.anchor_of(item)

    def follow(self, anchor: Anchor) -> Item | None:
        """Returns the item that an anchor names, or None if it is gone or in doubt."""
        found = self.follower.locate(anchor)
        return found.item if found and found.is_sure else None

    def follow_claim(self, anchor: Anchor) -> Item | None:
        """Returns the item that a claim names. Unlike a tick, it follows a probable rewording."""
        found = self.follower.locate(anchor)
        return found.item if found else None

    def root_now(self, item: Item, earlier: "Outline") -> str:
        """Returns the name that the phase or list of an earlier state's item has here."""
        source = self._sources[item.protocol]
        return source.root_now(self._project, item.root, source.era_of(earlier._project, item.root))

    @cached_property
    def follower(self) -> "Follower":
        from continuity_hooks.tasks.follower import Follower  # Many readers follow no task.

        return Follower(self._project, self._sources)

    def _roots(self) -> list[tuple[str, str]]:
        sources = self._sources.items()
        return [(name, root) for name, source in sources for root in source.roots(self._project)]

    def _parent_of(self, item: Item) -> Item | None:
        if not item.parent:
            return None
        planned = self._plan(item.protocol, item.root).by_address.get(item.parent)
        return planned or self._criteria_of(item).by_address.get(item.parent)

    def _criteria_of(self, item: Item) -> _Part:
        return self._file(self._sources[item.protocol].criteria_file_of(self._project, item))


def _id_in(address: str) -> str:
    """Returns an address's id as its list has it: `t002` for `001-loans:T002@9c41e`."""
    _, _, unique = address.rpartition(":")
    written, _, _ = unique.partition("@")
    return written.casefold()


def _in_order_of_lists(items: list[Item]) -> list[Item]:
    """Returns the tree's tasks, and then the lists' by line, so a child follows its parent."""
    in_lists = [item for item in items if item.stands_alone]
    others = [item for item in items if not item.stands_alone]
    return [*others, *sorted(in_lists, key=lambda item: (item.path, item.task.line))]


def located(claim: Claim, project: Project) -> Claim:
    """Returns the claim with the address, title and line that its task has in this project."""
    item = project.load(Outline).follow_claim(claim.anchor) if claim.anchor else None
    if item is None:
        return claim
    return claim._replace(
        task=item.task, path=item.path, address=item.address, files_line=item.task.line
    )


def _plain_title(title: str) -> str:
    return " ".join(title.replace("`", "").casefold().split())
