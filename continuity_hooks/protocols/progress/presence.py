"""Whether a project with no phases yet has any other file of this protocol."""

from continuity_hooks.core.model import Project
from continuity_hooks.protocols.progress.journal import load_records, sessions_folder
from continuity_hooks.protocols.progress.specs import load_tracker


def is_in_use(project: Project) -> bool:
    if project.load(load_records) or project.load(load_tracker).shards:
        return True
    return project.tree.is_folder(sessions_folder(project))
