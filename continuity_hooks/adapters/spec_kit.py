"""What Spec Kit's commands need in a checkout, beyond the files that git checks out.

They find the current feature by a file that git ignores. Many projects also ignore Spec Kit's
scripts, or the folder with their agent's commands.
"""

import json
import os
import posixpath
from pathlib import PurePosixPath

from continuity_hooks.base import storage
from continuity_hooks.base.wording import quote
from continuity_hooks.git.ignored_files import ignored_among
from continuity_hooks.git.repository import Repository

_FOLDER = ".specify"
POINTER = f"{_FOLDER}/feature.json"
_KEY = "feature_directory"
_OTHER_TOOLS = ("openspec/", ".kiro/")  # Their lists are named `tasks.md` too.
_INTEGRATIONS = f"{_FOLDER}/integrations"
_PER_CHECKOUT = f"{_INTEGRATIONS}/packages"  # Programs that the user has trusted in one checkout.


def root_for(repo: Repository, task_file: str) -> str | None:
    """Returns the folder that holds Spec Kit's, nearest above a task's file. None if none does."""
    for parent in PurePosixPath(task_file or "-").parents:
        folder = "/".join(parent.parts)
        if os.path.isdir(os.path.join(repo.root, folder, _FOLDER)):
            return folder
    return None


def ignored_files(repo: Repository, root: str) -> list[str]:
    """Returns the files of Spec Kit and of its commands for agents that git ignores."""
    places = [posixpath.join(root, path) for path in (_FOLDER, *_installed_files(repo, root))]
    paths = ignored_among(repo, places)
    return [path for path in paths if not path.startswith(posixpath.join(root, _PER_CHECKOUT))]


def _installed_files(repo: Repository, root: str) -> list[str]:
    """Returns the files that Spec Kit's manifests list, from its root."""
    folder = os.path.join(repo.root, root, _INTEGRATIONS)
    paths: list[str] = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith(".manifest.json"):
            paths += storage.read_record(os.path.join(folder, name)).get("files") or ()
    return [path for path in paths if path and not path.startswith("/") and ".." not in path]


def point_at(repo: Repository, root: str, task_file: str) -> str:
    """Makes a list's feature the current one. Returns advice if that would be an edit to commit."""
    feature = posixpath.relpath(posixpath.dirname(task_file) or ".", root or ".")
    if posixpath.basename(task_file) != "tasks.md" or feature.startswith(_OTHER_TOOLS):
        return ""
    path = posixpath.join(root, POINTER)
    if storage.read_record(os.path.join(repo.root, path)).get(_KEY) == feature:
        return ""
    if not repo.is_ignored(path):
        variables = f"SPECIFY_FEATURE_DIRECTORY={quote(feature)} SPECIFY_FEATURE_NO_PERSIST=1"
        return f"git does not ignore {path}, so for Spec Kit's commands: export {variables}"
    pointer = json.dumps({_KEY: feature}, ensure_ascii=False) + "\n"
    repo.write_working(path, os.fsencode(pointer), replacing=repo.read_working(path))
    return ""
