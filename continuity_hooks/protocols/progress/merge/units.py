"""A progress file as the units of a merge: an item with its claim, or any other line."""

import difflib
import re
from bisect import bisect_left

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.model import apply_edits
from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.line_diff import stretches
from continuity_hooks.formats.markdown import Item, plain
from continuity_hooks.protocols.progress.claim_reader import attributes, flag_position
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.model import name_of_slice
from continuity_hooks.tasks.matcher import TOP, Listing, Match, Node, pair_up
from continuity_hooks.tasks.merged_ticks import Version

# A count, a percentage, a date or a status.
_DERIVED = re.compile(
    r"(?<!\d)\d++\s?/\s?\d+|(?<!\d)\d++%|\d{4}-\d\d-\d\d|not.started|in.progress|completed?|done",
    re.IGNORECASE,
)
_MOST_CANDIDATES = 50
# A table's row, or a field such as "**Status**".
_DERIVED_LINE = re.compile(r"\s*\||(\*\*|__)(status|progress|overall|last updated)", re.IGNORECASE)
_COMPARED_LENGTH = 200
_LEAST_LIKENESS = 0.6


class Unit(NamedTuple):
    """One piece of a file in a merge: a checkbox item with its claim, or any other line."""

    key: str  # What it is, apart from all that work on it changes.
    lines: tuple[str, ...]
    mark: str | None = None
    title: tuple[str, ...] = ()  # An item's own lines, with an open box and no flag.
    claim: tuple[str, ...] | None = None  # The lines under its flag.
    owner: str = ""
    parent: int | None = None  # The index of the item above it.

    @property
    def is_item(self) -> bool:
        return self.mark is not None

    @property
    def words(self) -> str:
        """Returns the unit's key, without the keys of the items above it."""
        _above, _, own = self.key.rpartition("\n")
        return own

    @property
    def indent(self) -> int:
        line = self.lines[0].expandtabs(4)
        return len(line) - len(line.lstrip())


class Alignment(NamedTuple):
    """The units that one side of a merge kept from the base, and those that it added."""

    kept: dict[int, Unit]  # By the base's index.
    added: dict[int, list[Unit]]  # By the index of the base's unit that they come before.
    doubted: set[int]  # The kept items that may be other tasks now, so that no tick may follow.


def is_derived(line: str) -> bool:
    """Tells whether a line is a table's row or a field that holds a derived value."""
    return bool(_DERIVED_LINE.match(line))


def without_derived(line: str) -> str:
    """Returns a line with each count, percentage, date and status replaced by `#`."""
    return _DERIVED.sub("#", " ".join(line.split()))


def read_units(data: bytes) -> list[Unit]:
    """Splits a progress file into its units."""
    editor = Editor("", data)
    units: list[Unit] = []
    taken: set[int] = set()
    parents: dict[int, int] = {}  # By line: the index of the item above.
    for number, _, _ in editor.document.lines:
        if number in taken:
            continue
        item = editor.items.get(number)
        if item is None or item.mark is None:
            units.append(_text_unit(editor.source(number)))
            continue
        unit, lines = _item_unit(editor, item)
        taken.update(lines)
        for below in item.descendants():
            parents[below.line] = len(units)
        # Tasks of one name recur from slice to slice, so an item is known by those above it too.
        parent = parents.get(number)
        context = "" if parent is None else units[parent].key
        units.append(unit._replace(key=f"{context}\n{unit.key}", parent=parent))
    return units


def _text_unit(line: str) -> Unit:
    key = without_derived(line) if is_derived(line) else line.rstrip()
    return Unit(key, (line,))


def _item_unit(editor: Editor, item: Item) -> tuple[Unit, list[int]]:
    """Returns an item's unit, and the numbers of the lines that it takes."""
    numbers = editor.title_lines(item)
    title = rewritten(tuple(map(editor.source, numbers)), " ", is_claimed=False)
    claim = None
    if flag_position(item) is not None:
        under = editor.attribute_lines(item)
        claim = tuple(map(editor.source, under))
        numbers += under
    lines = tuple(map(editor.source, numbers))
    return Unit(_key_of(title), lines, item.mark, title, claim, _owner_of(item)), numbers


def _key_of(title: tuple[str, ...]) -> str:
    """Returns a title's key, which stays the same when a slice is finished or renumbered."""
    _box, _, text = " ".join(title).partition("]")
    return name_of_slice(plain(text)) or plain(text)


def _owner_of(item: Item) -> str:
    names: list[str] = []
    for attribute in attributes(item):
        if attribute.key == "owner":
            names += attribute.values
    return "".join(names).casefold()


def rewritten(lines: tuple[str, ...], mark: str, is_claimed: bool) -> tuple[str, ...]:
    """Returns an item's own lines with this mark, and with or without the flag."""
    indent = lines[0].removesuffix(lines[0].lstrip())
    data = "\n".join(lines).lstrip().encode()
    editor = Editor("", data)
    item = editor.items[1]
    edits = [editor.set_mark(item, mark)]
    if is_claimed:
        edits.append(editor.append(len(lines), " [!]"))
    else:
        edits += editor.remove_flag(item)
    text = indent + apply_edits(data, edits).decode()
    return tuple(text.split("\n"))


def version_of(units: list[Unit]) -> Version:
    """Returns the items among a file's units, as the matcher takes them."""
    places = {at: place for place, at in enumerate(_item_places(units))}
    nodes = []
    for at in places:
        parent = units[at].parent
        nodes.append(Node(units[at].words, TOP if parent is None else places[parent]))
    ticked = frozenset(place for at, place in places.items() if units[at].mark == DONE)
    return Version(Listing(nodes), ticked)


def _item_places(units: list[Unit]) -> list[int]:
    return [at for at, unit in enumerate(units) if unit.is_item]


def _matched_items(base: list[Unit], side: list[Unit]) -> dict[int, Match]:
    """Returns where each item of the base is in a side, by the indexes of their units."""
    old_places, new_places = _item_places(base), _item_places(side)
    matches = pair_up(version_of(base).listing, version_of(side).listing)
    return {
        old_places[at]: match._replace(at=new_places[match.at]) for at, match in matches.items()
    }


def align(base: list[Unit], side: list[Unit]) -> Alignment:
    """Follows each unit of the base to its place in one side.

    One that cannot be followed counts as removed and added, which conflicts with any change to it.
    """
    alignment = Alignment(kept={}, added={}, doubted=set())
    matches = _matched_items(base, side)
    base_keys = [unit.key for unit in base]
    side_keys = [unit.key for unit in side]
    for at, match in matches.items():
        base_keys[at] = side_keys[match.at] = f"\0{at}"
    moved_to: dict[int | None, int | None] = {None: None}  # The top level stays the top level.
    for _is_equal, old_places, new_places in stretches(base_keys, side_keys):
        old_families = _by_parent(base, old_places)
        new_families = _by_parent(side, new_places)
        free = new_places.start  # The first unit of the side that is not accounted for.
        for at in old_places:
            old = base[at]
            if old.parent not in moved_to:
                continue
            siblings = new_families.get(moved_to[old.parent], [])
            candidates = _candidates(side, siblings, free)
            found = next((new for new in candidates if side_keys[new] == base_keys[at]), None)
            if found is None and not old.is_item:
                rivals = [base[place] for place in old_families[old.parent][:_MOST_CANDIDATES]]
                found = _edited_line(old, rivals, candidates)
            if found is None:
                continue
            if old.is_item and matches.get(at) != Match(found, True):
                alignment.doubted.add(at)
            alignment.added.setdefault(at, []).extend(side[free:found])
            alignment.kept[at] = side[found]
            moved_to[at] = found
            free = found + 1
        alignment.added.setdefault(old_places.stop, []).extend(side[free : new_places.stop])
    return alignment


def _by_parent(units: list[Unit], places: range) -> dict[int | None, list[int]]:
    families: dict[int | None, list[int]] = {}
    for at in places:
        families.setdefault(units[at].parent, []).append(at)
    return families


def _candidates(side: list[Unit], siblings: list[int], free: int) -> dict[int, Unit]:
    first = bisect_left(siblings, free)
    return {at: side[at] for at in siblings[first : first + _MOST_CANDIDATES]}


def _edited_line(old: Unit, rivals: list[Unit], candidates: dict[int, Unit]) -> int | None:
    """Returns the only candidate that is like a line of text, if it is like no rival."""
    alike = [at for at, new in candidates.items() if _are_alike_lines(old, new)]
    if len(alike) != 1:
        return None
    [found] = alike
    origins = [unit for unit in rivals if _are_alike_lines(unit, candidates[found])]
    return found if len(origins) == 1 else None


def _are_alike_lines(old: Unit, new: Unit) -> bool:
    if old.is_item or new.is_item:
        return False
    old_words = old.words[:_COMPARED_LENGTH]
    new_words = new.words[:_COMPARED_LENGTH]
    return difflib.SequenceMatcher(None, old_words, new_words).ratio() > _LEAST_LIKENESS
