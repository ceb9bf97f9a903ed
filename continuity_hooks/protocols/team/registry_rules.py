"""Rules on the rows of the task registry."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from continuity_hooks.base.wording import slug, some
from continuity_hooks.core.change import Change, State
from continuity_hooks.core.model import Finding
from continuity_hooks.protocols.team.memory import REGISTRY, TEAM_LEAD, memory_at
from continuity_hooks.protocols.team.registry import (
    AGENT,
    BLOCKED,
    BLOCKERS,
    FEATURE,
    ID,
    PLANNED,
    STATUS,
    STATUSES,
    UPDATED,
    Key,
    Registry,
    Row,
    load_registry,
    registry_in,
    setters,
    successors,
)
from continuity_hooks.protocols.team.writes import NONE, writes_of


class _Versions(NamedTuple):
    new: Registry
    parents: list[Registry]  # Several, in a merge that could not merge the file.
    base: Registry

    def edits(self) -> Iterator[tuple[Row | None, Row]]:
        """Each row that no parent has as it is now, and what it was."""
        for key, row in self.new.rows.items():
            earlier = [parent.rows[key] for parent in self.parents if key in parent.rows]
            if not any(row.values == old.values for old in earlier) and not self._is_renumbered(
                row
            ):
                # Of a row that was merged cell by cell, the side whose status it has.
                yield min(earlier, key=lambda old: old.status != row.status, default=None), row

    def removed(self) -> list[Key]:
        kept = [set(parent.rows) for parent in self.parents]
        wanted = set.intersection(*kept) | (set.union(*kept) - set(self.base.rows))
        lost = {key for key in wanted - set(self.new.rows) if not key[1]}
        if len(self.parents) > 1:  # Each side may have added another task under one id.
            tasks = Counter(
                _task(row) for key, row in self.new.rows.items() if key not in self.base.rows
            )
            added = {
                (key, _task(row))
                for p in self.parents
                for key, row in p.rows.items()
                if key not in self.base.rows
            }
            is_short = len(added) > tasks.total()
            lost |= {key for key, task in added if is_short and not tasks[task]}
        return sorted(lost)

    def reopened(self) -> Iterator[tuple[Row, Row]]:
        """Rows for which a merge takes one side, although the other side has ended the task."""
        for key, row in self.new.rows.items() if len(self.parents) > 1 else ():
            sides = [
                parent.rows[key]
                for parent in self.parents
                if key in parent.rows and key in self.base.rows
            ]
            if successors(row.status) and any(row.values == side.values for side in sides):
                yield from ((side, row) for side in sides if not successors(side.status))

    def _is_renumbered(self, row: Row) -> bool:
        """Two rows with one id, which two branches can make, are told apart by giving one a new id."""
        twins = (
            old
            for parent in self.parents
            for key, old in parent.rows.items()
            if key[1] or (len(self.parents) > 1 and key not in self.base.rows)
        )
        return any({**old.values, ID: ""} == {**row.values, ID: ""} for old in twins)


def foreign_row_edited(change: Change) -> Iterator[Finding]:
    """Someone other than team-lead changed another agent's registry row, beyond a status that is theirs to set.

    Whoever may set a status may also write that row's Blockers and Last Updated. Only team-lead changes a row's
    feature or agent.
    """
    agent = change.actor.name.lower()
    for old, new in _edits(change):
        if old and agent in old.agents and agent != TEAM_LEAD and _task(old) != _task(new):
            message = f"{agent} gives {old.text(ID)} another feature or agent, which is for {TEAM_LEAD} to do"
            yield _finding(
                change, new, "cells", message, f"put those cells back, and ask {TEAM_LEAD}"
            )
        elif old and agent not in ("", TEAM_LEAD, *old.agents):
            free = (
                (STATUS, BLOCKERS, UPDATED)
                if new.status != old.status or new.status == BLOCKED
                else (STATUS,)
            )
            columns = [
                c
                for c in {**old.values, **new.values}
                if c not in free and old.text(c) != new.text(c)
            ]
            if columns:
                message = f"{old.text(ID)} is {old.text(AGENT) or TEAM_LEAD}'s, and {agent} changes its {some(columns)}"
                yield _finding(
                    change, new, "cells", message, "put those cells back, and tell the row's agent"
                )


def registry_reordered(change: Change) -> Iterator[Finding]:
    """Rows of the registry were moved or removed, or a new one is not at the bottom.

    Rows that stay in place are what lets parallel updates merge. A task that is dropped is `cancelled`.
    """
    versions = _versions(change)
    if versions is None:
        return
    new, path = versions.new, versions.new.file.path
    advice = (
        f"{change.undo(path)}; add rows at the bottom, and cancel a task instead of removing it"
    )
    if len(versions.parents) > 1:
        advice = "keep the rows of both sides; if two share an id, give one a new id"
    if not new.tables and versions.parents[0].tables:
        cause = (
            new.file.fault[1]
            if new.file.fault
            else "it has no table with the columns Task ID and Status"
        )
        yield Finding(
            path,
            None,
            f"every row is lost: {'it was deleted' if new.file.data is None else cause}",
            advice,
        )
    elif removed := versions.removed():
        yield Finding(path, None, f"rows were removed: {some([id_ for id_, _ in removed])}", advice)
    elif moved := _out_of_place(versions):
        yield Finding(
            path, moved.line, f"{moved.text(ID)} is above a row that came before it", advice
        )


def row_created_by_non_lead(change: Change) -> Iterator[Finding]:
    """Someone other than team-lead adds a row to the registry."""
    for old, new in _edits(change):
        if not old and change.actor.name.lower() not in ("", TEAM_LEAD):
            message = f"{change.actor.name} adds {new.text(ID)}, and only {TEAM_LEAD} creates tasks"
            yield _finding(change, new, "new", message, f"take the row out, and ask {TEAM_LEAD}")


def invalid_status_transition(change: Change) -> Iterator[Finding]:
    """A row gets an unknown status or skips a step, or a new row is not planned.

    A task goes planned, in-progress, review, done, merged, one step in a commit; a review may go back to in-progress.
    Any of those may become blocked, deferred or cancelled. Blocked and deferred go back to planned, in-progress or
    review. Merged and cancelled are final.
    """
    versions = _versions(change)
    for old, new in (*versions.edits(), *versions.reopened()) if versions else ():
        if old and old.status == new.status:
            continue
        allowed = successors(old.status) if old else (PLANNED,)
        if new.status not in STATUSES:
            message = f"`{new.text(STATUS)}` is not a status"
        else:
            message = (
                f"{new.text(ID)} "
                + (f"goes from {old.status} to" if old else "is new, and")
                + f" {new.status}"
            )
        if new.status not in allowed:
            advice = (
                f"it may be: {', '.join(allowed)}"
                if allowed
                else "that status is final; add a new task"
            )
            yield _finding(change, new, STATUS, message, advice)


def status_set_by_wrong_role(change: Change) -> Iterator[Finding]:
    """The committer does not own this change of status.

    The assigned worker sets in-progress and review. The reviewer sets done, and may send a review back. team-lead sets
    planned, merged and deferred; project-owner sets deferred and cancelled. Anyone may set blocked.
    """
    agent = change.actor.name.lower()
    for old, new in _edits(change):
        if agent and old and new.status != old.status and new.status in successors(old.status):
            allowed = setters(old, new.status)
            if (
                allowed is not None
                and agent not in allowed
                and (old.status in STATUSES or agent != TEAM_LEAD)
            ):
                who = " or ".join(allowed)
                message = f"{agent} sets {new.text(ID)} to {new.status}, which is for {who} to do"
                yield _finding(
                    change, new, STATUS, message, f"put `{old.text(STATUS)}` back, and ask {who}"
                )


def blocked_without_blocker(state: State) -> Iterator[Finding]:
    """A task is blocked, and its Blockers cell is empty or a dash. Nobody can lift a block that has no cause."""
    registry = state.project.load(load_registry)
    for row in registry.rows.values():
        if row.status == BLOCKED and not row.has_blocker:
            advice = "say what blocks it: continuity team task set ID blocked --blocker 'TEXT'"
            yield Finding(
                registry.file.path,
                row.line,
                f"{row.text(ID)} is blocked, and names no blocker",
                advice,
            )


@lru_cache(maxsize=1)
def _versions(change: Change) -> _Versions | None:
    for write in writes_of(change):
        if write.name == REGISTRY and write.right != NONE and not write.is_repair:
            sides = (write.new, *(write.conflict or (write.old, write.old)))
            new, base, *parents = (registry_in(memory_at(write.path, data)) for data in sides)
            return _Versions(new, parents, base)
    return None


def _edits(change: Change) -> Iterator[tuple[Row | None, Row]]:
    versions = _versions(change)
    return versions.edits() if versions else iter(())


def _out_of_place(versions: _Versions) -> Row | None:
    old = {key: at for at, key in enumerate(versions.base.rows)}
    rows = list(versions.new.rows.items())
    added = {row.line for earlier, row in versions.edits() if earlier is None}
    for (key, row), (next_key, next_row) in pairwise(rows):
        is_inserted = row.line in added and row.table == next_row.table
        if next_key in old and (is_inserted or old.get(key, -1) > old[next_key]):
            return row
    return None


def _task(row: Row) -> tuple[str, ...]:
    return (slug(row.text(FEATURE)), *row.agents)


def _finding(change: Change, row: Row, subject: str, message: str, advice: str) -> Finding:
    path = change.after.load(load_registry).file.path
    return Finding(path, row.line, message, advice, ("row", row.text(ID), subject))
