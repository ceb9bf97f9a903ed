"""Notes on what was not read in a list. Silence would pass for "nothing is left to do"."""

import posixpath

from continuity_hooks.base.wording import count
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.task_lists.model import load_list
from continuity_hooks.protocols.task_lists.paths import list_paths, near_misses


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


def stray_lists(project: Project) -> list[str]:
    """Returns the files with open boxes that lie among the lists, and are not read as lists."""
    paths = project.load(near_misses)
    return [
        path for path in paths if not all(box.is_done for box in load_list(project, path).boxes)
    ]


def is_beside(stray: str, path: str) -> bool:
    """Tells whether a stray list is in another list's folder, and so likely a part of it."""
    folder = posixpath.dirname(path)
    return bool(folder) and stray.startswith(f"{folder}/")


def stray_notes(project: Project) -> list[str]:
    advice = "has open boxes, but is not read; add it to lists.paths in .continuity.toml"
    return [f"{path} {advice}" for path in stray_lists(project)]


def unread_notes(project: Project, most: int = 5) -> list[str]:
    """Returns a note for each of the first few lists that were not read whole."""
    notes = [note for path in list_paths(project) if (note := unread_in(project, path))]
    notes += stray_notes(project)
    if len(notes) > most:
        rest = count(len(notes) - most, "more list")
        return [*notes[:most], f"and {rest}; see: continuity resume --format json"]
    return notes
