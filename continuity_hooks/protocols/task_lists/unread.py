"""Notes on what was not read in a list. Silence would pass for "nothing is left to do"."""

from continuity_hooks.base.wording import count
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.task_lists.model import load_list
from continuity_hooks.protocols.task_lists.paths import list_paths


def unread_in(project: Project, path: str) -> str:
    """Returns a note on what could not be read in a list, or "" if all of it was read."""
    task_list = load_list(project, path)
    if task_list.problem:
        return f"{path}:{task_list.problem_line}: {task_list.problem}"
    if lines := task_list.unread:
        return f"{path}:{lines[0]}: {count(len(lines), 'task')} with no `- [ ]` box, so not read"
    if not task_list.boxes:
        return f"{path} has no `- [ ]` boxes, so its tasks are unknown"
    return ""


def unread_notes(project: Project, most: int = 5) -> list[str]:
    """Returns a note for each of the first few lists that were not read whole."""
    notes = [note for path in list_paths(project) if (note := unread_in(project, path))]
    if len(notes) > most:
        rest = count(len(notes) - most, "more list")
        return [*notes[:most], f"and {rest}; see: continuity resume --format json"]
    return notes
