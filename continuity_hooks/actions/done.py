"""The `done` verb: ticks a task in its file or by an entry, and ends its claim."""

from collections.abc import Callable

from continuity_hooks.actions.inbox import new_entry, with_entries
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.slice_files import files_changed_for
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.claims.adjacent_boxes import AdjacentBoxes
from continuity_hooks.claims.corrections import live_corrections
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.entries import DONE_KIND, RESULT, Entry, entry_path, waiting_ticks
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.formats.frontmatter import NONE
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import PROTOCOL as PROGRESS
from continuity_hooks.protocols.progress.addresses import claim_on
from continuity_hooks.protocols.progress.claim_writer import finish_item
from continuity_hooks.protocols.progress.entries import CHANGED_FILES
from continuity_hooks.protocols.progress.notes import list_changed_files, own_file
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.protocols.snapshot.tick_rules import is_planned_to_fail
from continuity_hooks.protocols.task_lists.item_source import tick_edits
from continuity_hooks.stamp.baseline import Runner, make_stamp
from continuity_hooks.stamp.freshness import working_subject
from continuity_hooks.tasks.claimed import is_done_in, task_of
from continuity_hooks.tasks.outline import Outline


def propose_done(
    repo: Repository, proposal: Proposal, item: Item, today: str, say: Callable[[str], None]
) -> Proposal:
    """Returns the edits that finish a task or a unit: ticks, or entries where those may conflict.

    A tick in the tree takes the claim out too. A claim on the claims branch ends by itself, once
    the tick or the entry lands.
    """
    if proposal.change.config.has_pull_requests:
        return _propose_for_a_request(repo, proposal, item, today, say)
    if item.protocol == PROGRESS.name:
        return _propose_tree_tick(repo, proposal, item, today)
    return _propose_list_tick(proposal, item)


def _propose_tree_tick(repo: Repository, proposal: Proposal, item: Item, today: str) -> Proposal:
    """Proposes ticking a task or slice in the progress files, and ending its claim."""
    project = proposal.change.before
    proposal = proposal.with_subject(f"Finish {item}")
    claim = claim_on(item, project)  # A tick by hand leaves its flag and its files behind.
    if item.task.mark == DONE and not claim:
        return _done_again(proposal, item)
    edits = finish_item(project, item, today)
    if item.is_group and own_file(project, item):
        changed = files_changed_for(repo, proposal.change, item)
        proposal = proposal.with_files(list_changed_files(project, item, changed))
    # The item's own file is written last: until then, running the verb again does it all.
    proposal = proposal.with_edits([edit for edit in edits if edit.path != item.path])
    proposal = proposal.with_edits([edit for edit in edits if edit.path == item.path])
    report = f"{item} is done"
    if claim:
        report += f", and {claim.owner}'s claim is released"
    return proposal.saying(report).rolled_up()


def _done_again(proposal: Proposal, item: Item) -> Proposal:
    """Proposes finishing the counts and the commit, for a task that is done already."""
    project = proposal.change.before
    proposal = proposal.touching(item.path, project.load(load_progress).index_path)
    slice_file = own_file(project, item)
    if slice_file:
        proposal = proposal.touching(slice_file)
    return proposal.saying(f"{item} is done already").rolled_up()


def _propose_list_tick(proposal: Proposal, item: Item) -> Proposal:
    """Proposes ticking the box of a list's task, or those of a unit."""
    project = proposal.change.before
    proposal = proposal.with_subject(f"Finish {item}")
    if item.task.mark == DONE:
        return proposal.touching(item.path).saying(f"{item} is done already")
    boxes = [box for box in item.required_boxes if box.task.mark != DONE]
    return _saying_done(proposal.with_edits(tick_edits(project, boxes)), item)


def _saying_done(proposal: Proposal, item: Item) -> Proposal:
    """Adds that an item is done to the report, with the boxes of a list that stay open under it."""
    proposal = proposal.saying(f"{item} is done")
    outline = proposal.change.before.load(Outline)
    below = outline.descendants(item) if item.stands_alone else []
    ticked = set(item.required_boxes)
    left = [box.address for box in below if box not in ticked and not outline.is_done(box)]
    if not left:
        return proposal
    label = "optional, and still open" if item.members else "still open below it"
    return proposal.saying(f"{label}: {some(left)}")


def _propose_for_a_request(
    repo: Repository, proposal: Proposal, item: Item, today: str, say: Callable[[str], None]
) -> Proposal:
    """Proposes finishing a task so that the request conflicts with no other.

    A list's box is ticked in its file where that is safe. Any other tick is an entry in the inbox,
    and so is one by hand that would conflict.
    """
    change = proposal.change
    outline = change.before.load(Outline)
    family = list(dict.fromkeys([*outline.descendants(item), *item.boxes]))
    waiting = _waiting_for(change.before, family)
    # A commit of this tick alone would leave its subtasks open.
    proposal = proposal.with_subject(f"Finish {item}").touching(*waiting.values())
    if _has_uncommitted_mark(repo, change, item):
        proposal = proposal.touching(item.path)
    by_hand = _ticked_by_hand(repo, change, family)
    sent_back = _sent_back(change)
    left = [box for box in item.required_boxes if not outline.is_done(box) or box in sent_back]
    if not left and not by_hand:
        return proposal.saying(f"{item} is done already")
    _require_none_sent_back(outline, item, sent_back)
    swapped, in_file = _by_neighbours(change, by_hand, left) if item.stands_alone else (by_hand, [])
    ticks = [task for task in family if task in swapped and task not in waiting]
    ticks += [box for box in left if box not in ticks and box not in in_file]
    entries = _entries_for(proposal, ticks, left, today)
    _require_applicable(_with_old_marks(proposal, swapped), item, entries)
    if item.stands_alone or item in ticks:
        details = _details(repo, change, item, say)
        entries[-1:] = [last._replace(fields={**last.fields, **details}) for last in entries[-1:]]
    # The entries are written first, so that no tick is ever in neither place.
    proposal = _with_old_marks(with_entries(proposal, entries), swapped)
    proposal = _saying_done(proposal.with_edits(tick_edits(proposal.change.after, in_file)), item)
    if item.stands_alone and (later := [box.address for box in ticks if box.task.mark != DONE]):
        reason = "since another request may change a line beside it"
        return proposal.saying(f"an entry stands for the tick on {some(later)}, {reason}")
    return proposal


def _by_neighbours(
    change: Change, by_hand: dict[Item, str], left: list[Item]
) -> tuple[dict[Item, str], list[Item]]:
    """Returns a list's ticks by hand that must become entries, and the boxes that may be ticked."""
    adjacent = AdjacentBoxes(change, change.before)
    swapped = {box: mark for box, mark in by_hand.items() if adjacent.is_contested(box)}
    safe = adjacent.safe_to_tick([*left, *by_hand])
    return swapped, [box for box in left if box in safe and box.task.mark != DONE]


def _sent_back(change: Change) -> list[Item | None]:
    """Returns the ticked tasks that were sent back and are not corrected yet."""
    project = change.before
    unfinished = [claim for claim in live_corrections(change) if not is_done_in(claim, project)]
    return [task_of(claim, project) for claim in unfinished]


def _require_none_sent_back(outline: Outline, item: Item, sent_back: list[Item | None]) -> None:
    below = [str(task) for task in outline.descendants(item) if task in sent_back]
    if below and not item.stands_alone:
        raise Refused(f"{item} still has open items: {some(below)}", "finish those first")


def _waiting_for(project: Project, items: list[Item]) -> dict[Item, str]:
    """Returns the path of the waiting tick of each item that has one."""
    outline = project.load(Outline)
    wanted = set(items)
    found = {}
    for entry in project.load(waiting_ticks):
        item = outline.follow(entry.task) if entry.task else None
        if item and item in wanted:
            found[item] = entry_path(entry.id)
    return found


def _shared_state(repo: Repository, change: Change) -> Project:
    """Returns the files as this branch got them from the integration branch."""
    if change.upstream:
        return change.upstream.fork
    return change.before.with_tree(repo.tree(repo.head))


def _ticked_by_hand(repo: Repository, change: Change, items: list[Item]) -> dict[Item, str]:
    """Returns the items whose box was ticked by hand here, each with the mark that it had.

    A lead's ticks are left out, and so are those that a fold made.
    """
    if change.actor.role == LEAD:
        return {}
    outline = change.before.load(Outline)
    shared = _shared_state(repo, change).load(Outline)
    marks = {}
    for item in items:
        old = shared.follow(outline.anchor_of(item)) if item.task.mark == DONE else None
        if old and not shared.is_done(old):
            marks[item] = old.task.mark
    return marks


def _has_uncommitted_mark(repo: Repository, change: Change, item: Item) -> bool:
    """Tells whether one of an item's boxes was ticked, or lost its tick, since the last commit."""
    head = change.before.with_tree(repo.tree(repo.head)).load(Outline)
    for box in item.boxes:
        committed = head.follow(change.before.load(Outline).anchor_of(box))
        if committed and (committed.task.mark == DONE) != (box.task.mark == DONE):
            return True
    return False


def _with_old_marks(proposal: Proposal, marks: dict[Item, str]) -> Proposal:
    if not marks:
        return proposal
    project = proposal.change.before
    edits = [project.load(Outline).marking(item, mark) for item, mark in marks.items()]
    addresses = some([item.address for item in marks])
    proposal = proposal.with_edits(edits).saying(f"an entry replaces the tick on {addresses}")
    return proposal.rolled_up()


def _entries_for(
    proposal: Proposal, ticks: list[Item], left: list[Item], today: str
) -> list[Entry]:
    """Returns an entry for each tick. It names its task's claim, if that is finished now."""
    outline = proposal.change.before.load(Outline)
    ending = _claims_finished(proposal.change, left)
    entries = []
    for task in ticks:
        entry = new_entry(proposal, DONE_KIND, today, {}, outline.anchor_of(task))
        if claim := ending.get(task):
            entry = entry._replace(claim=claim.id, branch=claim.branch)
        entries.append(entry)
    return entries


def _claims_finished(change: Change, finishing: list[Item]) -> dict[Item, Claim]:
    """Returns the live claims that have nothing open but these tasks, by each of their tasks."""
    claims = change.standing.branch.claims
    outline = change.before.load(Outline)
    found: dict[Item, Claim] = {}
    for claim in reversed(claims.live if claims else ()):
        held = task_of(claim, change.before)
        if held and all(box in finishing or outline.is_done(box) for box in held.required_boxes):
            found |= dict.fromkeys(held.boxes, claim)
    return found


def _require_applicable(proposal: Proposal, item: Item, entries: list[Entry]) -> None:
    """Refuses ticks that cannot be applied, before the slow verification is run."""
    try:
        with_entries(proposal, entries)
    except Refused as refusal:
        raise Refused(refusal.message, f"finish those first, then {item.address}") from None


def _details(
    repo: Repository, change: Change, item: Item, say: Callable[[str], None]
) -> dict[str, str]:
    if item.is_group:
        return _changed_files(repo, change, item)
    is_subtask = any(not above.is_group for above in change.before.load(Outline).ancestors(item))
    if is_subtask and not item.stands_alone and item not in _claims_finished(change, [item]):
        return {}  # The work is not yet meant to pass.
    return _verification(repo, change, item, say)


def _changed_files(repo: Repository, change: Change, item: Item) -> dict[str, str]:
    if item.protocol != PROGRESS.name:
        return {}
    if not own_file(change.before, item):
        return {}
    return {CHANGED_FILES: "\n".join(files_changed_for(repo, change, item))}


def _verification(
    repo: Repository, change: Change, item: Item, say: Callable[[str], None]
) -> dict[str, str]:
    """Verifies the working tree for a tick, and returns the fields that record the run.

    Nothing is stamped on a worker's branch, so this is the run that its commits did not get.
    """
    project = change.before
    front = project.load(load_snapshot)
    if not command_of(front):
        return {}
    subject = working_subject(repo, change.config, front)
    baseline = make_stamp(repo, subject, Runner(say, repo.environment_for_commands)).baseline
    was_run = baseline.content != NONE and baseline.content == subject.digest
    is_green = was_run and baseline.exit_status == 0
    may_fail = is_planned_to_fail(item, project, change.config)
    if change.config.require_green and not is_green and not may_fail:
        outcome = f"fails ({baseline.result})" if was_run else "has not run on these files"
        message = f"require_green is set, and the verification {outcome}"
        raise Refused(message, f"{item.address} can be done once this passes: continuity verify")
    if not was_run:
        return {}
    return {"command": baseline.command, RESULT: baseline.result, "content": baseline.content}
