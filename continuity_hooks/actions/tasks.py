"""The `task` verbs: add, rename, move, drop and reopen. None parts a claim from its task."""

import re
from collections.abc import Mapping, Sequence

from continuity_hooks.actions import list_tasks
from continuity_hooks.actions.inbox import folded_with
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.successors import with_successor
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.lazy import load
from continuity_hooks.base.wording import quote, some
from continuity_hooks.claims.lost_tasks import needs_of
from continuity_hooks.claims.write_rules import holding
from continuity_hooks.core.change import Change
from continuity_hooks.core.entries import FOLDED, entry_path, waiting_entries, waiting_ticks
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE, OPEN, Claim
from continuity_hooks.formats.markdown_writer import inline
from continuity_hooks.protocols.progress import PROTOCOL as PROGRESS
from continuity_hooks.protocols.progress import editor as task_edits
from continuity_hooks.protocols.progress.addresses import claim_on, find_slice
from continuity_hooks.protocols.progress.claim_writer import as_list
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.task_lists.writer import ListEditor
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claims_in, tasks_like
from continuity_hooks.tasks.wording import ALIKE, compare

_TAG = re.compile(r"^[*_]{0,2}`([^`]+)`[*_]{0,2}")  # "`BE`", which may be bold.


def claims_on(items: Sequence[Item], live: Sequence[Claim], project: Project) -> list[Claim]:
    """Returns the live claims that are on any of the items."""
    tasks = {(item.path, item.task) for item in items}

    def is_on_one(claim: Claim) -> bool:
        if item := task_of(claim, project):
            return any(box in items for box in item.boxes)
        return any((claim.path, twin) in tasks for twin in tasks_like(claim, project))

    return list(filter(is_on_one, live))


def require_written_here(claims: Sequence[Claim], project: Project) -> None:
    """Refuses if a claim that is kept in files is not in this worktree's files.

    Such a claim goes with its task only if its file is the one that is edited.
    """
    here = {claim.task_id for claim in claims_in(project)}
    for claim in claims:
        if claim.needs_a_commit and claim.task_id not in here:
            raise Refused(
                f"{claim.owner} holds {claim.address} on {claim.ref}, and not in these files",
                "merge that claim first, or edit the plan there",
            )


def require_attached(change: Change, live: Sequence[Claim], becomes: Mapping[Item, Item]) -> None:
    """Refuses an edit after which a claim or an entry would no longer find its task."""
    before = change.before.load(Outline)
    after = change.after.load(Outline)
    for claim in live:
        for anchor in claim.anchor.parts if claim.anchor else ():
            old = before.follow_claim(anchor)
            if old and after.follow_claim(anchor) != becomes.get(old):
                raise Refused(
                    f"{claim.owner}'s claim on {old} could not follow this edit: it goes by titles",
                    "keep most of the title; or edit it by hand, and confirm it with `task same`; "
                    f"or first: continuity release {quote(claim.address)}",
                )
    for entry in waiting_entries(change.after):
        old = before.follow(entry.task) if entry.task else None
        if old and entry.task and after.follow(entry.task) != becomes.get(old):
            raise Refused(
                f"the waiting entry for {old} could not follow this edit: it goes by titles",
                "first: continuity sync --commit",
            )


def with_task_open(proposal: Proposal, item: Item) -> Proposal:
    """Returns the proposal with a task reopened, with its copies and the levels above it.

    Its subtasks keep their ticks. No line moves.
    """
    outline = proposal.change.after.load(Outline)
    above = [level for level in outline.ancestors(item) if outline.is_done(level)]
    copies = [copy for copy in copies_of(item, outline) if outline.is_done(copy)]
    return reopened(proposal, [item, *copies, *above])


def reopened(proposal: Proposal, items: Sequence[Item]) -> Proposal:
    """Returns the proposal with exactly these items reopened, and their waiting ticks gone."""
    project = proposal.change.after
    edits: list[Edit] = []
    for item in items:
        edits += _opening_edits(project, item)
        if item.is_work:
            proposal = proposal.saying(f"{item} is open again")
    return without_ticks(proposal, items).with_edits(edits)


def _opening_edits(project: Project, item: Item) -> list[Edit]:
    if item.is_group and item.task.mark != DONE:
        return []  # Only an entry had finished it.
    if item.protocol != PROGRESS.name:
        [protocol] = [known for known in project.layout.protocols if known.name == item.protocol]
        return [] if item.is_group else [load(protocol.item_source).set_mark(project, item, OPEN)]
    editor = Editor(item.path, project.tree.read(item.path) or b"")
    box = editor.items[item.task.line]
    return [editor.set_mark(box, DOING if item.is_group else OPEN), *editor.remove_date(box)]


def without_ticks(proposal: Proposal, items: Sequence[Item]) -> Proposal:
    """Returns the proposal with the items' waiting ticks removed.

    They are listed as folded, so that no stacked branch brings one back.
    """
    project = proposal.change.after
    outline = project.load(Outline)
    paths = []
    for entry in project.load(waiting_ticks):
        if entry.task and outline.follow(entry.task) in items:
            paths.append(entry_path(entry.id))
    if not paths:
        return proposal
    return proposal.with_files({FOLDED: folded_with(project, paths), **dict.fromkeys(paths)})


def copies_of(item: Item, outline: Outline) -> list[Item]:
    """Returns the criterion that repeats a task in its slice's own file, as a list.

    `plan` writes those copies. Tasks with the same title are paired in order.
    """
    above = outline.ancestors(item)
    if len(above) != 1 or not item.is_work:
        return []
    alike = [other for other in outline.children(above[0]) if other.name == item.name]
    rank = [other for other in alike if other.is_work].index(item)
    copies = [other for other in alike if not other.is_work]
    return copies[rank : rank + 1]


def add(
    proposal: Proposal, live: Sequence[Claim], slice_address: str, text: str, before: str
) -> Proposal:
    """Proposes a new task in a slice or a list: before the task `before`, or else at the end."""
    project = proposal.change.before
    if list_tasks.is_about_a_list(project, slice_address):
        spot = list_tasks.spot_at(project, slice_address, before)
        proposal, added = list_tasks.added(proposal, spot, text)
    else:
        proposal, added = _added_to_slice(proposal, slice_address, text, before)
    proposal = proposal.with_subject(f"Add {added}").saying(f"added {added}")
    return _checked(_open_above(proposal, added), live, arrived=added)


def _added_to_slice(
    proposal: Proposal, slice_address: str, text: str, before: str
) -> tuple[Proposal, Item]:
    project = proposal.change.before
    home = _slice(project, slice_address)
    sibling = _task(project, before) if before else None
    if sibling and home not in project.load(Outline).ancestors(sibling):
        raise Refused(f"{sibling} is not in the slice {home}", "see: continuity status --all")
    return _inserted(proposal, home, [f"- [ ] {inline(text)}"], sibling)


def rename(proposal: Proposal, live: Sequence[Claim], address: str, text: str) -> Proposal:
    """Proposes a new title for a task and its copy. The task keeps its tag and its owner."""
    project = proposal.change.before
    item = _task(project, address)
    claims = claims_on([item], live, project)
    require_written_here(claims, project)
    if item.stands_alone:
        proposal = proposal.with_edits([ListEditor(project, item.path).reword(item, text)])
        renamed = list_tasks.task_at(proposal.change.after, item.path, item.task.line)
    else:
        proposal = _renamed_in_tree(proposal, item, text)
        renamed = proposal.change.after.load(Outline).find(item.address)
    proposal = proposal.with_subject(f"Rename {item}").saying(f"{item} is now {renamed}")
    return _checked(_telling_owners(proposal, claims).touching(item.path), live)


def _renamed_in_tree(proposal: Proposal, item: Item, text: str) -> Proposal:
    project = proposal.change.before
    title = inline(text)
    if item.task.tag and not _TAG.match(title):  # The tag decides its turn, so it stays.
        title = f"`{item.task.tag}` {title}"
    editor = _editor(project, item)
    edits = [task_edits.reword(editor, editor.items[item.task.line], title)]
    for copy in copies_of(item, project.load(Outline)):
        editor = _editor(project, copy)
        untagged = inline(_TAG.sub(r"\1", title))
        edits.append(task_edits.reword(editor, editor.items[copy.task.line], untagged))
    return _with_same_owner(proposal.with_edits(edits), item)


def _telling_owners(proposal: Proposal, claims: Sequence[Claim]) -> Proposal:
    """Adds advice for the claims' owners to merge, as their branches have the old task."""
    branch = proposal.change.integration_branch
    owners = [claim.owner for claim in claims if claim.branch and claim.needs_a_commit]
    advice = f"should merge {branch} before it ticks, or the two will conflict"
    return proposal.saying(*(f"{owner} {advice}" for owner in owners))


def _with_same_owner(proposal: Proposal, item: Item) -> Proposal:
    """Adds an `owner:` line if a new tag would otherwise change the claim's owner."""
    change = proposal.change
    renamed = change.after.load(Outline).find(item.address)
    old = claim_on(item, change.before)
    new = claim_on(renamed, change.after)
    if not old or not new or old.flaw or new.is_held_by(old.owner):
        return proposal
    editor = _editor(change.after, renamed)
    box = editor.items[renamed.task.line]
    last = editor.attribute_lines(box)[-1]
    return proposal.with_edits([editor.add_children(box, last, [f"owner: {as_list([old.owner])}"])])


def move(proposal: Proposal, live: Sequence[Claim], address: str, slice_address: str) -> Proposal:
    """Proposes moving a task, with its subtasks, to the end of a slice or of part of a list."""
    project = proposal.change.before
    outline = project.load(Outline)
    item = _task(project, address)
    for claim in claims_on(outline.ancestors(item), live, project):
        raise Refused(f"{item} is part of a claimed task: {holding(claim)}", _to_release(claim))
    claims = claims_on(_family(item, outline), live, project)
    require_written_here(claims, project)
    copies: list[Item] = []
    if item.stands_alone:
        spot = list_tasks.spot_at(project, slice_address)
        proposal, moved = list_tasks.moved(proposal, item, spot)
    else:
        slice_address = _slice(project, slice_address).address
        editor = _editor(project, item)
        lines = task_edits.lines_of(editor, editor.items[item.task.line])
        copies = copies_of(item, outline) if item.parent != slice_address else []
        proposal = _without(proposal, [item, *copies])
        home = _slice(proposal.change.after, slice_address)
        proposal, moved = _inserted(proposal, home, lines, None)
    proposal = proposal.with_subject(f"Move {item} to {slice_address}")
    proposal = proposal.saying(f"{item} is now {moved.address}")
    if not outline.is_done(item):
        proposal = _open_above(proposal, moved)
    proposal = _telling_owners(proposal, claims)
    return _checked(proposal, live, gone=copies, moved=item, arrived=moved)


def drop(proposal: Proposal, live: Sequence[Claim], address: str) -> Proposal:
    """Proposes removing a task, with its subtasks and ticks. Refuses a claimed one."""
    project = proposal.change.before
    outline = project.load(Outline)
    item = _task(project, address)
    family = _family(item, outline)
    for claim in claims_on(family, live, project):
        raise Refused(f"{item} is claimed: {holding(claim)}", _to_release(claim))
    gone = [item, *copies_of(item, outline)]
    proposal = _without(without_ticks(proposal, [*family, *gone]), gone)
    proposal = proposal.with_subject(f"Drop {item}").saying(f"dropped {item}")
    return _checked(proposal, live, gone=gone)


def reopen(proposal: Proposal, address: str) -> Proposal:
    """Proposes reopening a task that is done or blocked."""
    outline = proposal.change.before.load(Outline)
    item = _task(proposal.change.before, address)
    if outline.mark_of(item) not in (DONE, BLOCKED):
        raise Refused(f"{item} is not done, so it cannot be reopened", "see: continuity status")
    return with_task_open(proposal, item).with_subject(f"Reopen {item}").rolled_up()


def _task(project: Project, address: str) -> Item:
    item = project.load(Outline).find(address)
    if item.is_group:
        raise CannotCheck(f"{item} is a slice, not a task", "see: continuity status --all")
    if item.members:
        tasks = some([member.address for member in item.members])
        raise CannotCheck(f"{item} is several tasks", f"name one of: {tasks}")
    return item


def _slice(project: Project, address: str) -> Item:
    return find_slice(project, address)


def _editor(project: Project, item: Item) -> Editor:
    return Editor(item.path, project.tree.read(item.path) or b"")


def _to_release(claim: Claim) -> str:
    return f"first: continuity release {quote(claim.address)}"


def _without(proposal: Proposal, items: Sequence[Item]) -> Proposal:
    edits = []
    for item in items:
        if item.stands_alone:
            edits.append(ListEditor(proposal.change.after, item.path).remove(item))
        else:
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
    for item in outline.items_of_file(neighbour.path):
        if item.task.line == line and item.address.startswith(f"{home.address}."):
            return proposal, item
    raise CannotCheck(f"that text would not be read back as a task of {home}", "reword it")


def _last_task(project: Project, home: Item, first_line: str) -> Item | None:
    """Returns the task of a slice after which a new one should go, if any.

    In the slice's own file, a task with no tag would be taken for a criterion.
    """
    _, _, title = first_line.partition("] ")
    tasks = [task for task in project.load(Outline).children(home) if task.is_work]
    if not _TAG.match(title):
        tasks = [task for task in tasks if task.path == home.path]
    return tasks[-1] if tasks else None


def _open_above(proposal: Proposal, item: Item) -> Proposal:
    outline = proposal.change.after.load(Outline)
    finished = [level for level in outline.ancestors(item) if outline.is_done(level)]
    return reopened(proposal, finished)


def _family(item: Item, outline: Outline) -> list[Item]:
    return [*outline.descendants(item), item]


def _checked(
    proposal: Proposal,
    live: Sequence[Claim],
    gone: Sequence[Item] = (),
    moved: Item | None = None,
    arrived: Item | None = None,
) -> Proposal:
    """Returns the proposal rolled up, after checking that no claim or entry lost its task.

    All other items keep their order, which tells what each of them has become.
    """
    before = proposal.change.before.load(Outline)
    after = proposal.change.after.load(Outline)
    left = _family(moved, before) if moved else []
    came = _family(after.find(arrived.address), after) if arrived else []
    becomes = dict(zip(left, came, strict=False))
    for item in gone:
        left += _family(item, before)
    paths = {*proposal.change.paths, *_files_relied_on(proposal.change, live)}
    old = _in_order(before.plan(also=paths), without=left)
    new = _in_order(after.plan(also=paths), without=came)
    if len(old) != len(new):
        raise CannotCheck(
            "this edit would change how other tasks are read", "edit the file by hand"
        )
    becomes.update(zip(old, new, strict=True))
    proposal = _with_successors(proposal, becomes)
    require_attached(proposal.change, live, becomes)
    return proposal.rolled_up()


def _with_successors(proposal: Proposal, becomes: Mapping[Item, Item]) -> Proposal:
    """Records what a task has become, where a claim's or an entry's tick would not follow it.

    A title that says something else is not recorded, since the work may be other work.
    """
    before = proposal.change.before.load(Outline)
    after = proposal.change.after.load(Outline)
    for need in needs_of(proposal.change):
        old = before.follow_claim(need.anchor)
        if old is None or old not in becomes or after.follow(need.anchor):
            continue
        if (
            compare(old.name, becomes[old].name) >= ALIKE
            and not proposal.change.actor.is_supervised
        ):
            proposal = with_successor(proposal, [need.anchor, before.anchor_of(old)], becomes[old])
    return proposal


def _files_relied_on(change: Change, live: Sequence[Claim]) -> set[str]:
    """Returns the files of the tasks that a stored claim or a waiting entry names."""
    anchors = [part for claim in live if claim.anchor for part in claim.anchor.parts]
    anchors += [entry.task for entry in waiting_entries(change.after) if entry.task]
    items = map(change.before.load(Outline).follow_claim, anchors)
    return {item.path for item in items if item}


def _in_order(items: Sequence[Item], without: Sequence[Item]) -> list[Item]:
    kept = [item for item in items if item not in without]
    return sorted(kept, key=lambda item: (item.path, item.task.line))
