"""The files of the team memory, and who owns each. Names run from the memory's root, in lower case."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import Document, plain
from continuity_hooks.formats.readable import open_markdown
from continuity_hooks.protocols.team import TEAM_FOLDER

OWNER, TEAM_LEAD, ANALYST, REVIEWER = "project-owner", "team-lead", "business-analyst", "reviewer"
INDEX, STATE, DECISIONS, REGISTRY = (
    "index.md",
    "project/state.md",
    "project/decisions.md",
    "tasks/registry.md",
)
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


class Memory(NamedTuple):
    """One Markdown file, which may be missing."""

    path: str
    data: bytes | None
    document: Document
    fault: tuple[int, str] | None

    def field(self, key: str) -> str:
        cell = self.document.field(key.lower())
        return plain(cell.text) if cell else ""


def path_of(project: Project, name: str) -> str:
    """Where a file is, in whatever letter case it was saved; else where it belongs."""
    usual = f"{project.layout[TEAM_FOLDER]}/{'INDEX.md' if name == INDEX else name}"
    if project.tree.is_file(usual):
        return usual
    return next(
        (p for p in project.tree.files(posixpath.dirname(usual)) if p.lower() == usual.lower()),
        usual,
    )


def name_of(project: Project, path: str) -> str:
    """Empty for a path outside the memory."""
    root = f"{project.layout[TEAM_FOLDER]}/"
    return path.removeprefix(root).lower() if path.startswith(root) else ""


def read_memory(project: Project, name: str) -> Memory:
    path = path_of(project, name)
    return memory_at(path, project.tree.read(path))


@lru_cache(maxsize=32)
def memory_at(path: str, data: bytes | None) -> Memory:
    return Memory(path, data, *open_markdown(data or b""))


def owner_of(name: str) -> str:
    """Empty for a file that the ownership table does not cover."""
    folder, *below = name.split("/")
    if folder == "agents" and len(below) > 1:
        return below[0]
    if feature_of_notes(name):
        return ASSIGNEES
    return OWNER if name == INDEX else _OWNER_OF_FOLDER.get(folder, "")


def feature_of_notes(name: str) -> str:
    match = re.fullmatch(r"tasks/features/([^/]+)/notes\.md", name)
    return match[1] if match else ""


def handoff_name(agent: str) -> str:
    return f"agents/{agent.lower()}/handoff.md"


def reading_list(agent: str) -> list[str]:
    names = next(
        (names for roles, names in _READING.items() if agent.lower() in roles), (REGISTRY,)
    )
    return [INDEX, *names]


def phase_number(text: str) -> int | None:
    match = re.match(r"(?i)(?:phase )?([0-7])(?![\d.,]*\d)", text)
    return int(match[1]) if match else None


def phase_named(text: str) -> int | None:
    words = re.findall(r"[A-Z]+", text.upper().replace("DISCOVERY", "INTERVIEW"))
    return next((PHASES.index(word) for word in words if word in PHASES), None)
