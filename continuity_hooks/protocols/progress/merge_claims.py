"""Merges the files of a claim that both sides widened or narrowed."""

from continuity_hooks.core.model import apply_edits
from continuity_hooks.protocols.progress.claim_reader import attributes, path_of
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.merge_units import Unit
from continuity_hooks.protocols.progress.narrowing import drop_path
from continuity_hooks.protocols.progress.operations import as_list


def with_files_of_both(base: Unit, ours: Unit, theirs: Unit) -> tuple[str, ...] | None:
    """Our lines under the flag, with their changes. None if the sides disagree."""
    if not (base.claim and ours.claim and theirs.claim):
        return None
    if not _holder(base) == _holder(ours) == _holder(theirs):
        return _handed_over(base, ours, theirs)
    old, our_files, their_files = map(_files, (base, ours, theirs))
    added = [path for path in their_files if path not in old and path not in our_files]
    dropped = [path for path in old if path not in their_files]
    data = _dedented(ours)
    if added:
        data = _with_files_line(data, added)
    for path in dropped:
        while edits := drop_path(Editor("", data), 1, path):
            data = apply_edits(data, edits)
    editor = Editor("", data)
    if not editor.attribute_lines(editor.items[1], "files"):
        return None
    lines = editor.attribute_lines(editor.items[1])
    return tuple(_margin(ours) + editor.source(line) for line in lines)


def _handed_over(base: Unit, ours: Unit, theirs: Unit) -> tuple[str, ...] | None:
    """The side that names a successor, if it has every file that the old owner added."""
    for successors, owners in ((ours, theirs), (theirs, ours)):
        added = set(_files(owners)) - set(_files(base))
        if _holder(owners) == _holder(base) and added.issubset(_files(successors)):
            return successors.claim
    return None


def _with_files_line(data: bytes, paths: list[str]) -> bytes:
    editor = Editor("", data)
    item = editor.items[1]
    lines_above = editor.attribute_lines(item, "files") or editor.title_lines(item)
    edit = editor.add_children(item, lines_above[-1], [f"files: {as_list(paths)}"])
    return apply_edits(data, [edit])


def _margin(unit: Unit) -> str:
    return unit.lines[0].removesuffix(unit.lines[0].lstrip())


def _dedented(unit: Unit) -> bytes:
    """The item as a list of its own. An indented one would be read as code."""
    return "\n".join(line.removeprefix(_margin(unit)) for line in unit.lines).encode()


def _values(unit: Unit, key: str) -> list[str]:
    item = Editor("", _dedented(unit)).items[1]
    return [value for found in attributes(item) if found.key == key for value in found.values]


def _holder(unit: Unit) -> tuple[str, list[str]]:
    return (unit.owner, _values(unit, "branch"))


def _files(unit: Unit) -> list[str]:
    return [path_of(value) or value for value in _values(unit, "files")]
