"""The tracked files that `init` writes: the config, and each protocol's own. None is replaced."""

import time

from continuity_hooks.actions.session_file import ignore_folder
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.patterns import within
from continuity_hooks.core.change import State
from continuity_hooks.core.config import CONFIG_PATH, PULL_REQUEST, Config, Layout
from continuity_hooks.core.entries import FOLDED
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.core.protocol_parts import SetUp, Start
from continuity_hooks.engine.config import config_with, parse_config
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, set_values
from continuity_hooks.formats.text import newline_of, split_bom
from continuity_hooks.formats.toml import parse_toml
from continuity_hooks.formats.toml_writer import with_values
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols import snapshot
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledgers import load_todos
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of, load_snapshot
from continuity_hooks.protocols.snapshot.writer import first_snapshot, with_task_counts
from continuity_hooks.protocols.task_lists import LIST_PATHS
from continuity_hooks.setup import flows, merge_drivers
from continuity_hooks.setup.choices import Survey
from continuity_hooks.setup.merge_drivers import ATTRIBUTES_PATH
from continuity_hooks.stamp.baseline import now

_OPTIONAL = {protocol.name: protocol for protocol in PROTOCOLS if protocol.set_up}
CHOICES = tuple(_OPTIONAL)
_CONFIG = b"""\
version = 1

[agents]
# A lead may write anything. Any other name is a worker. An author's e-mail address works here too.
leads = ["lead", "orchestrator", "team-lead", "project-owner"]

[state]
# With parallel pull requests, use "integration": a forge cannot merge two stamps.
refresh = "always"
"""


class Asked(NamedTuple):
    """What the flags of `init` ask for. An empty value leaves the choice to us."""

    command: str
    flow: str
    protocols: list[str]


def set_ups(names: list[str]) -> list[SetUp]:
    """Returns the set-up of each named protocol, in the protocols' own order."""
    return [_set_up(name) for name in CHOICES if name in names]


def with_tables(config: bytes, names: list[str]) -> bytes:
    """Returns the config's bytes, with a table added for each named protocol that has none."""
    present = parse_toml(config)
    newline = newline_of(config)
    for name in names:
        if name in present:
            continue
        if not config.endswith(b"\n"):
            config += newline
        table = _set_up(name).config_table.encode()
        config += newline + table.replace(b"\n", newline)
    return config


def first_files(project: Project, names: list[str], head: Tree) -> dict[str, bytes]:
    """Returns the starting files of the named protocols, except those that exist."""
    folders = [f"{folder}/" for folder in head.folders("")]
    start = Start(project, time.strftime("%Y-%m-%d %H:%M"), [*folders, *head.files("")])
    files: dict[str, bytes] = {}
    for set_up in set_ups(names):
        if set_up.first_files:
            files |= set_up.first_files(start)
    return {path: data for path, data in files.items() if not project.tree.is_file(path)}


def ignore_private_folders(repo: Repository, layout: Layout, names: list[str]) -> None:
    for set_up in set_ups(names):
        for folder in set_up.ignored:
            ignore_folder(repo, layout[folder])


def _set_up(name: str) -> SetUp:
    set_up: SetUp = load(_OPTIONAL[name].set_up)
    return set_up


def _with_lists(config: bytes, found: Survey) -> bytes:
    """Returns the config's bytes, with the task lists found in the project added.

    A project with `paths = []` has said that it wants none. Plain checklists are added only to a
    config that names no list, so one that the user has taken out stays out.
    """
    tables = parse_toml(config)
    known = tables.get("lists", {}).get("paths")
    if known == []:
        return config
    added = [pattern for pattern in found.tools.lists if not within(pattern, *known or ())]
    if known is None:
        added += found.checklists.readable
    if not added:
        return config
    claims = tables.get("claims", {})
    values: dict[str, Any] = {LIST_PATHS.key: [*(known or ()), *added]}
    if shared := [*claims.get("shared", []), *found.tools.shared]:
        values[Config.shared.key] = list(dict.fromkeys(shared))
    values[Config.self_service.key] = claims.get("self_service", True)
    return with_values(config, values)


def planned_files(repo: Repository, state: State, asked: Asked, found: Survey) -> dict[str, bytes]:
    """Returns the new bytes of each file that `init` must create or change, by path."""
    project = state.project
    branch = "" if state.config.integration_branch else _likely_integration_branch(repo)
    command = asked.command or command_of(project.load(load_snapshot)) or found.tests.command
    files = {}
    # First, as the one most likely to have no place: then nothing else is written either.
    files[project.layout[STATE_FILE]] = _snapshot_file(project, repo.head, command)
    config = _config_file(project.tree.read(CONFIG_PATH), branch)
    config = flows.with_flow(config, asked.flow, repo, state)
    config = _with_lists(config, found)
    files[CONFIG_PATH] = with_tables(config, asked.protocols)
    if (asked.flow or state.config.flow) == PULL_REQUEST:
        files[FOLDED] = project.tree.read(FOLDED) or b""
    layout = config_with(parse_config(config).values).layout
    files[ATTRIBUTES_PATH] = _attributes_file(Project(project.tree, layout), asked.protocols)
    files |= first_files(project, asked.protocols, repo.tree(repo.head))
    return {path: data for path, data in files.items() if data != project.tree.read(path)}


def _likely_integration_branch(repo: Repository) -> str:
    usual_names = ["main", "master"]
    if configured := repo.config("init.defaultBranch"):
        usual_names.append(configured)
    return refs.default_branch(repo, (*usual_names, "trunk"))


def _config_file(old: bytes | None, branch: str) -> bytes:
    """Returns the config's bytes, naming `branch`. That is "" if it names one already."""
    values = {Config.integration_branch.key: branch} if branch else {}
    return with_values(_CONFIG if old is None else old, values)


def _attributes_file(project: Project, asked_for: list[str]) -> bytes:
    wanted = [snapshot.PROTOCOL.name, *asked_for]
    protocols = [one for one in PROTOCOLS if one.name in wanted or one.has_files(project)]
    data = project.tree.read(ATTRIBUTES_PATH) or b""
    for line in merge_drivers.attribute_lines(project.layout, tuple(protocols)):
        data = _with_line(data, line.encode())
    return data


def _with_line(data: bytes, line: bytes) -> bytes:
    _, text = split_bom(data)
    rows = text.splitlines()
    if any(row.split() == line.split() for row in rows):
        return data
    newline = newline_of(data)
    if data and not data.endswith(b"\n"):
        data += newline
    return data + line + newline


def _snapshot_file(project: Project, head: str | None, command: str) -> bytes:
    path = project.layout[STATE_FILE]
    old = project.tree.read(path)
    front = project.load(load_snapshot)
    if old is not None and front.end:
        if command not in ("", command_of(front)):
            old, front = set_values(old, front, {("", COMMAND): command})
        _require_sound(path, front)
        return old
    _require_sound(path, front)
    body = None if old is None else _as_text(path, old)
    data = first_snapshot(body, now(), head or NONE, command).encode()
    if todos := project.load(load_todos):
        return with_task_counts(path, data, todos)
    return data


def _require_sound(path: str, front: Frontmatter) -> None:
    if front.problem:
        problem = f"{path}:{front.problem_line}: {front.problem}"
        raise CannotCheck(problem, "repair it, then: continuity init")


def _as_text(path: str, data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        advice = "save it as UTF-8, then: continuity init"
        raise CannotCheck(f"{path} is not UTF-8 text", advice) from None
