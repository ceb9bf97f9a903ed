"""The tracked files that `init` writes."""

import codecs
import json

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.change import State
from continuity_hooks.core.config import CONFIG_PATH, PULL_REQUEST
from continuity_hooks.core.entries import FOLDED
from continuity_hooks.core.model import Project
from continuity_hooks.engine.config import config_with, parse_config
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, newline_of, set_values
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.installing import flows, merge_drivers, protocol_files, task_lists
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledgers import load_todos
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of, load_snapshot
from continuity_hooks.protocols.snapshot.pausing import with_task_counts
from continuity_hooks.protocols.snapshot.template import first_snapshot
from continuity_hooks.stamping.baseline import now

ATTRIBUTES_PATH = ".gitattributes"
_CONFIG = """\
version = 1
{branch}

[agents]
# A lead may write anything. Any other name is a worker. An author's e-mail address works here too.
leads = ["lead", "orchestrator", "team-lead", "project-owner"]

[state]
# With parallel pull requests, use "integration": a forge cannot merge two stamps.
refresh = "always"
"""


def planned_files(
    repo: Repository, state: State, command: str, protocols: list[str], flow: str
) -> dict[str, bytes]:
    """The new bytes of each file that will not do as it is."""
    project = state.project
    branch = "" if state.config.integration_branch else _likely_integration_branch(repo)
    files = {}
    # First, as the one most likely to have no place: then nothing else is written either.
    files[project.layout[STATE_FILE]] = _snapshot_file(project, repo.head, command)
    config = _config_file(project.tree.read(CONFIG_PATH), branch)
    config = flows.with_flow(config, flow, repo, state)
    config = task_lists.with_lists(config, repo)
    files[CONFIG_PATH] = protocol_files.with_tables(config, protocols)
    if (flow or state.config.flow) == PULL_REQUEST:
        files[FOLDED] = project.tree.read(FOLDED) or b""
    layout = config_with(parse_config(config).values).layout
    files[ATTRIBUTES_PATH] = _attributes_file(Project(project.tree, layout), protocols)
    files |= protocol_files.first_files(project, protocols, repo.tree(repo.head))
    return {path: data for path, data in files.items() if data != project.tree.read(path)}


def _likely_integration_branch(repo: Repository) -> str:
    usual_names = ["main", "master"]
    if configured := repo.config("init.defaultBranch"):
        usual_names.append(configured)
    return refs.default_branch(repo, (*usual_names, "trunk"))


def _config_file(old: bytes | None, branch: str) -> bytes:
    """`branch` is empty if the config names one already."""
    line = f"integration_branch = {json.dumps(branch, ensure_ascii=False)}" if branch else ""
    if old is None:
        return _CONFIG.format(branch=line).encode()
    if not line:
        return old
    text = old.decode()
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    return (mark + line + newline_of(text) + text.removeprefix(mark)).encode()


def _attributes_file(project: Project, asked_for: list[str]) -> bytes:
    protocols = []
    for protocol in PROTOCOLS:
        is_optional = bool(protocol.set_up)
        if not is_optional or protocol.name in asked_for or protocol.has_files(project):
            protocols.append(protocol)
    data = project.tree.read(ATTRIBUTES_PATH) or b""
    for line in merge_drivers.attribute_lines(project.layout, tuple(protocols)):
        data = _with_line(data, line.encode())
    return data


def _with_line(data: bytes, line: bytes) -> bytes:
    rows = data.removeprefix(codecs.BOM_UTF8).splitlines()
    if any(row.split() == line.split() for row in rows):
        return data
    newline = b"\r\n" if b"\r\n" in data else b"\n"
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
