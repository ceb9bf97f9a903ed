"""What `init --with team` does."""

from continuity_hooks.core.set_up import SetUp, Start
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.protocols.team.memory import INDEX, path_of
from continuity_hooks.protocols.team.templates import first_files

_MOST_LISTED = 50


def _first_files(start: Start) -> dict[str, bytes]:
    project = start.project
    if project.tree.is_file(path_of(project, INDEX)):
        return {}
    memory = first_files(start.now, start.top_level[:_MOST_LISTED])
    return {path_of(project, name): data for name, data in memory.items()}


SET_UP = SetUp(
    config_table="[team]\ndelegate_phase = false  # true: team-lead may set the phase too\n",
    first_files=_first_files,
    committed=(TEAM_FOLDER,),
    first_step="Each agent names its role, for example: continuity whoami --set team-lead",
)
