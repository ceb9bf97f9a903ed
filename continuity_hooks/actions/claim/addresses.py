"""An address is read off the working files, and a claim may be made where the plan differs."""

from contextlib import suppress

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.tasks.outline import Outline


def address_there(address: str, here: Project, there: Project, branch: str) -> str:
    """The address on `branch` of the task that has this address here."""
    meant = _item_at(address, here)
    if meant is None:
        return address
    same = there.load(Outline).follow(here.load(Outline).anchor_of(meant))
    found = _item_at(address, there)
    if same == found:
        return address
    if same is None:
        raise Refused(
            f"{meant} is not on {branch}, where that address is {found}",
            f"bring the plan to {branch} first, or update this branch from it",
        )
    return same.address


def is_only_here(address: str, integration: Project) -> bool:
    """A list often lives on its feature branch, and then work on its tasks starts from there."""
    return ":" in address and _item_at(address, integration) is None


def _item_at(address: str, project: Project) -> Item | None:
    with suppress(CannotCheck):
        return project.load(Outline).find(address)
    return None
