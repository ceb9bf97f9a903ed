"""Whether a project with no phases yet uses this protocol. No hook's usual path loads this."""

from continuity_hooks.core.model import Project
from continuity_hooks.protocols.progress.records.model import load_records, sessions_folder
from continuity_hooks.protocols.progress.specs.model import load_tracker


def is_in_use(project: Project) -> bool:
    """Tells whether the project has a file of records, a shard or a folder of session logs."""
    if project.load(load_records) or project.load(load_tracker).shards:
        return True
    return project.tree.is_folder(sessions_folder(project))
