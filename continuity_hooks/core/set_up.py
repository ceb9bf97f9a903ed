"""What `init --with NAME` does for a protocol."""

from collections.abc import Callable

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.settings import Setting


class Start(NamedTuple):
    """The project as `init` finds it."""

    project: Project
    now: str  # Such as "2026-01-31 14:05".
    top_level: list[str]  # The committed folders, each with a slash, and files at the root.


class SetUp(NamedTuple):
    config_table: str  # Added to the config, unless that has a table of the protocol's name.
    first_files: Callable[[Start], dict[str, bytes]] | None = None  # Existing files are kept.
    committed: tuple[Setting[str], ...] = ()  # The places that belong in the adopting commit.
    ignored: tuple[Setting[str], ...] = ()  # The folders that git must never see.
    config_advice: Callable[[Config], str] | None = None  # What is still to be set, or "".
    first_step: str = ""  # How to begin using the protocol.
