"""What a change does to the rows of the task registry."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import slug
from continuity_hooks.core.change import Change
from continuity_hooks.protocols.team.memory import REGISTRY, memory_at
from continuity_hooks.protocols.team.registry import (
    FEATURE,
    ID,
    Key,
    Registry,
    Row,
    registry_in,
    successors,
)
from continuity_hooks.protocols.team.writes import NONE, Write, writes_of

RowEdit = tuple[Row | None, Row]  # What it was, unless it is new, and what it is.
_Cells = frozenset[tuple[str, str]]


class Versions(NamedTuple):
    """The registry after a change, beside its parents and its base."""

    new: Registry
    parents: list[Registry]  # Several, in a merge that could not merge the file.
    base: Registry

    @property
    def is_conflicted(self) -> bool:
        return len(self.parents) > 1

    def edits(self) -> Iterator[RowEdit]:
        """Yields each row that no parent has as it is now, after its earlier form or None."""
        renumbered = self._may_be_renumbered()
        for key, row in self.new.rows.items():
            earlier = self._in_parents(key)
            if not _is_among(row, earlier) and _without_id(row) not in renumbered:
                yield _origin(row, earlier), row

    def reopened(self) -> Iterator[RowEdit]:
        """Yields the rows where a merge takes one side, though the other ended the task."""
        if not self.is_conflicted:
            return
        for key, row in self.new.rows.items():
            sides = self._in_parents(key)
            if key not in self.base.rows or _is_ended(row) or not _is_among(row, sides):
                continue
            for side in sides:
                if _is_ended(side):
                    yield side, row

    def removed_ids(self) -> list[str]:
        """Returns the ids of the lost rows that every parent has, or that one added.

        A second row with the same id may go.
        """
        of_parents = [set(parent.rows) for parent in self.parents]
        kept = set.intersection(*of_parents)
        added = set.union(*of_parents) - set(self.base.rows)
        absent = (kept | added) - set(self.new.rows)
        lost: set[Key] = {(id_, repeats) for id_, repeats in absent if not repeats}
        if self.is_conflicted:
            lost |= self._lost_to_a_namesake()
        return [id_ for id_, _ in sorted(lost)]

    def first_out_of_place(self) -> Row | None:
        """Returns the first row that is above an old one which it should follow, or None.

        It should follow if it is new, or was below that row.
        """
        old_position = {key: position for position, key in enumerate(self.base.rows)}
        added_lines = {new.line for old, new in self.edits() if old is None}
        for (key, row), (next_key, next_row) in pairwise(self.new.rows.items()):
            if next_key not in old_position:
                continue
            is_inserted = row.line in added_lines and row.table == next_row.table
            is_moved_up = key in old_position and old_position[key] > old_position[next_key]
            if is_inserted or is_moved_up:
                return row
        return None

    def _in_parents(self, key: Key) -> list[Row]:
        return [parent.rows[key] for parent in self.parents if key in parent.rows]

    def _added_in(self, registry: Registry) -> dict[Key, Row]:
        return {key: row for key, row in registry.rows.items() if key not in self.base.rows}

    def _lost_to_a_namesake(self) -> set[Key]:
        """Returns the added rows that a merge lost because both sides used one id."""
        merged = [task_of(row) for row in self._added_in(self.new).values()]
        added = set()
        for parent in self.parents:
            added |= {(key, task_of(row)) for key, row in self._added_in(parent).items()}
        if len(added) <= len(merged):
            return set()
        return {key for key, task in added if task not in merged}

    def _may_be_renumbered(self) -> set[_Cells]:
        """Returns the cells, without the id, of the rows that may rightly get a new id.

        Two branches can make two rows with one id, and one of them must then change.
        """
        found = set()
        for parent in self.parents:
            for key, old in parent.rows.items():
                if self._may_share_its_id(key):
                    found.add(_without_id(old))
        return found

    def _may_share_its_id(self, key: Key) -> bool:
        _id, repeats = key
        if repeats:
            return True
        return self.is_conflicted and key not in self.base.rows


@lru_cache(maxsize=1)  # Five rules ask about the same change in turn.
def versions_of(change: Change) -> Versions | None:
    """Returns the registry's versions, or None if no write is to be judged row by row."""
    for write in writes_of(change):
        if write.name == REGISTRY and write.right != NONE and not write.is_repair:
            return _versions_in(write)
    return None


def row_edits(change: Change) -> list[RowEdit]:
    """Returns each row that a change adds or edits, as a pair of its old and new form."""
    versions = versions_of(change)
    return list(versions.edits()) if versions else []


def task_of(row: Row) -> tuple[str, ...]:
    """Returns a row's feature and agents, which tell its task from another whatever its id."""
    return (slug(row.text(FEATURE)), *row.agents)


def _versions_in(write: Write) -> Versions:
    new = registry_in(memory_at(write.path, write.new))
    if write.conflict:
        base, *parents = (registry_in(memory_at(write.path, side)) for side in write.conflict)
        return Versions(new, parents, base)
    old = registry_in(memory_at(write.path, write.old))
    return Versions(new, parents=[old], base=old)


def _origin(row: Row, earlier: list[Row]) -> Row | None:
    """Returns the parent's row that a row came from: the one with its status, else the first."""
    for old in earlier:
        if old.status == row.status:
            return old
    return earlier[0] if earlier else None


def _is_among(row: Row, others: list[Row]) -> bool:
    return any(row.values == other.values for other in others)


def _is_ended(row: Row) -> bool:
    return not successors(row.status)


def _without_id(row: Row) -> _Cells:
    return frozenset({**row.values, ID: ""}.items())
