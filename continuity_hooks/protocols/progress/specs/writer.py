"""Writes the spec tracker. The roll-up mends its total and its list afterwards."""

from collections.abc import Iterable, Sequence

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import some
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.formats.markdown import Table, header_of
from continuity_hooks.formats.markdown_writer import Page, cell, inline
from continuity_hooks.protocols.progress.model import plain_number
from continuity_hooks.protocols.progress.specs.model import (
    COMPLETION_SECTION,
    LAYERS,
    Shard,
    load_tracker,
    tracker_path,
)
from continuity_hooks.protocols.progress.specs.reader import shard_table, split_number
from continuity_hooks.protocols.progress.values import rewritten

_EMPTY = """\
# Spec Pipeline Progress

**Project**: {name}
**Last updated**: {today}
**Overall**: 0/0 specs (0%)

## Shard Spec Status

| # | Shard | IA Spec | BE Spec | FE Spec |
|---|-------|---------|---------|---------|

## {completion}

Shards that have all three specs:
- (none yet)
"""


def add_shards(
    project: Project, shards: Sequence[tuple[str, str]], name: str, today: str
) -> dict[str, bytes]:
    """Returns the tracker, with a row for each shard that it does not have yet.

    A shard without a number gets the next one.
    """
    path = tracker_path(project)
    empty = _EMPTY.format(name=inline(name), today=today, completion=COMPLETION_SECTION)
    page = Page(path, project.tree.read(path) or empty.encode())
    table = shard_table(page.document())
    if table is None:
        message = f"{path} has no table with IA Spec, BE Spec and FE Spec columns"
        raise Refused(message, "add one, or remove the file")
    new = _new_shards(shards, project.load(load_tracker).shards)
    page.add_rows(table, [_row(table, number, title) for number, title in new])
    return {path: page.data}


def _new_shards(
    wanted: Sequence[tuple[str, str]], present: Sequence[Shard]
) -> list[tuple[str, str]]:
    names = {shard.key: shard.name.lower() for shard in present}
    reserved = {plain_number(number) for number, _title in wanted if number}
    new = []
    for number, title in wanted:
        if _folded(title) in names.values():
            continue
        if not number:
            number = _next_number([*names, *reserved])
        key = plain_number(number)
        if key in names:
            raise Refused(f"shard {number} is {names[key]}, not {title}", "give it another number")
        names[key] = _folded(title)
        new.append((number, title))
    return new


def _next_number(keys: Iterable[str]) -> str:
    highest = max((int(key) for key in keys if key.isdigit()), default=-1)
    return f"{highest + 1:02}"


def _row(table: Table, number: str, title: str) -> dict[str, str]:
    if "#" not in header_of(table):
        title = f"{number} {title}"
    row = {"#": number, "shard": cell(title), "name": cell(title)}
    for layer in LAYERS:
        row[f"{layer} spec"] = "❌"
    return row


def _folded(name: str) -> str:
    return " ".join(name.lower().split())


def find_shard(project: Project, typed: str) -> Shard:
    """Returns the one shard with a typed name or number, or raises CannotCheck."""
    shards = project.load(load_tracker).shards
    matches = [shard for shard in shards if shard.name.lower() == _folded(typed)]
    if not matches:
        matches = [shard for shard in shards if _is_numbered_as(shard, typed)]
    if len(matches) == 1:
        return matches[0]
    advice = "continuity spec init"
    if shards:
        advice = f"there are: {some([shard.label for shard in shards], 20)}"
    raise CannotCheck(f"{typed} names no one shard of {tracker_path(project)}", advice)


def _is_numbered_as(shard: Shard, typed: str) -> bool:
    """Tells whether a text names a shard by its number, as `3` and `03-profiles` do."""
    number, name = split_number(typed.strip())
    if not number or shard.key != plain_number(number):
        return False
    return name.lower() in ("", shard.name.lower())


def mark_done(project: Project, shard: Shard, layer: str) -> Edit:
    """Returns the edit that marks a shard's spec as done, in the table's own style."""
    path = tracker_path(project)
    spot = shard.cells[LAYERS.index(layer)]
    if not spot.start:
        raise Refused(f"{path}:{shard.line}: the row has no {layer.upper()} cell", "add it by hand")
    old = spot.text.strip()
    start = spot.text.index(old) if old else len(spot.text) // 2
    mark = "complete" if old[:1].isalpha() else "✅"  # A table of words stays one of words.
    new = rewritten(spot, [(start, start + len(old), mark)])
    return spot.replaced_by(new, path)
