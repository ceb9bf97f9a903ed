"""The guard against a task address that changed its meaning when a list was renumbered."""

from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.tasks.claimed import task_of


def require_one_meaning(typed: str, item: Item, claims: Sequence[Claim], project: Project) -> None:
    """Raises `CannotCheck` if another task was claimed under the typed address.

    An address that starts with the list's path, as in `./TODO.md:2`, is always accepted.
    """
    if not item.stands_alone or typed.startswith("./"):
        return
    for claim in claims:
        if not claim.anchor or claim.anchor.address != item.address:
            continue
        moved = task_of(claim, project)
        if moved and moved != item:
            _, _, box_id = item.address.rpartition(":")
            by_path = quote(f"./{item.path}:{box_id}")
            raise CannotCheck(
                f"{typed} is ambiguous: the list was renumbered after {claim.owner} claimed that",
                f"name one of: {moved}, {by_path} ({shorten(item.task.title, 60)})",
            )
