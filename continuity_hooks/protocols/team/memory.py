"""The files of the team memory, and who owns each.

A file's name is its path from the memory's root, in lower case.
"""

import posixpath
import re
from functools import lru_cache

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import Document, open_markdown
from continuity_hooks.protocols.team import TEAM_FOLDER

OWNER = "project-owner"
TEAM_LEAD = "team-lead"
ANALYST = "business-analyst"
REVIEWER = "reviewer"

INDEX = "index.md"
STATE = "project/state.md"
DECISIONS = "project/decisions.md"
REGISTRY = "tasks/registry.md"
CONTRACTS = "architecture/api-contracts.md"

PHASES = ("RESUME", "INTERVIEW", "SEED", "DESIGN", "PLAN", "DEVELOPMENT", "REVIEW", "DELIVERY")
ASSIGNEES = "the workers assigned to its feature"
_OWNER_OF_FOLDER = {"project": OWNER, "tasks": TEAM_LEAD, "architecture": TEAM_LEAD}
_READING = {
    (OWNER, TEAM_LEAD): (STATE, REGISTRY),
    (ANALYST, "ui-designer"): (STATE, DECISIONS),
    ("backend-dev", "web-dev", "mobile-dev"): (REGISTRY, CONTRACTS),
    (REVIEWER,): (REGISTRY, DECISIONS),
}
_NOTES = r"tasks/features/([^/]+)/notes\.md"
_PHASE_NUMBER = r"(?i)(?:phase )?([0-7])(?![\d.,]*\d)"  # "3" or "Phase 3", but not "30" or "3.5"


class Memory(NamedTuple):
    """One Markdown file of the team memory, which may be missing."""

    path: str
    data: bytes | None
    document: Document
    fault: tuple[int, str] | None  # The line and the cause, if it cannot be trusted.

    @property
    def problem(self) -> str:
        """Returns why the file cannot be trusted, or "" if it can."""
        if self.fault is None:
            return ""
        _line, cause = self.fault
        return cause

    def field(self, key: str) -> str:
        """Returns the plain value of a `**Key**:` field, or "" if there is none."""
        return self.document.field_text(key.lower())

    def refuse_if_faulty(self) -> None:
        """Raises Refused if the file is unreadable, since an edit could lose what it holds."""
        if self.fault:
            line, cause = self.fault
            raise Refused(f"{self.path}:{line}: {cause}", "repair it by hand")


def path_of(project: Project, name: str) -> str:
    """Returns a file's path, in whatever letter case it was saved, or else where it belongs."""
    spelling = "INDEX.md" if name == INDEX else name
    usual = f"{project.layout[TEAM_FOLDER]}/{spelling}"
    if project.tree.is_file(usual):
        return usual
    for path in project.tree.files(posixpath.dirname(usual)):
        if path.lower() == usual.lower():
            return path
    return usual


def name_of(project: Project, path: str) -> str:
    """Returns the name of the memory's file at a path, or "" for a path outside the memory."""
    root = f"{project.layout[TEAM_FOLDER]}/"
    return path.removeprefix(root).lower() if path.startswith(root) else ""


def read_memory(project: Project, name: str) -> Memory:
    path = path_of(project, name)
    return memory_at(path, project.tree.read(path))


@lru_cache(maxsize=32)
def memory_at(path: str, data: bytes | None) -> Memory:
    document, fault = open_markdown(data or b"")
    return Memory(path, data, document, fault)


def owner_of(name: str) -> str:
    """Returns who owns a file, or "" if the ownership table does not cover it."""
    folder, *below = name.split("/")
    if folder == "agents" and len(below) > 1:
        return below[0]
    if feature_of_notes(name):
        return ASSIGNEES
    return OWNER if name == INDEX else _OWNER_OF_FOLDER.get(folder, "")


def feature_of_notes(name: str) -> str:
    """Returns the feature whose `notes.md` this is, or "" for any other file."""
    match = re.fullmatch(_NOTES, name)
    return match[1] if match else ""


def handoff_name(agent: str) -> str:
    return f"agents/{agent.lower()}/handoff.md"


def reading_list(agent: str) -> list[str]:
    """Returns the names of the files that an agent in this role should read first."""
    for roles, names in _READING.items():
        if agent.lower() in roles:
            return [INDEX, *names]
    return [INDEX, REGISTRY]


def phase_number(text: str) -> int | None:
    """Returns the phase, 0 to 7, that a text such as "3" or "Phase 3" gives, or None."""
    match = re.match(_PHASE_NUMBER, text)
    return int(match[1]) if match else None


def phase_named(text: str) -> int | None:
    """Returns the number of the first phase that a text names, or None."""
    text = text.upper().replace("DISCOVERY", "INTERVIEW")
    for word in re.findall(r"[A-Z]+", text):
        if word in PHASES:
            return PHASES.index(word)
    return None
