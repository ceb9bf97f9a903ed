"""The quality state with its ratchet, and the saved contexts of sessions."""

from continuity_hooks.base.light_typing import Any
from continuity_hooks.core import settings
from continuity_hooks.core.config import Config, Layout
from continuity_hooks.core.declaration import Declaration, MergeDriver, Pack
from continuity_hooks.core.model import Project
from continuity_hooks.core.settings import InvalidValue, Setting


def _commands(value: Any) -> tuple[tuple[str, str], ...]:
    wanted = InvalidValue("a table that gives each domain a command")
    if not isinstance(value, dict):
        raise wanted
    for domain, command in value.items():
        if not settings.is_name(domain) or not isinstance(command, str) or not command.strip():
            raise wanted
    return tuple(value.items())


QUALITY_FILE = Setting("paths.quality", ".claude/quality-dna/current-state.json", settings.location)
CONTEXT_FOLDER = Setting("paths.context", ".claude/session-context", settings.location)
QUALITY_COMMANDS = Setting("quality.commands", (), _commands)  # Each with its domain.
MEASURE_ON_COMMIT = Setting("quality.on_commit", False, settings.switch)
QUALITY_FLOOR = Setting("quality.floor", 0, settings.whole_number(0, 100))


def quality_command_of(config: Config) -> str:
    """Returns the quality commands as one text, since they are approved and timed as one."""
    return "; ".join(f"{domain} = {command!r}" for domain, command in config[QUALITY_COMMANDS])


def is_in_use(project: Project) -> bool:
    tree, layout = project.tree, project.layout
    return tree.is_file(layout[QUALITY_FILE]) or tree.is_folder(layout[CONTEXT_FOLDER])


def _bookkeeping(layout: Layout) -> list[str]:
    return [layout[QUALITY_FILE], f"{layout[CONTEXT_FOLDER]}/*.md"]


def _judged_places(layout: Layout) -> list[str]:
    return [layout[QUALITY_FILE], layout[CONTEXT_FOLDER]]


def _merged_files(layout: Layout) -> list[str]:
    return [layout[QUALITY_FILE], f"{layout[CONTEXT_FOLDER]}/LATEST_SESSION.md"]


PROTOCOL = Declaration(
    name="quality",
    places=(QUALITY_FILE, CONTEXT_FOLDER),
    settings=(QUALITY_COMMANDS, MEASURE_ON_COMMIT, QUALITY_FLOOR),
    bookkeeping=_bookkeeping,
    packs=(
        Pack(
            "protocols.quality.rules:RULES",
            _judged_places,
            unanswerable="protocols.quality.rules:unanswerable",
        ),
    ),
    is_in_use="protocols.quality:is_in_use",
    merge_driver=MergeDriver(
        word="quality",
        purpose="add both measurements up",
        merge="protocols.quality.merge_driver:merge",
        patterns=_merged_files,
    ),
    resume={
        "quality": "protocols.quality.resume:quality_section",
        "context": "protocols.quality.resume:context_section",
    },
    reminder="protocols.quality.lesson:left_undone",
    lesson="protocols.quality.lesson:lesson",
    set_up="protocols.quality.set_up:SET_UP",
)
