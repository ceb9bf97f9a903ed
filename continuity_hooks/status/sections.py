"""What the quality, modes and team protocols add to `resume`. Each is imported only where it is in use."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.local_session import local_session
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.modes import USES_MODES, session_path
from continuity_hooks.protocols.quality import CONTEXT_FOLDER, QUALITY_FILE, QUALITY_FLOOR
from continuity_hooks.protocols.team import TEAM_FOLDER

if TYPE_CHECKING:
    from continuity_hooks.protocols.modes.session import Session
    from continuity_hooks.protocols.quality.context import Context
    from continuity_hooks.protocols.team.resume import Briefing


class Quality(NamedTuple):
    values: Mapping[str, Any]
    floor: int


def quality_of(project: Project, config: Config) -> Quality | None:
    if not project.tree.is_file(project.layout[QUALITY_FILE]):
        return None
    from continuity_hooks.protocols.quality.model import load_quality

    state = project.load(load_quality)
    if state and state.problem:
        raise CannotCheck(f"{project.layout[QUALITY_FILE]}:{state.problem_line}: {state.problem}")
    return Quality(state.values, config[QUALITY_FLOOR]) if state else None


def context_of(project: Project) -> "Context | None":
    if not project.tree.is_folder(project.layout[CONTEXT_FOLDER]):
        return None
    from continuity_hooks.protocols.quality.context import latest_context

    found = latest_context(project)
    if found and found[1].problem:
        raise CannotCheck(f"{found[0]}: {found[1].problem}")
    return found[1] if found else None


def session_of(repo: Repository, config: Config) -> "Session | None":
    local = local_session(repo, config.layout)
    if local is None and not config[USES_MODES]:
        return None
    from continuity_hooks.protocols.modes.session import read_session

    session = read_session(local)
    if session.problem:
        raise CannotCheck(
            f"{session_path(config.layout)}:{session.line}: {session.problem}; there is no mode"
        )
    return session


def team_of(project: Project, agent: str) -> "Briefing | None":
    if not project.tree.is_folder(project.layout[TEAM_FOLDER]):
        return None
    from continuity_hooks.protocols.team.resume import briefing

    return briefing(project, agent)
