"""Which folder of a repository `init` sets up."""

import os
from collections.abc import Iterator

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.core.config import ROOT_PATH
from continuity_hooks.engine.config import is_active, open_project
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository

_ONLY_ONE = "a repository can have only one guarded project, so nothing changed"


def folder_to_set_up(repo: Repository) -> str:
    """Returns the project's folder that we are in, or else the current folder.

    It is "" for the top of the repository. A second project in one repository is refused.
    """
    here = os.path.relpath(os.path.realpath(os.getcwd()), os.path.realpath(repo.top))
    if here == ".":
        return repo.folder
    in_use = [folder for folder in _up_from(here) if _is_in_use(repo, folder)]
    wanted = in_use[0] if in_use else here
    if repo.folder:
        if wanted != repo.folder:
            raise Refused(
                f"the project is in {repo.folder}, and {_ONLY_ONE}",
                f"if it has moved, write {quote(wanted)} in {ROOT_PATH} at the top",
            )
    elif _is_in_use(repo, ""):
        if in_use:
            raise Refused(
                f"{wanted} and the top of the repository each have a project, and {_ONLY_ONE}",
                f"to set up the one at the top: cd {quote(repo.top)} && continuity init",
            )
        return ""
    if not wanted.isprintable() or wanted != wanted.strip():
        raise Refused(f"{ROOT_PATH} cannot name the folder {wanted!r}", "rename the folder")
    return wanted


def _up_from(folder: str) -> Iterator[str]:
    """Yields a folder and each one above it, except the top of the repository."""
    while folder:
        yield folder
        folder = os.path.dirname(folder)


def _is_in_use(repo: Repository, folder: str) -> bool:
    return is_active(open_project(DiskTree(repo.at(folder))))
