"""The config that a tree holds, and the project that it describes."""

from functools import cache

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.config import CONFIG_PATH, Config, Layout
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.engine.protocols import PROTOCOLS

DEFAULT_CONFIG = Config(PROTOCOLS, {})


@storable
class ConfigFile(NamedTuple):
    """A parsed config file: its values, or what is wrong with it."""

    values: tuple[tuple[str, Any], ...]  # Each key whose value is not the default.
    problem: str  # Empty if the file can be used.
    line: int | None


def parse_config(data: bytes) -> ConfigFile:
    from continuity_hooks.engine.config_reader import read_config  # Slow to import, and cached.

    return ConfigFile(*read_config(data, DEFAULT_CONFIG.all_settings()))


def usable_config(tree: Tree) -> Config | None:
    """Returns a tree's config, or None if it is missing or broken."""
    file = tree.parse(CONFIG_PATH, parse_config)
    if file is None or file.problem:
        return None
    return config_with(file.values)


def config_of(*trees: Tree) -> Config:
    """Returns the config of the first tree that has a usable one, or else the defaults."""
    for tree in trees:
        if config := usable_config(tree):
            return config
    return DEFAULT_CONFIG


def required_config(tree: Tree, where: str = "", advice: str = "") -> Config | None:
    """Returns a tree's config, or None if it has none. Raises `CannotCheck` if it is broken."""
    file = tree.parse(CONFIG_PATH, parse_config)
    if file and file.problem:
        place = f"{CONFIG_PATH}:{file.line}" if file.line else CONFIG_PATH
        raise CannotCheck(f"{place}{where}: {file.problem}", advice)
    return usable_config(tree)


@cache  # A long history has few configs, and each works its layout out once.
def config_with(values: tuple[tuple[str, Any], ...]) -> Config:
    """Returns the config that has these values, and the defaults for all else."""
    return Config(PROTOCOLS, dict(values))


def open_project(tree: Tree, fallback: Layout = DEFAULT_CONFIG.layout) -> Project:
    """Returns a tree as a project, laid out by its own config or else by `fallback`.

    Each tree says itself where its files are, so that one commit can move them.
    """
    config = usable_config(tree)
    return Project(tree, config.layout if config else fallback)


def has_tasks(project: Project) -> bool:
    stores = (load(protocol.claim_store) for protocol in PROTOCOLS if protocol.claim_store)
    return any(store.has_tasks(project) for store in stores)


def is_guarded(project: Project) -> bool:
    """Tells whether frozen files and claims are enforced: there is a config, or tasks."""
    return project.tree.is_file(CONFIG_PATH) or has_tasks(project)


def is_active(project: Project) -> bool:
    """Tells whether a project has anything to judge: a config, or any protocol's files."""
    if is_guarded(project):
        return True
    return any(load(protocol.is_in_use)(project) for protocol in PROTOCOLS)
