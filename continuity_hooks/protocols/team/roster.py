"""Who is on the team: the config's roles, and those that definition files name."""

import posixpath
import re
from typing import NamedTuple

from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project, files_below
from continuity_hooks.formats.frontmatter import Frontmatter, parse_frontmatter
from continuity_hooks.protocols.team import DEFINITION_FOLDERS, ROSTER, is_in_use


class Definition(NamedTuple):
    """An agent's or a command's file."""

    name: str
    path: str
    description: str


def definitions(project: Project, config: Config) -> list[Definition]:
    found = []
    for path in _paths(project, config):
        front = project.tree.parse(path, parse_frontmatter) or Frontmatter()
        description = (
            f"(line {front.problem_line}: {front.problem})"
            if front.problem
            else front.text("description")
        )
        if front.end or front.problem:
            name = project.tree.parse(path, parse_role) or posixpath.basename(path)[:-3].lower()
            found.append(Definition(name, path, description))
    return found


def roster_of(project: Project, config: Config) -> list[str]:
    named = (project.tree.parse(path, parse_role) for path in _paths(project, config))
    return list(dict.fromkeys([*config[ROSTER], *filter(None, named)]))


def parse_role(data: bytes) -> str:
    """The frontmatter's `name:`, without YAML: agents' tools accept descriptions that YAML does not."""
    opening, _, rest = (
        data.decode("utf-8-sig", "replace").replace("\r", "\n").lstrip().partition("---")
    )
    line = re.search(r"(?mi)^name:[^\S\n]*[\"']?(\w[\w.-]*)", rest.partition("\n---")[0])
    return line[1].lower() if line and not opening else ""


def _paths(project: Project, config: Config) -> list[str]:
    paths = (
        path for folder in config[DEFINITION_FOLDERS] for path in files_below(project.tree, folder)
    )
    return [path for path in paths if path.lower().endswith(".md")]


def agent_names(project: Project, config: Config) -> list[str]:
    """Definition files count only where there is a team memory."""
    if is_in_use(project):
        return roster_of(project, config)
    return list(config[ROSTER])
