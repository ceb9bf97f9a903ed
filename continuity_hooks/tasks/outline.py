"""Every task of a project by address and by anchor, whichever protocol it comes from."""

from functools import cached_property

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


class Outline:
    """An index of a project's tasks, which reads only the files that it is asked about.

    Get it with `project.load(Outline)`.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sources: dict[str, ItemSource] = {
            protocol.name: load(protocol.item_source)
            for protocol in project.layout.switched_on
            if protocol.item_source
        }
        self._families: dict[tuple[str, str], dict[str, list[Item]]] = {}
        self._by_address: dict[tuple[str, str], dict[str, Item]] = {}
        self._ticked: set[str] | None = None
        self._work: list[Item] | None = None

    def find(self, address: str) -> Item:
        """Returns the item at an address that someone typed, or raises `CannotCheck`."""
        try:
            for source in self._sources.values():
                if item := source.find(self._project, address):
                    return item
        except CannotCheck:
            self._refuse_id_without_list(address)
            raise
        raise CannotCheck(f"there is no item {address}", "see: continuity next")

    def _refuse_id_without_list(self, typed: str) -> None:
        """Raises `CannotCheck` if the text is the id of a list's task, without the list's name.

        Every list has a T001, so an id alone is no address, even while only one list has it.
        """
        if ":" in typed:
            return
        in_lists = [item.address for item in self.all_items() if ":" in item.address]
        wanted = typed.strip().casefold()
        if meant := [quote(address) for address in in_lists if _id_in(address) == wanted]:
            advice = f"a task of a list is named LIST:ID, as in: {some(meant)}"
            raise CannotCheck(f"{typed} does not say which list it is in", advice)

    def all_items(self) -> list[Item]:
        items = []
        for protocol, source in self._sources.items():
            for root in source.roots(self._project):
                items += self.items_in(protocol, root)
        return items

    def items_in(self, protocol: str, root: str) -> list[Item]:
        """Returns the items of one root, such as a phase or a list, grouped by parent."""
        return [item for family in self._families_in(protocol, root).values() for item in family]

    def items_of_file(self, path: str) -> list[Item]:
        items: list[Item] = []
        for source in self._sources.values():
            items += source.items_of_file(self._project, path)
        return items

    def work(self) -> list[Item]:
        """Returns the tasks that are handed out: no groups, criteria or tree's subtasks."""
        if self._work is None:
            items = self.all_items()
            tops = {"", *(item.address for item in items if item.is_group)}
            tasks = [item for item in items if not item.is_group]
            tasks = [item for item in tasks if item.parent in tops or item.stands_alone]
            self._work = _in_order_of_lists([item for item in tasks if item.is_work])
        return self._work

    def children(self, item: Item) -> list[Item]:
        if item.members:
            inside = {member.address for member in item.members}
            return [member for member in item.members if member.parent not in inside]
        return self._families_in(item.protocol, item.root).get(item.address, [])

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
        key = (item.protocol, item.root)
        if key not in self._by_address:
            self._by_address[key] = {other.address: other for other in self.items_in(*key)}
        found: list[Item] = []
        above = self._by_address[key].get(item.parent)
        while above and above not in found:
            found.append(above)
            above = self._by_address[key].get(above.parent)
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

    def _families_in(self, protocol: str, root: str) -> dict[str, list[Item]]:
        """Returns the items of one root, by the address of the item above them."""
        if (protocol, root) not in self._families:
            families: dict[str, list[Item]] = {}
            for item in self._sources[protocol].items(self._project, root):
                families.setdefault(item.parent, []).append(item)
            self._families[protocol, root] = families
        return self._families[protocol, root]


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
