"""The team memory: who owns which file, the task registry, and handoffs."""

import re

from continuity_hooks.base.light_typing import Any
from continuity_hooks.core import settings
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import Layout
from continuity_hooks.core.declaration import Declaration, MergeDriver, Pack
from continuity_hooks.core.model import Project
from continuity_hooks.core.settings import InvalidValue, Setting

_ROLES = (
    *("project-owner", "business-analyst", "team-lead", "backend-dev", "web-dev", "mobile-dev"),
    *("test-worker", "reviewer", "ui-designer"),
)


def _role(value: Any) -> str:
    if not settings.is_name(value) or not re.fullmatch(r"\w[\w.-]*", value):
        raise InvalidValue("a one-word name")
    return str(value).lower()


TEAM_FOLDER = Setting("paths.team", ".serena/memories/ouroboros", settings.location)
ROSTER = Setting("team.roster", _ROLES, settings.list_of(_role, "one-word names"))
DEFINITION_FOLDERS = Setting(
    "team.definitions",
    (".claude/agents", ".claude/commands"),
    settings.list_of(settings.location, "folders inside the repository"),
)
DELEGATE_PHASE = Setting("team.delegate_phase", False, settings.switch)
DELIVERABLES = "docs/requirements"


def is_in_use(project: Project) -> bool:
    return project.tree.is_folder(project.layout[TEAM_FOLDER])


def _folder(layout: Layout) -> list[str]:
    return [layout[TEAM_FOLDER]]


def _changes_deliverables(change: Change) -> bool:
    is_changed = any(path.startswith(f"{DELIVERABLES}/") for path in change.paths)
    return is_changed and is_in_use(change.after)


def _merged_files(layout: Layout) -> list[str]:
    return [f"{layout[TEAM_FOLDER]}/**/*.md"]


PROTOCOL = Declaration(
    name="team",
    places=(TEAM_FOLDER,),
    settings=(ROSTER, DEFINITION_FOLDERS, DELEGATE_PHASE),
    bookkeeping=_folder,
    packs=(
        Pack(
            "protocols.team.rules:RULES",
            _folder,
            also_judges=_changes_deliverables,
            unanswerable="protocols.team.write_rules:unanswerable",
        ),
    ),
    is_in_use="protocols.team:is_in_use",
    agent_names="protocols.team.roster:agent_names",
    owned_places=_folder,
    reminder="protocols.team.lesson:left_undone",
    lesson="protocols.team.lesson:lesson",
    merge_driver=MergeDriver(
        word="memory",
        purpose="merge row by row, and keep both appends",
        merge="protocols.team.merge_driver:merge",
        patterns=_merged_files,
        sample="tasks/registry.md",
    ),
    resume={"team": "protocols.team.resume:team_section"},
    mends="protocols.team.fixes:mends",
    set_up="protocols.team.templates:SET_UP",
)
