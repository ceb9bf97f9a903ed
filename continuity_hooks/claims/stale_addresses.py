"""The guard against a task address that changed its meaning when a list was renumbered."""

from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.tasks.outline import Outline


def require_one_meaning(typed: str, item: Item, claims: Sequence[Claim], project: Project) -> None:
    """Raises `CannotCheck` if another task was claimed under the typed address.

    An address that starts with the list's path, as in `./TODO.md:2`, is always accepted.
    """
    if not item.stands_alone or typed.startswith("./"):
        return
    for claim in claims:
        anchors = (claim.anchor, *claim.anchor.members) if claim.anchor else ()
        named = [anchor for anchor in anchors if anchor.address == item.address]
        moved = project.load(Outline).follow_claim(named[0]) if named else None
        if moved and not set(moved.boxes) <= set(item.boxes):
            _, _, box_id = item.address.rpartition(":")
            by_path = quote(f"./{item.path}:{box_id}")
            raise CannotCheck(
                f"{typed} is ambiguous: the list was renumbered after {claim.owner} claimed that",
                f"name one of: {moved}, {by_path} ({shorten(item.task.title, 60)})",
            )
