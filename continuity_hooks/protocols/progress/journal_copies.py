"""Makes one record of the copies that a generated page holds, such as a digest and a full log.

Copies have one id and one title, and no field of the protocol in which they contradict each other.
"""

import re
from collections.abc import Iterable

from continuity_hooks.protocols.progress.journal import BLOCKER, Field, Record
from continuity_hooks.protocols.progress.journal_rules import (
    FIELDS,
    FIELDS_ONCE_RESOLVED,
    confidence_of,
    stated_uses,
)

_WORD = re.compile(r"[^\W_]+")
_CUT_SHORT = re.compile(r"\w*(?:…|\.\.\.)\W*$")  # The end of "Round at the last st…".
_LONGEST_WORD = 80


def words_of(text: str) -> list[str]:
    """Without emphasis, punctuation or letter case."""
    return _WORD.findall(text.casefold())


def without_repeats(copies: Iterable[Record]) -> tuple[Record, ...]:
    """Each record once, where it first appears, with the fields of all its copies."""
    namesakes: dict[tuple[str, str], list[Record]] = {}
    for copy in copies:
        _add_copy(namesakes.setdefault((copy.id, copy.title), []), copy)
    records = [record for group in namesakes.values() for record in group]
    return tuple(sorted(records, key=lambda record: record.line))


def _add_copy(namesakes: list[Record], copy: Record) -> None:
    for at, record in enumerate(namesakes):
        if not _contradictions(record, copy):
            namesakes[at] = _joined(record, copy)
            return
    if namesakes:
        copy = copy._replace(differs_in=_contradictions(namesakes[0], copy))
    namesakes.append(copy)


def _joined(record: Record, copy: Record) -> Record:
    fields = list(record.fields)
    for field in copy.fields:
        _add_field(fields, field)
    return record._replace(fields=tuple(fields), repeats=(*record.copies, copy))


def _add_field(fields: list[Field], new: Field) -> None:
    """Of two that say the same, the fuller stays."""
    for at, known in enumerate(fields):
        is_same_name = _is_named(known, new.name) or _is_named(new, known.name)
        if is_same_name and _agree(known.value, new.value):
            if len(_said(new.value)) > len(_said(known.value)):
                fields[at] = new
            return
    fields.append(new)


def _contradictions(record: Record, copy: Record) -> tuple[str, ...]:
    names = FIELDS[record.kind]
    if record.kind == BLOCKER:
        names += FIELDS_ONCE_RESOLVED
    return tuple(name for name in names if _differ_in(name, record, copy))


def _differ_in(name: str, record: Record, copy: Record) -> bool:
    if name == "Confidence":
        return _differ_in_confidence(record, copy)
    ours = _values(record, name)
    theirs = _values(copy, name)
    if not ours or not theirs:
        return False
    return not any(_agree(one, other) for one in ours for other in theirs)


def _differ_in_confidence(record: Record, copy: Record) -> bool:
    ours = confidence_of(record)
    theirs = confidence_of(copy)
    if ours is None or theirs is None:
        return False
    if stated_uses(record) is None or stated_uses(copy) is None:
        return ours.millionths != theirs.millionths
    return ours != theirs


def _values(record: Record, name: str) -> list[str]:
    return [field.value for field in record.fields if field.value and _is_named(field, name)]


def _is_named(field: Field, name: str) -> bool:
    """`Options` will do for `Options considered`."""
    name = name.lower()
    return field.name in (name, name.split()[0])


def _agree(one: str, other: str) -> bool:
    """A digest may give only the start of a value."""
    pairs = zip(_said(one), _said(other), strict=False)
    return all(ours == theirs for ours, theirs in pairs)


def _said(value: str) -> list[str]:
    """The words of a value, but for one that an ellipsis may have cut."""
    cut = _CUT_SHORT.search(value, max(len(value) - _LONGEST_WORD, 0))
    if cut:
        value = value[: cut.start()]
    return words_of(value)
