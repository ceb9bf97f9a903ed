"""The progress tree as the claims see it: a `ClaimStore`."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import TYPE_CHECKING, NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.core.tasks import Claim, Task
from continuity_hooks.protocols.progress import PROGRESS_FOLDER

if TYPE_CHECKING:
    from continuity_hooks.core.waivers import Waivers


@storable
class _Summary(NamedTuple):
    """All that a commit of code, or an agent's write, needs to know of the tree."""

    has_tasks: bool
    claims: tuple[Claim, ...]
    unreadable_files: tuple[str, ...]


def _summary(project: Project) -> _Summary:
    """Returns the tree's summary, from the cache while its folder is unchanged."""

    def summarise(tree: Tree) -> _Summary:
        from continuity_hooks.protocols.progress.tree import load_progress

        progress = project.with_tree(tree).load(load_progress)
        unreadable = tuple(sheet.path for sheet in progress.sheets if sheet.checklist.unreadable)
        has_files = bool(progress.overview or progress.sheets)
        return _Summary(has_files, tuple(progress.flagged), unreadable)

    return project.tree.remember([folder(project.layout)], (), summarise)


def has_tasks(project: Project) -> bool:
    """Tells whether the project has an index, a phase file or a slice file."""
    return project.load(_summary).has_tasks


def tasks_in(project: Project, path: str) -> Sequence[Task]:
    from continuity_hooks.protocols.progress.model import parse_tasks  # Code alone needs none.

    return project.tree.parse(path, parse_tasks) or ()


def folder(layout: Layout) -> str:
    """Returns the folder of the progress tree."""
    return layout[PROGRESS_FOLDER]


def claims(project: Project) -> Sequence[Claim]:
    """Returns every claim in the tree, including malformed ones."""
    return project.load(_summary).claims


def unreadable_files(project: Project) -> Sequence[str]:
    """Returns the paths of the phase files and slice files that cannot be read."""
    return project.load(_summary).unreadable_files


def waivers_path(layout: Layout) -> str:
    return f"{layout[PROGRESS_FOLDER]}/waivers.toml"


def waivers(project: Project) -> "Waivers":
    """Returns the waivers in `waivers.toml`, which are none if there is no such file."""
    # Only a rejection asks for them.
    from continuity_hooks.core.waivers import Waivers
    from continuity_hooks.protocols.progress.waiver_file import parse_waivers

    return project.tree.parse(waivers_path(project.layout), parse_waivers) or Waivers()
