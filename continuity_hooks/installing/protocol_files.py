"""What `init --with` adds for the protocols that it names. No file that is there is replaced."""

import time

from continuity_hooks.base.lazy import load
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.core.set_up import SetUp, Start
from continuity_hooks.editing.session_file import ignore_folder
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.formats.toml import parse_toml
from continuity_hooks.git.repository import Repository

_OPTIONAL = {protocol.name: protocol for protocol in PROTOCOLS if protocol.set_up}
CHOICES = tuple(_OPTIONAL)


def set_ups(names: list[str]) -> list[SetUp]:
    """In the order of the protocols, whichever way the names were given."""
    return [_set_up(name) for name in CHOICES if name in names]


def with_tables(config: bytes, names: list[str]) -> bytes:
    present = parse_toml(config)
    newline = b"\r\n" if b"\r\n" in config else b"\n"
    for name in names:
        if name in present:
            continue
        if not config.endswith(b"\n"):
            config += newline
        table = _set_up(name).config_table.encode()
        config += newline + table.replace(b"\n", newline)
    return config


def first_files(project: Project, names: list[str], head: Tree) -> dict[str, bytes]:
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
