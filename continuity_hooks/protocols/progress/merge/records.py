"""Merges a file of blockers, patterns or decisions record by record.

A merge of lines sees a record that moved to another section as a heading that moved past it, and
carries the other side's new record along.
"""

import re
from collections import Counter
from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.protocol_parts import Merged, Sides, as_conflict
from continuity_hooks.formats.markdown import Document, Heading, plain
from continuity_hooks.formats.text import saved_like, split_bom, with_lf
from continuity_hooks.protocols.progress.merge.items import merge_items
from continuity_hooks.protocols.progress.records.model import FILE_OF, KIND_OF_WORD

_WORDS = "|".join([*FILE_OF, *KIND_OF_WORD])
_ID = re.compile(rf"(?i)[\W_]*((?:{_WORDS})-\d+(?:-REVIEW)?)")  # Of "**BLK-002**: No tide data".
_COUNT = re.compile(r"\s*\(\d+\)$")  # Of "Active Blockers (2)".

_Key = tuple[str, int]  # A name, and how many blocks above have it too.
_TOP: _Key = ("", 0)


class _Block(NamedTuple):
    """A record with its subsections, or a section's heading with its prose."""

    section: _Key  # A section's is its own key.
    text: bytes  # Without the blank lines around it.
    gap: bytes  # The blank lines above it.


_Blocks = dict[_Key, _Block]


def keeping_sections(sides: Sides, by_lines: Merged) -> Merged:
    """Returns a merge that has every record whole and in its section.

    That is the merge by lines if it does so, or if a section was renamed or removed. Otherwise the
    file is merged again, record by record.
    """
    old_ids = _unique_ids(sides.base)
    base = _read_blocks(sides.base, old_ids)
    ours = _read_blocks(sides.ours, old_ids)
    theirs = _read_blocks(sides.theirs, old_ids)
    merged: _Blocks = {}
    is_clean = True
    for key in _in_order(ours, theirs):
        versions = (base.get(key), ours.get(key), theirs.get(key))
        text, is_agreed = _merge_text(*versions, sides.marker_size)
        is_clean = is_clean and is_agreed
        if text:
            merged[key] = _placed(*versions)._replace(text=text)
    sections = {_TOP, *merged}
    if any(block.section not in sections for block in merged.values()):
        return by_lines  # A section was renamed or removed, which only the lines can follow.
    if by_lines.is_clean and _gist(_read_blocks(by_lines.data, old_ids)) == _gist(merged):
        return by_lines
    return Merged(_joined(merged, sides.ours), is_clean)


def _unique_ids(base: bytes) -> set[str]:
    """Returns the ids that occur once in the base, and so are enough to know a record by.

    A new id is not enough, since both sides may give it to different records.
    """
    ids = Counter(_id_of(heading) for heading in Document(base).headings)
    return {record_id for record_id, number in ids.items() if record_id and number == 1}


def _id_of(heading: Heading) -> str:
    found = _ID.match(heading.text)
    return found[1].upper() if found else ""


def _read_blocks(data: bytes, old_ids: set[str]) -> _Blocks:
    _, text = split_bom(data)
    lines = with_lf(text).splitlines(keepends=True)
    headings = {heading.line: heading for heading in _outside_records(Document(data).headings)}
    seen: Counter[str] = Counter()
    key = section = _TOP
    sections = {_TOP: _TOP}
    sources: dict[_Key, list[bytes]] = {_TOP: []}
    for number, line in enumerate(lines, 1):
        if heading := headings.get(number):
            name = _name_of(heading, old_ids)
            key = (name, seen[name])
            seen[name] += 1
            if not _id_of(heading):
                section = key
            sections[key] = section
        sources.setdefault(key, []).append(line)
    blocks = {}
    gap = b""
    for key, source in sources.items():
        blank_lines = []
        while source and not source[-1].strip():
            blank_lines.append(source.pop())
        if source:
            blocks[key] = _Block(sections[key], b"".join(source).removesuffix(b"\n"), gap)
        gap = b"".join(reversed(blank_lines))
    return blocks


def _outside_records(headings: Sequence[Heading]) -> list[Heading]:
    """Returns the headings, without the subheadings inside a record."""
    found = []
    record = None
    for heading in headings:
        if _id_of(heading):
            record = heading
        elif record and heading.level > record.level:
            continue
        else:
            record = None
        found.append(heading)
    return found


def _name_of(heading: Heading, old_ids: set[str]) -> str:
    if _id_of(heading) in old_ids:
        return _id_of(heading)
    return "#" + _COUNT.sub("", plain(heading.text)).casefold()


def _in_order(ours: _Blocks, theirs: _Blocks) -> list[_Key]:
    """Returns our keys in order, with each that only they have before the next shared one."""
    before: dict[_Key, list[_Key]] = {}
    waiting: list[_Key] = []
    for key in theirs:
        if key in ours:
            before[key] = waiting
            waiting = []
        else:
            waiting.append(key)
    order = []
    for key in ours:
        order += [*before.get(key, []), key]
    return order + waiting


def _merge_text(
    base: _Block | None, ours: _Block | None, theirs: _Block | None, marker_size: int
) -> tuple[bytes, bool]:
    """Returns a block's merged text, which is empty if it is removed, and whether it is clean."""
    old = base.text if base else b""
    our_text = ours.text if ours else b""
    their_text = theirs.text if theirs else b""
    if their_text in (old, our_text):
        return our_text, True
    if our_text == old:
        return their_text, True
    if not (base and ours and theirs):  # Both wrote it, or one removed what the other changed.
        return as_conflict(our_text, their_text, marker_size).removesuffix(b"\n"), False
    data, is_clean = merge_items(
        old + b"\n", our_text + b"\n", their_text + b"\n", is_log=True, marker_size=marker_size
    )
    return data.removesuffix(b"\n"), is_clean


def _placed(base: _Block | None, ours: _Block | None, theirs: _Block | None) -> _Block:
    """Returns the version of a block whose section counts: theirs if only they moved it."""
    if ours and theirs and base and ours.section == base.section != theirs.section:
        return theirs
    block = ours or theirs
    assert block
    return block


def _gist(blocks: _Blocks) -> dict[_Key, tuple[_Key, list[bytes]]]:
    """Returns each block's section and words, for comparing two merges whatever their layout."""
    return {key: (block.section, sorted(block.text.split())) for key, block in blocks.items()}


def _joined(blocks: _Blocks, model: bytes) -> bytes:
    """Joins the blocks into a file, with the line endings and byte order mark of `model`."""
    by_section: dict[_Key, list[_Block]] = {_TOP: []}
    for key, block in blocks.items():
        if key == block.section:
            by_section[key] = [block]
    for key, block in blocks.items():
        if key != block.section:
            by_section[block.section].append(block)
    parts = []
    for section in by_section.values():
        parts += [block.gap + block.text + b"\n" for block in section]
    return saved_like(model, b"".join(parts))
