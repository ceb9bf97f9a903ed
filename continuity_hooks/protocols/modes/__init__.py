"""Session modes: what kind of work a worktree is doing, and which may follow."""

from continuity_hooks.core import settings
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import Layout
from continuity_hooks.core.declaration import Declaration, Pack
from continuity_hooks.core.model import Project
from continuity_hooks.core.settings import Setting

_DOCS = ("docs/", "**/*.md", "**/*.mdx", "**/*.rst", "**/*.adoc")
_TOOLING = """
    **/.* **/*.config.* **/*.toml **/*.lock **/package*.json **/tsconfig*.json **/Makefile
    **/Dockerfile scripts/ *.json *.yaml *.yml *.ini *.cfg *.txt *.xml *.gradle* go.mod go.sum
    Gemfile setup.py
"""

SESSION_FOLDER = Setting("paths.modes", ".session-state", settings.location)
USES_MODES = Setting("modes.in_use", False, settings.switch)
DOC_PATTERNS = Setting("modes.docs", _DOCS, settings.pattern_list)
TOOLING_PATTERNS = Setting("modes.tooling", tuple(_TOOLING.split()), settings.pattern_list)


def session_path(layout: Layout) -> str:
    return f"{layout[SESSION_FOLDER]}/session.json"


def is_in_use(project: Project) -> bool:
    return project.tree.is_folder(project.layout[SESSION_FOLDER])


def _folder(layout: Layout) -> list[str]:
    return [layout[SESSION_FOLDER]]


def needs_a_mode(change: Change) -> bool:
    """Tells whether an agent is about to commit in a project that works in modes."""
    return change.config[USES_MODES] and change.actor.is_agent and not change.diff.is_committed


def _is_in_a_session(change: Change) -> bool:
    return change.standing.session is not None or needs_a_mode(change)


PROTOCOL = Declaration(
    name="modes",
    places=(SESSION_FOLDER,),
    settings=(USES_MODES, DOC_PATTERNS, TOOLING_PATTERNS),
    bookkeeping=_folder,
    packs=(Pack("protocols.modes.rules:RULES", _folder, also_judges=_is_in_a_session),),
    is_in_use="protocols.modes:is_in_use",
    resume={"mode": "protocols.modes.resume:mode_section"},
    opens_resume=True,
    reminder="protocols.modes.lesson:open_mode",
    lesson="protocols.modes.lesson:lesson",
    set_up="protocols.modes.lesson:SET_UP",
)
