"""The progress tree as the claims see it: a `ClaimStore`."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, Task
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.model import parse_tasks
from continuity_hooks.protocols.progress.tree import load_progress

if TYPE_CHECKING:
    from continuity_hooks.core.waivers import Waivers


def has_tasks(project: Project) -> bool:
    """Tells whether the project has an index, a phase file or a slice file."""
    progress = project.load(load_progress)
    return bool(progress.overview or progress.sheets)


def tasks_in(project: Project, path: str) -> Sequence[Task]:
    return project.tree.parse(path, parse_tasks) or ()


def folder(layout: Layout) -> str:
    """Returns the folder of the progress tree."""
    return layout[PROGRESS_FOLDER]


def claims(project: Project) -> Sequence[Claim]:
    """Returns every claim in the tree, including malformed ones."""
    return project.load(load_progress).flagged


def unreadable_files(project: Project) -> Sequence[str]:
    """Returns the paths of the phase files and slice files that cannot be read."""
    return [
        sheet.path for sheet in project.load(load_progress).sheets if sheet.checklist.unreadable
    ]


def waivers_path(layout: Layout) -> str:
    return f"{layout[PROGRESS_FOLDER]}/waivers.toml"


def waivers(project: Project) -> "Waivers":
    """Returns the waivers in `waivers.toml`, which are none if there is no such file."""
    # Only a rejection asks for them.
    from continuity_hooks.core.waivers import Waivers
    from continuity_hooks.protocols.progress.waiver_file import parse_waivers

    return project.tree.parse(waivers_path(project.layout), parse_waivers) or Waivers()
