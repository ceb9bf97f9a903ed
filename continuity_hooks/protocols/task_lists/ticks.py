"""The boxes of the lists that were ticked between two states."""

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.task_lists.paths import list_paths
from continuity_hooks.tasks.changes import TICKED, task_changes


def ticks_in_lists(before: Project, after: Project) -> list[Item]:
    """Returns the tasks of the lists that are ticked in the later state, and were not before."""
    paths = [path for path in list_paths(after) if before.tree.read(path) != after.tree.read(path)]
    changes = task_changes(before, after, paths) if paths else []
    return [found.item for found in changes if found.kind == TICKED]
