"""A progress file as the units that a merge works on: an item with its claim, or any other line."""

import difflib
import re
from typing import NamedTuple

from continuity_hooks.core.model import apply_edits
from continuity_hooks.formats.markdown import Item, plain
from continuity_hooks.protocols.progress.claim_reader import attributes, flag_position
from continuity_hooks.protocols.progress.editor import Editor

_DERIVED = re.compile(
    r"(?<!\d)\d++\s?/\s?\d+|(?<!\d)\d++%|\d{4}-\d\d-\d\d|not.started|in.progress|completed?|done",
    re.IGNORECASE,
)
_MOST_CANDIDATES = 50


class Unit(NamedTuple):
    key: str  # What it is, apart from all that work on it changes.
    lines: tuple[str, ...]
    mark: str | None = None
    title: tuple[str, ...] = ()  # An item's own lines, with an open box and no flag.
    claim: tuple[str, ...] | None = None  # The lines under its flag.
    owner: str = ""
    parent: int | None = None  # The index of the item above it.

    @property
    def indent(self) -> int:
        return len(self.lines[0].expandtabs(4)) - len(self.lines[0].expandtabs(4).lstrip())


class Alignment(NamedTuple):
    """One side, against the base."""

    kept: dict[int, Unit]  # By the base's index.
    added: dict[int, list[Unit]]  # By the index of the base's unit that they come before.


def is_derived(line: str) -> bool:
    return bool(
        re.match(r"\s*\||(\*\*|__)(status|progress|overall|last updated)", line, re.IGNORECASE)
    )


def without_derived(line: str) -> str:
    return _DERIVED.sub("#", " ".join(line.split()))


def read_units(data: bytes) -> list[Unit]:
    editor = Editor("", data)
    units: list[Unit] = []
    taken: set[int] = set()
    parents: dict[int, int] = {}
    for number, _, _ in editor.document.lines:
        item, text = editor.items.get(number), editor.source(number)
        if number in taken:
            continue
        if item is None or item.mark is None:
            units.append(
                Unit(without_derived(text) if is_derived(text) else text.rstrip(), (text,))
            )
            continue
        unit, lines = _item_unit(editor, item)
        taken.update(lines)
        # Tasks of one name recur from slice to slice, so an item is known by those above it too.
        parent = parents.get(number)
        parents.update((below.line, len(units)) for below in item.descendants())
        context = "" if parent is None else units[parent].key
        units.append(unit._replace(key=f"{context}\n{unit.key}", parent=parent))
    return units


def _item_unit(editor: Editor, item: Item) -> tuple[Unit, list[int]]:
    own = editor.title_lines(item)
    is_claimed = flag_position(item) is not None
    under = editor.attribute_lines(item) if is_claimed else []
    title = rewritten(tuple(map(editor.source, own)), " ", False)
    # A slice keeps its name when it is renumbered.
    key = re.sub(r"(?i)\s?✅.*|^slice \S+ (?=\S)", "", plain(" ".join(title).partition("]")[2]))
    owner = "".join(
        value.casefold()
        for name, _, values in attributes(item)
        if name == "owner"
        for value in values
    )
    claim = tuple(map(editor.source, under)) if is_claimed else None
    return Unit(
        key, tuple(map(editor.source, own + under)), item.mark, title, claim, owner
    ), own + under


def rewritten(lines: tuple[str, ...], mark: str, is_claimed: bool) -> tuple[str, ...]:
    """An item's own lines with this mark, and with or without the flag."""
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    data = "\n".join(lines).lstrip().encode()
    editor = Editor("", data)
    item = editor.items[1]
    flag = [editor.append(len(lines), " [!]")] if is_claimed else editor.remove_flag(item)
    return tuple(
        (indent + apply_edits(data, [editor.set_mark(item, mark), *flag]).decode()).split("\n")
    )


def align(base: list[Unit], side: list[Unit]) -> Alignment:
    """A unit that cannot be followed for sure counts as removed and added, which conflicts with any change to it."""
    alignment, pairs = Alignment({}, {}), dict[int | None, int | None]({None: None})
    matcher = difflib.SequenceMatcher(
        None, [u.key for u in base], [u.key for u in side], autojunk=len(side) > 2000
    )
    for kind, start, end, side_start, side_end in matcher.get_opcodes():
        free = side_start
        for at in range(start, end):
            window = [side_start + at - start] if kind == "equal" else range(free, side_end)
            siblings = [
                there for there in window if side[there].parent == pairs.get(base[at].parent, -1)
            ]
            rivals = (
                []
                if kind == "equal"
                else [u for u in base[start:end] if u.parent == base[at].parent]
            )
            found = _counterpart(
                base[at], rivals, {there: side[there] for there in siblings[:_MOST_CANDIDATES]}
            )
            if found is not None:
                alignment.added.setdefault(at, []).extend(side[free:found])
                alignment.kept[at], pairs[at], free = side[found], found, found + 1
        alignment.added.setdefault(end, []).extend(side[free:side_end])
    return alignment


def _counterpart(old: Unit, rivals: list[Unit], candidates: dict[int, Unit]) -> int | None:
    """The one candidate with its words; or else the only one like it, if that is like no other."""
    if same := [there for there, new in candidates.items() if _words(new) == _words(old)]:
        return same[0]
    alike = [there for there, new in candidates.items() if _is_reworded(old, new)]
    is_sure = (
        len(alike) == 1
        and sum(_is_reworded(r, candidates[alike[0]]) for r in rivals[:_MOST_CANDIDATES]) == 1
    )
    return alike[0] if is_sure else None


def _words(unit: Unit) -> tuple[bool, str]:
    return unit.mark is None, unit.key.rpartition("\n")[2]


def _is_reworded(old: Unit, new: Unit) -> bool:
    (old_is_text, old_words), (new_is_text, new_words) = _words(old), _words(new)
    return (
        old_is_text == new_is_text
        and difflib.SequenceMatcher(None, old_words[:200], new_words[:200]).ratio() > 0.6
    )
