"""Rules on the entries themselves. The other protocols' rules judge the edits they stand for."""

from collections.abc import Iterator

from continuity_hooks.base.wording import git_on_path, quote
from continuity_hooks.claims.adjacent_boxes import AdjacentBoxes
from continuity_hooks.claims.live import is_own
from continuity_hooks.claims.lost_tasks import how_to_fold, merged_since_the_fork, with_entries_of
from continuity_hooks.core.applied_entries import stuck_entries
from continuity_hooks.core.change import CLAIMS, WORKER, Change, Rule, State
from continuity_hooks.core.entries import (
    FOLDED,
    entry_path,
    folded_ids,
    is_entry,
    is_tick,
    readable_entries,
    waiting_paths,
)
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import WARNING, Finding, Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.successors import SUCCESSORS


def stuck_entry(state: State) -> Iterator[Finding]:
    """An entry in the inbox cannot be read or applied.

    An entry is a small file that stands for a tick or a record, until `continuity sync` folds it
    into the shared files. It is stuck if:

    - it is damaged, or was written by a newer release;
    - its task or its record is gone;
    - it ticks a task that has an open one under it.

    A commit that adds such an entry, or makes one stuck, is refused. An entry that got in anyway
    only warns. It stays where it is, and `sync` folds the others.
    """
    for path, reason in stuck_entries(state.project).items():
        settling = _how_to_settle(path, state.project) or "settle that"
        advice = f"{settling}, or remove the entry: {git_on_path('rm -f', path)}"
        finding = Finding(path, None, reason, advice, ("stuck", path))
        yield finding.as_warning() if state.changed is None else finding


def _how_to_settle(path: str, project: Project) -> str:
    """Returns the command that gives an entry its task's likely successor, or "" for none."""
    outline = project.load(Outline)
    for entry in readable_entries(project, [path]):
        if entry.task is None or outline.follow(entry.task):
            continue
        for new in filter(None, outline.follower.likely_successors([entry.task], set())):
            pair = quote(f"{entry.task.address}={new.address}")
            return f"if it is now {new}, a lead runs `continuity task same {pair} --commit`"
    return ""


def entry_left_stuck(change: Change) -> Iterator[Finding]:
    """By an edit of the files alone. An entry whose task is gone is for `claimed-task-lost`."""
    if any(is_entry(path) or path == FOLDED for path in change.touched):
        return
    outline = change.after.load(Outline)
    merged = merged_since_the_fork(change)
    before = with_entries_of(merged, change.before)
    after = with_entries_of(merged, change.after)
    for path, reason in stuck_entries(after).items():
        if not before.tree.is_file(path) or path in stuck_entries(before):
            continue
        entries = readable_entries(after, [path])
        if all(entry.task is None or outline.follow(entry.task) for entry in entries):
            advice = f"fold it in before this edit: {how_to_fold(path, change)}"
            yield Finding(path, None, reason, advice, ("stuck", path))


def entry_removed(change: Change) -> Iterator[Finding]:
    """A worker removes or rewrites an entry that is already merged.

    An entry is a file in the inbox that stands for a tick or a record. Once the integration branch
    has it, removing it would take back merged work. Folding entries into the shared files is a
    lead's job, so a worker may not edit `folded`, the list of folded entries, either.
    Nor may it edit `successors/`, where `continuity task same` records what a task has become.

    A worker may remove an entry that is only on its own branch. A person may revert a whole
    request.
    """
    if change.actor.role != WORKER:
        return
    merged = change.upstream.tip if change.upstream else change.before
    name = change.actor.name
    if FOLDED in change.paths and _changes_what_is_folded(change, merged):
        message = f"{name} edits the list of folded entries, which only `sync` writes"
        yield Finding(FOLDED, None, message, change.undo(FOLDED), ("write", FOLDED))
    for path in change.paths:
        if path.startswith(SUCCESSORS) and change.after.tree.read(path) != merged.tree.read(path):
            message = f"{name} says which tasks are the same, which only a lead's `task same` may"
            yield Finding(path, None, message, change.undo(path), ("write", path))
    old = [path for path in change.paths if is_entry(path) and change.before.tree.is_file(path)]
    if not old or not (change.upstream or change.branch == change.integration_branch):
        return
    for path in sorted(set(old).intersection(waiting_paths(merged))):
        if change.after.tree.read(path) != merged.tree.read(path):
            message = f"{name} takes back an entry that {change.integration_branch} has"
            advice = f"{change.undo(path)}; if it is wrong, tell the lead"
            yield Finding(path, None, message, advice, ("write", path))


def _changes_what_is_folded(change: Change, merged: Project) -> bool:
    now = change.after.load(folded_ids)
    return now not in (change.before.load(folded_ids), merged.load(folded_ids))


def done_after_release(change: Change) -> Iterator[Finding]:
    """A task is reported as done under a claim that was released or recovered.

    In the pull-request flow, `continuity done` ticks a box or writes an entry. Merging this one
    would finish the task, and so end the claim of whoever took it over.

    Open the box again, or remove the entry. If it is committed already, a later commit that does so
    mends the request. To go on with the task, claim it again.
    """
    claims = change.standing.branch.claims
    ticks = {path for path in change.paths if is_tick(path)}
    if claims is None or not ticks:
        return
    waiting = [path for path in waiting_paths(change.after) if path in ticks]
    for entry in readable_entries(change.after, waiting):
        claim = claims.find(entry.claim, entry.branch) if entry.claim else None
        if claim and claim.how_given_up:
            path = entry_path(entry.id)
            message = f"{claim.owner}'s claim on {claim.address} was {claim.how_given_up}"
            advice = f"remove the entry, and commit that: {git_on_path('rm -f', path)}"
            yield Finding(path, None, message, advice, ("given up", path))


def ticked_after_release(change: Change) -> Iterator[Finding]:
    """The same, for a tick in a list."""
    claims = change.standing.branch.claims
    if claims is None or not change.config.has_pull_requests or change.actor.role != WORKER:
        return
    if all(is_entry(path) for path in change.paths if change.is_bookkeeping(path)):
        return
    own = [task_of(claim, change.after) for claim in claims.live if is_own(claim, change)]
    held_again = {box for task in own if task for box in task.boxes}
    for claim in claims.former():
        task = task_of(claim, change.after) if claim.how_given_up else None
        for box in task.boxes if task and task.stands_alone else ():
            if box.path in change.paths and box not in held_again and _is_new(box, change):
                message = f"{claim.owner}'s claim on {claim.address} was {claim.how_given_up}"
                advice = f"open the box of {quote(box.address)} again, and commit that"
                yield Finding(box.path, box.task.line, message, advice, ("given up", box.address))


def ticked_by_hand(change: Change) -> Iterator[Finding]:
    """In the pull-request flow, a worker ticks a box by hand where that may conflict.

    The tick counts. But every branch shares that file, and a forge cannot merge changes to lines
    that touch. In a task list, that matters only if another branch holds the task on the line above
    or below. In the progress tree it always does, since the counts change too.

    `continuity done` swaps such a tick for an entry, which is a new file of its own and cannot
    conflict.
    """
    if not change.config.has_pull_requests or change.actor.role != WORKER:
        return
    if all(is_entry(path) for path in change.paths if change.is_bookkeeping(path)):
        return
    outline = change.after.load(Outline)
    unchanged = set(change.before.load(Outline).all_items())
    edited = [item for item in outline.all_items() if item not in unchanged]
    ticked = [item for item in edited if _is_new(item, change)]
    adjacent = AdjacentBoxes(change, change.after)
    holders = {item: adjacent.holder_beside(item) for item in ticked if item.stands_alone}
    ticked = [item for item in ticked if not item.stands_alone or holders[item]]
    for item in ticked:
        if any(above in ticked for above in outline.ancestors(item)):
            continue  # One command swaps them all.
        message = f"{item} is ticked by hand, so this request may conflict with others"
        if holder := holders.get(item):
            message += f": {holder.owner} holds the line beside it"
        advice = f"swap the tick for an entry: continuity done {quote(item.address)} --commit"
        yield Finding(item.path, item.task.line, message, advice, ("by hand", item.address))


def _is_new(item: Item, change: Change) -> bool:
    if item.task.mark != DONE or item.is_group:
        return False
    anchor = change.after.load(Outline).anchor_of(item)
    earlier = [state.load(Outline).follow(anchor) for state in change.known_states]
    marks = {old.task.mark for old in earlier if old}
    return bool(marks) and DONE not in marks


def planned_by_hand(change: Change) -> Iterator[Finding]:
    """In the pull-request flow, a worker adds, removes, moves or rewords a task.

    The edit counts. But every branch shares that file, so the request may conflict with other
    requests, or with a lead's `continuity sync`. Changing the plan is a lead's job, and a worker
    asks for it with `continuity note`. A list that is not merged yet may be edited freely.
    """
    if not change.config.has_pull_requests or change.actor.role != WORKER:
        return
    paths = [path for path in change.paths if change.is_bookkeeping(path) and not is_entry(path)]
    for path in paths:
        if change.upstream and not change.upstream.tip.tree.is_file(path):
            continue  # A list that this request brings can conflict with no other.
        plan = _plan_in(change.after, path)
        if all(plan != _plan_in(state, path) for state in change.known_states):
            message = f"{change.actor.name} edits the plan, so this request may conflict"
            advice = "take the edit back, and ask the lead to make it"
            yield Finding(path, None, message, advice, ("planned", path))


def _plan_in(project: Project, path: str) -> list[tuple[str, str]]:
    return [(item.address, item.name) for item in project.load(Outline).items_of_file(path)]


RULES = (
    Rule(CLAIMS, (stuck_entry,), of_net_change=(entry_left_stuck,)),
    Rule(CLAIMS, of_change=(entry_removed,)),
    Rule(CLAIMS, of_change=(done_after_release, ticked_after_release), is_mendable_later=True),
    Rule(
        CLAIMS,
        of_change=(ticked_by_hand,),
        level=WARNING,
        is_mendable_later=True,
        spares_entries=True,
    ),
    Rule(
        CLAIMS,
        of_change=(planned_by_hand,),
        level=WARNING,
        is_mendable_later=True,
        spares_entries=True,
    ),
)
