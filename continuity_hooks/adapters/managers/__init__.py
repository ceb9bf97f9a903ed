"""The hook managers that may run our hooks. Every commit imports this, and few need a manager."""

import os

from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.git.repository import Repository

if TYPE_CHECKING:
    from continuity_hooks.adapters.managers.model import Caller, Framework, Host

# These call `continuity hook` from lines that the user adds. The first that is in use counts.
CALLERS = (
    "adapters.managers.lefthook",
    "adapters.managers.husky",
)
# `init` adds our lines to the files of these. The first counts if neither runs in the clone.
HOSTS = ("adapters.managers.husky_lines", "adapters.managers.lefthook_lines")
# These install us from a list of hook ids, and can also run a shim of ours.
FRAMEWORKS = ("adapters.managers.pre_commit",)
# Of the callers that hide unstaged edits while a hook runs. Each stamp asks them all.
_STAMP_OBSTACLES = ("adapters.managers.lefthook:obstacle_to_stamping",)

SHIM_MARK = b"# continuity-hooks shim"
PROBE_PATH = ".git/continuity/probe"


def callers() -> "list[Caller]":
    return [load(module) for module in CALLERS]


def hosts() -> "list[Host]":
    return [load(module) for module in HOSTS]


def frameworks() -> "list[Framework]":
    return [load(module) for module in FRAMEWORKS]


def obstacle_to_stamping(repo: Repository, path: str) -> str:
    """Returns why `continuity hook` must not edit a file now, or ""."""
    for target in _STAMP_OBSTACLES:
        obstacle: str = load(target)(repo, path)
        if obstacle:
            return obstacle
    return ""


def answer_probe() -> None:
    """Records that a hook got this far and refuses, if this is `doctor`'s scratch repository."""
    if os.path.exists(PROBE_PATH):
        storage.write_private(os.path.abspath(PROBE_PATH), b"reached")
        raise Refused(
            f"this is the probe of `continuity doctor`; if it is not, delete {PROBE_PATH}"
        )
