"""Where the lists are, and what each is called."""

import posixpath
import re
from collections.abc import Sequence

from continuity_hooks.base.patterns import covers, path_set
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.protocols.task_lists import LIST_PATHS, list_patterns
from continuity_hooks.protocols.task_lists.discovery import is_a_form

USUAL_NAME = "tasks.md"
# OpenSpec's is `archive`. The other tools have none, so their users make one up.
_ARCHIVE = r"(?i)[._]?archive[ds]?"
_DATE = r"^\d{4}-\d\d-\d\d-"
_NUMBER_OR_DATE = r"^(?:\d+-)+"  # The start of `001-fares` or `2026-01-05-add-tides`.


def list_paths(project: Project) -> list[str]:
    """Returns the sorted paths of the project's lists, without the archived ones."""
    return list(project.load(_find_lists))


def _find_lists(project: Project) -> list[str]:
    return _matching(project.tree, list_patterns(project.layout))


def near_misses(project: Project) -> list[str]:
    """Returns the files such as `server/tasks.md` or `tasks-2.md` that lie among the lists.

    The patterns do not take them in. Archived ones are left out.
    """
    usual = f"/*/{USUAL_NAME}"
    patterns = [
        f"{pattern.removesuffix(usual)}/*/**/tasks*.md"
        for pattern in list_patterns(project.layout)
        if pattern.endswith(usual)
    ]
    paths = [path for path in _matching(project.tree, patterns) if not is_list(project, path)]
    return [path for path in paths if not any(map(_is_an_archive, path.split("/")))]


def is_list(project: Project, path: str) -> bool:
    """Tells whether a path is a configured list that exists and is not archived."""
    patterns = project.layout[LIST_PATHS]
    if path not in path_set(patterns) or any(map(_is_foreign, path.split("/"))):
        return False
    is_left_out = is_archived(path) or _is_a_stray_form(path, patterns)
    return not is_left_out and project.tree.is_file(path)


def is_archived(path: str) -> bool:
    """Tells whether a list's folder is directly inside an archive folder."""
    folder = posixpath.dirname(path)
    return _is_an_archive(posixpath.dirname(folder))


def _is_an_archive(folder: str) -> bool:
    return bool(re.fullmatch(_ARCHIVE, posixpath.basename(folder)))


def name_of(project: Project, path: str) -> str:
    """Returns a list's name in addresses: its short name, or its path if that is shared."""
    name = short_name(path)
    if name.startswith("-"):
        return f"./{path}"  # A command would take the name for an option.
    return name if lists_named(project, name) == [path] else path


def short_name(path: str) -> str:
    """Returns the folder's name for a `tasks.md`, and the file's stem for any other list."""
    folder, file = posixpath.split(path)
    if folder and file == USUAL_NAME:
        return posixpath.basename(folder)
    stem, _ = posixpath.splitext(file)
    return stem


def lists_named(project: Project, name: str) -> list[str]:
    """Returns the paths of the lists with a short name.

    Where it can, it opens only the folder of that name, since a project may have hundreds.
    """
    patterns = [
        pattern.replace(f"/*/{USUAL_NAME}", f"/{name}/{USUAL_NAME}")
        for pattern in list_patterns(project.layout)
    ]
    paths = _matching(project.tree, patterns)
    return [path for path in paths if short_name(path) == name and is_list(project, path)]


def path_now(project: Project, path: str) -> str:
    """Returns a list's path after its folder was given another number, or was archived.

    Returns the old path if the list cannot be found.
    """
    tree = project.tree
    if tree.is_file(path):
        return path
    folder, file = posixpath.split(path)
    parent = posixpath.dirname(folder)
    for place in (parent, *filter(_is_an_archive, tree.folders(parent))):
        alike = [other for other in tree.folders(place) if _subject(other) == _subject(folder)]
        for other in reversed(alike):  # The latest number or date first.
            if tree.is_file(f"{other}/{file}"):
                return f"{other}/{file}"
    return path


def archived_namesakes(project: Project, path: str) -> list[str]:
    """Returns the archived lists that have a list's name, the oldest first."""
    tree = project.tree
    folder, file = posixpath.split(path)
    if not folder:
        return []
    parent = posixpath.dirname(folder)
    archives = [parent] if is_archived(path) else filter(_is_an_archive, tree.folders(parent))
    folders = [other for archive in archives for other in tree.folders(archive)]
    paths = [f"{other}/{file}" for other in folders if _undated(other) == _undated(folder)]
    return list(filter(tree.is_file, paths))


def _undated(folder: str) -> str:
    return re.sub(_DATE, "", posixpath.basename(folder))


def _subject(folder: str) -> str:
    return re.sub(_NUMBER_OR_DATE, "", posixpath.basename(folder))


def _matching(tree: Tree, patterns: list[str]) -> list[str]:
    paths = {path for pattern in patterns for path in _files_matching(tree, pattern)}
    lists = [path for path in paths if not _is_a_stray_form(path, patterns)]
    return sorted(path for path in lists if not is_archived(path))


def _is_a_stray_form(path: str, patterns: Sequence[str]) -> bool:
    """Tells whether a path is that of a template or the like, which only a `*` has taken in."""
    return path not in patterns and is_a_form(path)


def _files_matching(tree: Tree, pattern: str) -> list[str]:
    *folder_globs, file_glob = pattern.split("/")
    if file_glob.startswith("**"):
        folder_globs.append("**")
    folders = [""]
    for glob in folder_globs:
        folders = [found for folder in folders for found in _folders_matching(tree, folder, glob)]
    return [path for folder in folders for path in tree.files(folder) if covers(pattern, path)]


def _folders_matching(tree: Tree, folder: str, glob: str) -> list[str]:
    if "*" not in glob:
        return [posixpath.join(folder, glob)]
    if glob != "**":
        return [path for path in tree.folders(folder) if covers(glob, posixpath.basename(path))]
    found = [folder]
    for path in found:  # It grows while it is walked.
        found += [inner for inner in tree.folders(path) if not _is_foreign(inner)]
    return found


def _is_foreign(folder: str) -> bool:
    return posixpath.basename(folder) in (".git", "node_modules")
