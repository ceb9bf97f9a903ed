"""Writes the spec tracker. The roll-up mends its total and its list afterwards."""

from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import some
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.formats.markdown import header_of
from continuity_hooks.formats.writing import Page, cell, inline
from continuity_hooks.protocols.progress.model import plain_number
from continuity_hooks.protocols.progress.spec_reader import shard_table, split_number
from continuity_hooks.protocols.progress.specs import (
    COMPLETION_SECTION,
    LAYERS,
    Shard,
    load_tracker,
    tracker_path,
)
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
    """Those that the tracker has stay as they are. One without a number gets the next."""
    path, tracker = tracker_path(project), project.load(load_tracker)
    empty = _EMPTY.format(name=inline(name), today=today, completion=COMPLETION_SECTION)
    page = Page(path, project.tree.read(path) or empty.encode())
    table = shard_table(page.document())
    if table is None:
        raise Refused(
            f"{path} has no table with IA Spec, BE Spec and FE Spec columns",
            "add one, or remove the file",
        )
    known = {shard.key: shard.name.lower() for shard in tracker.shards}
    reserved = {plain_number(number) for number, _ in shards if number}
    rows = []
    for number, title in shards:
        if " ".join(title.lower().split()) in known.values():
            continue
        if number and plain_number(number) in known:
            raise Refused(
                f"shard {number} is {known[plain_number(number)]}, not {title}",
                "give it another number",
            )
        number = (
            number
            or f"{max((int(n) for n in (*known, *reserved) if n.isdigit()), default=-1) + 1:02}"
        )
        known[plain_number(number)] = " ".join(title.lower().split())
        values = {"#": number, **{f"{layer} spec": "❌" for layer in LAYERS}}
        values["shard"] = values["name"] = cell(
            title if "#" in header_of(table) else f"{number} {title}"
        )
        rows.append(values)
    page.add_rows(table, rows)
    return {path: page.data}


def find_shard(project: Project, typed: str) -> Shard:
    shards = project.load(load_tracker).shards
    number, name = split_number(typed.strip())
    named = [shard for shard in shards if shard.name.lower() == " ".join(typed.lower().split())]
    numbered = [
        s
        for s in shards
        if number and s.key == plain_number(number) and name.lower() in ("", s.name.lower())
    ]
    if len(named or numbered) != 1:
        known = (
            f"there are: {some([f'{s.number} {s.name}'.strip() for s in shards], 20)}"
            if shards
            else "continuity spec init"
        )
        raise CannotCheck(f"{typed} names no one shard of {tracker_path(project)}", known)
    return (named or numbered)[0]


def mark_done(project: Project, shard: Shard, layer: str) -> Edit:
    spot = shard.cells[LAYERS.index(layer)]
    if not spot.start:
        raise Refused(
            f"{tracker_path(project)}:{shard.line}: the row has no {layer.upper()} cell",
            "add it by hand",
        )
    old = spot.text.strip()
    start = spot.text.index(old) if old else len(spot.text) // 2
    new = rewritten(spot, [(start, start + len(old), "complete" if old[:1].isalpha() else "✅")])
    return spot.replaced_by(new, tracker_path(project))
