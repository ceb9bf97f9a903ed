"""Tells a writer's changes to a file from a person's, so that a commit can take only the first."""

from collections import Counter
from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.line_diff import stretches
from continuity_hooks.formats.text import newline_of

# For each line, how many more of it there are through the writer's edits. It may be negative.
Balance = Counter[str]
_MOVES = "\n"  # No line is this. In a balance it says that the writer has moved lines too.


class Entangled(Exception):
    """The writer's edit changes a line of the person's, or belongs under one."""


class _Line(NamedTuple):
    text: str
    is_on_disk: bool
    is_committed: bool


def lines_of(data: bytes | None) -> list[str]:
    """Returns the lines with their endings, in an encoding that gives every byte a character."""
    return [line.decode("latin-1") for line in (data or b"").splitlines(keepends=True)]


def _bare(lines: Sequence[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def balance_of(old: bytes | None, new: bytes | None) -> Balance:
    old_texts, new_texts = _bare(lines_of(old)), _bare(lines_of(new))
    balance = Counter(new_texts)
    balance.subtract(old_texts)
    if any(text.strip() for text in _moved(old_texts, new_texts)):
        balance[_MOVES] = 1
    return balance


def _moved(old: list[str], new: list[str]) -> Counter[str]:
    """Returns the lines that are gone from one place and new in another."""
    changed = [stretch for stretch in stretches(old, new) if not stretch.is_equal]
    gone = Counter(old[at] for stretch in changed for at in stretch.old)
    return gone & Counter(new[at] for stretch in changed for at in stretch.new)


def persons_lines(staged: bytes, on_disk: bytes, earlier: Balance) -> list[bytes]:
    """Returns the lines that a person has added to a file since it was staged."""
    lines = _sorted_out(staged, on_disk, earlier)
    return [
        line.text.encode("latin-1") for line in lines if not line.is_committed and line.is_on_disk
    ]


def without_persons_edits(staged: bytes, old: bytes, new: bytes, earlier: Balance) -> bytes | None:
    """Returns the staged file with only the writer's edits, or None if all edits are the writer's.

    Those are the edit from `old` to `new`, and the `earlier` ones. Raises `Entangled`.
    """
    lines = list(_sorted_out(staged, old, earlier))
    if all(line.is_on_disk == line.is_committed for line in lines):
        return None
    on_disk = [at for at, line in enumerate(lines) if line.is_on_disk]
    written = lines_of(new)
    removed: set[int] = set()
    added: dict[int, list[str]] = {}  # By the line that they follow.
    for stretch in stretches(_bare(lines_of(old)), _bare(written)):
        if stretch.is_equal:
            continue
        replaced = [on_disk[at] for at in stretch.old]
        texts = [written[at] for at in stretch.new]
        above = on_disk[stretch.old.start - 1] if stretch.old.start else -1
        if not all(lines[at].is_committed for at in replaced):
            raise Entangled
        if not replaced and _belongs_to_persons_line(texts[0], lines[: above + 1]):
            raise Entangled
        if len(texts) < len(replaced) and _strands_a_line(lines, replaced):
            raise Entangled
        removed.update(replaced)
        added[replaced[-1] if replaced else above] = texts
    kept = added.get(-1, [])
    for at, line in enumerate(lines):
        kept += [line.text] * (line.is_committed and at not in removed) + added.get(at, [])
    return _joined(kept, newline_of(staged).decode())


def _sorted_out(staged: bytes, on_disk: bytes, earlier: Balance) -> Iterator[_Line]:
    """Yields the lines of both versions in order, each with whether the commit is to have it."""
    old, new = lines_of(staged), lines_of(on_disk)
    old_texts, new_texts = _bare(old), _bare(new)
    moved = _moved(old_texts, new_texts) if earlier[_MOVES] else Counter()
    added, removed = +earlier + moved, -earlier + moved
    for stretch in stretches(old_texts, new_texts):
        if stretch.is_equal:
            yield _Line(old[stretch.old.start], is_on_disk=True, is_committed=True)
            continue
        for at in stretch.old:
            is_ours = removed[old_texts[at]] > 0
            removed[old_texts[at]] -= is_ours
            yield _Line(old[at], is_on_disk=False, is_committed=not is_ours)
        for at in stretch.new:
            is_ours = added[new_texts[at]] > 0
            added[new_texts[at]] -= is_ours
            yield _Line(new[at], is_on_disk=True, is_committed=is_ours)


def _belongs_to_persons_line(text: str, above: Sequence[_Line]) -> bool:
    """Tells whether a new line is indented under one that only the person has."""
    for line in reversed(above):
        if line.is_on_disk and line.text.strip() and _indent(line.text) < _indent(text):
            return not line.is_committed
    return False


def _strands_a_line(lines: Sequence[_Line], removed: Sequence[int]) -> bool:
    """Tells whether a line that the person has deleted belongs under those that are removed."""
    depth = min(_indent(lines[at].text) for at in removed)
    for at in range(removed[0], len(lines)):
        line = lines[at]
        if line.is_on_disk and at > removed[-1]:
            break
        if line.is_committed and not line.is_on_disk and _indent(line.text) > depth:
            return True
    return False


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" \t"))


def _joined(lines: list[str], newline: str) -> bytes:
    """Joins lines, and ends any that had no ending because it was a file's last."""
    ended = [line if line.endswith(("\n", "\r")) else line + newline for line in lines[:-1]]
    return "".join([*ended, *lines[-1:]]).encode("latin-1")
