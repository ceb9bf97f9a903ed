"""Opens a finished task again, with all that is above it."""

from collections.abc import Sequence

from continuity_hooks.base.lazy import load
from continuity_hooks.claims.outline import Outline
from continuity_hooks.core.entries import FOLDED, entry_path, waiting_ticks
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import DOING, DONE, OPEN
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.editing.syncing import folded_with
from continuity_hooks.protocols.progress import PROTOCOL as PROGRESS
from continuity_hooks.protocols.progress.editor import Editor


def with_task_open(proposal: Proposal, item: Item) -> Proposal:
    """Its subtasks keep their ticks. No line moves."""
    outline = proposal.change.after.load(Outline)
    above = [level for level in outline.ancestors(item) if outline.is_done(level)]
    copies = [copy for copy in copies_of(item, outline) if outline.is_done(copy)]
    return reopened(proposal, [item, *copies, *above])


def reopened(proposal: Proposal, items: Sequence[Item]) -> Proposal:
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
    """Their waiting entries are listed as folded, so that no stacked branch brings one back."""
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
    """`plan` repeats a slice's tasks as the criteria of its own file. Twins go by order."""
    above = outline.ancestors(item)
    if len(above) != 1 or not item.is_work:
        return []
    alike = [other for other in outline.children(above[0]) if other.name == item.name]
    rank = [other for other in alike if other.is_work].index(item)
    copies = [other for other in alike if not other.is_work]
    return copies[rank : rank + 1]
