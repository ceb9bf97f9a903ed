"""Who is on the team: the config's roles, and those that definition files name."""

import posixpath
import re
from typing import NamedTuple

from continuity_hooks.config import Config
from continuity_hooks.formats.frontmatter import Frontmatter, parse_frontmatter
from continuity_hooks.model import Project, files_below


class Definition(NamedTuple):
    """An agent's or a command's file."""

    name: str
    path: str
    description: str
    is_member: bool  # Its frontmatter gives the name. A plain command has only its file's.


def definitions(project: Project, config: Config) -> list[Definition]:
    found = []
    for path in (p for folder in config.definitions for p in files_below(project.tree, folder)):
        front = project.tree.parse(path, parse_frontmatter) if path.lower().endswith(".md") else None
        if front and (front.end or front.problem):
            found.append(_definition(path, front, project.tree.read(path) or b""))
    return found


def roster_of(project: Project, config: Config) -> list[str]:
    return list(dict.fromkeys([*config.roster, *(d.name for d in definitions(project, config) if d.is_member)]))


def _definition(path: str, front: Frontmatter, data: bytes) -> Definition:
    name, description = front.text("name"), front.text("description")
    if front.problem:  # Agents' tools accept a description with a bare colon, which YAML does not.
        line = re.search(r"(?mi)^name:[ \t\"']*([\w.-]+)", data.decode(errors="replace").split("\n---")[0])
        name, description = line[1] if line else "", f"(line {front.problem_line}: {front.problem})"
    return Definition(
        name.strip().lower() or posixpath.basename(path)[:-3].lower(), path, description, bool(name.strip())
    )
