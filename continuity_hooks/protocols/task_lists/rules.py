"""Rules on the evidence for a tick. Neither can tell whether the work is right."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.wording import shorten, some
from continuity_hooks.claims.claim_rules import foreign_task_edited
from continuity_hooks.core.change import CLAIMS, Change, Rule
from continuity_hooks.core.config import Layout
from continuity_hooks.core.entries import FOLDED
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import WARNING, Finding, Project, Skipped
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.task_lists import PROOF_RULE, PROTOCOL, lists_changed_by, paths
from continuity_hooks.protocols.task_lists.work import Work
from continuity_hooks.tasks.outline import Outline

_MOST_SHOWN = 3
_ADD_WORK = (
    "commit the work with the tick or before it, or open the box again; "
    "if it needs no change, commit its result in a file that the task names"
)


def tick_without_work(change: Change) -> Iterator[Finding]:
    """A box in a task list is ticked, and no work goes with it.

    The work is looked for in the same commit and on its branch. On the integration branch, the
    commits since the list's last tick count too. So does any change, since the list was made, to a
    file that this task names and no other ticked task does.

    A change to almost any file counts as work. The protocols' own files do not. Specs, plans and
    agents' instructions count only if the task names them. A parent whose boxes are all ticked
    needs no work, and nor does a checkpoint or a task such as "Run the tests".
    """
    if change.diff.trail is None:
        return  # It is not a commit yet, so its work may still come.
    for path in lists_changed_by(change):
        ticks = _new_ticks(change, path, change.known_states)
        if FOLDED in change.paths:  # Each entry was judged in the commit that added it.
            ticks = [item for item in ticks if not _was_waiting(change, item)]
        if not ticks:
            continue
        work = Work(change, change.diff.trail(), path)
        if bare := [item for item in ticks if not work.goes_with(item)]:
            message = f"no work goes with the tick on {_named(bare)}"
            yield Finding(bare[0].path, bare[0].task.line, message, _ADD_WORK, ("no work", path))


def tick_without_proof(change: Change) -> Iterator[Finding]:
    """A box in a task list is ticked, and the tests fail on that content.

    The tests are the project's `verification_command`. The rule needs to know their result. It gets
    that from a run that `continuity verify` stored, from a stamp or from the commit's own run, and
    in `continuity merge` and `continuity sync`.

    Where no result is known, the rule is reported as skipped, and never as passed.
    """
    for path, ticks in _ticks_to_prove(change).items():
        result = change.diff.result()
        if result and not result.startswith("exit 0"):
            message = f"the verification fails ({shorten(result)}) with a tick on {_named(ticks)}"
            advice = "open the box again, or make this pass: continuity verify"
            yield Finding(ticks[0].path, ticks[0].task.line, message, advice, ("no proof", path))


RULES = (
    Rule(CLAIMS, of_change=(tick_without_work,), level=WARNING),
    Rule(CLAIMS, of_change=(tick_without_proof,), level=WARNING),
    Rule(CLAIMS, of_change=(foreign_task_edited,), part_of="foreign-task-edited"),
)


def unanswerable(change: Change) -> Iterator[Skipped]:
    """Reports `tick-without-proof` as skipped if there are ticks, but no known test result."""
    if _ticks_to_prove(change) and not change.diff.result():
        yield Skipped(PROOF_RULE, "no run of the verification is known for the ticked content")


def _ticks_to_prove(change: Change) -> dict[str, list[Item]]:
    """Returns the new ticks of each list, including those that a merge brings in.

    Those have not been tried on the merged content.
    """
    earlier = [change.merge.parents[0] if change.merge else change.before]
    if change.upstream:
        earlier.append(change.upstream.tip)
    by_list = {path: _new_ticks(change, path, earlier) for path in lists_changed_by(change)}
    return {path: ticks for path, ticks in by_list.items() if ticks}


def _new_ticks(change: Change, path: str, earlier: Sequence[Project]) -> list[Item]:
    """Returns a list's ticked boxes that some earlier state has open, and none has ticked."""
    path_now = _path_after(change, path)
    if not path_now:
        return []
    states = [_outline_of(state, change.after.layout) for state in earlier]
    outline = change.after.load(Outline)
    unchanged = {item.task for item in states[0].items_in(PROTOCOL.name, path)}
    ticks = []
    for item in outline.items_in(PROTOCOL.name, path_now):
        if item.task.mark != DONE or item.task in unchanged:
            continue
        anchor = outline.anchor_of(item)._replace(root=path)
        olds = [state.follow(anchor) or _rewritten(item, path, state, outline) for state in states]
        marks = {old.task.mark for old in olds if old}
        if marks and DONE not in marks:
            ticks.append(item)
    return sorted(ticks, key=lambda item: item.task.line)


def _path_after(change: Change, path: str) -> str:
    """Returns a list's path after a change, which may archive it, or "" if it is gone.

    The last boxes are often ticked in the commit that archives their list.
    """
    if paths.is_list(change.after, path):
        return path
    moved = paths.path_now(change.after, path)
    was_archived = moved != path and paths.is_archived(moved)
    return moved if was_archived and not change.before.tree.is_file(moved) else ""


def _rewritten(item: Item, path: str, before: Outline, after: Outline) -> Item | None:
    """Returns the task that had this item's id and is gone, if there is one.

    An agent may put its report in place of the title.
    """
    _, _, box_id = item.address.rpartition(":")
    for old in before.items_in(PROTOCOL.name, path):
        if old.address.endswith(f":{box_id}") and not after.follow(before.anchor_of(old)):
            return old
    return None


def _outline_of(state: Project, layout: Layout) -> Outline:
    """Returns a state's outline under today's layout, since it may predate the lists' config."""
    if state.layout != layout:
        state = Project(state.tree, layout)
    return state.load(Outline)


def _was_waiting(change: Change, item: Item) -> bool:
    before = change.before.load(Outline)
    old = before.follow(change.after.load(Outline).anchor_of(item))
    return old is not None and before.is_done(old)


def _named(items: Sequence[Item]) -> str:
    return some([str(item) for item in items], _MOST_SHOWN)
