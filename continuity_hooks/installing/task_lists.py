"""What `init` adds to the config for the task lists that it finds."""

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.patterns import within
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.formats.toml import parse_toml
from continuity_hooks.formats.toml_writer import with_value
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.task_lists import LIST_PATHS
from continuity_hooks.protocols.task_lists.discovery import discover


def with_lists(config: bytes, repo: Repository) -> bytes:
    """The config's new bytes. A project with `paths = []` has said that it wants none."""
    tables = parse_toml(config)
    known = tables.get("lists", {}).get("paths")
    if known == []:
        return config
    known = known or []
    found = discover(repo.git.fields("ls-files", "-z", "-co", "--exclude-standard"))
    added = [pattern for pattern in found.lists if not within(pattern, *known)]
    if not added:
        return config
    claims = tables.get("claims", {})
    values: dict[str, Any] = {
        LIST_PATHS.key: [*known, *added],
        Config.shared.key: list(dict.fromkeys([*claims.get("shared", []), *found.shared])),
        Config.self_service.key: claims.get("self_service", True),
    }
    try:
        for key, value in values.items():
            config = with_value(config, key, value)
    except ValueError as error:
        raise CannotCheck(f"{CONFIG_PATH}: {error}", "set it by hand, and run this again") from None
    return config
