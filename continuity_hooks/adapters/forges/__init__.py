"""The forges whose CI jobs we write and judge. Each is a module that satisfies `model.Forge`."""

from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.git.objects import Commit

if TYPE_CHECKING:
    from continuity_hooks.adapters.forges.model import Forge

FORGES = {
    "gitea": "adapters.forges.gitea",  # Before GitHub, whose variables it sets too.
    "github": "adapters.forges.github",
    "gitlab": "adapters.forges.gitlab",
}


def all_forges() -> "list[Forge]":
    return [load(module) for module in FORGES.values()]


def is_made_by_a_forge(commit: Commit) -> bool:
    return any(forge.has_made(commit) for forge in all_forges())


def merges_a_squash(merge: Commit) -> bool:
    """Tells whether a forge may have squashed a request into the commit that it merges."""
    return any(forge.merges_a_squash(merge) for forge in all_forges())
