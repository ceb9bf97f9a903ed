"""The `done` verb: ticks a task in its file or by an entry, and ends its claim."""

from collections.abc import Callable

from continuity_hooks.actions.inbox import new_entry, with_entries
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.slice_files import files_changed_for
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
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
from continuity_hooks.protocols.task_lists.item_source import set_mark
from continuity_hooks.stamp.baseline import Runner, make_stamp
from continuity_hooks.stamp.freshness import working_subject
from continuity_hooks.tasks.claimed import is_done_in, task_of
from continuity_hooks.tasks.outline import Outline


def propose_done(
    repo: Repository, proposal: Proposal, item: Item, today: str, say: Callable[[str], None]
) -> Proposal:
    """Returns the edits that finish a task: an entry in the pull-request flow, else its tick.

    A tick in the tree takes the claim out too. A claim on the claims branch ends by itself, once
    the tick or the entry lands.
    """
    if proposal.change.config.has_pull_requests:
        return _propose_tick_entry(repo, proposal, item, today, say)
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
    """Proposes ticking a task's box in its task list."""
    project = proposal.change.before
    proposal = proposal.with_subject(f"Finish {item}")
    if item.task.mark == DONE:
        return proposal.touching(item.path).saying(f"{item} is done already")
    proposal = proposal.with_edits([set_mark(project, item, DONE)]).saying(f"{item} is done")
    below = project.load(Outline).descendants(item)
    if unfinished := [other.address for other in below if other.task.mark != DONE]:
        return proposal.saying(f"still open below it: {some(unfinished)}")
    return proposal


def _propose_tick_entry(
    repo: Repository, proposal: Proposal, item: Item, today: str, say: Callable[[str], None]
) -> Proposal:
    """Proposes an inbox entry that ticks a task, in place of an edit to its file.

    Boxes of the task and its subtasks that were ticked by hand become entries too.
    """
    change = proposal.change
    project = change.before
    outline = project.load(Outline)
    family = [*outline.descendants(item), item]
    waiting = _waiting_for(project, family)
    # A commit of this tick alone would leave its subtasks open.
    proposal = proposal.with_subject(f"Finish {item}").touching(*waiting.values())
    by_hand = _ticked_by_hand(repo, change, family)
    sent_back = _sent_back(change)
    is_done = outline.is_done(item) and item not in sent_back
    if is_done and not by_hand:
        proposal = proposal.touching(*_left_by_a_swap(repo, change, item))
        return proposal.saying(f"{item} is done already")
    _require_none_sent_back(outline, item, sent_back)
    ticks = [task for task in family if task in by_hand and task not in waiting]
    if not is_done and item not in ticks:
        ticks.append(item)
    entries = [_entry_for(proposal, task, today) for task in ticks]
    _require_applicable(_with_old_marks(proposal, by_hand), item, entries)
    if item in ticks:
        last = entries.pop()
        details = _details(repo, change, item, say)
        entries.append(last._replace(fields={**last.fields, **details}))
    # The entries are written first, so that no tick is ever in neither place.
    proposal = _with_old_marks(with_entries(proposal, entries), by_hand)
    return proposal.saying(f"{item} is done")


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


def _left_by_a_swap(repo: Repository, change: Change, item: Item) -> list[str]:
    """Returns the item's file in a list, if an earlier run took a committed tick out of it."""
    head = change.before.with_tree(repo.tree(repo.head))
    committed = head.load(Outline).follow(change.before.load(Outline).anchor_of(item))
    if committed and committed.task.mark == DONE and item.task.mark != DONE:
        return [item.path]
    return []


def _with_old_marks(proposal: Proposal, marks: dict[Item, str]) -> Proposal:
    if not marks:
        return proposal
    project = proposal.change.before
    edits = [project.load(Outline).marking(item, mark) for item, mark in marks.items()]
    addresses = some([item.address for item in marks])
    proposal = proposal.with_edits(edits).saying(f"an entry replaces the tick on {addresses}")
    return proposal.rolled_up()


def _entry_for(proposal: Proposal, item: Item, today: str) -> Entry:
    anchor = proposal.change.before.load(Outline).anchor_of(item)
    entry = new_entry(proposal, DONE_KIND, today, {}, anchor)
    claim = _claim_on(proposal.change, item)
    if claim:
        return entry._replace(claim=claim.id, branch=claim.branch)
    return entry


def _claim_on(change: Change, item: Item) -> Claim | None:
    claims = change.standing.branch.claims
    if claims is None:
        return None
    for claim in claims.live:
        if task_of(claim, change.before) == item:
            return claim
    return None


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
    if is_subtask and not item.stands_alone and not _claim_on(change, item):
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
