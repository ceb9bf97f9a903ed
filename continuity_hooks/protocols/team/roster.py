"""Who is on the team: the config's roles, and those that definition files name."""

import posixpath
import re

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project, files_below
from continuity_hooks.formats.frontmatter import Frontmatter, parse_frontmatter, raw_frontmatter
from continuity_hooks.protocols.team import DEFINITION_FOLDERS, ROSTER, is_in_use

_NAME_LINE = r"(?mi)^name:[^\S\n]*[\"']?(\w[\w.-]*)"  # name: "web-dev"


class Definition(NamedTuple):
    """The file that defines an agent or a command."""

    name: str
    path: str
    description: str


def definitions(project: Project, config: Config) -> list[Definition]:
    """Returns the agents and commands whose definition files have frontmatter."""
    found = []
    for path in _paths(project, config):
        front = project.tree.parse(path, parse_frontmatter) or Frontmatter()
        if front.problem:
            description = f"(line {front.problem_line}: {front.problem})"
        elif front.end:
            description = front.text("description")
        else:
            continue
        stem = posixpath.basename(path).lower().removesuffix(".md")
        name = project.tree.parse(path, parse_role) or stem
        found.append(Definition(name, path, description))
    return found


def roster_of(project: Project, config: Config) -> list[str]:
    """Returns the config's roles, and then those that definition files name."""
    roles = list(config[ROSTER])
    for path in _paths(project, config):
        if role := project.tree.parse(path, parse_role):
            roles.append(role)
    return list(dict.fromkeys(roles))


def parse_role(data: bytes) -> str:
    """Returns the `name:` in a definition's frontmatter, in lower case, or else "".

    It does not parse YAML, since agents' tools accept descriptions that YAML refuses.
    """
    line = re.search(_NAME_LINE, raw_frontmatter(data))
    return line[1].lower() if line else ""


def _paths(project: Project, config: Config) -> list[str]:
    paths: list[str] = []
    for folder in config[DEFINITION_FOLDERS]:
        paths += files_below(project.tree, folder)
    return [path for path in paths if path.lower().endswith(".md")]


def agent_names(project: Project, config: Config) -> list[str]:
    """Returns the roster. Definition files count only where there is a team memory."""
    if is_in_use(project):
        return roster_of(project, config)
    return list(config[ROSTER])
