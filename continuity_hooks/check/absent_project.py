"""What to say where there is no project to check, so that it is not taken for a clean one."""

from continuity_hooks.base.wording import quote, some
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.model import files_below
from continuity_hooks.engine.config import DEFAULT_CONFIG, is_active, open_project
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.ignored_files import unignored_files
from continuity_hooks.git.repository import Repository


def why_nothing_was_checked(repo: Repository, tip: str | None = None) -> str:
    """Returns that no project was found, and where one may be. `tip` is a commit to look in."""
    if not tip and is_active(open_project(DiskTree(repo))):
        return "the project's files are not staged yet; to judge them: continuity check --all"
    folders = _projects_below(repo, tip)
    if not folders:
        return "no project was found; to start one: continuity init"
    return (
        f"no project was found at the top, but there is one in {some(folders)}; "
        f"to guard it, from the top: cd {quote(folders[0])} && continuity init"
    )


def _projects_below(repo: Repository, tip: str | None) -> list[str]:
    """Returns the folders that have a config, or a protocol's files in their usual place."""
    paths = files_below(repo.tree(tip), "") if tip else unignored_files(repo)
    layout = DEFAULT_CONFIG.layout
    places = [layout[place] for one in PROTOCOLS if not one.switch for place in one.places]
    marks = [f"/{place}/" for place in (CONFIG_PATH, *places)]
    folders: set[str] = set()
    for path in paths:
        folders.update(f"{path}/".partition(mark)[0] for mark in marks if mark in f"{path}/")
    return sorted(folders, key=lambda folder: (folder.count("/"), folder))
