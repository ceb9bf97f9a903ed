"""The rule on the work that goes with a tick, in a list or in the progress tree."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.wording import some
from continuity_hooks.core.change import Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Tree
from continuity_hooks.core.trail import Trail
from continuity_hooks.tasks.changes import TaskChange, later_forms, ticks_made_by
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.work import Work, expected_files, files_of, missing_files, needs_none

_MOST_SHOWN = 3
_ADD_WORK = "open the box again until its work is committed"
_NAME_THE_FILE = "commit that file; if the work has another name, put that name in the task"


def tick_without_work(change: Change) -> Iterator[Finding]:
    """A task is ticked, and its file is missing or no work goes with it.

    A file is missing if the task names files, and none of them exists or ever did. That is reported
    whatever else changed, and also for a list that arrives already ticked. The work may be there
    under another name. A file that the task only cites or removes is not looked for, and nor is a
    data file that the code names.

    For a task in a list, work is looked for in the same commit, on its branch, and in earlier
    commits, back to one that ticked a single task. That one counts if it changes a file that this
    task names, or adds what its title speaks of. Any change since the list was made counts too,
    if it is to a file that this task names and no other ticked task does. Almost any file is work.
    The protocols' own files are not. Plans and agents' instructions are if the task names them.
    Work that is all in other ticked tasks' files does not count for a task whose own are untouched.

    A task that only checks, reviews or confirms needs no work. Nor does a parent whose boxes are
    all ticked, or a task that gains a link to work elsewhere. In a push or a request, a later
    commit can bring the work or open the box again.
    """
    if change.diff.trail is None:
        return  # It is not a commit yet, so its work may still come.
    outline = change.after.load(Outline)
    ticks = ticks_made_by(change)
    ticks = [tick for tick in ticks if tick.item.stands_alone or files_of(tick.item)]
    ticks = [tick for tick in ticks if not needs_none(tick.item, outline)]
    if not ticks:
        return
    trail = change.diff.trail()
    ticks = _lasting(ticks, change, trail)
    missing = _with_every_file_missing(ticks, change.after.tree, trail)
    for path in dict.fromkeys(tick.item.path for tick in ticks):
        in_file = [tick for tick in ticks if tick.item.path == path]
        if lacking := [tick.item for tick in in_file if tick.item in missing]:
            yield _missing_file(lacking, missing)
        others = [tick for tick in in_file if tick.item not in missing]
        if bare := _without_work(others, change, trail):
            named = some([str(item) for item in bare], _MOST_SHOWN)
            message = f"no work goes with the tick on {named}"
            yield Finding(path, bare[0].task.line, message, _ADD_WORK, ("no work", path))


def _lasting(ticks: list[TaskChange], change: Change, trail: Trail) -> list[TaskChange]:
    """Returns the ticks that a push or request keeps, with the files that each ends up naming."""
    if trail.tip is None:
        return ticks
    later = later_forms(change.after, trail.tip, {tick.item.path for tick in ticks})
    lasting = []
    for tick in ticks:
        last = later.get(tick.item) or tick.item
        if trail.tip.load(Outline).is_done(last):
            named = tick.item._replace(text=last.text or last.name, declared_files=files_of(last))
            lasting.append(tick._replace(new=named))
    return lasting


def _with_every_file_missing(
    ticks: Sequence[TaskChange], tree: Tree, trail: Trail
) -> dict[Item, list[str]]:
    found = {}
    for item, names in missing_files([tick.item for tick in ticks], tree, trail).items():
        if names and names == expected_files(item, tree):
            found[item] = names
    return found


def _without_work(ticks: Sequence[TaskChange], change: Change, trail: Trail) -> list[Item]:
    """Returns the ticked tasks of a list that no work goes with.

    One that arrives ticked may tell of work from long ago. In the progress tree, a task's work may
    be a spec or a record, which are the protocol's own files.
    """
    ticks = [tick for tick in ticks if not _links_to_its_work(tick)]
    in_a_list = {tick.item: tick.old for tick in ticks if tick.old and tick.old.stands_alone}
    if not in_a_list:
        return []
    work = Work(change, trail, next(iter(in_a_list.values())))
    return work.lacking_for(list(in_a_list))


def _links_to_its_work(tick: TaskChange) -> bool:
    """Tells whether a task gains a URL with its tick, as for work outside the repository."""
    return tick.old is not None and tick.item.text.count("://") > tick.old.text.count("://")


def _missing_file(items: Sequence[Item], missing: dict[Item, list[str]]) -> Finding:
    first = items[0]
    named = some([f"{missing[item][0]} for {item}" for item in items], _MOST_SHOWN)
    message = f"a ticked task's file is missing: {named}"
    return Finding(first.path, first.task.line, message, _NAME_THE_FILE, ("missing", first.path))
