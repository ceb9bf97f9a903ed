"""The `task` verbs: add, rename, move, drop and reopen."""

import re
from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.claims.outline import Outline
from continuity_hooks.claims.write_rules import holding
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import BLOCKED, DONE, Claim
from continuity_hooks.editing import plan_guards, reopening
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.formats.writing import inline
from continuity_hooks.protocols.progress import PROTOCOL as PROGRESS
from continuity_hooks.protocols.progress import task_edits
from continuity_hooks.protocols.progress.addresses import claim_on, find_slice
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.item_source import item_at, place_of
from continuity_hooks.protocols.progress.operations import as_list

_TAG = re.compile(r"^[*_]{0,2}`([^`]+)`[*_]{0,2}")  # "`BE`", which may be bold.


def add(
    proposal: Proposal, live: Sequence[Claim], slice_address: str, text: str, before: str
) -> Proposal:
    project = proposal.change.before
    home = _slice(project, slice_address)
    sibling = _task(project, before) if before else None
    if sibling and home not in project.load(Outline).ancestors(sibling):
        raise Refused(f"{sibling} is not in the slice {home}", "see: continuity status --all")
    lines = [f"- [ ] {inline(text)}"]
    proposal, added = _inserted(proposal, home, lines, sibling)
    proposal = proposal.with_subject(f"Add {added}").saying(f"added {added}")
    return _checked(_open_above(proposal, added), live, arrived=added)


def rename(proposal: Proposal, live: Sequence[Claim], address: str, text: str) -> Proposal:
    project = proposal.change.before
    item = _task(project, address)
    claims = plan_guards.claims_on([item], live, project)
    plan_guards.require_written_here(claims, project)
    title = inline(text)
    if item.task.tag and not _TAG.match(title):  # The tag decides its turn, so it stays.
        title = f"`{item.task.tag}` {title}"
    editor = _editor(project, item)
    edits = [task_edits.reword(editor, editor.items[item.task.line], title)]
    for copy in reopening.copies_of(item, project.load(Outline)):
        editor = _editor(project, copy)
        untagged = inline(_TAG.sub(r"\1", title))
        edits.append(task_edits.reword(editor, editor.items[copy.task.line], untagged))
    proposal = _with_same_owner(proposal.with_edits(edits), item)
    renamed = proposal.change.after.load(Outline).find(item.address)
    proposal = proposal.with_subject(f"Rename {item}").saying(f"{item} is now {renamed}")
    return _checked(_telling_owners(proposal, claims).touching(item.path), live)


def _telling_owners(proposal: Proposal, claims: Sequence[Claim]) -> Proposal:
    """An owner's branch has the task, and the claim under it, as they were."""
    branch = proposal.change.integration_branch
    owners = [claim.owner for claim in claims if claim.branch and not claim.file]
    advice = f"should merge {branch} before it ticks, or the two will conflict"
    return proposal.saying(*(f"{owner} {advice}" for owner in owners))


def _with_same_owner(proposal: Proposal, item: Item) -> Proposal:
    """A claim with no `owner:` line is its tag's, and the tag may just have changed."""
    change = proposal.change
    renamed = change.after.load(Outline).find(item.address)
    old = claim_on(place_of(change.before, item), change.before)
    new = claim_on(place_of(change.after, renamed), change.after)
    if not old or not new or old.flaw or new.is_held_by(old.owner):
        return proposal
    editor = _editor(change.after, renamed)
    box = editor.items[renamed.task.line]
    last = editor.attribute_lines(box)[-1]
    return proposal.with_edits([editor.add_children(box, last, [f"owner: {as_list([old.owner])}"])])


def move(proposal: Proposal, live: Sequence[Claim], address: str, slice_address: str) -> Proposal:
    project = proposal.change.before
    outline = project.load(Outline)
    item = _task(project, address)
    home = _slice(project, slice_address)
    for claim in plan_guards.claims_on(outline.ancestors(item), live, project):
        raise Refused(f"{item} is part of a claimed task: {holding(claim)}", _to_release(claim))
    claims = plan_guards.claims_on(_family(item, outline), live, project)
    plan_guards.require_written_here(claims, project)
    editor = _editor(project, item)
    lines = task_edits.lines_of(editor, editor.items[item.task.line])
    copies = reopening.copies_of(item, outline) if item.parent != home.address else []
    proposal = _without(proposal, [item, *copies])
    proposal, moved = _inserted(proposal, _slice(proposal.change.after, home.address), lines, None)
    proposal = proposal.with_subject(f"Move {item} to {home.address}")
    proposal = proposal.saying(f"{item} is now {moved.address}")
    if not outline.is_done(item):
        proposal = _open_above(proposal, moved)
    proposal = _telling_owners(proposal, claims)
    return _checked(proposal, live, gone=copies, moved=item, arrived=moved)


def drop(proposal: Proposal, live: Sequence[Claim], address: str) -> Proposal:
    project = proposal.change.before
    outline = project.load(Outline)
    item = _task(project, address)
    family = _family(item, outline)
    for claim in plan_guards.claims_on(family, live, project):
        raise Refused(f"{item} is claimed: {holding(claim)}", _to_release(claim))
    gone = [item, *reopening.copies_of(item, outline)]
    proposal = _without(reopening.without_ticks(proposal, [*family, *gone]), gone)
    proposal = proposal.with_subject(f"Drop {item}").saying(f"dropped {item}")
    return _checked(proposal, live, gone=gone)


def reopen(proposal: Proposal, address: str) -> Proposal:
    outline = proposal.change.before.load(Outline)
    item = _any_task(proposal.change.before, address)
    if outline.mark_of(item) not in (DONE, BLOCKED):
        raise Refused(f"{item} is not done, so it cannot be reopened", "see: continuity status")
    return reopening.with_task_open(proposal, item).with_subject(f"Reopen {item}").rolled_up()


def _any_task(project: Project, address: str) -> Item:
    item = project.load(Outline).find(address)
    if item.is_group:
        raise CannotCheck(f"{item} is a slice, not a task", "see: continuity status --all")
    return item


def _task(project: Project, address: str) -> Item:
    item = _any_task(project, address)
    if item.protocol != PROGRESS.name:
        raise Refused(f"{item} is in another tool's list", f"edit {item.path}")
    return item


def _slice(project: Project, address: str) -> Item:
    return item_at(project, find_slice(project, address))


def _editor(project: Project, item: Item) -> Editor:
    return Editor(item.path, project.tree.read(item.path) or b"")


def _to_release(claim: Claim) -> str:
    return f"first: continuity release {quote(claim.address)}"


def _without(proposal: Proposal, items: Sequence[Item]) -> Proposal:
    edits = []
    for item in items:
        editor = _editor(proposal.change.after, item)
        edits.append(task_edits.remove(editor, editor.items[item.task.line]))
    return proposal.with_edits(edits)


def _inserted(
    proposal: Proposal, home: Item, lines: list[str], before: Item | None
) -> tuple[Proposal, Item]:
    project = proposal.change.after
    neighbour = before or _last_task(project, home, lines[0]) or home
    editor = _editor(project, neighbour)
    box = editor.items[neighbour.task.line]
    if before:
        edit, line = task_edits.insert_before(editor, box, lines)
    elif neighbour == home:
        edit, line = task_edits.insert_under(editor, box, lines)
    else:
        edit, line = task_edits.insert_after(editor, box, lines)
    proposal = proposal.with_edits([edit])
    outline = proposal.change.after.load(Outline)
    for item in outline.items_in(home.protocol, home.root):
        is_there = (item.path, item.task.line) == (neighbour.path, line)
        if is_there and item.address.startswith(f"{home.address}."):
            return proposal, item
    raise CannotCheck(f"that text would not be read back as a task of {home}", "reword it")


def _last_task(project: Project, home: Item, first_line: str) -> Item | None:
    """In the slice's own file, a task with no tag would be taken for a criterion."""
    _, _, title = first_line.partition("] ")
    tasks = [task for task in project.load(Outline).children(home) if task.is_work]
    if not _TAG.match(title):
        tasks = [task for task in tasks if task.path == home.path]
    return tasks[-1] if tasks else None


def _open_above(proposal: Proposal, item: Item) -> Proposal:
    outline = proposal.change.after.load(Outline)
    finished = [level for level in outline.ancestors(item) if outline.is_done(level)]
    return reopening.reopened(proposal, finished)


def _family(item: Item, outline: Outline) -> list[Item]:
    return [*outline.descendants(item), item]


def _checked(
    proposal: Proposal,
    live: Sequence[Claim],
    gone: Sequence[Item] = (),
    moved: Item | None = None,
    arrived: Item | None = None,
) -> Proposal:
    """All other items keep their order, which tells what each of them has become."""
    before = proposal.change.before.load(Outline)
    after = proposal.change.after.load(Outline)
    left = _family(moved, before) if moved else []
    came = _family(after.find(arrived.address), after) if arrived else []
    becomes = dict(zip(left, came, strict=False))
    for item in gone:
        left += _family(item, before)
    old = _in_order(before, without=left)
    new = _in_order(after, without=came)
    if len(old) != len(new):
        raise CannotCheck(
            "this edit would change how other tasks are read", "edit the file by hand"
        )
    becomes.update(zip(old, new, strict=True))
    plan_guards.require_attached(proposal.change, live, becomes)
    return proposal.rolled_up()


def _in_order(outline: Outline, without: Sequence[Item]) -> list[Item]:
    kept = [item for item in outline.all_items() if item not in without]
    return sorted(kept, key=lambda item: (item.path, item.task.line))
