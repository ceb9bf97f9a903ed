"""Rules on the rows of the task registry."""

from collections.abc import Iterator

from continuity_hooks.base.wording import some
from continuity_hooks.core.change import Change, State
from continuity_hooks.core.model import Finding
from continuity_hooks.protocols.team.memory import TEAM_LEAD
from continuity_hooks.protocols.team.registry import (
    AGENT,
    BLOCKED,
    BLOCKERS,
    ID,
    NO_TABLE,
    PLANNED,
    STATUS,
    STATUSES,
    UPDATED,
    Registry,
    Row,
    load_registry,
    setters,
    successors,
)
from continuity_hooks.protocols.team.row_changes import row_edits, task_of, versions_of


def foreign_row_edited(change: Change) -> Iterator[Finding]:
    """An agent changes another agent's row in the task registry.

    Only team-lead may do that freely, and only team-lead changes a row's feature or agent. Others
    may set a status that belongs to their role, as the reviewer sets done. Whoever may set the
    status may also write that row's Blockers and Last Updated cells.
    """
    agent = change.actor.name.lower()
    if agent in ("", TEAM_LEAD):
        return
    for old, new in row_edits(change):
        if old is None:
            continue
        task = old.text(ID)
        if agent in old.agents:
            if task_of(old) != task_of(new):
                message = (
                    f"{agent} gives {task} another feature or agent, which is for {TEAM_LEAD} to do"
                )
                advice = f"put those cells back, and ask {TEAM_LEAD}"
                yield _finding(change, new, "cells", message, advice)
        elif columns := _changed_beyond_status(old, new):
            owner = old.text(AGENT) or TEAM_LEAD
            message = f"{task} is {owner}'s, and {agent} changes its {some(columns)}"
            advice = "put those cells back, and tell the row's agent"
            yield _finding(change, new, "cells", message, advice)


def registry_reordered(change: Change) -> Iterator[Finding]:
    """A row of the task registry is moved or removed, or added above the bottom.

    Git can merge parallel updates only because the rows stay in place. To drop a task, keep its row
    and set its status to `cancelled`.
    """
    versions = versions_of(change)
    if versions is None:
        return
    path = versions.new.file.path
    if versions.is_conflicted:
        advice = "keep the rows of both sides; if two share an id, give one a new id"
    else:
        advice = (
            f"{change.undo(path)}; add rows at the bottom, and cancel a task instead of removing it"
        )
    if versions.parents[0].tables and not versions.new.tables:
        yield Finding(path, None, f"every row is lost: {_why_no_rows(versions.new)}", advice)
    elif removed := versions.removed_ids():
        yield Finding(path, None, f"rows were removed: {some(removed)}", advice)
    elif moved := versions.first_out_of_place():
        message = f"{moved.text(ID)} is above a row that came before it"
        yield Finding(path, moved.line, message, advice)


def row_created_by_non_lead(change: Change) -> Iterator[Finding]:
    """Someone other than team-lead adds a row to the task registry.

    Each row is a task, and it is team-lead who hands out the tasks.
    """
    if change.actor.name.lower() in ("", TEAM_LEAD):
        return
    for old, new in row_edits(change):
        if old is None:
            message = f"{change.actor.name} adds {new.text(ID)}, and only {TEAM_LEAD} creates tasks"
            yield _finding(change, new, "new", message, f"take the row out, and ask {TEAM_LEAD}")


def invalid_status_transition(change: Change) -> Iterator[Finding]:
    """A task in the registry skips a step, or gets a status that does not exist.

    A status moves by one step in each commit:

    - A new task starts as planned. It then goes to in-progress, review, done and merged.
    - A task in review may go back to in-progress.
    - Until it is merged, a task may become blocked, deferred or cancelled.
    - A blocked or deferred task goes back to planned, in-progress or review.
    - Merged and cancelled are final.
    """
    versions = versions_of(change)
    if versions is None:
        return
    for old, new in [*versions.edits(), *versions.reopened()]:
        if old and old.status == new.status:
            continue
        allowed = successors(old.status) if old else (PLANNED,)
        if new.status in allowed:
            continue
        if allowed:
            advice = f"it may be: {', '.join(allowed)}"
        else:
            advice = "that status is final; add a new task"
        yield _finding(change, new, STATUS, _describe_step(old, new), advice)


def status_set_by_wrong_role(change: Change) -> Iterator[Finding]:
    """A task's status is set by someone whose role may not set it.

    Each status in the task registry belongs to a role:

    - The worker who has the task sets in-progress and review.
    - The reviewer sets done, and may send a task in review back.
    - team-lead sets planned, merged and deferred.
    - project-owner sets deferred and cancelled.
    - Anyone may set blocked.
    """
    agent = change.actor.name.lower()
    if not agent:
        return
    for old, new in row_edits(change):
        if old is None or old.status == new.status:
            continue
        if new.status not in successors(old.status):
            continue  # That is invalid-status-transition's to judge.
        if agent == TEAM_LEAD and old.status not in STATUSES:
            continue  # The registry's owner may mend an unknown status.
        allowed = setters(old, new.status)
        if allowed is None or agent in allowed:
            continue
        who = " or ".join(allowed)
        message = f"{agent} sets {new.text(ID)} to {new.status}, which is for {who} to do"
        advice = f"put `{old.text(STATUS)}` back, and ask {who}"
        yield _finding(change, new, STATUS, message, advice)


def blocked_without_blocker(state: State) -> Iterator[Finding]:
    """A task in the registry is blocked, and its row does not say by what.

    Its Blockers cell is empty, or holds only a dash. Nobody can lift a block whose cause is
    unknown.
    """
    registry = state.project.load(load_registry)
    advice = "say what blocks it: continuity team task set ID blocked --blocker 'TEXT'"
    for row in registry.rows.values():
        if row.status == BLOCKED and not row.has_blocker:
            message = f"{row.text(ID)} is blocked, and names no blocker"
            yield Finding(registry.file.path, row.line, message, advice)


def _changed_beyond_status(old: Row, new: Row) -> list[str]:
    """Returns the columns that differ, except those that go with setting a status."""
    free = [STATUS]
    if new.status != old.status or new.status == BLOCKED:
        free += [BLOCKERS, UPDATED]
    columns = [column for column in {**old.values, **new.values} if column not in free]
    return [column for column in columns if old.text(column) != new.text(column)]


def _why_no_rows(registry: Registry) -> str:
    if registry.file.data is None:
        return "it was deleted"
    return registry.file.problem or NO_TABLE


def _describe_step(old: Row | None, new: Row) -> str:
    if new.status not in STATUSES:
        return f"`{new.text(STATUS)}` is not a status"
    if old is None:
        return f"{new.text(ID)} is new, and {new.status}"
    return f"{new.text(ID)} goes from {old.status} to {new.status}"


def _finding(change: Change, row: Row, subject: str, message: str, advice: str) -> Finding:
    path = change.after.load(load_registry).file.path
    return Finding(path, row.line, message, advice, ("row", row.text(ID), subject))
