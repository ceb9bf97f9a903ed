"""A progress file as the units that a merge works on: an item with its claim, or any other line."""

import difflib
import re
from typing import NamedTuple

from continuity_hooks.formats.markdown import Item, plain
from continuity_hooks.model import apply_edits
from continuity_hooks.protocols.progress.claim_reader import attributes, flag_position
from continuity_hooks.protocols.progress.editor import Editor

_DERIVED = re.compile(r"\d+\s*/\s*\d+|\d+%|\d{4}-\d\d-\d\d|not.started|in.progress|completed?|done", re.IGNORECASE)


class Unit(NamedTuple):
    key: str  # What it is, apart from all that work on it changes.
    lines: tuple[str, ...]
    mark: str | None = None
    title: tuple[str, ...] = ()  # An item's own lines, with an open box and no flag.
    claim: tuple[str, ...] | None = None  # The lines under its flag.
    owner: str = ""

    @property
    def indent(self) -> int:
        return len(self.lines[0].expandtabs(4)) - len(self.lines[0].expandtabs(4).lstrip())


class Alignment(NamedTuple):
    """One side, against the base."""

    kept: dict[int, Unit]  # By the base's index.
    added: dict[int, list[Unit]]  # By the index of the base's unit that they come before.


def is_derived(line: str) -> bool:
    return bool(re.match(r"\s*\||(\*\*|__)(status|progress|overall|last updated)", line, re.IGNORECASE))


def without_derived(line: str) -> str:
    return _DERIVED.sub("#", " ".join(line.split()))


def read_units(data: bytes) -> list[Unit]:
    editor = Editor("", data)
    units, taken, context = [], set(), ""
    for number, _, _ in editor.document.lines:
        item, text = editor.items.get(number), editor.source(number)
        if number in taken:
            continue
        if item is None or item.mark is None:
            units.append(Unit(without_derived(text) if is_derived(text) else text.rstrip(), (text,)))
            continue
        unit, lines = _item_unit(editor, item)
        taken.update(lines)
        # Tasks of one name recur from slice to slice.
        context = unit.key.partition(":")[0] if not item.depth else context
        units.append(unit._replace(key=f"{context}\n{unit.key}"))
    return units


def _item_unit(editor: Editor, item: Item) -> tuple[Unit, list[int]]:
    own = editor.title_lines(item)
    is_claimed = flag_position(item) is not None
    under = editor.attribute_lines(item) if is_claimed else []
    title = rewritten(tuple(map(editor.source, own)), " ", False)
    key = re.sub(r"\s*✅.*", "", plain(" ".join(title).partition("]")[2]))
    owner = "".join(value.casefold() for name, _, values in attributes(item) if name == "owner" for value in values)
    claim = tuple(map(editor.source, under)) if is_claimed else None
    return Unit(key, tuple(map(editor.source, own + under)), item.mark, title, claim, owner), own + under


def rewritten(lines: tuple[str, ...], mark: str, is_claimed: bool) -> tuple[str, ...]:
    """An item's own lines with this mark, and with or without the flag."""
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    data = "\n".join(lines).lstrip().encode()
    editor = Editor("", data)
    item = editor.items[1]
    flag = [editor.append(len(lines), " [!]")] if is_claimed else editor.remove_flag(item)
    return tuple((indent + apply_edits(data, [editor.set_mark(item, mark), *flag]).decode()).split("\n"))


def align(base: list[Unit], side: list[Unit]) -> Alignment:
    alignment = Alignment({}, {})
    matcher = difflib.SequenceMatcher(None, [u.key for u in base], [u.key for u in side], autojunk=len(side) > 2000)
    for _, start, end, side_start, side_end in matcher.get_opcodes():
        rest = side[side_start:side_end]
        for at in range(start, end):
            if rest and _is_same_unit(base[at], rest[0]):
                alignment.kept[at] = rest.pop(0)
        if rest:
            alignment.added.setdefault(end, []).extend(rest)
    return alignment


def _is_same_unit(old: Unit, new: Unit) -> bool:
    """Reworded, rather than replaced by something else."""
    if old.key == new.key:
        return True
    names = (unit.key.rpartition("\n")[2] for unit in (old, new))
    is_alike = difflib.SequenceMatcher(None, next(names), next(names)).ratio() > 0.6
    return is_alike and (old.mark is None) == (new.mark is None)
